/*
 * One alarm for a whole stretch of the compute stream.
 *
 * Kernels concern no other rank. Nor do "private" transfers, whose group is all of one class, while
 * nothing else is on their links. So the stream sleeps through a row of them, until a step that
 * others take part in or wait for. Its position lags behind meanwhile. Whoever changes or reads the
 * rank first calls ss_catch_up, which adds up how far it has come.
 *
 * A pipeline stage's forward pass is 10 layers, each with 2 kernels and 4 tensor-parallel
 * collectives: one stretch of 60 steps. If a send that took a tenth of the GPU ends during the 7th,
 * the first 6 and a part are counted at the slower pace, and the alarm is set for the rest.
 */
#ifndef SS_SIM_RUN_STRETCH_H
#define SS_SIM_RUN_STRETCH_H

#include "sim/run/state.h"

/* Brings compute and the rank's time spent up to the present. */
void ss_catch_up(ss_rank_state *rank);

/* Sets compute's alarm for the end of its stretch, unless that is a wait. Rings for a rank's
 * `replan`. */
void ss_plan_stretch(void *data);

#endif
