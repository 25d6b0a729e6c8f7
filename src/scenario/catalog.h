/* Finds what a scenario refers to, shipped or on disk, and reads each file only once. */
#ifndef SS_SCENARIO_CATALOG_H
#define SS_SCENARIO_CATALOG_H

#include "base/map.h"
#include "scenario/import/source.h"

typedef struct {
    ss_pool *pool;
    ss_map index_of;
    SS_VECTOR(ss_source *) sources; /* in the order of loading */
} ss_catalog;

ss_catalog *ss_catalog_new(ss_pool *pool);

int ss_catalog_load(const ss_source **out, ss_catalog *catalog, ss_file_kind kind, const char *name,
                    const char *folder, ss_error *err);

/* The names that are shipped of this kind. */
ss_texts ss_catalog_names(ss_pool *pool, ss_file_kind kind);

#endif
