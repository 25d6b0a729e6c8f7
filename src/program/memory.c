#include "program/memory.h"

ss_memory ss_memory_add(ss_memory a, int64_t times, ss_memory b)
{
    for (ss_memory_kind kind = 0; kind < SS_MEMORY_KINDS; kind++)
        a.of[kind] += times * b.of[kind];
    a.total += times * b.total;
    return a;
}

ss_memory ss_lasting_memory(const ss_program *program)
{
    ss_memory lasting = {0};
    for (ss_memory_kind kind = 0; kind < SS_MEMORY_KINDS; kind++)
        lasting.total += lasting.of[kind] = program->lasting_bytes[kind];
    return lasting;
}

static ss_memory_use use_of_routine(const ss_program *program, ss_span routine)
{
    ss_memory_use use = {0};
    const ss_op *ops = program->ops.items + routine.start;
    for (const ss_op *op = ops; op < ops + routine.length; op++) {
        if (op->kind != SS_HOST)
            continue;
        use.end.of[op->activity] += op->bytes;
        use.end.total += op->bytes;
        if (use.end.total > use.peak.total)
            use.peak = use.end;
    }
    return use;
}

static void walk(ss_memory_use *use, const ss_memory_use *of_routine, const int64_t *call,
                 const int64_t *end)
{
    for (; call < end; call++) {
        const ss_memory_use *more = &of_routine[*call];
        if (use->end.total + more->peak.total > use->peak.total)
            use->peak = ss_memory_add(use->end, 1, more->peak);
        use->end = ss_memory_add(use->end, 1, more->end);
    }
}

/* Every iteration of the loop adds as much, so the peak is in the first or the last. */
ss_memory_use ss_memory_use_of(const ss_program *program)
{
    ss_pool *scratch = ss_pool_new();
    ss_memory_use use = {0}, *of_routine = SS_NEW(scratch, ss_memory_use, program->routines.count);
    for (int64_t i = 0; i < program->routines.count; i++)
        of_routine[i] = use_of_routine(program, program->routines.items[i]);
    const int64_t *calls = program->calls.items;
    walk(&use, of_routine, calls, calls + program->loop_start);
    if (program->loop_count > 1) {
        ss_memory before = use.end;
        walk(&use, of_routine, calls + program->loop_start, calls + program->loop_end);
        use.end =
            ss_memory_add(use.end, program->loop_count - 2, ss_memory_add(use.end, -1, before));
    }
    walk(&use, of_routine, calls + program->loop_start, calls + program->calls.count);
    ss_pool_free(scratch);
    return use;
}
