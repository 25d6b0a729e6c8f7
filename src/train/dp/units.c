#include "train/dp/units.h"

#include "base/checked.h"

static int64_t shards_of(const ss_unit_state *u)
{
    return u->unit->storage->shards.count;
}

static int64_t whole_bytes(const ss_unit_state *u, int64_t element_bytes)
{
    return ss_mul(u->shard_elements, shards_of(u) * element_bytes);
}

/* Of the whole unit's fresh gradients, which have the type that is computed with. */
static int64_t computed_bytes(const ss_fsdp *f, const ss_unit_state *u)
{
    return whole_bytes(u, f->dp->train->element_bytes);
}

static bool is_cast(const ss_fsdp *f, const ss_unit_state *u)
{
    return u->unit->storage->element_bytes != f->dp->train->element_bytes;
}

/* What gathering allocates. With one shard it only casts, or does nothing at all. */
static int64_t gathered_bytes(const ss_fsdp *f, const ss_unit_state *u)
{
    bool is_in_place = shards_of(u) == 1 && !is_cast(f, u) && !u->unit->storage->is_on_host;
    return is_in_place ? 0 : u->weight_bytes;
}

static int64_t kept_fraction(const ss_fsdp *f, const ss_unit_state *u)
{
    int64_t fraction = f->dp->kept_fraction;
    return fraction > 0 && fraction < shards_of(u) && shards_of(u) % fraction == 0 ? fraction : 0;
}

static void throttle_at(ss_fsdp *f, const ss_unit_state *u, ss_mark mark)
{
    if (u->unit->storage->shares_unit)
        return;
    f->throttle[0] = f->throttle[1];
    f->throttle[1] = mark;
}

static void gather(ss_fsdp *f, ss_unit_state *u, ss_mark start)
{
    ss_builder *builder = f->builder;
    int64_t bytes = gathered_bytes(f, u);
    if (u->state == SS_ARRIVING || u->state == SS_WHOLE || bytes == 0)
        return;
    int64_t fraction = u->state == SS_PARTLY_FREED ? kept_fraction(f, u) : 0;
    ss_axis shards = u->unit->storage->shards;
    double cast_bytes = (double)u->stored_bytes + (double)bytes / (double)shards.count;
    bool is_on_host = u->unit->storage->is_on_host && fraction == 0;
    u->state = SS_ARRIVING;
    ss_hold(builder, SS_BUFFER_MEMORY, bytes);
    if (is_on_host)
        start = ss_emit_after(builder,
                              ss_host_copy_op(builder->plan, SS_FROM_HOST_STREAM, u->stored_bytes),
                              u->unit->name, start);
    if (shards.count == 1 && !is_on_host) {
        u->arrival = ss_emit_copy(builder, u->unit->name, cast_bytes);
        return;
    }
    if (fraction > 0) {
        shards.count = fraction;
        ss_release(builder, SS_BUFFER_MEMORY, bytes / shards.count);
    } else if ((!f->dp->is_flat && shards.count > 1) || is_cast(f, u)) {
        ss_op copy_in = ss_kernel_op(SS_COPY_WORK, ss_copy(&builder->plan->devices, cast_bytes));
        copy_in.stream = SS_COPY_STREAM;
        start = ss_emit_after(builder, copy_in, u->unit->name, start);
    }
    u->arrival = ss_emit_after(
        builder, ss_collective_op(builder->plan, SS_SHARD_STREAM, shards, SS_ALL_GATHER, bytes),
        u->unit->name, start);
}

void ss_gather_unit(ss_fsdp *f, ss_unit_state *u, const ss_pass *pass)
{
    (void)pass;
    gather(f, u, f->throttle[0]);
}

void ss_prefetch_unit(ss_fsdp *f, ss_unit_state *u, const ss_pass *pass)
{
    (void)pass;
    gather(f, u, f->dp->is_flat ? f->throttle[0] : ss_latest(f->builder, SS_COMPUTE_STREAM));
}

void ss_drop_gather_buffer(ss_fsdp *f)
{
    ss_release(f->builder, SS_BUFFER_MEMORY, f->last_gather_bytes);
    f->last_gather_bytes = 0;
}

/* Cutting columns costs FSDP2 one more pass over the unit in each of its two big copies. */
static double reorder_bytes(const ss_fsdp *f, const ss_unit_state *u)
{
    return u->unit->storage->cut_dim > 0 && shards_of(u) > 1 ? 2 * (double)computed_bytes(f, u) : 0;
}

/* A unit has hooks before forward, and before and after backward. Each takes a third of its host
 * time. */
static void run_hooks(const ss_fsdp *f, const ss_unit_state *u)
{
    const ss_constants *k = f->builder->plan->k;
    double operators = f->dp->is_flat ? k->fsdp1_operators : k->fsdp2_operators;
    if (reorder_bytes(f, u) > 0)
        operators += k->column_cut_operators * (double)u->unit->params.count;
    bool has_hooks = u->unit->params.count > 0 && !u->unit->storage->shares_unit;
    ss_emit(f->builder, ss_host_op(f->builder->plan, has_hooks ? operators / 3 : 0), u->unit->name);
}

