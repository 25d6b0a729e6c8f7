/*
 * SOAP runs Adam in the eigenbases of Shampoo's factors. Every step rotates the gradient, and then
 * the update in and out; a refresh improves each basis with a round of QR.
 */
#include "base/checked.h"
#include "train/optimizer/block_cost.h"

static bool add_block(ss_block_work *work, const ss_block_storage *storage, const ss_shape *block)
{
    work->moments++;
    ss_add_fp32_state(work, ss_elements(block));
    for (int i = 0; i < block->dims; i++) {
        int64_t side = block->extent[i];
        ss_add_factor(work, storage, block, side, 3);
        ss_add_fp32_state(work, ss_mul(side, side));
        /* A basis of one vector always still fits, so it needs no QR. */
        work->refresh[work->refresh_count++] =
            (ss_product){side > 1 ? 4 : 2, (double)side, (double)side, (double)side};
        if (side > 1)
            work->qr_sizes.extent[work->qr_sizes.dims++] = side;
    }
    work->operators = 22;
    return true;
}

const ss_optimizer_kind ss_optimizer_soap = {
    .method = add_block, .least_dims = 1, .refreshes = true};
