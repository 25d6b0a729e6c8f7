/* Times that the simulation cannot beat, with which a search rules layouts out. */
#ifndef SS_PROGRAM_LEAST_TIME_H
#define SS_PROGRAM_LEAST_TIME_H

#include "program/plan.h"

typedef struct {
    double time_s;
    double share; /* of the GPU, that a transfer takes from kernels beside it */
} ss_least;

/* No transfer is faster than it is alone. Where groups differ, nothing is known, which gives 0. */
int ss_least_transfer(ss_least *out, const ss_plan *plan, ss_transfer transfer, ss_axis axis,
                      ss_error *err);

/* No GPU is faster than the best type at full speed. */
int ss_least_op(ss_least *out, const ss_plan *plan, const ss_op *op, ss_error *err);

#endif
