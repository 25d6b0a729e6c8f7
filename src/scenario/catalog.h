/* Finds what a scenario refers to, shipped or on disk, and reads each file only once. */
#ifndef SS_SCENARIO_CATALOG_H
#define SS_SCENARIO_CATALOG_H

#include "base/json.h"

typedef struct ss_catalog ss_catalog;

typedef enum { SS_SCENARIO_FILE, SS_PLATFORM_FILE, SS_MODEL_FILE, SS_TABLES_FILE } ss_file_kind;

typedef struct {
    const char *label;  /* for messages */
    const char *folder; /* that paths in it are relative to */
    const cJSON *json;  /* its keys, whatever format they came in; NULL for SimGrid XML */
    const char *xml;
    int64_t nic_columns; /* of a topology listing, else -1 */
} ss_source;

ss_catalog *ss_catalog_new(ss_pool *pool);

int ss_catalog_load(const ss_source **out, ss_catalog *catalog, ss_file_kind kind, const char *name,
                    const char *folder, ss_error *err);

/* The names that are shipped of this kind. */
ss_texts ss_catalog_names(ss_pool *pool, ss_file_kind kind);

#endif
