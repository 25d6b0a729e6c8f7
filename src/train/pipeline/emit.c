#include "train/pipeline/emit.h"

#include "base/checked.h"
#include "train/offload.h"

typedef struct {
    ss_passes *passes;
    const ss_pipeline *pipeline;
    ss_actions actions;
    int64_t *last_gradients; /* per chunk: the last action that makes its gradients */
    int64_t next, period;
} emitter;

/* One end of the transfer from a stage to its neighbour, if both exist and lie on different ranks.
 */
static void exchange(const emitter *e, int64_t from, int64_t to, bool receives)
{
    const ss_pipeline *pipeline = e->pipeline;
    ss_builder *builder = e->passes->builder;
    int64_t peer = receives ? from : to;
    if (peer < 0 || peer >= pipeline->stages || pipeline->rank_of[from] == pipeline->rank_of[to])
        return;
    ss_op op = (receives ? ss_receive_op : ss_send_op)(
        builder->plan, to < from ? SS_SEND_DOWN_STREAM : SS_SEND_UP_STREAM,
        (pipeline->rank_of[to] - pipeline->rank_of[from]) * pipeline->axis.stride,
        e->passes->model->boundary_bytes);
    const char *name = to < from ? "gradients" : "activations";
    if (receives) {
        ss_await(builder, SS_COMPUTE_STREAM, ss_emit(builder, op, name));
        ss_emit_sync(builder);
        ss_emit(builder, e->passes->model->reassembly, name);
    } else {
        ss_emit_after(builder, op, name, ss_latest(builder, SS_COMPUTE_STREAM));
    }
}

static bool is_last_micro_batch(const emitter *e, int64_t index)
{
    return e->last_gradients[e->pipeline->chunk_of[e->actions.items[index].stage]] == index;
}

static void emit_action(const emitter *e, int64_t index)
{
    ss_action action = e->actions.items[index];
    int64_t onwards = action.kind == SS_ACTION_FORWARD ? 1 : -1;
    bool is_last = is_last_micro_batch(e, index), travels = action.kind != SS_ACTION_WEIGHT_GRAD;
    e->passes->builder->phase = action.kind == SS_ACTION_FORWARD ? SS_FORWARD : SS_BACKWARD;
    if (action.kind == SS_ACTION_FORWARD && action.stage == 0)
        ss_emit_sync(e->passes->builder); /* to copy the micro-batch in */
    if (travels)
        exchange(e, action.stage - onwards, action.stage, true);
    ss_run_pass(e->passes, action.kind, e->pipeline->chunk_of[action.stage], is_last);
    if (travels)
        exchange(e, action.stage, action.stage + onwards, false);
    if (ss_makes_gradients(action.kind) && !is_last &&
        e->passes->dp->train->accumulate != SS_NO_SYNC)
        ss_await_reductions(e->passes);
}

static void emit_until(emitter *e, int64_t end)
{
    for (; e->next < end && e->passes->builder->plan->op_count <= SS_MAX_OPS; e->next++)
        emit_action(e, e->next);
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
           !is_last_micro_batch(e, index + period);
}

/* The stretch around the middle of the list whose repeats save most, and its period. */
static ss_span find_loop(emitter *e)
{
    int64_t count = e->actions.count, longest_period = 4 * e->pipeline->stages, most_saved = 0;
    ss_span loop = {0, 0};
    for (int64_t period = 1; period <= longest_period && 2 * most_saved < count; period++) {
        int64_t start = (count - period) / 2, end = start;
        while (recurs(e, start - 1, period))
            start--;
        while (recurs(e, end, period))
            end++;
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
    for (int64_t i = 0; i < e->actions.count; i++)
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
    if (status == SS_OK)
        emit_actions(&e);
    ss_pool_free(scratch);
    return status;
}
