/*
 * Shampoo keeps a factor and its inverse root for each dimension of a block. Every step adds to the
 * factor and applies the root; a refresh finds the root anew, by an eigendecomposition.
 */
#include "train/optimizer/block_cost.h"

static bool add_block(ss_block_work *work, const ss_block_storage *storage, const ss_shape *block)
{
    for (int i = 0; i < block->dims; i++) {
        int64_t side = block->extent[i];
        ss_add_factor(work, storage, block, side, 1);
        ss_add_fp32_state(work, ss_symmetric_elements(storage, side));
        work->refresh[work->refresh_count++] =
            (ss_product){1, (double)side, (double)side, (double)side};
        work->eigh_sizes.extent[work->eigh_sizes.dims++] = side;
    }
    work->operators = storage->is_packed ? 17 : 9;
    return true;
}

const ss_optimizer_kind ss_optimizer_shampoo = {
    .method = add_block, .least_dims = 1, .refreshes = true};
