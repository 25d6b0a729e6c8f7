/* YAML through libyaml. */
#ifndef SS_SCENARIO_SYNTAX_YAML_H
#define SS_SCENARIO_SYNTAX_YAML_H

#include "io/json.h"

/* Reads the one document. Plain scalars get the types that PyYAML gives them. */
int ss_yaml_parse(cJSON **out, ss_pool *pool, const char *text, ss_error *err);

#endif
