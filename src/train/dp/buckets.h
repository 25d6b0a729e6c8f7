/*
 * The wrapper for weights that are not sharded. Gradients fill buckets in the order that backward
 * makes them, and a bucket is reduced as soon as it is full, beside the rest of backward. With 25
 * MiB buckets, a layer whose two 16 MiB gradients fill one is reduced while the layer below
 * computes.
 *
 * Under ZeRO a bucket is reduce-scattered among the ranks that split it, and each slice is then
 * all-reduced with its copies, if there are any.
 */
#ifndef SS_TRAIN_DP_BUCKETS_H
#define SS_TRAIN_DP_BUCKETS_H

#include "train/dp/kind.h"

extern const ss_wrapper ss_bucket_wrapper;

ss_least_overhead ss_least_bucket_overhead(const ss_data_parallel *dp, const ss_plan *plan,
                                           const ss_storage *storage);

/* Reads the keys that size the buckets and time their reductions. */
void ss_buckets_read(ss_data_parallel *dp, const ss_scenario *scenario, const ss_storage *weights);

#endif
