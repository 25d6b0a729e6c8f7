/* The events of a timeline. These do nothing unless the run records them. */
#ifndef SS_SIM_RUN_RECORD_H
#define SS_SIM_RUN_RECORD_H

#include "sim/run/state.h"

/* A kernel, or a transfer with its price. */
void ss_record(const ss_rank_state *rank, const ss_op *op, const ss_priced *price, double start_s,
               double end_s);

/* Compute has come to its next step: records what the host does up to and including that. */
void ss_record_host(ss_rank_state *rank, double origin_s, double now_s);

#endif
