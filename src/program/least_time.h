/* Times that the simulation cannot beat, with which a search rules layouts out. */
#ifndef SS_PROGRAM_LEAST_TIME_H
#define SS_PROGRAM_LEAST_TIME_H

#include "program/plan.h"

/* No GPU is faster than the best type at full speed, and no transfer faster than it is alone. */
int ss_least_op_s(double *out_s, const ss_plan *plan, const ss_op *op, ss_error *err);

/* No stream of the passes ends before its own work is done. */
int ss_streams_bound(double *out_s, const ss_plan *plan, ss_error *err);

#endif
