/* The table of keys as a JSON Schema, for editors and validators. */
#ifndef SS_SCENARIO_SCHEMA_H
#define SS_SCENARIO_SCHEMA_H

#include "io/json.h"

/* Draft 7. It describes a clean file, without what the reader only tolerates, such as "8". */
const cJSON *ss_scenario_schema(ss_pool *pool);

#endif
