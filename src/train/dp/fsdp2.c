/* PyTorch's fully_shard: each tensor is cut by itself, and copied in and out of one buffer to
 * travel. */
#include "train/dp/fsdp.h"

static int read_keys(ss_data_parallel *dp, const ss_scenario *scenario, const ss_storage *weights,
                     ss_error *err)
{
    SS_TRY(ss_fsdp_read_freeing(dp, scenario, weights, err));
    dp->frees_root = dp->frees_units && ss_value(scenario, SS_KEY_RESHARD_AFTER_FORWARD) != NULL;
    dp->prefetches_before = true;
    dp->follows_pipeline = ss_int(scenario, SS_KEY_PP) > 1 && dp->train->is_training &&
                           dp->train->accumulate == SS_NO_SYNC;
    return SS_OK;
}

const ss_dp_kind ss_dp_fsdp2 = {.read = read_keys,
                                .wrapper = &ss_fsdp_wrapper,
                                .shards_weights = true,
                                .cuts_any_dim = true,
                                .can_skip_all_reduce = true};
