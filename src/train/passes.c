#include "train/passes.h"

#include "train/offload.h"

ss_passes ss_passes_start(ss_builder *builder, const ss_data_parallel *dp,
                          const ss_local_model *model)
{
    for (ss_memory_kind kind = 0; kind < SS_MEMORY_KINDS; kind++)
        ss_hold(builder, kind, model->held_bytes[kind]);
    ss_hold_on_host(builder, model->ddr_bytes);
    return (ss_passes){builder, dp, model, dp->kind->wrapper->start_step(builder, dp, model)};
}

/* A pass that is under way. It can stop where it waits for an exchange, and go on from there. */
typedef struct {
    ss_passes *passes;
    ss_action_kind kind;
    ss_pass pass;
    const ss_block *outside; /* the loss, if the wrapper does not see it */
    int64_t blocks_done;
    const ss_block *block; /* at hand, or NULL */
    ss_ops left[2];        /* of its operations, in two runs */
    ss_activation_copy copy;
    unsigned detached_streams;         /* that run beside compute until the next join, */
    int64_t detached[SS_STREAM_COUNT]; /* and how far */
    bool has_stopped;
} lane;

static void join(lane *l)
{
    for (ss_stream stream = 0; l->detached_streams >> stream != 0; stream++)
        if ((l->detached_streams >> stream & 1) != 0)
            ss_await(l->passes->builder, SS_COMPUTE_STREAM, (ss_mark){stream, l->detached[stream]});
    l->detached_streams = 0;
}

static void run_op(lane *l, const ss_op *op, const char *name)
{
    ss_builder *builder = l->passes->builder;
    if (op->kind == SS_HOST_SYNC) {
        ss_emit_sync(builder);
    } else if (op->kind == SS_WAIT) {
        join(l);
    } else {
        ss_emit_next(builder, *op, name);
        l->detached[op->stream] = ss_latest(builder, op->stream).count;
        l->detached_streams |= 1U << op->stream;
    }
}

/* Returns false if it has stopped for an exchange. */
static bool run_ops(lane *l, const char *name)
{
    for (ss_ops *left = l->left; left < l->left + 2; left++)
        for (; left->count > 0; left->count--, left->items++) {
            l->has_stopped = !l->has_stopped && left->items->kind == SS_WAIT &&
                             (l->detached_streams >> SS_EXPERT_STREAM & 1) != 0;
            if (l->has_stopped)
                return false;
            run_op(l, left->items, name);
        }
    return true;
}

/* A weight gradient that runs apart needs the recomputed activations too, and makes them again. */
static void open_block(lane *l, const ss_block *block)
{
    const ss_block_kind *kind = block->kind;
    bool is_forward = l->kind == SS_ACTION_FORWARD;
    l->block = block;
    l->left[0] = is_forward ? kind->forward : kind->backward;
    if (l->kind == SS_ACTION_WEIGHT_GRAD)
        l->left[0].count = kind->redone_ops;
    l->left[1] = ss_makes_gradients(l->kind) ? kind->weight_backward : (ss_ops){0};
    ss_hold(l->passes->builder, SS_ACTIVATION_MEMORY,
            is_forward ? kind->saved_bytes + kind->forward_scratch_bytes
                       : kind->backward_scratch_bytes);
}

static void close_block(lane *l)
{
    const ss_block_kind *kind = l->block->kind;
    bool is_done = ss_makes_gradients(l->kind) || !l->passes->dp->train->is_training;
    ss_release(l->passes->builder, SS_ACTIVATION_MEMORY,
               (l->pass.is_backward ? kind->backward_scratch_bytes : kind->forward_scratch_bytes) +
                   (is_done ? kind->saved_bytes : 0));
    l->block = NULL;
}

static void run_outside(lane *l)
{
    open_block(l, l->outside);
    run_ops(l, l->outside->name);
    close_block(l);
}

