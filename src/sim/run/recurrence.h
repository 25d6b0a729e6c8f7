/*
 * Skipping micro-batches. A long loop soon repeats itself, and need not be simulated to its end.
 *
 * Just after the first class begins an iteration, an observer takes a snapshot: where every stream
 * is in its program, and for how long it has been doing what it does. If that equals an earlier
 * snapshot, the stretch between the two is a period, which will repeat while all streams stay in
 * their loops. Of 1,000 micro-batches, say the snapshots at the 3rd and the 5th are equal and 80 ms
 * apart. Then 497 periods are skipped, and the end of the loop is simulated again.
 *
 * Stages of nearly equal length drift: a receive comes 2 us later in each iteration, until its
 * slack is used up. If two iterations went the same way and changed the snapshot equally, so will
 * the next, until one of their margins (margins.h) would fall to zero. Those before that are
 * skipped.
 */
#ifndef SS_SIM_RUN_RECURRENCE_H
#define SS_SIM_RUN_RECURRENCE_H

#include "sim/run/state.h"

/* Sets the run's observer, if every class has a loop that is worth skipping through. */
void ss_watch_for_repeats(ss_run_state *run, ss_pool *pool);

#endif
