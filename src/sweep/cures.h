/*
 * The few changes that make a point fit, on the same GPUs and at the same global batch.
 *
 * A remedy is a key with a ladder of values, from mild to strong, such as train.recompute's
 * save_qkv, op and full. Alone, a remedy cures with its mildest value that fits. To combine them,
 * the remedies are taken from the cheapest on, each at its strongest, until the point fits; then
 * each is weakened or dropped as far as it still does. Memory follows from the plan, so only the
 * cures that were found are simulated.
 */
#ifndef SS_SWEEP_CURES_H
#define SS_SWEEP_CURES_H

#include "results/verdict.h"

typedef struct {
    double time_s, free_bytes;
    bool loses_precision;
    ss_contender contender;
    const char *sets; /* KEY=VALUE, separated by spaces */
} ss_cure;

typedef SS_VECTOR(ss_cure) ss_cures;

/* The cures of an `oom` row, fastest first. */
int ss_find_cures(ss_cures *out, ss_pool *pool, const ss_row *row, int workers, ss_error *err);

#endif
