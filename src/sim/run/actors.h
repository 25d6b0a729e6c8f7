/*
 * Runs the programs of one part. Each stream of each class of ranks is a SimGrid actor.
 *
 * A kernel is a sleep. A transfer is a meeting: each member's stream waits there, and the last to
 * arrive sleeps the latency, runs the flow and wakes the others. If rank 0 comes to an all_reduce
 * at 1 ms and rank 1 at 4 ms, and it takes 2 ms, both go on at 6 ms.
 *
 * Each stream also carries its critical path: the time, by activity, of the chain of work that it
 * last had to wait for. That chain explains the step's time.
 */
#ifndef SS_SIM_RUN_ACTORS_H
#define SS_SIM_RUN_ACTORS_H

#include "sim/run/state.h"

/* Returns when all actors have finished. Each class starts at its result's start_s. */
int ss_run_actors(ss_run_state *run);

#endif
