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

static void walk(ss_memory_use *use, const ss_program *program, int64_t start, int64_t end)
{
    for (const ss_op *op = program->ops.items + start; op < program->ops.items + end; op++) {
        if (op->kind != SS_HOST)
            continue;
        use->end.of[op->activity] += op->bytes;
        use->end.total += op->bytes;
        if (use->end.total > use->peak.total)
            use->peak = use->end;
    }
}

/* Every iteration of the loop adds as much, so the peak is in the first or the last. */
ss_memory_use ss_memory_use_of(const ss_program *program)
{
    ss_memory_use use = {0};
    walk(&use, program, 0, program->loop_start);
    if (program->loop_count > 1) {
        ss_memory before = use.end;
        walk(&use, program, program->loop_start, program->loop_end);
        use.end =
            ss_memory_add(use.end, program->loop_count - 2, ss_memory_add(use.end, -1, before));
    }
    walk(&use, program, program->loop_start, program->ops.count);
    return use;
}
