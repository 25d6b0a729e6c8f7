/*
 * The least time and memory that a layout needs, whatever n_shards is, known without writing its
 * programs. The schedule says how long a rank must wait and how many micro-batches it holds at
 * once; the optimizer says what state is certain.
 */
#ifndef SS_TRAIN_BOUNDS_H
#define SS_TRAIN_BOUNDS_H

#include "train/step.h"

typedef struct {
    double time_s;
    int64_t places;
    double *state_bytes,
        *activation_bytes; /* per place in the pipeline; the first with n_shards 1 */
    bool takes_shards;     /* n_shards may be above 1, */
    bool shards_state;     /* and then divides `state_bytes` */
    int64_t same_as_one;   /* an n_shards that only repeats 1, as all ranks do under zero1; or 0 */
    int64_t given_shards;  /* what the scenario's own n_shards comes to, or 0 */
} ss_bounds;

/* Once the workload has added its models, one for each place in the pipeline. */
int ss_training_bounds(ss_bounds *out, const ss_training *training, ss_error *err);

/* Whether the layout might fit in memory with this n_shards. */
bool ss_bounds_allow(const ss_bounds *bounds, const ss_plan *plan, int64_t shards);

#endif