static void set_phase(const lane *l)
{
    l->passes->builder->phase = l->pass.is_backward ? SS_BACKWARD : SS_FORWARD;
}

static lane begin(ss_passes *passes, ss_turn turn)
{
    lane l = {passes, turn.kind,
              .pass = {ss_chunk_blocks(passes->model, turn.chunk), turn.kind != SS_ACTION_FORWARD,
                       ss_makes_gradients(turn.kind), turn.is_last_micro_batch}};
    set_phase(&l);
    const ss_block *end = passes->model->blocks.items + l.pass.blocks.start + l.pass.blocks.length;
    if (l.pass.blocks.length > 0 && end[-1].kind->is_outside_model) {
        l.outside = end - 1;
        l.pass.blocks.length--;
    }
    if (l.outside != NULL && l.pass.is_backward)
        run_outside(&l);
    if (passes->dp->kind->wrapper->start_pass != NULL)
        passes->dp->kind->wrapper->start_pass(passes->wrapper_state, &l.pass);
    return l;
}

static void enter(lane *l, int64_t index)
{
    const ss_passes *passes = l->passes;
    const ss_block *block = &passes->model->blocks.items[index];
    if (passes->dp->kind->wrapper->before_block != NULL)
        passes->dp->kind->wrapper->before_block(passes->wrapper_state, &l->pass, index);
    if (l->pass.is_backward && l->kind != SS_ACTION_WEIGHT_GRAD)
        ss_fetch_activations(&l->copy, passes->builder, passes->dp->train, block,
                             index > l->pass.blocks.start ? block - 1 : NULL);
    open_block(l, block);
}

static void leave(lane *l, int64_t index)
{
    const ss_passes *passes = l->passes;
    const ss_block *block = l->block;
    close_block(l);
    if (passes->dp->kind->wrapper->after_block != NULL)
        passes->dp->kind->wrapper->after_block(passes->wrapper_state, &l->pass, index);
    if (!l->pass.is_backward)
        ss_send_activations(&l->copy, passes->builder, passes->dp->train, block);
}

/* Runs until the next exchange is under way. Returns whether the last block is done. */
static bool advance(lane *l)
{
    set_phase(l);
    for (ss_span blocks = l->pass.blocks; l->blocks_done < blocks.length; l->blocks_done++) {
        int64_t index = blocks.start +
                        (l->pass.is_backward ? blocks.length - 1 - l->blocks_done : l->blocks_done);
        if (l->block == NULL)
            enter(l, index);
        if (!run_ops(l, l->block->name))
            return false;
        leave(l, index);
    }
    return true;
}

static void finish(lane *l)
{
    const ss_passes *passes = l->passes;
    while (!advance(l))
        continue;
    if (!l->pass.is_backward)
        ss_send_activations(&l->copy, passes->builder, passes->dp->train, NULL);
    if (passes->dp->kind->wrapper->end_pass != NULL)
        passes->dp->kind->wrapper->end_pass(passes->wrapper_state, &l->pass);
    if (l->outside != NULL && !l->pass.is_backward)
        run_outside(l);
}

void ss_run_pass(ss_passes *passes, ss_turn turn)
{
    lane l = begin(passes, turn);
    finish(&l);
}

void ss_run_pair(ss_passes *passes, ss_turn forward, ss_turn backward)
{
    lane lanes[] = {begin(passes, backward), {0}};
    lanes[1] = begin(passes, forward);
    int turn = 0;
    while (!advance(&lanes[turn]))
        turn = !turn;
    finish(&lanes[turn]);
    finish(&lanes[!turn]);
}

void ss_tend_chunk(ss_passes *passes, ss_turn turn)
{
    passes->dp->kind->wrapper->tend_chunk(passes->wrapper_state, turn.kind,
                                          ss_chunk_blocks(passes->model, turn.chunk));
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
    run_ops(&(lane){passes, .left = {passes->model->closing}}, "step");
}
