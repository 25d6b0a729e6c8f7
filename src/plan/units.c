/* The life of an FSDP unit: gathered, used, freed, and its gradients reduced. */
#include "plan/passes.h"

#include "base/checked.h"

static int64_t whole_bytes(const ss_passes *passes, int64_t unit, int64_t element_bytes)
{
    return ss_mul(passes->units[unit].shard_elements, passes->dp->shards * element_bytes);
}

/* What gathering allocates. With one shard it only casts, or does nothing at all. */
static int64_t gathered_bytes(const ss_passes *passes, int64_t unit)
{
    const ss_data_parallel *dp = passes->dp;
    bool is_in_place = dp->uses_buckets || (dp->shards == 1 && dp->param_bytes == dp->stored_bytes);
    return is_in_place ? 0 : whole_bytes(passes, unit, dp->param_bytes);
}

static const char *name_of(const ss_passes *passes, int64_t unit)
{
    return passes->stage->units.items[unit].name;
}

static void throttle_at(ss_passes *passes, ss_mark mark)
{
    passes->throttle[0] = passes->throttle[1];
    passes->throttle[1] = mark;
}

static ss_op shard_collective(const ss_passes *passes, int64_t count, ss_collective op,
                              int64_t bytes)
{
    return ss_collective_op(passes->builder->plan,
                            ss_group_channel(SS_SHARD_STREAM, passes->dp->stride, count), op,
                            bytes);
}

void ss_gather_unit(ss_passes *passes, int64_t unit, bool is_prefetch)
{
    ss_builder *builder = passes->builder;
    const ss_data_parallel *dp = passes->dp;
    ss_unit_state *state = &passes->units[unit];
    int64_t bytes = gathered_bytes(passes, unit);
    if (state->state == SS_ARRIVING || state->state == SS_WHOLE || bytes == 0)
        return;
    bool is_partial = state->state == SS_PARTLY_FREED;
    state->state = SS_ARRIVING;
    ss_hold(builder, SS_BUFFER_MEMORY, bytes);
    double cast_bytes =
        (double)state->shard_elements * (double)(dp->stored_bytes + dp->param_bytes);
    if (dp->shards == 1) {
        state->arrival = ss_emit_copy(builder, name_of(passes, unit), cast_bytes);
        return;
    }
    ss_mark start = is_prefetch && dp->kind == SS_FSDP2 ? ss_latest(builder, SS_COMPUTE_STREAM)
                                                        : passes->throttle[0];
    if (is_partial) {
        ss_release(builder, SS_BUFFER_MEMORY, bytes / dp->kept_fraction);
    } else if (dp->kind == SS_FSDP2 || dp->stored_bytes != dp->param_bytes) {
        ss_op copy_in =
            ss_kernel_op(NULL, SS_COPY_WORK, ss_copy_s(&builder->plan->device, cast_bytes));
        copy_in.stream = SS_COPY_STREAM;
        start = ss_emit_after(builder, copy_in, name_of(passes, unit), start);
    }
    ss_op gather =
        shard_collective(passes, is_partial ? dp->kept_fraction : dp->shards, SS_ALL_GATHER, bytes);
    state->arrival = ss_emit_after(builder, gather, name_of(passes, unit), start);
}

void ss_drop_gather_buffer(ss_passes *passes)
{
    ss_release(passes->builder, SS_BUFFER_MEMORY, passes->last_gather_bytes);
    passes->last_gather_bytes = 0;
}

/* Cutting columns costs FSDP2 one more pass over the unit in each of its two big copies. */
static double reorder_bytes(const ss_passes *passes, int64_t unit)
{
    const ss_data_parallel *dp = passes->dp;
    return dp->shard_dim > 0 && dp->shards > 1
               ? 2 * (double)whole_bytes(passes, unit, dp->param_bytes)
               : 0;
}

