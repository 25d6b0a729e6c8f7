/* A file that a scenario refers to, and what was read from it. */
#ifndef SS_SCENARIO_IMPORT_SOURCE_H
#define SS_SCENARIO_IMPORT_SOURCE_H

#include "io/json.h"

typedef enum { SS_SCENARIO_FILE, SS_PLATFORM_FILE, SS_MODEL_FILE, SS_TABLES_FILE } ss_file_kind;

typedef struct {
    const char *label;  /* for messages */
    const char *path;   /* the file on disk, "-" for standard input, NULL if shipped */
    const char *folder; /* that paths in it are relative to */
    const char *text;   /* its contents */
    const cJSON *json;  /* its keys, whatever format they came in; NULL for SimGrid XML */
    const char *xml;
    int64_t nic_columns; /* of a topology listing, else -1 */
    ss_texts warnings;   /* for the user; each starts with the label */
} ss_source;

/* Tells the format of a source that has its label and text, and fills in the rest. */
int ss_import(ss_source *source, ss_pool *pool, ss_file_kind kind, ss_error *err);

#endif
