/* What a transformer's layout needs at the very least, known without writing its programs. */
#ifndef SS_SWEEP_BOUNDS_H
#define SS_SWEEP_BOUNDS_H

#include "plan/plan.h"

typedef struct {
    double time_s; /* whatever n_shards is */
    /* Per pipeline stage: the weights and optimizer state before sharding, and activations. */
    double *state_bytes, *activation_bytes;
    bool shards_state;
} ss_bounds;

/* `plan` is prepared but not built. Fails if the layout is impossible. */
int ss_bounds_of(ss_bounds *out, ss_plan *plan, ss_error *err);

/* Whether the layout might fit in memory with this n_shards. */
bool ss_bounds_allow(const ss_bounds *bounds, const ss_plan *plan, int64_t shards);

/* A tighter bound on the time, once the plan is built: no stream ends before its own work is done.
 */
int ss_streams_bound(double *out_s, const ss_plan *plan, ss_error *err);

#endif