void ss_use_unit(ss_passes *passes, int64_t unit)
{
    ss_builder *builder = passes->builder;
    ss_unit_state *state = &passes->units[unit];
    ss_gather_unit(passes, unit, false);
    if (state->state != SS_ARRIVING)
        return;
    state->state = SS_WHOLE;
    ss_await(builder, SS_COMPUTE_STREAM, state->arrival);
    if (passes->dp->kind != SS_FSDP2 || passes->dp->shards == 1)
        return;
    int64_t bytes = gathered_bytes(passes, unit);
    ss_hold(builder, SS_BUFFER_MEMORY, bytes);
    throttle_at(passes, ss_emit_copy(builder, name_of(passes, unit),
                                     2 * (double)bytes + reorder_bytes(passes, unit)));
    ss_drop_gather_buffer(passes);
    passes->last_gather_bytes = bytes;
    if (builder->phase == SS_BACKWARD)
        ss_drop_gather_buffer(passes);
}

static void free_unit(ss_passes *passes, int64_t unit, int64_t kept_fraction)
{
    ss_unit_state *state = &passes->units[unit];
    if (state->state != SS_WHOLE)
        return;
    int64_t bytes = gathered_bytes(passes, unit);
    ss_release(passes->builder, SS_BUFFER_MEMORY,
               bytes - (kept_fraction > 0 ? bytes / kept_fraction : 0));
    state->state = kept_fraction > 0 ? SS_PARTLY_FREED : SS_SHARDED;
    if (passes->dp->kind == SS_FSDP1)
        throttle_at(passes, ss_latest(passes->builder, SS_COMPUTE_STREAM));
}

void ss_free_after_forward(ss_passes *passes, int64_t unit)
{
    if (unit == 0 ? passes->dp->frees_root : passes->dp->frees_units)
        free_unit(passes, unit, passes->is_training ? passes->dp->kept_fraction : 0);
}

void ss_begin_gradients(ss_passes *passes, int64_t unit)
{
    ss_unit_state *state = &passes->units[unit];
    if (passes->dp->uses_buckets || state->is_in_backward)
        return;
    state->is_in_backward = true;
    ss_hold(passes->builder, SS_GRAD_MEMORY, whole_bytes(passes, unit, passes->dp->param_bytes));
}

static int64_t kept_gradient_bytes(const ss_passes *passes, int64_t unit)
{
    const ss_data_parallel *dp = passes->dp;
    return whole_bytes(passes, unit, dp->kind == SS_FSDP2 ? dp->reduce_bytes : dp->param_bytes);
}

/* Adds this micro-batch's gradients to the whole ones that wait for a later reduction. */
static void keep_gradients(ss_passes *passes, int64_t unit)
{
    ss_unit_state *state = &passes->units[unit];
    int64_t fresh_bytes = whole_bytes(passes, unit, passes->dp->param_bytes);
    int64_t kept_bytes = kept_gradient_bytes(passes, unit);
    ss_emit_copy(passes->builder, name_of(passes, unit), (double)(fresh_bytes + 2 * kept_bytes));
    ss_release(passes->builder, SS_GRAD_MEMORY, fresh_bytes);
    if (!state->has_whole_gradient)
        ss_hold(passes->builder, SS_GRAD_MEMORY, kept_bytes);
    state->has_whole_gradient = true;
}

static void drop_reduce_input(ss_passes *passes)
{
    ss_release(passes->builder, SS_BUFFER_MEMORY, passes->last_reduce_bytes);
    passes->last_reduce_bytes = 0;
}

/* FSDP1 joins the gradients into one flat tensor before it frees the unit. */
static void join_gradients(ss_passes *passes, int64_t unit)
{
    int64_t bytes = whole_bytes(passes, unit, passes->dp->param_bytes);
    drop_reduce_input(passes);
    ss_hold(passes->builder, SS_GRAD_MEMORY, bytes);
    ss_release(passes->builder, SS_GRAD_MEMORY, bytes);
}

