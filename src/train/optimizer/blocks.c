#include "train/optimizer/blocks.h"

#include "base/checked.h"

ss_shape ss_merge_dims(const ss_shape *shape, int64_t max_dim, int64_t target_dims)
{
    if (ss_elements(shape) == 0)
        return SS_SHAPE(0);
    if (target_dims == SS_UNLIMITED)
        return *shape;
    int64_t left = 0, runs[SS_MAX_DIMS] = {1};
    for (int i = 0; i < shape->dims; i++)
        left += shape->extent[i] != 1;
    int last = 0;
    for (int i = shape->dims - 1; i >= 0; i--) {
        int64_t extent = shape->extent[i];
        if (extent == 1 || runs[last] == 1) {
            runs[last] *= extent;
        } else if (left > target_dims && ss_mul(runs[last], extent) <= max_dim) {
            runs[last] *= extent;
            left--;
        } else {
            runs[++last] = extent;
        }
    }
    ss_shape merged = {.dims = last + 1};
    for (int i = 0; i <= last; i++)
        merged.extent[i] = runs[last - i];
    return merged;
}

static int64_t pieces_of(int64_t extent, int64_t max_dim)
{
    return extent <= max_dim ? 1 : ss_ceil_div(extent, max_dim);
}

int64_t ss_block_count(const ss_shape *merged, int64_t max_dim)
{
    int64_t count = 1;
    for (int i = 0; i < merged->dims; i++)
        count = ss_mul(count, pieces_of(merged->extent[i], max_dim));
    return count;
}

void ss_append_blocks(ss_shapes *out, ss_pool *pool, const ss_shape *merged, int64_t max_dim)
{
    int64_t count = ss_block_count(merged, max_dim);
    for (int64_t index = 0; index < count; index++) {
        ss_shape block = *merged;
        int64_t rest = index;
        for (int i = merged->dims - 1; i >= 0; i--) {
            int64_t pieces = pieces_of(merged->extent[i], max_dim);
            block.extent[i] = ss_min(max_dim, merged->extent[i] - rest % pieces * max_dim);
            rest /= pieces;
        }
        SS_PUSH(pool, *out, block);
    }
}

ss_shape ss_without_first(const ss_shape *shape)
{
    ss_shape rest = {.dims = shape->dims - 1};
    for (int i = 0; i < rest.dims; i++)
        rest.extent[i] = shape->extent[i + 1];
    return rest;
}

void ss_recover_tensors(ss_shapes *out, ss_pool *pool, const ss_shape *shape, int64_t start,
                        int64_t end)
{
    if (start >= end)
        return;
    if (shape->dims <= 1) {
        SS_PUSH(pool, *out, SS_SHAPE(end - start));
        return;
    }
    ss_shape row = ss_without_first(shape), rows = *shape;
    int64_t row_elements = ss_elements(&row);
    int64_t low = ss_round_up(start, row_elements), high = end / row_elements * row_elements;
    if (low > high) {
        ss_recover_tensors(out, pool, &row, start, end);
        return;
    }
    ss_recover_tensors(out, pool, &row, start, low);
    rows.extent[0] = (high - low) / row_elements;
    if (low < high)
        SS_PUSH(pool, *out, rows);
    ss_recover_tensors(out, pool, &row, high, end);
}
