/* Files in other programs' formats, turned into scenario keys. */
#ifndef SS_SCENARIO_IMPORTERS_H
#define SS_SCENARIO_IMPORTERS_H

#include "base/json.h"

bool ss_is_hugging_face(const cJSON *json);

/* A config.json as `model` keys. */
int ss_import_hugging_face(const cJSON **out, ss_pool *pool, const cJSON *config, ss_error *err);

/* The output of `nvidia-smi topo -m` as `platform` keys. */
int ss_import_topology(const cJSON **out, int64_t *nic_columns, ss_pool *pool, const char *text,
                       ss_error *err);

/* A CSV file as the list `model.tables`. */
int ss_import_tables(const cJSON **out, ss_pool *pool, const char *text, ss_error *err);

#endif
