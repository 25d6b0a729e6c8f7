#include "train/dp/table.h"

#include "scenario/idle_keys.h"

#include <inttypes.h>

#define DECLARE(id, name) extern const ss_dp_kind ss_dp_##name;
#define ADDRESS(id, name) &ss_dp_##name,
SS_DATA_PARALLELISMS(DECLARE)
static const ss_dp_kind *const kinds[] = {SS_DATA_PARALLELISMS(ADDRESS)};

ss_storage ss_storage_on(const ss_data_parallel *dp, ss_data_ranks data)
{
    int64_t shards = dp->kind->shards_weights && data.shards > 0 ? data.shards : 1;
    int64_t slices = dp->slices_over_all || data.shards == 0 ? data.ranks.count : data.shards;
    return (ss_storage){.is_trained = dp->train->is_training,
                        .is_on_host = dp->train->offload == SS_OFFLOAD_ALL,
                        .element_bytes = ss_dtype_bytes(dp->train->stored_dtype),
                        .shards = {data.ranks.stride, shards},
                        .replicas = {data.ranks.stride * shards, data.ranks.count / shards},
                        .slices = {data.ranks.stride, dp->kind->zero_stage > 0 ? slices : 1}};
}

/* For a workload in which n_shards and shard_dim are about the weights. */
static int read_cut(ss_storage *weights, const ss_dp_kind *kind, const ss_plan *plan, ss_error *err)
{
    const ss_scenario *scenario = plan->scenario;
    int64_t shards = ss_axis_named(&plan->mesh, "shard").count,
            dim = ss_int(scenario, SS_KEY_SHARD_DIM);
    if (!kind->shards_weights && kind->zero_stage == 0 && shards > 1)
        return ss_invalid(err,
                          "train.dp %s does not shard weights, so n_shards must be 1, not %" PRId64
                          "; fsdp1, fsdp2 and zero3 do",
                          ss_text(scenario, SS_KEY_DP), shards);
    if (dim < 0 || dim > 1)
        return ss_invalid(
            err, "shard_dim: %" PRId64 " is not valid for parameters; expected 0 or 1", dim);
    if (dim != 0 && !kind->cuts_any_dim)
        ss_note(scenario, "shard_dim acts only with train.dp fsdp2");
    SS_KEYS_NEED(scenario, weights->shards.count > 1, "weights in more than one shard",
                 SS_KEY_SHARD_DIM);
    weights->cut_dim = kind->cuts_any_dim ? (int)dim : 0;
    return SS_OK;
}

static int check_zero(const ss_data_parallel *dp, const ss_storage *weights, ss_plan *plan,
                      ss_error *err)
{
    const char *name = ss_text(plan->scenario, SS_KEY_DP);
    if (!dp->splits_gradients)
        return SS_OK;
    if (dp->train->accumulate != SS_SYNC)
        return ss_invalid(
            err,
            "train.dp %s keeps only a slice of the gradients, so train.accumulate must be sync",
            name);
    if (weights->slices.count == 1 && weights->replicas.count > 1)
        ss_note(plan->scenario, ss_format(plan->pool, "%s with n_shards 1 splits nothing", name));
    if (ss_axis_named(&plan->mesh, "pp").count > 1)
        ss_plan_note_refusal(plan, "DeepSpeed refuses zero2 and zero3 in a pipeline");
    return SS_OK;
}

int ss_data_parallel_read(ss_data_parallel *out, ss_storage *weights, ss_plan *plan,
                          const ss_train_settings *train, ss_data_ranks data, ss_error *err)
{
    const ss_scenario *scenario = plan->scenario;
    const ss_dp_kind *kind = kinds[ss_choice(scenario, SS_KEY_DP)];
    *out = (ss_data_parallel){.kind = kind,
                              .train = train,
                              .alignment = 1,
                              .splits_optimizer = kind->zero_stage >= 1,
                              .splits_gradients = kind->zero_stage >= 2,
                              .splits_weights = kind->zero_stage >= 3,
                              .slices_over_all = kind->zero_stage == 1 &&
                                                 ss_axis_named(&plan->mesh, "shard").count == 1};
    *weights = ss_storage_on(out, data);
    if (data.shards > 0)
        SS_TRY(read_cut(weights, kind, plan, err));
    if (train->accumulate == SS_NO_ALL_REDUCE && !kind->can_skip_all_reduce)
        return ss_invalid(err, "train.accumulate no_all_reduce needs train.dp fsdp2");
    if (weights->is_on_host && !kind->shards_weights && !out->splits_weights)
        return ss_invalid(err,
                          "train.offload all needs train.dp fsdp1, fsdp2 or zero3, which gather "
                          "weights for each use; %s can offload only the optimizer",
                          ss_text(scenario, SS_KEY_DP));
    SS_TRY(check_zero(out, weights, plan, err));
    return kind->read(out, scenario, weights, err);
}