/* Packs the gradients into the reduction's input, which stays held. */
static void pack_gradients(ss_passes *passes, int64_t unit)
{
    ss_builder *builder = passes->builder;
    const ss_data_parallel *dp = passes->dp;
    ss_unit_state *state = &passes->units[unit];
    int64_t source_bytes = state->has_whole_gradient ? kept_gradient_bytes(passes, unit)
                                                     : whole_bytes(passes, unit, dp->param_bytes);
    int64_t input_bytes = whole_bytes(passes, unit, dp->reduce_bytes);
    /* FSDP1 only joins them here, and casts on its reduce stream. */
    int64_t packed_bytes = dp->kind == SS_FSDP1 ? source_bytes : input_bytes;
    double adding_bytes = passes->accumulates && dp->accumulate != SS_NO_SYNC
                              ? 3 * (double)(state->shard_elements * dp->stored_bytes)
                              : 0;
    if (dp->kind == SS_FSDP2)
        ss_await(builder, SS_COMPUTE_STREAM, passes->last_reduce_scatter);
    drop_reduce_input(passes);
    ss_hold(builder, SS_BUFFER_MEMORY, input_bytes);
    passes->last_reduce_bytes = input_bytes;
    ss_emit_copy(builder, name_of(passes, unit),
                 (double)(source_bytes + packed_bytes) + adding_bytes +
                     reorder_bytes(passes, unit));
    ss_release(builder, SS_GRAD_MEMORY, source_bytes);
    state->has_whole_gradient = false;
}

static void reduce_gradients(ss_passes *passes, int64_t unit, bool across_replicas)
{
    ss_builder *builder = passes->builder;
    const ss_data_parallel *dp = passes->dp;
    ss_unit_state *state = &passes->units[unit];
    pack_gradients(passes, unit);
    ss_op scatter = shard_collective(passes, dp->shards, SS_REDUCE_SCATTER,
                                     whole_bytes(passes, unit, dp->reduce_bytes));
    passes->last_reduce_scatter = ss_emit_after(builder, scatter, name_of(passes, unit),
                                                ss_latest(builder, SS_COMPUTE_STREAM));
    if (across_replicas) {
        ss_channel replicas =
            ss_group_channel(SS_REPLICA_STREAM, dp->stride * dp->shards, dp->replicas);
        ss_op sum = ss_collective_op(builder->plan, replicas, SS_ALL_REDUCE,
                                     ss_mul(state->shard_elements, dp->reduce_bytes));
        ss_emit_after(builder, sum, name_of(passes, unit), passes->last_reduce_scatter);
    }
    if (dp->shards == 1) /* the input itself becomes the gradient */
        drop_reduce_input(passes);
    if (!state->has_gradient)
        ss_hold(builder, SS_GRAD_MEMORY, ss_mul(state->shard_elements, dp->stored_bytes));
    state->has_gradient = true;
}

void ss_finish_unit(ss_passes *passes, int64_t unit, bool is_last_micro_batch)
{
    const ss_data_parallel *dp = passes->dp;
    ss_unit_state *state = &passes->units[unit];
    bool reduces = is_last_micro_batch || dp->accumulate != SS_NO_SYNC;
    /* FSDP1's SHARD_GRAD_OP, and pipelines, keep the weights for the next micro-batch. */
    bool stays_whole =
        !reduces && !dp->frees_units && (dp->kind == SS_FSDP1 || passes->is_pipeline);
    state->is_in_backward = false;
    if (dp->kind == SS_FSDP1)
        join_gradients(passes, unit);
    if (!stays_whole)
        free_unit(passes, unit, 0);
    if (!reduces || state->has_whole_gradient)
        keep_gradients(passes, unit);
    if (reduces && state->shard_elements > 0)
        reduce_gradients(passes, unit, is_last_micro_batch || dp->accumulate == SS_SYNC);
}
