/*
 * A transfer is a meeting: each member's stream waits there, and it begins when the last arrives.
 * If rank 0 comes to an all_reduce at 1 ms and rank 1 at 4 ms, and it takes 2 ms, both go on at 6
 * ms, with the critical path of rank 1.
 */
#ifndef SS_SIM_RUN_MEETINGS_H
#define SS_SIM_RUN_MEETINGS_H

#include "sim/run/state.h"

/* Sets up the run's meetings, and the uses of its ranks. */
void ss_prepare_meetings(ss_run_state *run, ss_pool *pool);

/* The stream has come to a transfer. It is stirred at its next step. */
void ss_meet(ss_stream_state *stream);

/* Once nothing can go on, names who waits for whom. Returns SS_EFAILED. */
int ss_explain_deadlock(const ss_run_state *run);

#endif
