#include "sweep/bounds.h"

#include "base/checked.h"
#include "plan/transformer.h"

#include <math.h>

/* Whether all groups of a channel cost at least what the one in the first nodes does. */
static bool has_like_groups(const ss_cluster *cluster, const ss_channel *channel)
{
    int64_t span = channel->stride * channel->count, per_node = cluster->ranks_per_node;
    if (cluster->wiring == NULL || cluster->machine.intra == SS_LINKS || channel->is_pair ||
        channel->tag > 0 ||
        cluster->machine.gpus_per_node % ss_machine_bundles(&cluster->machine) != 0)
        return false;
    bool is_aligned = span % per_node == 0 &&
                      (per_node % channel->stride == 0 || channel->stride % per_node == 0);
    return cluster->nodes == 1 || per_node % span == 0 ||
           (is_aligned && cluster->machine.network == SS_SWITCH &&
            per_node == cluster->machine.gpus_per_node);
}

/* No GPU is faster than speed 1, and no transfer faster than it is alone. */
static int least_s(double *out_s, const ss_plan *plan, const ss_op *op, ss_error *err)
{
    *out_s = op->kind == SS_KERNEL ? ss_kernel_s(op, ss_plan_pace(plan)) : 0;
    if (op->kind != SS_TRANSFER)
        return SS_OK;
    const ss_channel *channel = &plan->channels.items[plan->messages.items[op->message].channel];
    if (!has_like_groups(plan->cluster, channel))
        return SS_OK;
    ss_transfer transfer = ss_transfer_of(plan, op->message);
    ss_price price;
    SS_TRY(ss_comm_typical(&price, plan->comm, &transfer,
                           (ss_group){0, channel->stride, channel->count}, err));
    *out_s = price.delay_s + price.wire_s;
    return SS_OK;
}

static int block_s(double *out_s, const ss_plan *plan, const ss_block_kind *kind, ss_error *err)
{
    const ss_ops *passes[] = {&kind->forward, &kind->backward};
    *out_s = 0;
    for (int pass = 0; pass < (ss_flag(plan->scenario, SS_KEY_FORWARD_ONLY) ? 1 : 2); pass++)
        for (int64_t i = 0; i < passes[pass]->count; i++) {
            double op_s = 0;
            if (passes[pass]->items[i].stream == SS_COMPUTE_STREAM)
                SS_TRY(least_s(&op_s, plan, &passes[pass]->items[i], err));
            *out_s += op_s;
        }
    return SS_OK;
}

typedef struct {
    double all_s, first_chunk_s; /* one micro-batch, forward and backward */
    double first_chunk_bytes, elements;
} stage_work;

static int work_of(stage_work *out, const ss_plan *plan, const ss_stage *stage, ss_error *err)
{
    int64_t first_chunk =
        stage->chunk_starts.count > 1 ? stage->chunk_starts.items[1] : stage->blocks.count;
    double kind_s = 0, elements = 0;
    *out = (stage_work){0};
    for (int64_t i = 0; i < stage->blocks.count; i++) {
        const ss_block_kind *kind = stage->blocks.items[i].kind;
        if (i == 0 || kind != stage->blocks.items[i - 1].kind) {
            SS_TRY(block_s(&kind_s, plan, kind, err));
            elements = (double)ss_params_elements(&kind->params);
        }
        out->all_s += kind_s;
        out->elements += elements;
        out->first_chunk_s += i < first_chunk ? kind_s : 0;
        out->first_chunk_bytes += i < first_chunk ? (double)kind->saved_bytes : 0;
    }
    return SS_OK;
}

/* Only what is certain to be held evenly: AdamW's states are, Shampoo's depend on the split. */
static double state_bytes_per_element(const ss_plan *plan, const ss_data_parallel *dp)
{
    if (dp->splits_optimizer)
        return (double)dp->param_bytes;
    bool has_moments = ss_choice(plan->scenario, SS_KEY_OPTIMIZER) == SS_ADAMW &&
                       !ss_flag(plan->scenario, SS_KEY_FORWARD_ONLY);
    return (double)dp->stored_bytes * (has_moments ? 3 : 1);
}

int ss_bounds_of(ss_bounds *out, ss_plan *plan, ss_error *err)
{
    ss_training *training;
    SS_TRY(ss_transformer_stages(&training, plan, err));
    int64_t stages = plan->layout.pp;
    bool is_training = !ss_flag(plan->scenario, SS_KEY_FORWARD_ONLY);
    *out = (ss_bounds){0, SS_NEW(plan->pool, double, stages), SS_NEW(plan->pool, double, stages),
                       !training->dp.uses_buckets};
    /* A stage works on every micro-batch, after the first has reached it and before the last is
     * back. */
    double before_s = 0;
    for (int64_t stage = 0; stage < stages; stage++) {
        stage_work work;
        SS_TRY(work_of(&work, plan, training->stages.items[stage], err));
        out->time_s = fmax(out->time_s, before_s + (double)plan->grad_accum * work.all_s);
        before_s += work.first_chunk_s;
        out->state_bytes[stage] = work.elements * state_bytes_per_element(plan, &training->dp);
        out->activation_bytes[stage] =
            is_training * work.first_chunk_bytes * (double)ss_min(stages - stage, plan->grad_accum);
    }
    return SS_OK;
}

bool ss_bounds_allow(const ss_bounds *bounds, const ss_plan *plan, int64_t shards)
{
    double split = bounds->shards_state ? (double)(shards * plan->layout.cp) : 1;
    for (int64_t stage = 0; stage < plan->layout.pp; stage++)
        if (bounds->state_bytes[stage] / split + bounds->activation_bytes[stage] +
                plan->device.k->overhead_bytes >
            plan->device.gpu->memory_bytes)
            return false;
    return bounds->shards_state || shards == 1;
}

int ss_streams_bound(double *out_s, const ss_plan *plan, ss_error *err)
{
    double *message_s = SS_NEW(plan->pool, double, plan->messages.count);
    *out_s = 0;
    for (int64_t index = 0; index < plan->parts[0].programs.count; index++) {
        const ss_program *program = plan->parts[0].programs.items[index];
        double stream_s[SS_STREAM_COUNT] = {0};
        for (int64_t i = 0; i < program->ops.count; i++) {
            const ss_op *op = &program->ops.items[i];
            double kernel_s = 0,
                   *op_s = op->kind == SS_TRANSFER ? &message_s[op->message] : &kernel_s;
            if (*op_s == 0)
                SS_TRY(least_s(op_s, plan, op, err));
            stream_s[op->stream] += (double)ss_times_run(program, i) * *op_s;
            *out_s = fmax(*out_s, stream_s[op->stream]);
        }
    }
    return SS_OK;
}
