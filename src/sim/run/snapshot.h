/* The state of a running part at one moment, to compare with another's or to move on in time. */
#ifndef SS_SIM_RUN_SNAPSHOT_H
#define SS_SIM_RUN_SNAPSHOT_H

#include "sim/run/state.h"

typedef struct {
    int64_t iteration;  /* of the first rank's compute */
    double time_s;      /* in the step */
    uint64_t positions; /* a hash of all that is discrete; the rest compares only if it is equal */
    ss_reals ages_s; /* how far each rank's host is behind, and then every other time, from now */
    int64_t
        first_fixed;   /* from here on, they are of flows that SimGrid has, and cannot be changed */
    ss_reals totals_s; /* the times spent, and the critical paths */
    ss_integers host_waits; /* per rank */
} ss_snapshot;

/* How many more iterations every stream can be moved on by; negative if one is outside its loop. */
int64_t ss_room_in_loops(const ss_run_state *run);

/* Reuses the memory of *out. */
void ss_take_snapshot(ss_snapshot *out, ss_pool *pool, ss_run_state *run);

/* Puts the run into a later state with the same positions as the present one. */
void ss_restore_snapshot(ss_run_state *run, const ss_snapshot *later);

#endif
