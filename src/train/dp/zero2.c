/* DeepSpeed's ZeRO-2: as ZeRO-1, but every micro-batch is reduced, and a rank keeps only its slice
 * of the gradients. */
#include "train/dp/buckets.h"

static int read_keys(ss_data_parallel *dp, const ss_scenario *scenario, const ss_storage *weights,
                     ss_error *err)
{
    (void)err;
    ss_buckets_read(dp, scenario, weights);
    dp->gradients_are_views = true;
    return SS_OK;
}

const ss_dp_kind ss_dp_zero2 = {.read = read_keys, .wrapper = &ss_bucket_wrapper, .zero_stage = 2};
