/* Muon orthogonalises each matrix's momentum with five rounds of Newton-Schulz, at every step. */
#include "base/checked.h"
#include "train/optimizer/blocks.h"
#include "train/optimizer/kind.h"

enum { NEWTON_SCHULZ_ROUNDS = 5 };

static bool add_block(ss_block_work *work, const ss_block_storage *storage, const ss_shape *block)
{

    ss_shape matrix = ss_merge_dims(block, SS_UNLIMITED, 2);
    if (matrix.dims != 2)
        return false;
    double a = (double)ss_min(matrix.extent[0], matrix.extent[1]);
    double b = (double)ss_max(matrix.extent[0], matrix.extent[1]);
    work->dtype = storage->gradient_dtype; /* as in Distributed Shampoo; other Muons use bf16 */
    work->operators = 22;
    work->step[work->step_count++] = (ss_product){NEWTON_SCHULZ_ROUNDS, a, a, b};
    work->step[work->step_count++] = (ss_product){NEWTON_SCHULZ_ROUNDS, a, a, a};
    work->step[work->step_count++] = (ss_product){NEWTON_SCHULZ_ROUNDS, a, b, a};
    return true;
}

const ss_optimizer_kind ss_optimizer_muon = {
    .method = add_block, .least_dims = 2, .wants_whole_matrices = true};
