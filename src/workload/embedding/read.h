/* A scenario's tables, with the model's keys standing in for what each leaves out. */
#ifndef SS_WORKLOAD_EMBEDDING_READ_H
#define SS_WORKLOAD_EMBEDDING_READ_H

#include "scenario/scenario.h"
#include "workload/embedding/tables.h"

typedef SS_VECTOR(ss_table) ss_tables;

int ss_tables_read(ss_tables *out, const ss_scenario *scenario, ss_error *err);

/* Whether some table names no sharding of its own. */
bool ss_tables_lack_sharding(const ss_scenario *scenario);

#endif
