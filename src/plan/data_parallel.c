#include "plan/data_parallel.h"

#include "base/checked.h"

#include <inttypes.h>

enum { FLAT_ALIGNMENT_BYTES = 16 };

static int read_freeing(ss_data_parallel *dp, const ss_scenario *scenario, ss_error *err)
{
    const cJSON *value = ss_value(scenario, SS_KEY_RESHARD_AFTER_FORWARD);
    int64_t size = ss_int(scenario, SS_KEY_RESHARD_AFTER_FORWARD);
    if (size > 0 && dp->kind == SS_FSDP1)
        return ss_invalid(err, "train.reshard_after_forward: fsdp1 takes only true or false");
    if (size > 0 && dp->shards % size != 0)
        return ss_invalid(
            err, "train.reshard_after_forward %" PRId64 " does not divide the %" PRId64 " shards",
            size, dp->shards);
    dp->frees_units = !cJSON_IsFalse(value) && size != 1;
    dp->frees_root = dp->frees_units && value != NULL && dp->kind == SS_FSDP2;
    dp->kept_fraction = size < dp->shards ? size : 0;
    return SS_OK;
}

static int read_shard_dim(ss_data_parallel *dp, const ss_scenario *scenario, ss_error *err)
{
    /* Convolutions and embeddings use the key for their own cuts. */
    int64_t dim = scenario->workload <= SS_TENSORS ? ss_int(scenario, SS_KEY_SHARD_DIM) : 0;
    if (dim < 0 || dim > 1)
        return ss_invalid(
            err, "shard_dim: %" PRId64 " is not valid for parameters; expected 0 or 1", dim);
    if (dim != 0 && dp->kind != SS_FSDP2)
        ss_note(scenario, "shard_dim acts only with train.dp fsdp2");
    dp->shard_dim = dp->kind == SS_FSDP2 ? (int)dim : 0;
    return SS_OK;
}

int ss_data_parallel_read(ss_data_parallel *out, const ss_scenario *scenario, int64_t stride,
                          int64_t ranks, int64_t shards, ss_error *err)
{
    ss_dp kind = (ss_dp)ss_choice(scenario, SS_KEY_DP);
    bool uses_buckets = kind == SS_DDP || kind == SS_ZERO1;
    int64_t param_bytes = ss_bytes_per_element(scenario, SS_KEY_PARAM_DTYPE);
    *out = (ss_data_parallel){
        .kind = kind,
        .stride = stride,
        .shards = uses_buckets ? 1 : shards,
        .replicas = uses_buckets ? ranks : ranks / shards,
        .stored_bytes = ss_bytes_per_element(scenario, SS_KEY_DTYPE),
        .param_bytes = param_bytes,
        .reduce_bytes = ss_bytes_per_element(scenario, SS_KEY_REDUCE_DTYPE),
        .alignment =
            ss_flag(scenario, SS_KEY_USE_ORIG_PARAMS) ? FLAT_ALIGNMENT_BYTES / param_bytes : 1,
        .accumulate = (ss_accumulate)ss_choice(scenario, SS_KEY_ACCUMULATE),
        .uses_buckets = uses_buckets,
        /* Shampoo and its kin split their own work, and need whole gradients for it. */
        .splits_optimizer = kind == SS_ZERO1 && ss_choice(scenario, SS_KEY_OPTIMIZER) < SS_SHAMPOO,
    };
    if (uses_buckets && scenario->workload <= SS_TENSORS && ss_int(scenario, SS_KEY_N_SHARDS) > 1)
        return ss_invalid(err,
                          "train.dp %s does not shard weights, so n_shards must be 1, not %" PRId64
                          "; fsdp1 and fsdp2 do",
                          ss_text(scenario, SS_KEY_DP), ss_int(scenario, SS_KEY_N_SHARDS));
    if (out->accumulate == SS_NO_ALL_REDUCE && kind != SS_FSDP2)
        return ss_invalid(err, "train.accumulate no_all_reduce needs train.dp fsdp2");
    SS_TRY(read_shard_dim(out, scenario, err));
    return uses_buckets ? SS_OK : read_freeing(out, scenario, err);
}

