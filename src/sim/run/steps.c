#include "sim/run/steps.h"

#include "base/checked.h"

typedef struct {
    ss_step *starts[SS_STREAM_COUNT + 1]; /* of each stream's steps, and where the last one's end */
    ss_issued total;
} sorted_routine;

/* Returns where its steps end. `first_use` is per port. */
static ss_step *sort_routine(sorted_routine *out, ss_step *room, const ss_op *ops, int64_t count,
                             const int32_t *first_use)
{
    int64_t lengths[SS_STREAM_COUNT] = {0};
    for (const ss_op *op = ops; op < ops + count; op++)
        lengths[op->stream] += op->kind != SS_HOST;
    ss_step *next[SS_STREAM_COUNT];
    for (ss_stream stream = 0; stream < SS_STREAM_COUNT; room += lengths[stream++])
        out->starts[stream] = next[stream] = room;
    ss_issued *so_far = &out->total;
    for (const ss_op *op = ops; op < ops + count; op++) {
        so_far->host_s += op->host_s;
        if (op->kind == SS_WAIT)
            *next[op->stream]++ =
                (ss_step){op, so_far->host_s, so_far->issued[op->awaited] - (int32_t)op->back};
        else if (op->kind == SS_TRANSFER || op->kind == SS_RECEIVE)
            *next[op->stream]++ = (ss_step){op, so_far->host_s, first_use[op->port] + op->use};
        else if (op->kind != SS_HOST)
            *next[op->stream]++ = (ss_step){op, so_far->host_s, 0};
        so_far->issued[op->stream] += ss_is_counted(op);
    }
    return out->starts[SS_STREAM_COUNT] = room;
}

static const sorted_routine *sort_routines(ss_pool *pool, ss_pool *scratch,
                                           const ss_program *program)
{
    int32_t *first_use = SS_NEW(scratch, int32_t, program->ports.count + 1);
    for (int64_t port = 0; port < program->ports.count; port++)
        first_use[port + 1] = first_use[port] + (int32_t)program->ports.items[port].uses.count;
    sorted_routine *sorted = SS_NEW(scratch, sorted_routine, program->routines.count);
    ss_step *room = SS_NEW(pool, ss_step, program->ops.count);
    for (int64_t i = 0; i < program->routines.count; i++) {
        ss_span routine = program->routines.items[i];
        room = sort_routine(&sorted[i], room, program->ops.items + routine.start, routine.length,
                            first_use);
    }
    return sorted;
}

static ss_issued plus(ss_issued a, int32_t times, const ss_issued *b)
{
    a.host_s += times * b->host_s;
    for (ss_stream stream = 0; stream < SS_STREAM_COUNT; stream++)
        a.issued[stream] += times * b->issued[stream];
    return a;
}

static ss_visits visits_of(ss_pool *pool, const ss_program *program, const sorted_routine *sorted,
                           const ss_issued *before, ss_stream stream)
{
    static const ss_op end_op = {.kind = SS_END_STEP};
    static const ss_step end_step = {.op = &end_op};
    SS_VECTOR(ss_visit) visits = {0};
    int64_t loop_start = 0, loop_end = 0;
    for (int64_t call = 0; call < program->calls.count; call++) {
        ss_step *const *starts = sorted[program->calls.items[call]].starts + stream;
        if (starts[0] == starts[1])
            continue;
        SS_PUSH(pool, visits, (ss_visit){starts[0], starts[1], &before[call]});
        loop_start += call < program->loop_start;
        loop_end += call < program->loop_end;
    }
    SS_PUSH(pool, visits, (ss_visit){&end_step, &end_step + 1, &before[program->calls.count]});
    return (ss_visits){visits.items, visits.items + loop_start, visits.items + loop_end};
}

static void sort_program(ss_steps *out, ss_pool *pool, const ss_program *program)
{
    ss_pool *scratch = ss_pool_new();
    const sorted_routine *sorted = sort_routines(pool, scratch, program);
    ss_issued *before = SS_NEW(pool, ss_issued, program->calls.count + 1);
    for (int64_t call = 0; call < program->calls.count; call++)
        before[call + 1] = plus(before[call], 1, &sorted[program->calls.items[call]].total);
    out->before_loop = before[program->loop_start];
    out->per_iteration = plus(before[program->loop_end], -1, &out->before_loop);
    out->last_iteration = ss_max(0, program->loop_count - 1);
    for (ss_stream stream = 0; stream < SS_STREAM_COUNT; stream++)
        if (stream == SS_COMPUTE_STREAM || before[program->calls.count].issued[stream] > 0)
            out->of[stream] = visits_of(pool, program, sorted, before, stream);
    ss_pool_free(scratch);
}

const ss_steps *ss_steps_of(const ss_plan *plan, int part)
{
    const ss_part *own = &plan->parts[part];
    ss_steps *all = SS_NEW(plan->pool, ss_steps, own->programs.count);
    for (int64_t i = 0; i < own->programs.count; i++)
        sort_program(&all[i], plan->pool, own->programs.items[i]);
    return all;
}
