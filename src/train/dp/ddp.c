/* PyTorch's DistributedDataParallel: whole weights, and an all_reduce for each bucket of gradients.
 */
#include "train/dp/buckets.h"

static int read_keys(ss_data_parallel *dp, const ss_scenario *scenario, const ss_storage *weights,
                     ss_error *err)
{
    (void)err;
    ss_buckets_read(dp, scenario, weights);
    dp->may_autocast = true;
    dp->finds_unused = ss_flag(scenario, SS_KEY_FIND_UNUSED);
    dp->gradients_are_views = ss_flag(scenario, SS_KEY_BUCKET_VIEW);
    return SS_OK;
}

const ss_dp_kind ss_dp_ddp = {.read = read_keys, .wrapper = &ss_bucket_wrapper};
