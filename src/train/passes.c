#include "train/passes.h"

#include "train/offload.h"

ss_passes ss_passes_start(ss_builder *builder, const ss_data_parallel *dp,
                          const ss_local_model *model)
{
    for (ss_memory_kind kind = 0; kind < SS_MEMORY_KINDS; kind++)
        ss_hold(builder, kind, model->held_bytes[kind]);
    ss_hold_on_host(builder, model->ddr_bytes);
    return (ss_passes){builder, dp, model, dp->kind->wrapper->start_step(builder, dp, model), 0};
}

static void run_ops(ss_passes *passes, const ss_ops *ops, const char *name)
{
    ss_builder *builder = passes->builder;
    for (int64_t i = 0; i < ops->count; i++) {
        const ss_op *op = &ops->items[i];
        if (op->kind == SS_HOST_SYNC) {
            ss_emit_sync(builder);
            continue;
        }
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

static void run_block(ss_passes *passes, const ss_block *block, ss_action_kind action)
{
    ss_builder *builder = passes->builder;
    const ss_block_kind *kind = block->kind;
    if (action == SS_ACTION_FORWARD) {
        ss_hold(builder, SS_ACTIVATION_MEMORY, kind->saved_bytes + kind->forward_scratch_bytes);
        run_ops(passes, &kind->forward, block->name);
        ss_release(builder, SS_ACTIVATION_MEMORY,
                   kind->forward_scratch_bytes +
                       (passes->dp->train->is_training ? 0 : kind->saved_bytes));
        return;
    }
    ss_hold(builder, SS_ACTIVATION_MEMORY, kind->backward_scratch_bytes);
    if (action != SS_ACTION_WEIGHT_GRAD)
        run_ops(passes, &kind->backward, block->name);
    if (action != SS_ACTION_INPUT_GRAD)
        run_ops(passes, &kind->weight_backward, block->name);
    ss_release(builder, SS_ACTIVATION_MEMORY,
               kind->backward_scratch_bytes + (ss_makes_gradients(action) ? kind->saved_bytes : 0));
}

static void run_blocks(ss_passes *passes, const ss_pass *pass, ss_action_kind kind)
{
    const ss_wrapper *wrapper = passes->dp->kind->wrapper;
    const ss_train_settings *train = passes->dp->train;
    ss_activation_copy copy = {0};
    for (int64_t i = 0, count = pass->blocks.length; i < count; i++) {
        int64_t index = pass->blocks.start + (pass->is_backward ? count - 1 - i : i);
        const ss_block *block = &passes->model->blocks.items[index];
        if (wrapper->before_block != NULL)
            wrapper->before_block(passes->wrapper_state, pass, index);
        if (pass->is_backward && kind != SS_ACTION_WEIGHT_GRAD)
            ss_fetch_activations(&copy, passes->builder, train, block,
                                 i + 1 < count ? block - 1 : NULL);
        run_block(passes, block, kind);
        if (wrapper->after_block != NULL)
            wrapper->after_block(passes->wrapper_state, pass, index);
        if (!pass->is_backward)
            ss_send_activations(&copy, passes->builder, train, block);
    }
    if (!pass->is_backward)
        ss_send_activations(&copy, passes->builder, train, NULL);
}

void ss_run_pass(ss_passes *passes, ss_action_kind kind, int64_t chunk, bool is_last_micro_batch)
{
    const ss_wrapper *wrapper = passes->dp->kind->wrapper;
    void *state = passes->wrapper_state;
    ss_pass pass = {ss_chunk_blocks(passes->model, chunk), kind != SS_ACTION_FORWARD,
                    ss_makes_gradients(kind), is_last_micro_batch};
    const ss_block *blocks = passes->model->blocks.items;
    int64_t last = pass.blocks.start + pass.blocks.length - 1;
    bool has_outside = pass.blocks.length > 0 && blocks[last].kind->is_outside_model;
    pass.blocks.length -= has_outside;
    if (has_outside && pass.is_backward)
        run_block(passes, &blocks[last], kind);
    if (wrapper->start_pass != NULL)
        wrapper->start_pass(state, &pass);
    run_blocks(passes, &pass, kind);
    if (wrapper->end_pass != NULL)
        wrapper->end_pass(state, &pass);
    if (has_outside && !pass.is_backward)
        run_block(passes, &blocks[last], kind);
}

void ss_await_reductions(ss_passes *passes)
{
    passes->dp->kind->wrapper->await_reductions(passes->wrapper_state);
}

void ss_close_step(ss_passes *passes)
{
    if (!passes->dp->train->is_training)
        return;
    ss_await_reductions(passes);
    run_ops(passes, &passes->model->closing, "step");
}
