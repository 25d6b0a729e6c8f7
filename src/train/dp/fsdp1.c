/* PyTorch's FullyShardedDataParallel: each unit is one flat vector, cut into equal ranges. */
#include "train/dp/fsdp.h"

enum { FLAT_ALIGNMENT_BYTES = 16 };

static int read_keys(ss_data_parallel *dp, const ss_scenario *scenario, const ss_storage *weights,
                     ss_error *err)
{
    if (cJSON_IsNumber(ss_value(scenario, SS_KEY_RESHARD_AFTER_FORWARD)))
        return ss_invalid(err, "train.reshard_after_forward: fsdp1 takes only true or false");
    dp->is_flat = true;
    if (ss_flag(scenario, SS_KEY_USE_ORIG_PARAMS))
        dp->alignment = FLAT_ALIGNMENT_BYTES / dp->train->element_bytes;
    dp->prefetches_forward = ss_flag(scenario, SS_KEY_FORWARD_PREFETCH);
    dp->prefetches_before = ss_is(scenario, SS_KEY_BACKWARD_PREFETCH, "pre");
    dp->prefetches_after = ss_is(scenario, SS_KEY_BACKWARD_PREFETCH, "post");
    return ss_fsdp_read_freeing(dp, scenario, weights, err);
}

const ss_dp_kind ss_dp_fsdp1 = {
    .read = read_keys, .wrapper = &ss_fsdp_wrapper, .shards_weights = true};
