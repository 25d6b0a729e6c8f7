#include "program/builder.h"

#include "base/checked.h"

/* 256 PiB: sums of sizes up to this cannot overflow. */
#define MOST_BYTES (SS_TOO_LARGE / 2)

ss_builder ss_builder_new(ss_plan *plan, ss_phase phase)
{
    return (ss_builder){.plan = plan, .program = SS_NEW(plan->pool, ss_program, 1), .phase = phase};
}

ss_op ss_kernel_op(ss_activity activity, ss_work work)
{
    return (ss_op){.kind = SS_KERNEL, .activity = (uint8_t)activity, .work = work};
}

/* Messages of one channel are the same if their `identity` is. */
static ss_op message_op(ss_plan *plan, ss_channel channel, ss_message message, uint64_t identity)
{
    if (channel.axis.count == 1 && !ss_is_host_link(channel.stream))
        return (ss_op){.kind = SS_KERNEL};
    uint64_t key =
        SS_HASH_OF(channel.axis.stride, channel.axis.count, channel.stream, channel.is_pair);
    message.channel =
        (int32_t)ss_map_intern(plan->pool, &plan->channel_index, key, plan->channels.count);
    if (message.channel == plan->channels.count)
        SS_PUSH(plan->pool, plan->channels, channel);
    int64_t index = ss_map_intern(plan->pool, &plan->message_index, ss_hash(identity, key),
                                  plan->messages.count);
    if (index == plan->messages.count)
        SS_PUSH(plan->pool, plan->messages, message);
    return (ss_op){.kind = SS_TRANSFER,
                   .stream = (uint8_t)channel.stream,
                   .activity = (uint8_t)message.op,
                   .message = (int32_t)index,
                   .bytes = message.bytes};
}

ss_op ss_transfer_op(ss_plan *plan, ss_channel channel, ss_collective op, int64_t bytes)
{
    return message_op(plan, channel, (ss_message){.op = op, .bytes = bytes}, SS_HASH_OF(op, bytes));
}

ss_op ss_collective_op(ss_plan *plan, ss_stream stream, ss_axis axis, ss_collective op,
                       int64_t bytes)
{
    return bytes == 0 ? (ss_op){.kind = SS_KERNEL}
                      : ss_transfer_op(plan, (ss_channel){axis, stream, false}, op, bytes);
}

ss_op ss_uneven_op(ss_plan *plan, ss_stream stream, ss_axis axis, uint64_t identity,
                   int64_t sent_bytes, int64_t received_bytes)
{
    ss_op op = message_op(plan, (ss_channel){axis, stream, false},
                          (ss_message){.op = SS_ALL_TO_ALL, .is_uneven = true}, identity);
    op.bytes = sent_bytes;
    op.received_bytes = received_bytes;
    return op;
}

ss_op ss_relay_op(ss_plan *plan, ss_stream stream, ss_axis axis, uint64_t identity,
                  const ss_shares *shares, int64_t unit_bytes, int64_t member)
{
    ss_op op = message_op(plan, (ss_channel){axis, stream, false},
                          (ss_message){.op = SS_ALL_TO_ALL, .bytes = unit_bytes, .relay = shares},
                          identity);
    op.bytes = ss_to_size(shares->sent[member] * (double)unit_bytes);
    return op;
}

ss_op ss_halo_op(ss_plan *plan, ss_axis axis, ss_halo halo, int64_t bytes)
{
    return bytes == 0 ? (ss_op){.kind = SS_KERNEL}
                      : message_op(plan, (ss_channel){axis, SS_COMPUTE_STREAM, false},
                                   (ss_message){.op = SS_SENDRECV, .bytes = bytes, .halo = halo},
                                   SS_HASH_OF(SS_SENDRECV, bytes, halo));
}

ss_op ss_send_op(ss_plan *plan, ss_stream send_stream, int64_t offset, int64_t bytes)
{
    return bytes == 0 ? (ss_op){.kind = SS_KERNEL}
                      : ss_transfer_op(plan, (ss_channel){{offset, 2}, send_stream, true},
                                       SS_SENDRECV, bytes);
}

