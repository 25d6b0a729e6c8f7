/* The one language of all workloads: operations on streams, in the order that a rank issues them.
 */
#ifndef SS_PLAN_PROGRAM_H
#define SS_PLAN_PROGRAM_H

#include "scenario/keys.h"

/* A stream runs its operations one at a time, in order. "Up" is towards later stages or shards. */
typedef enum {
    SS_COMPUTE_STREAM,
    SS_COPY_STREAM,
    SS_SHARD_STREAM,
    SS_REPLICA_STREAM,
    SS_MODEL_STREAM,
    SS_SEND_UP_STREAM,
    SS_SEND_DOWN_STREAM,
    SS_RECEIVE_UP_STREAM,
    SS_RECEIVE_DOWN_STREAM,
    SS_STREAM_COUNT
} ss_stream;

typedef enum { SS_FORWARD, SS_BACKWARD, SS_OPTIMIZER, SS_PHASE_COUNT } ss_phase;

/* What time is spent on. The collectives come first, under their own numbers. */
typedef enum {
    SS_FORWARD_WORK = SS_COLLECTIVE_COUNT,
    SS_BACKWARD_WORK,
    SS_RECOMPUTE_WORK,
    SS_OPTIMIZER_WORK,
    SS_COPY_WORK,
    SS_ACTIVITY_COUNT
} ss_activity;

typedef enum {
    SS_PARAM_MEMORY,
    SS_GRAD_MEMORY,
    SS_OPTIMIZER_MEMORY,
    SS_ACTIVATION_MEMORY,
    SS_BUFFER_MEMORY,
    SS_MEMORY_KINDS
} ss_memory_kind;

typedef enum { SS_KERNEL, SS_TRANSFER, SS_RECEIVE, SS_WAIT } ss_op_kind;

/* Without padding, so that equal operations have equal bytes. */
typedef struct {
    uint8_t kind, stream, phase, activity;
    int32_t message,
        port; /* of a transfer or receive: in the plan's messages, the program's ports */
    /* A wait is for the operation that is `back` before the latest one issued on `awaited`. */
    uint32_t awaited : 4, back : 28;
    const char *name;
    double gpu_s, host_s;          /* of a kernel: running it, and launching it */
    int64_t bytes, received_bytes; /* the latter only in an uneven all_to_all */
    int64_t live_bytes; /* the most held since the last operation on the compute stream */
} ss_op;

/* The same connection on every rank that uses it: a group around the rank, or a peer at an offset.
 */
typedef struct {
    int64_t stride, count; /* a pair's peer is at the sender's rank + stride */
    int64_t tag;           /* above 0 for an uneven all_to_all, which has a channel to itself */
    ss_stream stream;
    bool is_pair;
} ss_channel;

typedef struct {
    int32_t channel;
    ss_collective op;
    int64_t bytes; /* 0 in an uneven all_to_all, where each rank has its own */
} ss_message;

typedef struct {
    int32_t message;
    double times;
    int64_t sent_bytes, received_bytes;
} ss_use;

/* A rank's end of a channel. */
typedef struct {
    int32_t channel;
    bool receives;
    SS_VECTOR(ss_use) uses;
} ss_port;

typedef SS_VECTOR(ss_op) ss_ops;

typedef struct {
    ss_ops ops;
    int64_t loop_start, loop_end, loop_count; /* these operations run so many times in a row */
    int64_t per_iteration[SS_STREAM_COUNT];   /* operations in the loop, not counting waits */
    bool uses_stream[SS_STREAM_COUNT];
    SS_VECTOR(ss_port) ports;
    int64_t peak_bytes[SS_MEMORY_KINDS]; /* at the moment when their sum is greatest */
    int64_t ddr_bytes;
} ss_program;

/* A place in a program as it runs. */
typedef struct {
    int64_t index, iteration;
} ss_cursor;

void ss_cursor_advance(ss_cursor *cursor, const ss_program *program);

/* How often an operation runs. */
int64_t ss_times_run(const ss_program *program, int64_t index);

/* A kernel's time on a GPU of this relative speed, or its launch time if that is much longer. */
double ss_kernel_s(const ss_op *op, double speed);

const char *ss_stream_name(ss_stream stream);
const char *ss_phase_name(ss_phase phase);
const char *ss_activity_name(int activity);
const char *ss_memory_name(ss_memory_kind kind);

#endif
