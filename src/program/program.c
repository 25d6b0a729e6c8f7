#include "program/program.h"

#include <math.h>

void ss_cursor_advance(ss_cursor *cursor, const ss_program *program)
{
    if (++cursor->index == program->loop_end && ++cursor->iteration < program->loop_count)
        cursor->index = program->loop_start;
}

int64_t ss_times_run(const ss_program *program, int64_t index)
{
    return index >= program->loop_start && index < program->loop_end ? program->loop_count : 1;
}

double ss_kernel_s(const ss_op *op, ss_rank_gpu gpu)
{
    double gpu_s = op->work.gpu_s[gpu.type] / gpu.speed;
    if (op->host_s == 0)
        return gpu_s;
    /* A soft maximum, since an operation stands for several kernels of which only some are short.
     */
    return sqrt(hypot(gpu_s * gpu_s, op->host_s * op->host_s));
}

const char *ss_stream_name(ss_stream stream)
{
    static const char *const names[SS_STREAM_COUNT] = {"compute",   "copy",       "shard",
                                                       "replica",   "model",      "send up",
                                                       "send down", "receive up", "receive down"};
    return names[stream];
}

const char *ss_phase_name(ss_phase phase)
{
    static const char *const names[SS_PHASE_COUNT] = {"forward", "backward", "optimizer"};
    return names[phase];
}

const char *ss_activity_name(int activity)
{
    static const char *const names[] = {"forward", "backward", "recompute", "optimizer", "copy"};
    return activity < SS_COLLECTIVE_COUNT ? ss_collective_names[activity]
                                          : names[activity - SS_FORWARD_WORK];
}

const char *ss_memory_name(ss_memory_kind kind)
{
    static const char *const names[SS_MEMORY_KINDS] = {"parameters", "gradients", "optimizer state",
                                                       "activations", "buffers"};
    return names[kind];
}
