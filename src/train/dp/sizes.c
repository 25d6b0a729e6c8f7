#include "train/dp/sizes.h"

#include "base/checked.h"

enum { LEAST_SLICED_ELEMENTS = 100000 };

/* `linear_bytes` is 0 where linear layers are like the rest. */
static int64_t bytes_of(ss_tally tally, int64_t element_bytes, double linear_bytes)
{
    if (linear_bytes == 0)
        return ss_mul(tally.all, element_bytes);
    return ss_add(ss_mul(tally.all - tally.linear, element_bytes),
                  ss_to_size((double)tally.linear * linear_bytes));
}

int64_t ss_resting_element_bytes(const ss_data_parallel *dp, const ss_storage *storage)
{
    return dp->splits_optimizer && !storage->is_frozen ? dp->train->element_bytes
                                                       : storage->element_bytes;
}

int64_t ss_resting_bytes(const ss_data_parallel *dp, const ss_storage *storage, ss_tally tally)
{
    return bytes_of(tally, ss_resting_element_bytes(dp, storage), storage->quantized_bytes);
}

int64_t ss_gathered_bytes(const ss_data_parallel *dp, const ss_storage *storage, ss_tally tally)
{
    bool travels = storage->shards.count > 1 || storage->slices.count > 1;
    double fp8_bytes = dp->train->gathers_fp8 && travels ? (double)ss_dtype_bytes(SS_FP8) : 0;
    return bytes_of(tally, dp->train->element_bytes,
                    storage->quantized_bytes > 0 ? storage->quantized_bytes : fp8_bytes);
}

ss_axis ss_slices_of(const ss_data_parallel *dp, const ss_storage *storage)
{
    return (ss_axis){storage->replicas.stride, dp->splits_optimizer ? storage->slices.count : 1};
}

ss_axis ss_slice_copies(const ss_data_parallel *dp, const ss_storage *storage)
{
    int64_t slices = ss_slices_of(dp, storage).count;
    return (ss_axis){storage->replicas.stride * slices, storage->replicas.count / slices};
}

ss_stream ss_slice_stream(const ss_data_parallel *dp, const ss_storage *storage)
{
    return dp->splits_weights || ss_slice_copies(dp, storage).count > 1 ? SS_SHARD_STREAM
                                                                        : SS_REPLICA_STREAM;
}

bool ss_is_sliced(const ss_data_parallel *dp, const ss_param *param)
{
    return dp->splits_weights && ss_elements(&param->shape) >= LEAST_SLICED_ELEMENTS;
}

ss_tally ss_tally_in(const ss_data_parallel *dp, const ss_local_model *model,
                     const ss_storage *storage, bool are_sliced)
{
    ss_tally tally = {0};
    for (const ss_unit *unit = model->units.items; unit <= SS_LAST(model->units); unit++)
        for (int64_t i = 0; unit->storage == storage && i < unit->params.count; i++)
            if (ss_is_sliced(dp, &unit->params.items[i]) == are_sliced)
                ss_tally_add(&tally, &unit->params.items[i]);
    return tally;
}

bool ss_offloads_gradients(const ss_data_parallel *dp, const ss_storage *storage)
{
    return storage->is_on_host || (dp->splits_gradients && dp->train->offload != SS_NO_OFFLOAD);
}