int ss_cut_dim(const ss_data_parallel *dp, const ss_shape *shape)
{
    return shape->dims > dp->shard_dim ? dp->shard_dim : 0;
}

/* A scalar is cut as if it were a vector of one. */
static int64_t cut_extent(const ss_data_parallel *dp, const ss_shape *shape)
{
    return shape->dims == 0 ? 1 : shape->extent[ss_cut_dim(dp, shape)];
}

ss_span ss_cut_of(const ss_data_parallel *dp, const ss_shape *shape, int64_t shard)
{
    return ss_cut(cut_extent(dp, shape), dp->shards, shard);
}

int ss_data_parallel_check(const ss_data_parallel *dp, const ss_stage *stage, ss_error *err)
{
    for (int64_t u = 0; dp->shard_dim > 0 && u < stage->units.count; u++) {
        const ss_unit *unit = &stage->units.items[u];
        for (int64_t i = 0; i < unit->params.count; i++) {
            const ss_param *param = &unit->params.items[i];
            if (ss_cut_dim(dp, &param->shape) > 0 &&
                cut_extent(dp, &param->shape) % dp->shards != 0)
                return ss_invalid(err,
                                  "shard_dim 1 must cut evenly, but %" PRId64 " shards do not "
                                  "divide the %" PRId64 " columns of %s.%s",
                                  dp->shards, cut_extent(dp, &param->shape), unit->name,
                                  param->name);
        }
    }
    return SS_OK;
}

int64_t ss_shard_elements(const ss_data_parallel *dp, const ss_params *params)
{
    int64_t sum = 0;
    for (int64_t i = 0; i < params->count; i++) {
        const ss_shape *shape = &params->items[i].shape;
        int64_t elements = ss_elements(shape), extent = cut_extent(dp, shape);
        if (dp->kind == SS_FSDP1)
            sum = ss_round_up(sum, dp->alignment) + elements;
        else if (elements > 0)
            sum += elements / extent * ss_ceil_div(extent, dp->shards);
    }
    return dp->kind == SS_FSDP1 ? ss_ceil_div(sum, dp->shards) : sum;
}

static void cut_rows(ss_held_piece *piece, const ss_data_parallel *dp, int64_t shard)
{
    ss_span span = ss_cut_of(dp, &piece->shape, shard);
    int dim = ss_cut_dim(dp, &piece->shape);
    piece->shape.dims = piece->offset.dims = piece->shape.dims > 0 ? piece->shape.dims : 1;
    piece->shape.extent[dim] = span.length;
    piece->offset.extent[dim] = span.start;
}

/* `start` is where the shard begins, counted from the parameter's first element. */
static void cut_flat(ss_held_piece *piece, int64_t start, int64_t length)
{
    int64_t elements = ss_elements(&piece->shape), first = ss_clamp(start, 0, elements);
    piece->is_flat = true;
    piece->shape = SS_SHAPE(ss_clamp(start + length, 0, elements) - first);
    piece->offset = SS_SHAPE(first);
}

ss_held_pieces ss_pieces_of_shard(ss_pool *pool, const ss_data_parallel *dp, const ss_stage *stage,
                                  int64_t shard)
{
    ss_held_pieces pieces = {0};
    for (const ss_unit *unit = stage->units.items; unit < stage->units.items + stage->units.count;
         unit++) {
        int64_t length = dp->kind == SS_FSDP1 ? ss_shard_elements(dp, &unit->params) : 0,
                position = 0;
        for (int64_t i = 0; i < unit->params.count; i++) {
            const ss_param *param = &unit->params.items[i];
            ss_held_piece piece = {unit, param, false, param->shape, {.dims = param->shape.dims}};
            position = ss_round_up(position, dp->alignment);
            if (dp->shards > 1 && dp->kind == SS_FSDP1)
                cut_flat(&piece, shard * length - position, length);
            else if (dp->shards > 1)
                cut_rows(&piece, dp, shard);
            position += ss_elements(&param->shape);
            SS_PUSH(pool, pieces, piece);
        }
    }
    return pieces;
}
