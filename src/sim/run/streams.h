/*
 * Runs the programs of one part. Each stream of each class of ranks goes through its steps until
 * one takes time or has to wait. Then an alarm, a meeting or another stream makes it go on.
 *
 * The host is only a clock: the time of its last sync, plus its work since.
 *
 * Each stream also carries its critical path: the time, by activity, of the chain of work that it
 * last had to wait for. That chain explains the step's time.
 */
#ifndef SS_SIM_RUN_STREAMS_H
#define SS_SIM_RUN_STREAMS_H

#include "sim/run/state.h"

/* The caller sets the plan, the result, the options and `err`. Each class starts at its start_s. */
int ss_run_streams(ss_run_state *run, ss_flows *flows, const int32_t *program_of);

#endif