ss_op ss_receive_op(ss_plan *plan, ss_stream send_stream, int64_t offset, int64_t bytes)
{
    ss_op op = ss_send_op(plan, send_stream, offset, bytes);
    if (!ss_does_nothing(&op)) {
        op.kind = SS_RECEIVE;
        op.stream = (uint8_t)(send_stream + SS_RECEIVE_UP_STREAM - SS_SEND_UP_STREAM);
    }
    return op;
}

ss_op ss_host_copy_op(ss_plan *plan, ss_stream stream, int64_t bytes)
{
    ss_op op = ss_collective_op(plan, stream, (ss_axis){1, 1}, SS_SENDRECV, bytes);
    op.activity = SS_OFFLOAD_WORK;
    return op;
}

ss_op ss_launched(const ss_plan *plan, ss_op op, double operators)
{
    op.host_s += operators * plan->operator_s;
    return op;
}

ss_op ss_host_op(const ss_plan *plan, double operators)
{
    return ss_launched(plan, (ss_op){.kind = SS_HOST, .stream = SS_HOST_STREAM}, operators);
}

bool ss_does_nothing(const ss_op *op)
{
    return (op->kind == SS_KERNEL || op->kind == SS_HOST) && ss_is_no_work(op->work) &&
           op->host_s == 0;
}

/* The name is for an operation that has none of its own. */
static inline void append(ss_builder *builder, const ss_op *op, const char *name)
{
    builder->is_too_large |= op->bytes > MOST_BYTES;
    builder->plan->op_count += op->kind != SS_HOST;
    if (builder->plan->op_count > SS_MAX_OPS)
        return;
    SS_PUSH(builder->plan->pool, builder->program->ops, *op);
    ss_op *added = SS_LAST(builder->program->ops);
    added->phase = (uint8_t)builder->phase;
    added->name = op->name != NULL ? op->name : name;
}

ss_mark ss_latest(const ss_builder *builder, ss_stream stream)
{
    return (ss_mark){stream, builder->issued[stream]};
}

static ss_mark issue(ss_builder *builder, const ss_op *op, const char *name)
{
    ss_await(builder, op->stream, builder->last_sync);
    append(builder, op, name);
    builder->issued[op->stream] += ss_is_counted(op);
    if (op->stream == SS_COMPUTE_STREAM && ss_is_counted(op))
        builder->fresh_waits = 0;
    return ss_latest(builder, op->stream);
}

ss_mark ss_emit(ss_builder *builder, ss_op op, const char *name)
{
    return ss_does_nothing(&op) ? ss_latest(builder, op.stream) : issue(builder, &op, name);
}

ss_mark ss_emit_after(ss_builder *builder, ss_op op, const char *name, ss_mark after)
{
    if (ss_does_nothing(&op))
        return after;
    ss_await(builder, op.stream, after);
    return issue(builder, &op, name);
}

ss_mark ss_emit_next(ss_builder *builder, ss_op op, const char *name)
{
    if (ss_does_nothing(&op))
        return ss_latest(builder, SS_COMPUTE_STREAM);
    if (op.stream == SS_COMPUTE_STREAM)
        return issue(builder, &op, name);
    for (ss_stream other = 0; builder->fresh_waits >> other != 0; other++)
        if ((builder->fresh_waits >> other & 1) != 0)
            ss_await(builder, op.stream,
                     (ss_mark){other, builder->awaited[SS_COMPUTE_STREAM][other]});
    return ss_emit_after(builder, op, name, ss_latest(builder, SS_COMPUTE_STREAM));
}

void ss_emit_blocking(ss_builder *builder, ss_op op, const char *name)
{
    ss_await(builder, SS_COMPUTE_STREAM,
             ss_emit_after(builder, op, name, ss_latest(builder, SS_COMPUTE_STREAM)));
}

