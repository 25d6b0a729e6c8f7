/*
 * The wrapper for sharded weights: it decides when each unit takes the steps of units.h.
 *
 * In forward, a unit is gathered when its block is reached. The host runs ahead of the GPU, so that
 * gather overlaps the block before. In backward, the next unit is prefetched while this one
 * computes, and this one's reduce_scatter overlaps the next block. HSDP adds an all_reduce over the
 * replicas.
 */
#ifndef SS_TRAIN_DP_FSDP_H
#define SS_TRAIN_DP_FSDP_H

#include "train/dp/kind.h"

extern const ss_wrapper ss_fsdp_wrapper;

/* Reads train.reshard_after_forward and train.reshard_after_backward. */
int ss_fsdp_read_freeing(ss_data_parallel *dp, const ss_scenario *scenario,
                         const ss_storage *weights, ss_error *err);

#endif