void ss_use_unit(ss_fsdp *f, ss_unit_state *u, const ss_pass *pass)
{
    run_hooks(f, u);
    ss_gather_unit(f, u, pass);
    if (u->state != SS_ARRIVING)
        return;
    u->state = SS_WHOLE;
    ss_await(f->builder, SS_COMPUTE_STREAM, u->arrival);
    if (!f->dp->is_flat && shards_of(u) == 1 && u->unit->storage->is_on_host)
        throttle_at(f, u, ss_latest(f->builder, SS_COMPUTE_STREAM));
    if (f->dp->is_flat || shards_of(u) == 1)
        return;
    /* FSDP2 copies each tensor out of the gathered buffer. */
    int64_t bytes = gathered_bytes(f, u);
    ss_hold(f->builder, SS_BUFFER_MEMORY, bytes);
    throttle_at(f, u,
                ss_emit_copy(f->builder, u->unit->name, 2 * (double)bytes + reorder_bytes(f, u)));
    if (!u->unit->storage->shares_unit)
        ss_drop_gather_buffer(f);
    f->last_gather_bytes += bytes;
    if (pass->is_backward)
        ss_drop_gather_buffer(f);
}

static void free_unit(ss_fsdp *f, ss_unit_state *u, int64_t fraction)
{
    if (u->state != SS_WHOLE)
        return;
    int64_t bytes = gathered_bytes(f, u);
    ss_release(f->builder, SS_BUFFER_MEMORY, bytes - (fraction > 0 ? bytes / fraction : 0));
    u->state = fraction > 0 ? SS_PARTLY_FREED : SS_SHARDED;
    if (f->dp->is_flat)
        throttle_at(f, u, ss_latest(f->builder, SS_COMPUTE_STREAM));
}

void ss_free_after_forward(ss_fsdp *f, ss_unit_state *u, const ss_pass *pass)
{
    (void)pass;
    free_unit(f, u, f->dp->train->is_training ? kept_fraction(f, u) : 0);
}

static void hold_fresh_gradients(ss_fsdp *f, ss_unit_state *u, int64_t bytes)
{
    bytes = u->unit->storage->is_trained ? ss_min(bytes, computed_bytes(f, u) - u->fresh_bytes) : 0;
    ss_hold(f->builder, SS_GRAD_MEMORY, bytes);
    u->fresh_bytes += bytes;
}

/* A block's gradients appear as its activations are freed, so only one is there from the start. */
void ss_begin_gradients(ss_fsdp *f, ss_unit_state *u, const ss_pass *pass)
{
    (void)pass;
    const ss_block_kind *kind = f->block->kind;
    hold_fresh_gradients(f, u,
                         ss_mul(ss_largest_elements(&kind->params) + kind->borrowed_elements,
                                f->dp->train->element_bytes));
}

static int64_t kept_gradient_bytes(const ss_fsdp *f, const ss_unit_state *u)
{
    return f->dp->is_flat ? computed_bytes(f, u) : whole_bytes(u, f->dp->train->reduce_bytes);
}

/* Adds this micro-batch's gradients to the whole ones that wait for a later reduction. */
static void keep_gradients(ss_fsdp *f, ss_unit_state *u)
{
    int64_t fresh_bytes = computed_bytes(f, u), kept_bytes = kept_gradient_bytes(f, u);
    ss_emit_copy(f->builder, u->unit->name, (double)(fresh_bytes + 2 * kept_bytes));
    ss_release(f->builder, SS_GRAD_MEMORY, fresh_bytes);
    if (!u->has_whole_gradient)
        ss_hold(f->builder, SS_GRAD_MEMORY, kept_bytes);
    u->has_whole_gradient = true;
}

void ss_drop_reduce_input(ss_fsdp *f)
{
    ss_release(f->builder, SS_BUFFER_MEMORY, f->last_reduce_bytes);
    f->last_reduce_bytes = 0;
}

/* FSDP1 joins the gradients into one flat tensor before it frees the unit. */
static void join_gradients(ss_fsdp *f, const ss_unit_state *u)
{
    ss_hold(f->builder, SS_GRAD_MEMORY, computed_bytes(f, u));
    ss_release(f->builder, SS_GRAD_MEMORY, computed_bytes(f, u));
}

