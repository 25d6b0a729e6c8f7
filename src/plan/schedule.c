#include "plan/schedule.h"

#include "base/checked.h"

typedef struct {
    ss_passes *passes;
    int64_t stage, stages, stage_ranks, chunks, micro_batches;
    /* Micro-batches go through all chunks in groups; the first takes the remainder as well. */
    int64_t group, first_group;
    int64_t forwards, backwards; /* emitted so far, as the schedule numbers them */
} schedule;

typedef struct {
    int64_t micro_batch, turn; /* the turn is the chunk in forward, and counts back in backward */
} slot;

static slot slot_of(const schedule *s, int64_t number)
{
    int64_t size = s->first_group, start = 0;
    if (number >= size * s->chunks) {
        number -= size * s->chunks;
        size = s->group;
        start = s->first_group + number / (size * s->chunks) * size;
        number %= size * s->chunks;
    }
    return (slot){start + number % size, number / size};
}

/* From a stage to the next; the last one hands its chunks back to the first. */
static int64_t offset_after(const schedule *s, int64_t stage)
{
    return (stage == s->stages - 1 ? 1 - s->stages : 1) * s->stage_ranks;
}

static void exchange(const schedule *s, int64_t chunk, bool is_backward, bool receives)
{
    ss_builder *builder = s->passes->builder;
    bool with_next = is_backward == receives;
    int64_t place = chunk * s->stages + s->stage;
    if (place == (with_next ? s->chunks * s->stages - 1 : 0))
        return;
    int64_t offset = offset_after(s, with_next ? s->stage : (s->stage + s->stages - 1) % s->stages);
    ss_op op = (receives ? ss_receive_op : ss_send_op)(
        builder->plan, is_backward ? SS_SEND_DOWN_STREAM : SS_SEND_UP_STREAM,
        is_backward ? -offset : offset, s->passes->stage->boundary_bytes);
    const char *name = is_backward ? "gradients" : "activations";
    builder->phase = is_backward ? SS_BACKWARD : SS_FORWARD;
    if (receives) {
        ss_await(builder, SS_COMPUTE_STREAM, ss_emit(builder, op, name));
        ss_emit(builder, s->passes->stage->reassembly, name);
    } else {
        ss_emit_after(builder, op, name, ss_latest(builder, SS_COMPUTE_STREAM));
    }
}

static void next_forward(schedule *s)
{
    int64_t chunk = slot_of(s, s->forwards++).turn;
    exchange(s, chunk, false, true);
    ss_forward_pass(s->passes, chunk);
    exchange(s, chunk, false, false);
}

static void next_backward(schedule *s)
{
    slot next = slot_of(s, s->backwards++);
    int64_t chunk = s->chunks - 1 - next.turn;
    bool is_last = next.micro_batch == s->micro_batches - 1;
    exchange(s, chunk, true, true);
    ss_backward_pass(s->passes, chunk, is_last);
    exchange(s, chunk, true, false);
    if (!is_last && s->passes->dp->accumulate != SS_NO_SYNC)
        ss_await_reductions(s->passes);
}

static bool has_room(const schedule *s)
{
    return s->passes->builder->plan->op_count <= SS_MAX_OPS;
}

static void run_steady(schedule *s, int64_t count)
{
    for (int64_t i = 0; i < count && has_room(s); i++) {
        next_forward(s);
        if (s->passes->is_training)
            next_backward(s);
    }
}

static void run_one_group(void *context)
{
    schedule *s = context;
    run_steady(s, s->group * s->chunks);
}

void ss_run_schedule(ss_passes *passes, int64_t pipeline_stage)
{
    const ss_plan *plan = passes->builder->plan;
    int64_t stages = plan->layout.pp, chunks = passes->stage->chunk_starts.count,
            count = plan->grad_accum;
    int64_t group = chunks > 1 ? stages : 1,
            first_group = count < group ? count : group + count % group;
    schedule s = {passes, pipeline_stage,
                  stages, plan->layout.ranks / stages,
                  chunks, count,
                  group,  first_group,
                  0,      0};
    int64_t total = count * chunks, later = stages - 1 - pipeline_stage;
    int64_t warm_up = ss_min(total, chunks > 1 ? 2 * later + (chunks - 1) * first_group : later);
    for (int64_t i = 0; passes->is_training && i < warm_up && has_room(&s); i++)
        next_forward(&s);
    if (first_group != group)
        run_steady(&s, ss_min(first_group * chunks, total - s.forwards));

    /* The last backward differs from the others, so it stays out of the loop. */
    int64_t length = group * chunks, groups = ss_max(0, total - s.forwards - 1) / length;
    schedule before = s;
    ss_repeat(passes->builder, groups, run_one_group, &s);
    s.forwards = before.forwards + groups * length;
    s.backwards = before.backwards + groups * length;

    run_steady(&s, total - s.forwards);
    while (passes->is_training && s.backwards < total && has_room(&s))
        next_backward(&s);
    ss_close_step(passes);
}