ss_mark ss_emit_copy(ss_builder *builder, const char *name, double bytes)
{
    return ss_emit(builder, ss_kernel_op(SS_COPY_WORK, ss_copy(&builder->plan->devices, bytes)),
                   name);
}

void ss_emit_sync(ss_builder *builder)
{
    builder->last_sync = ss_emit(builder, (ss_op){.kind = SS_HOST_SYNC}, "sync");
}

void ss_await(ss_builder *builder, ss_stream stream, ss_mark mark)
{
    if (stream == SS_HOST_STREAM || mark.stream == stream ||
        mark.count <= builder->awaited[stream][mark.stream])
        return;
    builder->awaited[stream][mark.stream] = mark.count;
    builder->fresh_waits |= (unsigned)(stream == SS_COMPUTE_STREAM) << mark.stream;
    append(builder,
           &(ss_op){.kind = SS_WAIT,
                    .stream = (uint8_t)stream,
                    .awaited = mark.stream & 0x1f,
                    .back = (uint32_t)(builder->issued[mark.stream] - mark.count) & 0x7ffffff},
           NULL);
}

static void allocate(ss_builder *builder, ss_memory_kind kind, int64_t bytes)
{
    builder->is_too_large |= builder->held_bytes + bytes > MOST_BYTES;
    if (builder->is_too_large || bytes == 0)
        return;
    builder->held_bytes += bytes;
    append(
        builder,
        &(ss_op){
            .kind = SS_HOST, .stream = SS_HOST_STREAM, .activity = (uint8_t)kind, .bytes = bytes},
        NULL);
}

void ss_hold(ss_builder *builder, ss_memory_kind kind, int64_t bytes)
{
    allocate(builder, kind, bytes);
}

void ss_release(ss_builder *builder, ss_memory_kind kind, int64_t bytes)
{
    allocate(builder, kind, -bytes);
}

void ss_hold_on_host(ss_builder *builder, int64_t bytes)
{
    builder->program->ddr_bytes = ss_add(builder->program->ddr_bytes, bytes);
}

void ss_hold_all_step(ss_builder *builder, ss_memory_kind kind, int64_t bytes)
{
    int64_t *lasting = &builder->program->lasting_bytes[kind];
    *lasting = ss_add(*lasting, bytes);
    builder->is_too_large |= *lasting > MOST_BYTES / SS_MEMORY_KINDS;
}

/* Routines with the same ends are compared in full, and then chained under further keys. */
static int64_t intern_routine(ss_builder *builder, ss_span routine)
{
    const ss_program *program = builder->program;
    const ss_op *ops = program->ops.items + routine.start;
    uint64_t key =
        ss_hash(ss_hash((uintptr_t)ops[routine.length / 2].name, (uint64_t)routine.length),
                (uintptr_t)ops[routine.length - 1].name + ops->back);
    for (;; key = ss_hash(key, 1)) {
        int64_t index = ss_map_intern(builder->plan->pool, &builder->routine_index, key,
                                      program->routines.count);
        if (index == program->routines.count)
            return index;
        ss_span known = program->routines.items[index];
        if (known.length == routine.length && memcmp(program->ops.items + known.start, ops,
                                                     (size_t)routine.length * sizeof *ops) == 0)
            return index;
    }
}

void ss_end_routine(ss_builder *builder)
{
    ss_program *program = builder->program;
    ss_span routine = {builder->routine_start, program->ops.count - builder->routine_start};
    if (routine.length == 0)
        return;
    int64_t index = intern_routine(builder, routine);
    if (index == program->routines.count)
        SS_PUSH(builder->plan->pool, program->routines, routine);
    else
        program->ops.count = routine.start;
    SS_PUSH(builder->plan->pool, program->calls, index);
    builder->routine_start = program->ops.count;
}