/* Packs the gradients into the reduction's input, which stays held. */
static void pack_gradients(ss_fsdp *f, ss_unit_state *u)
{
    const ss_train_settings *train = f->dp->train;
    int64_t source_bytes = u->has_whole_gradient ? kept_gradient_bytes(f, u) : computed_bytes(f, u);
    int64_t input_bytes = whole_bytes(u, train->reduce_bytes);
    /* FSDP1 only joins them here, and casts on its reduce stream. */
    int64_t packed_bytes = f->dp->is_flat ? source_bytes : input_bytes;
    int64_t reordered_bytes =
        reorder_bytes(f, u) > 0
            ? ss_mul(ss_largest_elements(&u->unit->params), train->element_bytes)
            : 0;
    /* After no_sync, FSDP1 still has the last micro-batch's gradients beside their sum. */
    int64_t passing_bytes =
        reordered_bytes + (f->dp->is_flat && u->has_whole_gradient ? computed_bytes(f, u) : 0);
    bool adds_to_shard = train->grad_accum > 1 && train->accumulate != SS_NO_SYNC;
    if (!f->dp->is_flat)
        ss_await(f->builder, SS_COMPUTE_STREAM, f->last_reduce_scatter);
    ss_drop_reduce_input(f);
    ss_hold(f->builder, SS_BUFFER_MEMORY, input_bytes + passing_bytes);
    f->last_reduce_bytes = input_bytes;
    ss_emit_copy(f->builder, u->unit->name,
                 (double)(source_bytes + packed_bytes) +
                     (adds_to_shard ? 3 * (double)u->stored_bytes : 0) + reorder_bytes(f, u));
    ss_release(f->builder, SS_BUFFER_MEMORY, passing_bytes);
    ss_release(f->builder, SS_GRAD_MEMORY, source_bytes);
    u->has_whole_gradient = false;
}

static void offload_gradient(ss_fsdp *f, ss_unit_state *u, ss_mark reduced)
{
    ss_emit_after(f->builder, ss_host_copy_op(f->builder->plan, SS_TO_HOST_STREAM, u->stored_bytes),
                  u->unit->name, reduced);
    ss_release(f->builder, SS_GRAD_MEMORY, u->stored_bytes);
    u->has_gradient = false;
}

static void reduce_gradients(ss_fsdp *f, ss_unit_state *u, bool across_replicas)
{
    ss_builder *builder = f->builder;
    const ss_storage *storage = u->unit->storage;
    int64_t reduce_bytes = f->dp->train->reduce_bytes;
    /* FSDP1 allocates the reduction's output while it still has the gradients that it casts. */
    bool allocates_first = f->dp->is_flat && shards_of(u) > 1;
    int64_t output_bytes = u->has_gradient ? 0 : u->stored_bytes;
    ss_hold(builder, SS_GRAD_MEMORY, allocates_first ? output_bytes : 0);
    pack_gradients(f, u);
    ss_op scatter = ss_collective_op(builder->plan, SS_SHARD_STREAM, storage->shards,
                                     SS_REDUCE_SCATTER, whole_bytes(u, reduce_bytes));
    f->last_reduce_scatter =
        ss_emit_after(builder, scatter, u->unit->name, ss_latest(builder, SS_COMPUTE_STREAM));
    ss_mark reduced = f->last_reduce_scatter;
    if (across_replicas) {
        ss_op sum = ss_collective_op(builder->plan, SS_REPLICA_STREAM, storage->replicas,
                                     SS_ALL_REDUCE, ss_mul(u->shard_elements, reduce_bytes));
        reduced = ss_emit_after(builder, sum, u->unit->name, reduced);
    }
    /* FSDP1 lets go of the input at once. With one shard, the input itself becomes the gradient. */
    if (f->dp->is_flat || shards_of(u) == 1)
        ss_drop_reduce_input(f);
    ss_hold(builder, SS_GRAD_MEMORY, allocates_first ? 0 : output_bytes);
    u->has_gradient = true;
    if (storage->is_on_host && across_replicas)
        offload_gradient(f, u, reduced);
}

void ss_finish_unit(ss_fsdp *f, ss_unit_state *u, const ss_pass *pass)
{
    const ss_data_parallel *dp = f->dp;
    bool is_trained = u->unit->storage->is_trained;
    bool reduces = pass->is_last_micro_batch || dp->train->accumulate != SS_NO_SYNC;
    /* FSDP1's SHARD_GRAD_OP keeps the weights for the next micro-batch. */
    bool stays_whole = !reduces && !dp->frees_units && dp->is_flat;
    stays_whole |= dp->keeps_after_backward && !pass->is_last_micro_batch;
    run_hooks(f, u);
    hold_fresh_gradients(f, u, SS_TOO_LARGE);
    u->fresh_bytes = 0;
    if (dp->is_flat && is_trained)
        join_gradients(f, u);
    if (!stays_whole)
        free_unit(f, u, 0);
    if (is_trained && (!reduces || u->has_whole_gradient))
        keep_gradients(f, u);
    if (is_trained && reduces && u->shard_elements > 0)
        reduce_gradients(f, u, pass->is_last_micro_batch || dp->train->accumulate == SS_SYNC);
}

void ss_await_unit(ss_fsdp *f, ss_unit_state *u, const ss_pass *pass)
{
    (void)pass;
    if (u->state == SS_ARRIVING)
        ss_await(f->builder, SS_COMPUTE_STREAM, u->arrival);
}

void ss_reshard_unit(ss_fsdp *f, ss_unit_state *u, const ss_pass *pass)
{
    (void)pass;
    u->state = u->state == SS_ARRIVING ? SS_WHOLE : u->state;
    free_unit(f, u, 0);
}

void ss_reduce_unit(ss_fsdp *f, ss_unit_state *u, const ss_pass *pass)
{
    ss_reshard_unit(f, u, pass);
    if (u->has_whole_gradient && u->shard_elements > 0)
        reduce_gradients(f, u, true);
}
