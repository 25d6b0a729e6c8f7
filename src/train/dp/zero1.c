/*
 * ZeRO-1, as in Megatron's distributed optimizer: each bucket is reduce-scattered, each replica
 * updates its slice, and the new weights are gathered. With n_shards above 1 that happens in each
 * group of so many, and the groups all-reduce their slices.
 */
#include "train/dp/buckets.h"

static int read_keys(ss_data_parallel *dp, const ss_scenario *scenario, const ss_storage *weights,
                     ss_error *err)
{
    (void)err;
    ss_buckets_read(dp, scenario, weights);
    dp->gradients_are_views = true;

    dp->overlaps_gathers = ss_flag(scenario, SS_KEY_OVERLAP_PARAM_GATHER);
    return SS_OK;
}

const ss_dp_kind ss_dp_zero1 = {.read = read_keys, .wrapper = &ss_bucket_wrapper, .zero_stage = 1};
