#include "train/dp/pieces.h"

#include "base/checked.h"

#include <inttypes.h>

static int cut_dim(const ss_storage *storage, const ss_shape *shape)
{
    return shape->dims > storage->cut_dim ? storage->cut_dim : 0;
}

/* A scalar is cut as if it were a vector of one. */
static int64_t cut_extent(const ss_storage *storage, const ss_shape *shape)
{
    return shape->dims == 0 ? 1 : shape->extent[cut_dim(storage, shape)];
}

ss_span ss_cut_of(const ss_storage *storage, const ss_shape *shape, int64_t shard)
{
    return ss_cut(cut_extent(storage, shape), storage->shards.count, shard);
}

int ss_check_units(const ss_local_model *model, ss_error *err)
{
    for (const ss_unit *unit = model->units.items; unit <= SS_LAST(model->units); unit++) {
        const ss_storage *storage = unit->storage;

        for (int64_t i = 0; storage->cut_dim > 0 && i < unit->params.count; i++) {
            const ss_param *param = &unit->params.items[i];
            int64_t extent = cut_extent(storage, &param->shape);
            if (cut_dim(storage, &param->shape) > 0 && extent % storage->shards.count != 0)
                return ss_invalid(err,
                                  "%s must cut evenly, but %" PRId64 " shards do not "
                                  "divide the %" PRId64 " columns of %s.%s",
                                  param->is_stack ? "with more shards than local experts, FSDP"
                                                  : "shard_dim 1",
                                  storage->shards.count, extent, unit->name, param->name);
        }
    }
    return SS_OK;
}

int64_t ss_shard_elements(const ss_data_parallel *dp, const ss_unit *unit)
{
    int64_t sum = 0, shards = unit->storage->shards.count;
    for (int64_t i = 0; i < unit->params.count; i++) {
        const ss_shape *shape = &unit->params.items[i].shape;
        int64_t elements = ss_elements(shape), extent = cut_extent(unit->storage, shape);
        if (dp->is_flat)
            sum = ss_round_up(sum, dp->alignment) + elements;
        else if (elements > 0)
            sum += elements / extent * ss_ceil_div(extent, shards);
    }
    return dp->is_flat ? ss_ceil_div(sum, shards) : sum;
}

static void cut_rows(ss_held_piece *piece, const ss_storage *storage, int64_t shard)
{
    ss_span span = ss_cut_of(storage, &piece->shape, shard);
    int dim = cut_dim(storage, &piece->shape);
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

void ss_add_pieces(ss_held_pieces *pieces, ss_pool *pool, const ss_data_parallel *dp,
                   const ss_unit *unit, int64_t shard)
{
    int64_t length = dp->is_flat ? ss_shard_elements(dp, unit) : 0, position = 0;
    for (int64_t i = 0; i < unit->params.count; i++) {
        const ss_param *param = &unit->params.items[i];
        ss_held_piece piece = {param, false, param->shape, {.dims = param->shape.dims}};
        position = ss_round_up(position, dp->alignment);
        if (unit->storage->shards.count > 1 && dp->is_flat)
            cut_flat(&piece, shard * length - position, length);
        else if (unit->storage->shards.count > 1)
            cut_rows(&piece, unit->storage, shard);
        position += ss_elements(&param->shape);
        SS_PUSH(pool, *pieces, piece);
    }
}

void ss_slice_piece(ss_held_piece *piece, ss_axis slices, int64_t rank)
{
    int64_t length = ss_ceil_div(ss_elements(&piece->shape), slices.count);
    cut_flat(piece, ss_index_on(slices, rank) * length, length);
}
