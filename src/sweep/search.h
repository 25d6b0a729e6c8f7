/*
 * The fastest layouts that fit, among all that keep the global batch. They are simulated in order
 * of rising bound (layouts.h), until the next bound is above the slowest time that is still among
 * the best.
 *
 * With --top 1 and bounds of 10, 12 and 15 ms: the first takes 14 ms, so the second is tried too.
 * It takes 13 ms, so the third cannot win and is never simulated.
 *
 * A layout comes up twice. The first time it is only planned, which tells whether it fits and gives
 * a better bound (longest_path.h).
 */
#ifndef SS_SWEEP_SEARCH_H
#define SS_SWEEP_SEARCH_H

#include "sweep/sweep.h"

typedef struct {
    ss_texts varied; /* the study's own, and those that the search varies */
    int64_t late;    /* so many at the end of those have their columns after all others */
    ss_texts held;   /* as "key=value": others that bear on the time, and axes that were given */
} ss_search_keys;

int ss_search_keys_of(ss_search_keys *out, ss_pool *pool, const ss_study *study, ss_error *err);

typedef struct ss_search_state {
    int64_t tried; /* layouts that no bound ruled out */
    int64_t failures;
    bool has_ruled_out; /* any, by its time */
    /* So far, in the point at hand. */
    double best_s, bound_s;
    const char *best; /* its values of the axes */
    void (*on_progress)(void *context, const struct ss_search_state *state); /* may be NULL */
    void *context;
} ss_search_state;

/* Gives the `top` best rows of all the sweep's points to its sink, the fastest first. */
int ss_search(ss_search_state *state, const ss_sweep *sweep, int64_t top, ss_error *err);

#endif
