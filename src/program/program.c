#include "program/program.h"

const ss_op *ss_next_op(ss_cursor *cursor, const ss_program *program)
{
    if (cursor->call == program->calls.count)
        return NULL;
    ss_span routine = program->routines.items[program->calls.items[cursor->call]];
    const ss_op *op = &program->ops.items[routine.start + cursor->index];
    if (++cursor->index == routine.length) {
        cursor->index = 0;
        if (++cursor->call == program->loop_end && ++cursor->iteration < program->loop_count)
            cursor->call = program->loop_start;
    }
    return op;
}

const char *ss_stream_name(ss_stream stream)
{
    static const char *const names[SS_STREAM_COUNT] = {"compute",
                                                       "copy",
                                                       "shard",
                                                       "replica",
                                                       "model",
                                                       "send up",
                                                       "send down",
                                                       "receive up",
                                                       "receive down",
                                                       "to host",
                                                       "from host",
                                                       "host",
                                                       "experts",
                                                       "send up, returning",
                                                       "send down, returning",
                                                       "receive up, returning",
                                                       "receive down, returning"};
    return names[stream];
}

const char *ss_phase_name(ss_phase phase)
{
    static const char *const names[SS_PHASE_COUNT] = {"forward", "backward", "optimizer"};
    return names[phase];
}

const char *ss_activity_name(int activity)
{
    static const char *const names[] = {"forward", "backward", "recompute", "optimizer",
                                        "copy",    "offload",  "host"};
    return activity < SS_COLLECTIVE_COUNT ? ss_collective_names[activity]
                                          : names[activity - SS_FORWARD_WORK];
}

const char *ss_memory_name(ss_memory_kind kind)
{
    static const char *const names[SS_MEMORY_KINDS] = {"parameters", "gradients", "optimizer state",
                                                       "activations", "buffers"};
    return names[kind];
}
