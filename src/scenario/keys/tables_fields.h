/* The fields of an embedding table, under our names and TorchRec's. */
#ifndef SS_SCENARIO_KEYS_TABLES_FIELDS_H
#define SS_SCENARIO_KEYS_TABLES_FIELDS_H

#include "io/json.h"

typedef enum {
    SS_TABLE_NAME,
    SS_TABLE_ROWS,
    SS_TABLE_DIM,
    SS_TABLE_POOLING,
    SS_TABLE_SHARDING,
    SS_TABLE_KERNEL,
    SS_TABLE_MIN_WIDTH,
    SS_TABLE_CACHE_RATIO,
    SS_TABLE_DTYPE,
    SS_TABLE_FEATURES,
    SS_TABLE_FIELD_COUNT
} ss_table_field;

/* What a table gives for each; NULL where it gives nothing. */
typedef struct {
    const cJSON *of[SS_TABLE_FIELD_COUNT];
} ss_table_fields;

/* SS_TABLE_FIELD_COUNT for a name that has no effect. */
ss_table_field ss_table_field_named(const char *name);

/* From a table whose type is checked. Refuses a field under two names, and a table with no size. */
int ss_table_fields_read(ss_table_fields *out, const cJSON *table, ss_error *err);

#endif
