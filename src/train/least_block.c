#include "train/least_block.h"

#include "program/least_time.h"
#include "train/offload.h"

#include <math.h>

/* Transfers beside compute, until the next join. */
typedef struct {
    double end_s[SS_STREAM_COUNT], last_end_s;
    double share, taken_s; /* from kernels */
} detached;

static void join(double *now_s, ss_least_cost *cost, detached *side)
{
    *now_s += fmax(side->taken_s, 0);
    cost->idle_s += fmax(side->last_end_s - *now_s, 0);
    *now_s = fmax(*now_s, side->last_end_s);
    *side = (detached){0};
}

/* Exchanges on the experts' stream may hide behind another micro-batch. */
static int add_ops(double *now_s, ss_least_cost *cost, const ss_plan *plan, ss_ops ops,
                   ss_error *err)
{
    detached side = {0};
    for (const ss_op *op = ops.items; op < ops.items + ops.count; op++) {
        ss_least least;
        SS_TRY(ss_least_op(&least, plan, op, err));
        cost->host_s += op->host_s;
        if (op->kind == SS_WAIT) {
            join(now_s, cost, &side);
        } else if (op->stream == SS_COMPUTE_STREAM) {
            double in_transfer_s = op->kind == SS_TRANSFER ? least.time_s : 0;
            *now_s += least.time_s;
            cost->in_transfers_s += in_transfer_s;
            side.taken_s -= side.share * in_transfer_s;
        } else if (op->stream != SS_EXPERT_STREAM) {
            side.end_s[op->stream] = fmax(side.end_s[op->stream], *now_s) + least.time_s;
            side.last_end_s = fmax(side.last_end_s, side.end_s[op->stream]);
            side.share += least.share;
            side.taken_s += least.share * least.time_s;
        }
    }
    return SS_OK;
}

static int add_copy(double *sum_s, const ss_plan *plan, double bytes, ss_error *err)
{
    ss_op copy = ss_kernel_op(SS_COPY_WORK, ss_copy(&plan->devices, bytes));
    ss_least least = {0};
    if (bytes > 0)
        SS_TRY(ss_least_op(&least, plan, &copy, err));
    *sum_s += least.time_s;
    return SS_OK;
}

static int add_wrapper(ss_least_cost *cost, ss_least_traffic *traffic, const ss_training *t,
                       const ss_local_model *model, const ss_block *block, ss_error *err)
{
    const ss_params *params = &block->kind->params;
    double copied_bytes = 0, unpacked_bytes = 0, forward_bytes = 0, passing_bytes[2] = {0};
    for (const ss_param *param = params->items; param < params->items + params->count; param++) {
        const ss_storage *storage = ss_storage_of(model, param);
        ss_least_overhead each = t->dp.kind->wrapper->least_overhead(&t->dp, t->plan, storage);
        double elements = (double)ss_elements(&param->shape);
        each.gathers_for_backward &= !block->is_in_root;
        forward_bytes += elements * each.unpacked_bytes * each.gathers_for_forward;
        copied_bytes +=
            elements * (each.copied_bytes + each.unpacked_bytes * each.gathers_for_backward);
        unpacked_bytes += elements * each.unpacked_bytes;
        cost->gradient_bytes += elements * each.gradient_bytes;
        cost->weight_bytes += elements * each.weight_bytes;
        passing_bytes[storage == &t->weights] += elements * each.passing_bytes;
        if (storage != &t->weights || block->is_in_root)
            continue;
        traffic->gathers = each.gathers_for_forward + each.gathers_for_backward;
        traffic->gradient_bytes += elements * each.gradient_bytes;
        traffic->gathered_bytes += elements * each.gathered_bytes;
        traffic->scattered_bytes += elements * each.scattered_bytes;
        traffic->summed_bytes += elements * each.summed_bytes;
    }
    /* A block's units are finished one at a time. */
    cost->passing_bytes = block->is_in_root ? 0 : fmax(passing_bytes[0], passing_bytes[1]);
    SS_TRY(add_copy(&cost->forward_s, t->plan, forward_bytes, err));
    SS_TRY(add_copy(&cost->pack_s, t->plan, 2 * cost->gradient_bytes, err));
    SS_TRY(add_copy(&cost->unpack_s, t->plan, unpacked_bytes, err));
    return add_copy(&cost->weight_backward_s, t->plan, copied_bytes, err);
}

int ss_least_block(ss_least_cost *cost, ss_least_traffic *traffic, const ss_training *t,
                   const ss_local_model *model, const ss_block *block, ss_error *err)
{
    const ss_block_kind *kind = block->kind;
    *cost = (ss_least_cost){0};
    *traffic = (ss_least_traffic){0};
    SS_TRY(add_ops(&cost->forward_s, cost, t->plan, kind->forward, err));
    if (!t->settings.is_training)
        return SS_OK;
    SS_TRY(add_ops(&cost->backward_s, cost, t->plan, kind->backward, err));
    SS_TRY(add_ops(&cost->weight_backward_s, cost, t->plan, kind->weight_backward, err));
    SS_TRY(add_ops(&cost->redone_s, &(ss_least_cost){0}, t->plan,
                   (ss_ops){kind->backward.items, kind->redone_ops, 0}, err));
    cost->saved_bytes = (double)(kind->saved_bytes - ss_offloaded_bytes(&t->settings, block));
    cost->scratch_bytes = (double)kind->backward_scratch_bytes;
    return add_wrapper(cost, traffic, t, model, block, err);
}

void ss_add_least_cost(ss_least_cost *sum, const ss_least_cost *more)
{
    sum->forward_s += more->forward_s;
    sum->backward_s += more->backward_s;
    sum->weight_backward_s += more->weight_backward_s;
    sum->redone_s += more->redone_s;
    sum->idle_s += more->idle_s;
    sum->in_transfers_s += more->in_transfers_s;
    sum->unpack_s += more->unpack_s;
    sum->pack_s += more->pack_s;
    sum->host_s += more->host_s;
    sum->saved_bytes += more->saved_bytes;
    /* As backward reaches an earlier block, the later ones have freed what they saved. */
    sum->scratch_bytes = fmax(sum->scratch_bytes - more->saved_bytes,
                              fmax(more->scratch_bytes, more->passing_bytes - more->saved_bytes));
    sum->weight_bytes += more->weight_bytes;
    sum->gradient_bytes += more->gradient_bytes;
}
