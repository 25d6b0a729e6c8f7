#include "train/pipeline/emit.h"

#include "base/checked.h"
#include "train/offload.h"
#include "train/pipeline/sharding.h"

typedef struct {
    ss_passes *passes;
    const ss_pipeline *pipeline;
    ss_actions actions;
    int64_t *last_gradients; /* per chunk: the last action that makes its gradients */
    int64_t next, period;
} emitter;

/* Each leg of a V has its own streams, so that neither holds up the other's sends. */
static ss_stream send_stream(const ss_pipeline *pipeline, int64_t from, int64_t to)
{
    if (pipeline->schedule->is_v_shaped && pipeline->chunk_of[from] == SS_RETURNING)
        return to < from ? SS_RETURN_DOWN_STREAM : SS_RETURN_UP_STREAM;
    return to < from ? SS_SEND_DOWN_STREAM : SS_SEND_UP_STREAM;
}

/* Receives an action's input or sends its output, if the neighbouring stage is on another rank. */
static void exchange(const emitter *e, ss_action action, bool receives)
{
    const ss_pipeline *pipeline = e->pipeline;
    ss_builder *builder = e->passes->builder;
    int64_t onwards = action.kind == SS_ACTION_FORWARD ? 1 : -1;
    int64_t from = action.stage - receives * onwards, to = from + onwards,
            peer = receives ? from : to;
    builder->phase = action.kind == SS_ACTION_FORWARD ? SS_FORWARD : SS_BACKWARD;
    if (peer == -1 && receives)
        ss_emit_sync(builder); /* to copy the micro-batch in */
    if (action.kind == SS_ACTION_WEIGHT_GRAD || peer < 0 || peer >= pipeline->stages ||
        pipeline->rank_of[from] == pipeline->rank_of[to])
        return;
    ss_op op = (receives ? ss_receive_op : ss_send_op)(
        builder->plan, send_stream(pipeline, from, to),
        (pipeline->rank_of[to] - pipeline->rank_of[from]) * pipeline->axis.stride,
        e->passes->model->boundary_bytes);
    const char *name = to < from ? "gradients" : "activations";
    if (receives) {
        ss_await(builder, SS_COMPUTE_STREAM, ss_emit(builder, op, name));
        if (ss_is_plain(pipeline)) /* the others receive without a wait of the host */
            ss_emit_sync(builder);
        ss_emit(builder, e->passes->model->reassembly, name);
    } else {
        ss_emit_next(builder, op, name);
    }
}

static bool is_last_micro_batch(const emitter *e, int64_t index)
{
    return e->last_gradients[e->pipeline->chunk_of[e->actions.items[index].stage]] == index;
}

/* The first stage's input needs no gradient, so its whole backward is left to the weights'. */
static ss_turn turn_at(const emitter *e, int64_t index)
{
    ss_action action = e->actions.items[index];
    return (ss_turn){action.stage == 0 && ss_makes_gradients(action.kind) ? SS_ACTION_BACKWARD
                                                                          : action.kind,
                     e->pipeline->chunk_of[action.stage], is_last_micro_batch(e, index)};
}

static void run_action(const emitter *e, int64_t index)
{
    ss_action action = e->actions.items[index];
    if (action.stage > 0 || action.kind != SS_ACTION_INPUT_GRAD)
        ss_run_pass(e->passes, turn_at(e, index));
}

/* One action, or the two of a pair. */
static void emit_passes(const emitter *e, int64_t first, int64_t end)
{
    for (int64_t i = first; i < end; i++)
        exchange(e, e->actions.items[i], true);
    ss_end_routine(e->passes->builder); /* receives wait for marks that differ from turn to turn */
    if (end - first == 2 && e->pipeline->size.wants_pairs)
        ss_run_pair(e->passes, turn_at(e, first), turn_at(e, first + 1));
    else
        for (int64_t i = first; i < end; i++)
            run_action(e, i);
    for (int64_t i = first; i < end; i++)
        exchange(e, e->actions.items[i], false);
    if (ss_makes_gradients(e->actions.items[end - 1].kind) && !is_last_micro_batch(e, end - 1) &&
        e->passes->dp->train->accumulate != SS_NO_SYNC)
        ss_await_reductions(e->passes);
}

