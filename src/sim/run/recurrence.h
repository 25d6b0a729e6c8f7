/*
 * Skipping micro-batches. A long loop soon repeats itself, and need not be simulated to its end.
 *
 * Just after the first class begins an iteration, an observer takes a snapshot: where every stream
 * is in its program, and for how long it has been doing what it does. If that equals an earlier
 * snapshot, the stretch between the two is a period, which will repeat while all streams stay in
 * their loops.
 *
 * Of 1,000 micro-batches, say the snapshots at the 3rd and the 5th are equal and 80 ms apart. Then
 * 497 periods of two micro-batches are skipped: every cursor moves on by 994 iterations and the
 * clock by 497 x 80 ms. The end of the loop is simulated again.
 */
#ifndef SS_SIM_RUN_RECURRENCE_H
#define SS_SIM_RUN_RECURRENCE_H

#include "sim/run/state.h"

/* NULL unless every class has a loop that is worth skipping through. */
struct ss_recurrence *ss_recurrence_new(ss_run_state *run);

/* The first class's compute stream begins an iteration of its loop. */
void ss_recurrence_tick(struct ss_recurrence *recurrence);

#endif
