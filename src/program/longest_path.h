/*
 * The least time of a planned step: the longest chain of operations that wait for each other, each
 * as fast as it can be (least_time.h). It leaves out that transfers share links and that a
 * collective waits for its last member, and so needs no events: one pass over a program is enough.
 */
#ifndef SS_PROGRAM_LONGEST_PATH_H
#define SS_PROGRAM_LONGEST_PATH_H

#include "program/plan.h"

/* May stop early, with a lower figure, once it is above `enough_s`. */
int ss_longest_path_s(double *out_s, const ss_plan *plan, double enough_s, ss_error *err);

#endif
