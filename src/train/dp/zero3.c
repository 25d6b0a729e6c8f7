/*
 * DeepSpeed's ZeRO-3: ZeRO-2's buckets, and weights that are gathered tensor by tensor for each
 * use.
 *
 * Gathers run only 5e7 elements ahead. So of a matrix with 2e8 elements, a quarter arrives during
 * the work before it, and compute waits for the rest. A block's kernels run as one, so the early
 * parts of all its tensors are gathered beside the block before, and the late parts in between.
 */
#include "base/checked.h"
#include "train/dp/buckets.h"
#include "train/dp/sizes.h"

enum { PREFETCHED_ELEMENTS = 50000000 };

typedef struct {
    ss_builder *builder;
    const ss_data_parallel *dp;
    const ss_local_model *model;
    void *buckets;
    int64_t prefetched[2]; /* the block whose early parts are on their way, in each direction */
    ss_mark arrival;       /* of the last part */
    int64_t *held_bytes;   /* per block */
} gatherer;

static void gather_tensor(gatherer *g, int64_t block, const ss_param *param, bool is_early)
{
    ss_builder *builder = g->builder;
    const ss_storage *storage = ss_storage_of(g->model, param);
    int64_t elements = ss_elements(&param->shape), early = ss_min(elements, PREFETCHED_ELEMENTS);
    int64_t slices = storage->slices.count,
            part = ss_round_up(is_early ? early : elements - early, slices);
    if (!ss_is_sliced(g->dp, param) || part == 0 || (slices == 1 && !storage->is_on_host))
        return;
    ss_tally tally = {part, param->is_linear ? part : 0};
    int64_t bytes = ss_gathered_bytes(g->dp, storage, tally);
    const char *name = g->model->blocks.items[block].name;
    ss_hold(builder, SS_BUFFER_MEMORY, bytes);
    g->held_bytes[block] += bytes;
    ss_mark ready = ss_latest(builder, SS_COMPUTE_STREAM);
    if (storage->is_on_host)
        ready = ss_emit_after(builder,
                              ss_host_copy_op(builder->plan, SS_FROM_HOST_STREAM,
                                              ss_resting_bytes(g->dp, storage, tally) / slices),
                              name, ready);
    g->arrival = ss_emit_after(
        builder,
        ss_collective_op(builder->plan, SS_SHARD_STREAM, storage->slices, SS_ALL_GATHER, bytes),
        name, ready);
}

static void gather_block(gatherer *g, int64_t block, bool is_early)
{
    const ss_block_kind *kind = g->model->blocks.items[block].kind;
    for (int64_t i = 0; i < kind->params.count; i++)
        gather_tensor(g, block, &kind->params.items[i], is_early);
    gather_tensor(g, block, &(ss_param){.shape = SS_SHAPE(kind->borrowed_elements)}, is_early);
}

static void *start_step(ss_builder *builder, const ss_data_parallel *dp,
                        const ss_local_model *model)
{
    gatherer *g = SS_NEW(model->pool, gatherer, 1);
    *g = (gatherer){builder, dp, model, ss_bucket_wrapper.start_step(builder, dp, model),
                    .held_bytes = SS_NEW(model->pool, int64_t, model->blocks.count)};
    return g;
}

static void start_pass(void *state, const ss_pass *pass)
{
    gatherer *g = state;
    g->prefetched[pass->is_backward] = -1;
    g->arrival = (ss_mark){0};
    ss_bucket_wrapper.start_pass(g->buckets, pass);
}

static void before_block(void *state, const ss_pass *pass, int64_t index)
{
    gatherer *g = state;
    const ss_plan *plan = g->builder->plan;
    const ss_block *block = &g->model->blocks.items[index];
    ss_emit(g->builder,
            ss_host_op(plan, plan->k->zero3_operators / 2 * (double)block->kind->params.count),
            block->name);
    if (g->prefetched[pass->is_backward] != index)
        gather_block(g, index, true);
    gather_block(g, index, false);
    ss_await(g->builder, SS_COMPUTE_STREAM, g->arrival);
    int64_t next = g->prefetched[pass->is_backward] = pass->is_backward ? index - 1 : index + 1;
    if (next >= pass->blocks.start && next < pass->blocks.start + pass->blocks.length)
        gather_block(g, next, true);
    ss_bucket_wrapper.before_block(g->buckets, pass, index);
}

static void after_block(void *state, const ss_pass *pass, int64_t index)
{
    gatherer *g = state;
    ss_release(g->builder, SS_BUFFER_MEMORY, g->held_bytes[index]);
    g->held_bytes[index] = 0;
    ss_bucket_wrapper.after_block(g->buckets, pass, index);
}

static void await_reductions(void *state)
{
    ss_bucket_wrapper.await_reductions(((gatherer *)state)->buckets);
}

static int read_keys(ss_data_parallel *dp, const ss_scenario *scenario, const ss_storage *weights,
                     ss_error *err)
{
    (void)err;
    ss_buckets_read(dp, scenario, weights);
    dp->gradients_are_views = dp->overlaps_reductions = true;
    return SS_OK;
}

static const ss_wrapper wrapper = {.least_overhead = ss_least_bucket_overhead,
                                   .start_step = start_step,
                                   .start_pass = start_pass,
                                   .before_block = before_block,
                                   .after_block = after_block,
                                   .await_reductions = await_reductions};

const ss_dp_kind ss_dp_zero3 = {.read = read_keys, .wrapper = &wrapper, .zero_stage = 3};
