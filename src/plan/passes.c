#include "plan/passes.h"

#include "base/checked.h"

void ss_passes_init(ss_passes *out, ss_builder *builder, const ss_data_parallel *dp,
                    const ss_stage *stage)
{
    const ss_plan *plan = builder->plan;
    const ss_scenario *scenario = plan->scenario;
    bool is_fsdp1 = dp->kind == SS_FSDP1;
    *out = (ss_passes){
        .builder = builder,
        .dp = dp,
        .stage = stage,
        .is_training = !ss_flag(scenario, SS_KEY_FORWARD_ONLY),
        .is_pipeline = plan->layout.pp > 1,
        .accumulates = plan->grad_accum > 1,
        .prefetches_forward = is_fsdp1 && ss_flag(scenario, SS_KEY_FORWARD_PREFETCH),
        .prefetches_before = !is_fsdp1 || ss_is(scenario, SS_KEY_BACKWARD_PREFETCH, "pre"),
        .prefetches_after = is_fsdp1 && ss_is(scenario, SS_KEY_BACKWARD_PREFETCH, "post"),
        .units = SS_NEW(plan->pool, ss_unit_state, stage->units.count),
    };
    for (int64_t unit = 0; unit < stage->units.count; unit++) {
        int64_t elements = ss_shard_elements(dp, &stage->units.items[unit].params);
        out->units[unit].shard_elements = elements;
        out->elements += elements;
    }
    for (ss_memory_kind kind = 0; kind < SS_MEMORY_KINDS; kind++)
        ss_hold(builder, kind, stage->held_bytes[kind]);
    builder->program->ddr_bytes = stage->ddr_bytes;
    if (dp->uses_buckets)
        ss_init_buckets(out);
    else
        ss_hold(builder, SS_PARAM_MEMORY, ss_mul(out->elements, dp->stored_bytes));
}

static void run_ops(ss_passes *passes, const ss_ops *ops, const char *name)
{
    ss_builder *builder = passes->builder;
    for (int64_t i = 0; i < ops->count; i++) {
        const ss_op *op = &ops->items[i];
        if (op->kind != SS_WAIT) {
            ss_emit_after(builder, *op, name, ss_latest(builder, SS_COMPUTE_STREAM));
            passes->detached_streams |= 1U << op->stream;
            continue;
        }
        for (ss_stream stream = 0; stream < SS_STREAM_COUNT; stream++)
            if ((passes->detached_streams >> stream & 1) != 0)
                ss_await(builder, SS_COMPUTE_STREAM, ss_latest(builder, stream));
        passes->detached_streams = 0;
    }
}

typedef struct {
    const ss_block *blocks;
    int64_t first, end;
    int64_t first_of_root; /* -1 if the root has no block here */
} chunk_range;

static chunk_range range_of(const ss_stage *stage, int64_t chunk)
{
    const ss_integers *starts = &stage->chunk_starts;
    chunk_range range = {stage->blocks.items, starts->items[chunk],
                         chunk + 1 < starts->count ? starts->items[chunk + 1] : stage->blocks.count,
                         -1};
    for (int64_t block = range.end - 1; block >= range.first; block--)
        range.first_of_root = range.blocks[block].unit == 0 ? block : range.first_of_root;
    return range;
}

void ss_forward_pass(ss_passes *passes, int64_t chunk)
{
    ss_builder *builder = passes->builder;
    chunk_range range = range_of(passes->stage, chunk);
    builder->phase = SS_FORWARD;
    if (range.first_of_root >= 0)
        ss_gather_unit(passes, 0, false);
    for (int64_t index = range.first; index < range.end; index++) {
        const ss_block *block = &range.blocks[index];
        int64_t saved_bytes = block->kind->saved_bytes,
                scratch_bytes = block->kind->forward_scratch_bytes;
        ss_use_unit(passes, block->unit);
        if (passes->prefetches_forward && index + 1 < range.end)
            ss_gather_unit(passes, block[1].unit, true);
        ss_hold(builder, SS_ACTIVATION_MEMORY, saved_bytes + scratch_bytes);
        run_ops(passes, &block->kind->forward, block->name);
        ss_release(builder, SS_ACTIVATION_MEMORY,
                   scratch_bytes + (passes->is_training ? 0 : saved_bytes));
        if (block->unit != 0)
            ss_free_after_forward(passes, block->unit);
    }
    if (range.first_of_root >= 0)
        ss_free_after_forward(passes, 0);
    ss_drop_gather_buffer(passes);
}

static void run_backward(ss_passes *passes, const ss_block *block)
{
    ss_builder *builder = passes->builder;
    ss_begin_gradients(passes, block->unit);
    ss_hold(builder, SS_ACTIVATION_MEMORY, block->kind->backward_scratch_bytes);
    run_ops(passes, &block->kind->backward, block->name);
    ss_release(builder, SS_ACTIVATION_MEMORY,
               block->kind->backward_scratch_bytes + block->kind->saved_bytes);
}

void ss_backward_pass(ss_passes *passes, int64_t chunk, bool is_last_micro_batch)
{
    chunk_range range = range_of(passes->stage, chunk);
    int64_t unfinished =
        -1; /* FSDP1's forward prefetch has the side effect of finishing units late */
    passes->builder->phase = SS_BACKWARD;
    if (range.first_of_root >= 0)
        ss_gather_unit(passes, 0, false);
    for (int64_t index = range.end - 1; index >= range.first; index--) {
        const ss_block *block = &range.blocks[index];
        ss_use_unit(passes, block->unit);
        if (passes->prefetches_before && index > range.first)
            ss_gather_unit(passes, block[-1].unit, true);
        run_backward(passes, block);
        if (passes->dp->uses_buckets) {
            ss_fill_buckets(passes, index,
                            is_last_micro_batch || passes->dp->accumulate == SS_SYNC);
            continue;
        }
        int64_t done = block->unit != 0 || index == range.first_of_root ? block->unit : -1;
        int64_t due = passes->prefetches_forward ? unfinished : done;
        unfinished = passes->prefetches_forward ? done : -1;
        if (passes->prefetches_after && index > range.first)
            ss_gather_unit(passes, block[-1].unit, true);
        if (due >= 0)
            ss_finish_unit(passes, due, is_last_micro_batch);
    }
    if (unfinished >= 0)
        ss_finish_unit(passes, unfinished, is_last_micro_batch);
}

void ss_await_reductions(ss_passes *passes)
{
    ss_builder *builder = passes->builder;
    ss_await(builder, SS_COMPUTE_STREAM, passes->last_reduce_scatter);
    ss_await(builder, SS_COMPUTE_STREAM, ss_latest(builder, SS_REPLICA_STREAM));
    ss_release(builder, SS_BUFFER_MEMORY, passes->last_reduce_bytes);
    passes->last_reduce_bytes = 0;
    ss_empty_buckets(passes);
}

void ss_close_step(ss_passes *passes)
{
    if (!passes->is_training)
        return;
    ss_await_reductions(passes);
    run_ops(passes, &passes->stage->closing, "step");
}
