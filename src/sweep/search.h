/*
 * The fastest layouts that fit, among all that keep the global batch. A layout is one choice of tp,
 * n_shards, micro_batch and so on. Each gets a "bound": a time that it cannot beat, found without
 * simulating. Layouts are simulated in order of rising bound, until the next bound is above the
 * slowest time that is still among the best.
 *
 * With --top 1 and bounds of 10, 12 and 15 ms: the first takes 14 ms, so the second is tried too.
 * It takes 13 ms, so the third cannot win and is never simulated.
 */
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

/* Gives the `top` best rows to the sweep's sink, the fastest first. Each point of the sweep is
 * searched. */
int ss_search(ss_search_summary *out, const ss_sweep *sweep, int64_t top, ss_error *err);

#endif
