/*
 * The one language that every workload is written in, and all that the simulator knows.
 *
 * A program is what one rank issues, in order: kernels, transfers, receives and waits. Each
 * operation goes to a stream. A stream runs its own operations one at a time, and streams run side
 * by side unless one waits for another. Gathering layer 1 while layer 0 computes is:
 *
 *     shard:    all_gather layers.1
 *     compute:  kernel layers.0
 *     compute:  wait for the latest operation on shard
 *     compute:  kernel layers.1
 *
 * The host is a stream too. It goes through the whole program, taking time to issue each operation
 * and to allocate memory, and nothing can run before it is issued. It runs ahead of the GPU until a
 * sync makes it wait.
 *
 * A program names no ranks, so that many can share it. A transfer names a channel instead, such as
 * "my group of 8 along stride 1", which each rank reads from its own place. A message is one
 * collective of one size on a channel, and a port is a program's end of a channel.
 *
 * A program is stored as calls of routines, so that what it does for each micro-batch is kept once.
 * F F B F B B is six calls of two routines. One stretch of the calls may be a loop.
 */
#ifndef SS_PROGRAM_PROGRAM_H
#define SS_PROGRAM_PROGRAM_H

#include "comm/price.h"
#include "cost/work.h"
#include "program/shape.h"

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
    SS_TO_HOST_STREAM, /* copies over the link to host memory */
    SS_FROM_HOST_STREAM,
    SS_HOST_STREAM,
    SS_EXPERT_STREAM,    /* exchanges that run beside another micro-batch */
    SS_RETURN_UP_STREAM, /* sends and receives on the returning leg of a V of stages */
    SS_RETURN_DOWN_STREAM,
    SS_RECEIVE_RETURN_UP_STREAM,
    SS_RECEIVE_RETURN_DOWN_STREAM,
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
    SS_OFFLOAD_WORK, /* a copy to or from host memory */
    SS_HOST_WORK,    /* the GPU waits for the host to launch something */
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

typedef enum {
    SS_KERNEL,
    SS_TRANSFER,
    SS_RECEIVE,
    SS_HOST_SYNC, /* the host waits for the compute stream to get here */
    SS_WAIT,      /* one stream waits for another */
    SS_HOST       /* the host alone does something, such as allocating memory */
} ss_op_kind;

/* Without padding, so that equal operations have equal bytes. */
typedef struct {
    uint8_t kind, stream, phase, activity; /* the last is the ss_memory_kind of an allocation */
    int32_t message,
        port; /* of a transfer or receive: in the plan's messages, the program's ports */
    union {
        int32_t use; /* and among that port's uses */
        /* A wait is for the operation that is `back` before the latest one issued on `awaited`. */
        struct {
            uint32_t awaited : 5, back : 27;
        };
    };
    const char *name;
    ss_work work;                  /* of a kernel */
    double host_s;                 /* that the host takes to issue it */
    int64_t bytes, received_bytes; /* the latter only in an uneven all_to_all; freeing allocates a
                                      negative size */
} ss_op;

/* Whether it keeps its stream busy, and so shows in plans and timelines. */
static inline bool ss_is_work(const ss_op *op)
{
    return op->kind < SS_HOST_SYNC;
}

/* Whether marks count it. */
static inline bool ss_is_counted(const ss_op *op)
{
    return op->kind <= SS_HOST_SYNC;
}

typedef struct {
    ss_axis axis; /* a pair's peer is at the sender's rank + axis.stride */
    ss_stream stream;
    bool is_pair;
} ss_channel;

/* Whether its transfers are copies between one rank's GPU and host memory. */
static inline bool ss_is_host_link(ss_stream stream)
{
    return stream == SS_TO_HOST_STREAM || stream == SS_FROM_HOST_STREAM;
}

typedef struct {
    int32_t channel;
    ss_collective op;
    int64_t bytes;
    bool is_uneven; /* an all_to_all in which each rank's operation has its own sizes */
    ss_halo halo;
    const ss_shares *relay; /* what each member has of `bytes`, if it is one; else NULL */
} ss_message;

/* How often a program sends one message in a step. */
typedef struct {
    int32_t message;
    double times;
    int64_t sent_bytes, received_bytes;
} ss_use;

typedef struct {
    int32_t channel;
    bool receives;
    SS_VECTOR(ss_use) uses;
} ss_port;

typedef SS_VECTOR(ss_op) ss_ops;

typedef struct {
    ss_ops ops;                               /* of all routines, one after another */
    int64_t *times;                           /* that each of those runs */
    SS_VECTOR(ss_span) routines;              /* in `ops` */
    ss_integers calls;                        /* in `routines` */
    int64_t loop_start, loop_end, loop_count; /* these calls are made so many times in a row */
    SS_VECTOR(ss_port) ports;
    int64_t lasting_bytes[SS_MEMORY_KINDS]; /* held through all parts of the step */
    int64_t ddr_bytes;
} ss_program;

/* A place in a program as it runs. All zeros is its start. */
typedef struct {
    int64_t call, iteration, index;
} ss_cursor;

/* Moves on by one operation, and returns it; NULL at the end. */
const ss_op *ss_next_op(ss_cursor *cursor, const ss_program *program);

/* How often a call is made. */
static inline int64_t ss_times_called(const ss_program *program, int64_t call)
{
    return call >= program->loop_start && call < program->loop_end ? program->loop_count : 1;
}

/* A GPU as one rank has it: its type, and its speed relative to others of that type. */
typedef struct {
    int type;
    double speed;
} ss_rank_gpu;

static inline double ss_kernel_s(const ss_op *op, ss_rank_gpu gpu)
{
    return op->work.fixed_s + (op->work.gpu_s[gpu.type] - op->work.fixed_s) / gpu.speed;
}

const char *ss_stream_name(ss_stream stream);
const char *ss_phase_name(ss_phase phase);
const char *ss_activity_name(int activity);
const char *ss_memory_name(ss_memory_kind kind);

#endif