void ss_repeat(ss_builder *builder, int64_t count, void (*body)(void *context), void *context)
{
    ss_program *program = builder->program;
    ss_end_routine(builder);
    int64_t previous = program->calls.count;
    for (int64_t done = 0; done < count && builder->plan->op_count <= SS_MAX_OPS; done++) {
        int64_t start = program->calls.count, held_bytes = builder->held_bytes;
        body(context);
        ss_end_routine(builder);
        int64_t length = program->calls.count - start;
        if (done > 0 && length == start - previous &&
            (length == 0 || memcmp(program->calls.items + previous, program->calls.items + start,
                                   (size_t)length * sizeof(int64_t)) == 0)) {
            builder->is_too_large |=
                ss_mul(count, ss_max(0, builder->held_bytes - held_bytes)) > MOST_BYTES;
            program->calls.count = start;
            program->loop_start = length == 0 ? 0 : previous;
            program->loop_end = length == 0 ? 0 : start;
            program->loop_count = length == 0 ? 0 : count - done + 1;
            return;
        }
        previous = start;
    }
}

static void count_runs(ss_pool *pool, ss_program *program)
{
    int64_t *times = program->times = SS_NEW(pool, int64_t, program->ops.count);
    for (int64_t call = 0; call < program->calls.count; call++)
        times[program->routines.items[program->calls.items[call]].start] +=
            ss_times_called(program, call);
    for (int64_t i = 1; i < program->ops.count; i++)
        times[i] = times[i] > 0 ? times[i] : times[i - 1];
}

static int32_t port_for(ss_plan *plan, ss_program *program, const ss_op *op)
{
    ss_port wanted = {.channel = plan->messages.items[op->message].channel,
                      .receives = op->kind == SS_RECEIVE};
    int32_t port = 0;
    while (port < program->ports.count && (program->ports.items[port].channel != wanted.channel ||
                                           program->ports.items[port].receives != wanted.receives))
        port++;
    if (port == program->ports.count)
        SS_PUSH(plan->pool, program->ports, wanted);
    return port;
}

/* Sums up what each port carries, so that nobody else need walk the operations for it. */
static void index_transfers(ss_plan *plan, ss_program *program)
{
    ss_pool *scratch = ss_pool_new();
    ss_map use_index = {0};
    for (int64_t i = 0; i < program->ops.count; i++) {
        ss_op *op = &program->ops.items[i];
        if (op->kind != SS_TRANSFER && op->kind != SS_RECEIVE)
            continue;
        op->port = port_for(plan, program, op);
        ss_port *port = &program->ports.items[op->port];
        int64_t use = ss_map_intern(scratch, &use_index, ss_hash(op->kind, (uint64_t)op->message),
                                    port->uses.count);
        if (use == port->uses.count)
            SS_PUSH(plan->pool, port->uses,
                    (ss_use){op->message, 0, op->bytes, op->received_bytes});
        op->use = (int32_t)use;
        port->uses.items[use].times += (double)program->times[i];
    }
    ss_pool_free(scratch);
}

int ss_builder_finish(int32_t *out, ss_builder *builder, ss_part *part, ss_error *err)
{
    for (ss_stream stream = 0; stream < SS_STREAM_COUNT; stream++)
        ss_await(builder, SS_COMPUTE_STREAM, ss_latest(builder, stream));
    if (builder->plan->op_count > SS_MAX_OPS)
        return ss_invalid(err,
                          "the ranks' programs are above the limit of %d operations; use fewer "
                          "layers, stages or tensors",
                          SS_MAX_OPS);
    if (builder->is_too_large)
        return ss_invalid(err,
                          "a rank's memory or one of its messages is above the limit of 256 PiB");
    ss_end_routine(builder);
    count_runs(builder->plan->pool, builder->program);
    index_transfers(builder->plan, builder->program);
    *out = (int32_t)part->programs.count;
    SS_PUSH(builder->plan->pool, part->programs, builder->program);
    SS_PUSH(builder->plan->pool, part->memory, ss_memory_use_of(builder->program));
    return SS_OK;
}
