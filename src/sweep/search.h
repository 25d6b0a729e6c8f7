/* The fastest layouts that fit, among all that keep the global batch. */
#ifndef SS_SWEEP_SEARCH_H
#define SS_SWEEP_SEARCH_H

#include "sweep/sweep.h"

/* The study's own varied keys, and those that the search varies. */
int ss_search_keys(ss_texts *out, ss_pool *pool, const ss_study *study, ss_error *err);

typedef struct {
    int64_t layouts; /* that are possible and might fit */
    int64_t tried;   /* of those, the ones that no bound ruled out */
    int64_t failures;
} ss_search_summary;

/* Gives the `top` best rows to the sweep's sink, the fastest first. Each point of the study is
 * searched. */
int ss_search(ss_search_summary *out, const ss_sweep *sweep, int64_t top, ss_error *err);

#endif