static void emit_until(emitter *e, int64_t end)
{
    while (e->next < end && e->passes->builder->plan->op_count <= SS_MAX_OPS) {
        int64_t first = e->next;
        e->next += 1 + e->actions.items[first].starts_pair;
        if ((int)e->actions.items[first].kind < SS_PASS_KINDS)
            emit_passes(e, first, e->next);
        else
            ss_tend_chunk(e->passes, turn_at(e, first));
        ss_end_routine(e->passes->builder);
    }
}

static void emit_period(void *context)
{
    emitter *e = context;
    emit_until(e, e->next + e->period);
}

/* Whether the action comes again, on a later micro-batch, so many actions on. */
static bool recurs(const emitter *e, int64_t index, int64_t period)
{
    if (index < 0 || index + period >= e->actions.count)
        return false;
    const ss_action *now = &e->actions.items[index], *then = now + period;
    return now->kind == then->kind && now->stage == then->stage &&
           now->starts_pair == then->starts_pair && !is_last_micro_batch(e, index + period);
}

/* The stretch around the middle of the list whose repeats save most, and its period. */
static ss_span find_loop(emitter *e)
{
    int64_t count = e->actions.count, longest_period = 8 * e->pipeline->stages, most_saved = 0;
    ss_span loop = {0, 0};
    for (int64_t period = 1; period <= longest_period && 2 * most_saved < count; period++) {
        int64_t start = (count - period) / 2, end = start;
        while (recurs(e, start - 1, period))
            start--;
        while (recurs(e, end, period))
            end++;
        /* It must neither begin nor end inside a pair. */
        while (start < end && ((start > 0 && e->actions.items[start - 1].starts_pair) ||
                               e->actions.items[start + period - 1].starts_pair))
            start++;
        if (end - start >= period && end - start > most_saved) {
            most_saved = end - start;
            loop = (ss_span){start, (end - start + period) / period * period};
            e->period = period;
        }
    }
    return loop;
}

static void emit_actions(emitter *e)
{
    for (int64_t chunk = 0; chunk < e->pipeline->size.chunks; chunk++)
        e->last_gradients[chunk] = -1;
    for (int64_t i = 0; !e->passes->dp->follows_pipeline && i < e->actions.count; i++)
        if (ss_makes_gradients(e->actions.items[i].kind))
            e->last_gradients[e->pipeline->chunk_of[e->actions.items[i].stage]] = i;
    ss_span loop = find_loop(e);
    emit_until(e, loop.start);
    ss_repeat(e->passes->builder, loop.length / e->period, emit_period, e);
    e->next = loop.start + loop.length;
    emit_until(e, e->actions.count);
    ss_close_step(e->passes);
}

/* The most activations that wait in host memory at once. */
static int64_t most_offloaded_bytes(const emitter *e, ss_pool *scratch)
{
    const ss_local_model *model = e->passes->model;
    int64_t *chunk_bytes = SS_NEW(scratch, int64_t, e->pipeline->size.chunks), held = 0, most = 0;
    for (int64_t chunk = 0; chunk < e->pipeline->size.chunks; chunk++) {
        ss_span span = ss_chunk_blocks(model, chunk);
        for (int64_t i = span.start; i < span.start + span.length; i++)
            chunk_bytes[chunk] =
                ss_add(chunk_bytes[chunk],
                       ss_offloaded_bytes(e->passes->dp->train, &model->blocks.items[i]));
    }
    for (int64_t i = 0; i < e->actions.count && most < SS_TOO_LARGE; i++) {
        ss_action action = e->actions.items[i];
        int64_t bytes = chunk_bytes[e->pipeline->chunk_of[action.stage]];
        if (action.kind != SS_ACTION_WEIGHT_GRAD)
            held += action.kind == SS_ACTION_FORWARD ? bytes : -bytes;
        most = ss_max(most, held);
    }
    return most;
}

int ss_emit_schedule(ss_passes *passes, const ss_pipeline *pipeline, int64_t rank, ss_error *err)
{
    ss_pool *scratch = ss_pool_new();
    emitter e = {passes, pipeline,
                 .last_gradients = SS_NEW(scratch, int64_t, pipeline->size.chunks), .period = 1};
    int status = ss_pipeline_actions(&e.actions, scratch, pipeline, rank, err);
    if (status == SS_OK && passes->dp->train->offloads_activations)
        ss_hold_on_host(passes->builder, most_offloaded_bytes(&e, scratch));
    if (status == SS_OK && passes->dp->follows_pipeline)
        e.actions = ss_with_sharding(scratch, pipeline, &e.actions);
    if (status == SS_OK)
        emit_actions(&e);
    ss_pool_free(scratch);
    return status;
}
