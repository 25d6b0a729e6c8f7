/* Data files compiled into the program, so that it works from any directory. */
#ifndef SS_IO_SHIPPED_H
#define SS_IO_SHIPPED_H

#include "io/json.h"

typedef struct {
    const char *path; /* as in the source tree, such as "platforms/dgx-h100.json" */
    const unsigned char *text;
} ss_shipped_file;

/* Written by tools/embed at build time; a NULL path ends it. */
extern const ss_shipped_file ss_shipped_files[];

/* NULL if there is no such file. */
const char *ss_shipped_text(const char *path);

/* Parsed once and kept for the life of the process. NULL if there is no such file. */
const cJSON *ss_shipped_json(const char *path);

/* The files in a folder (given with its slash), without the folder and ".json". */
ss_texts ss_shipped_names(ss_pool *pool, const char *folder);

#endif
