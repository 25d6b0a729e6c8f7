#include "shard/preconditioner.h"

#include "base/checked.h"
#include "shard/blocks.h"

#include <math.h>

enum { NEWTON_SCHULZ_ROUNDS = 5, FP32_BYTES = 4 };

static bool add_muon(ss_block_work *work, const ss_shape *block)
{
    ss_shape matrix = ss_merge_dims(block, SS_UNLIMITED, 2);
    if (matrix.dims != 2)
        return false;
    double a = (double)ss_min(matrix.extent[0], matrix.extent[1]);
    double b = (double)ss_max(matrix.extent[0], matrix.extent[1]);
    work->step[work->step_count++] = (ss_product){NEWTON_SCHULZ_ROUNDS, a, a, b};
    work->step[work->step_count++] = (ss_product){NEWTON_SCHULZ_ROUNDS, a, a, a};
    work->step[work->step_count++] = (ss_product){NEWTON_SCHULZ_ROUNDS, a, b, a};
    return true;
}

/* One dimension's factor: accumulated and applied at every step, decomposed at a refresh. */
static void add_factor(ss_block_work *work, const ss_preconditioner *p, int64_t side,
                       int64_t elements)
{
    bool is_soap = p->method == SS_METHOD_SOAP;
    int64_t square = ss_mul(side, side), stored = p->is_packed ? (square + side) / 2 : square;
    work->state_bytes = ss_add(work->state_bytes, ss_mul(p->factor_bytes, stored));
    work->state_bytes = ss_add(work->state_bytes, ss_mul(FP32_BYTES, is_soap ? square : stored));

    double d = (double)side, rest = (double)elements / fmax(d, 1);
    work->step[work->step_count++] = (ss_product){1, d, d, rest};
    /* SOAP rotates the gradient, then the update in and out. */
    work->step[work->step_count++] = (ss_product){is_soap ? 3 : 1, d, rest, d};
    /* A basis of one vector always still fits, so SOAP skips its QR round. */
    work->refresh[work->refresh_count++] = (ss_product){!is_soap ? 1 : side > 1 ? 4 : 2, d, d, d};
    ss_shape *sizes = is_soap ? &work->qr_sizes : &work->eigh_sizes;
    if (!is_soap || side > 1)
        sizes->extent[sizes->dims++] = side;
}

bool ss_block_work_of(ss_block_work *out, const ss_preconditioner *preconditioner,
                      const ss_shape *block)
{
    ss_method method = preconditioner->method;
    int64_t elements = ss_elements(block);
    int64_t buffers = preconditioner->extra_buffers + (method == SS_METHOD_ADAM);
    int64_t bytes_each =
        buffers * preconditioner->param_bytes + (method == SS_METHOD_SOAP ? FP32_BYTES : 0);
    *out = (ss_block_work){.state_bytes = ss_mul(elements, bytes_each)};
    if (method == SS_METHOD_MUON)
        return add_muon(out, block);
    for (int i = 0; method != SS_METHOD_ADAM && i < block->dims; i++)
        add_factor(out, preconditioner, block->extent[i], elements);
    return true;
}
