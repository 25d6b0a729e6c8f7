/*
 * Writes one rank's program in the order of issue.
 *
 * Emitting an operation returns a mark: the moment when it ends. Other streams can wait for marks,
 * as they do for CUDA events. To reduce a gradient beside the next layer's backward:
 *
 *     ss_mark computed = ss_emit(builder, backward, "layers.1");
 *     ss_mark reduced = ss_emit_after(builder, all_reduce, "layers.1", computed);
 *     ss_emit(builder, backward, "layers.0");
 *     ss_await(builder, SS_COMPUTE_STREAM, reduced);
 *
 * ss_hold and ss_release are operations too, of the host: PyTorch's allocator works in the order of
 * issue.
 */
#ifndef SS_PROGRAM_BUILDER_H
#define SS_PROGRAM_BUILDER_H

#include "program/plan.h"

/* The moment when a stream has finished so many operations. All zeros is the start of the step. */
typedef struct {
    ss_stream stream;
    int64_t count;
} ss_mark;

typedef struct {
    ss_plan *plan;
    ss_program *program;
    ss_phase phase;
    int64_t issued[SS_STREAM_COUNT];
    int64_t awaited[SS_STREAM_COUNT][SS_STREAM_COUNT];
    unsigned fresh_waits; /* the streams that compute has awaited since its last operation */
    ss_mark last_sync;
    int64_t routine_start; /* in the program's operations, of the one being written */
    ss_map routine_index;
    int64_t held_bytes;
    bool is_too_large;
} ss_builder;

ss_builder ss_builder_new(ss_plan *plan, ss_phase phase);

/* Adds the program to the part, at the index *out. */
int ss_builder_finish(int32_t *out, ss_builder *builder, ss_part *part, ss_error *err);

/* Operations to emit. One that would do nothing, such as a collective of one rank, is dropped. */
ss_op ss_kernel_op(ss_activity activity, ss_work work);
ss_op ss_collective_op(ss_plan *plan, ss_stream stream, ss_axis axis, ss_collective op,
                       int64_t bytes);

/* The same, but kept even if it has no bytes, as a benchmark may time an empty collective. */
ss_op ss_transfer_op(ss_plan *plan, ss_channel channel, ss_collective op, int64_t bytes);

/* An all_to_all in which this rank has sizes of its own. `identity`, such as a hash of its name, is
 * the same on all ranks. */
ss_op ss_uneven_op(ss_plan *plan, ss_stream stream, ss_axis axis, uint64_t identity,
                   int64_t sent_bytes, int64_t received_bytes);

/* An all_to_all in two hops. `shares` are per byte of `unit_bytes`, and equal on all ranks. */
ss_op ss_relay_op(ss_plan *plan, ss_stream stream, ss_axis axis, uint64_t identity,
                  const ss_shares *shares, int64_t unit_bytes, int64_t member);

/* Every member sends so many bytes to each of its neighbours along the axis, and compute waits. */
ss_op ss_halo_op(ss_plan *plan, ss_axis axis, ss_halo halo, int64_t bytes);

/* The two ends of a message to the rank `offset` away from its sender. */
ss_op ss_send_op(ss_plan *plan, ss_stream send_stream, int64_t offset, int64_t bytes);
ss_op ss_receive_op(ss_plan *plan, ss_stream send_stream, int64_t offset, int64_t bytes);

/* A copy on SS_TO_HOST_STREAM or SS_FROM_HOST_STREAM. It contends with all else on that link. */
ss_op ss_host_copy_op(ss_plan *plan, ss_stream stream, int64_t bytes);

/* The operation with the host's time for so many PyTorch operators added. */
ss_op ss_launched(const ss_plan *plan, ss_op op, double operators);

/* Keeps the host busy for so many operators that give the GPU nothing to do, such as hooks. */
ss_op ss_host_op(const ss_plan *plan, double operators);

bool ss_does_nothing(const ss_op *op);

/* Returns when the operation ends. It gets `name` unless it has one. */
ss_mark ss_emit(ss_builder *builder, ss_op op, const char *name);

/* As ss_emit, but the operation starts no earlier than `after`, which it returns if dropped. */
ss_mark ss_emit_after(ss_builder *builder, ss_op op, const char *name, ss_mark after);

/* After all that compute has been given so far, its waits included. */
ss_mark ss_emit_next(ss_builder *builder, ss_op op, const char *name);

/* As ss_emit_after the compute so far, and compute then waits for it. */
void ss_emit_blocking(ss_builder *builder, ss_op op, const char *name);

/* A copy of so many bytes, read and written together, on the compute stream. */
ss_mark ss_emit_copy(ss_builder *builder, const char *name, double bytes);

/* The host waits for the compute so far. */
void ss_emit_sync(ss_builder *builder);

ss_mark ss_latest(const ss_builder *builder, ss_stream stream);
void ss_await(ss_builder *builder, ss_stream stream, ss_mark mark);

void ss_hold(ss_builder *builder, ss_memory_kind kind, int64_t bytes);
void ss_release(ss_builder *builder, ss_memory_kind kind, int64_t bytes);

/* For the passes: host memory, which is pinned and so held all through the step. */
void ss_hold_on_host(ss_builder *builder, int64_t bytes);

/* For an ending: memory that is also held during the passes, such as the optimizer's state. */
void ss_hold_all_step(ss_builder *builder, ss_memory_kind kind, int64_t bytes);

/* What was emitted since the last such call becomes a routine, or a call of an equal one. */
void ss_end_routine(ss_builder *builder);

/*
 * Has `body` emit so many iterations. Once two in a row are equal, they become the program's one
 * loop, and the rest are not emitted.
 */
void ss_repeat(ss_builder *builder, int64_t count, void (*body)(void *context), void *context);

#endif
