#include "train/offload.h"

#include <math.h>

int64_t ss_offloaded_bytes(const ss_train_settings *train, const ss_block *block)
{
    bool stays = block == NULL || block->is_in_root || block->kind->is_outside_model;
    return train->offloads_activations && !stays ? block->kind->saved_bytes : 0;
}

static ss_activation_copy start_copy(ss_builder *builder, ss_stream stream, const ss_block *block,
                                     int64_t bytes)
{
    if (bytes == 0)
        return (ss_activation_copy){0};
    ss_op op = ss_host_copy_op(builder->plan, stream, bytes);
    return (ss_activation_copy){
        block, ss_emit_after(builder, op, block->name, ss_latest(builder, SS_COMPUTE_STREAM))};
}

void ss_send_activations(ss_activation_copy *copy, ss_builder *builder,
                         const ss_train_settings *train, const ss_block *block)
{
    ss_activation_copy before = *copy;
    *copy = start_copy(builder, SS_TO_HOST_STREAM, block, ss_offloaded_bytes(train, block));
    ss_await(builder, SS_COMPUTE_STREAM, before.end);
    ss_release(builder, SS_ACTIVATION_MEMORY, ss_offloaded_bytes(train, before.block));
}

static ss_activation_copy fetch(ss_builder *builder, const ss_train_settings *train,
                                const ss_block *block)
{
    int64_t bytes = ss_offloaded_bytes(train, block);
    ss_hold(builder, SS_ACTIVATION_MEMORY, bytes);
    if (bytes > 0) /* they must have left first */
        ss_await(builder, SS_FROM_HOST_STREAM, ss_latest(builder, SS_TO_HOST_STREAM));
    return start_copy(builder, SS_FROM_HOST_STREAM, block, bytes);
}

void ss_fetch_activations(ss_activation_copy *copy, ss_builder *builder,
                          const ss_train_settings *train, const ss_block *block,
                          const ss_block *next)
{
    ss_activation_copy own = copy->block == block ? *copy : fetch(builder, train, block);
    *copy = fetch(builder, train, next);
    ss_await(builder, SS_COMPUTE_STREAM, own.end);
}

/* The slowest kind of host counts for all, and a slow GPU does not stretch it. */
ss_work ss_cpu_work(const ss_plan *plan, double bytes)
{
    ss_work work = {0};
    for (int type = 0; type < plan->devices.count; type++) {
        const ss_constants *k = plan->devices.of[type].k;
        double sharers = fmin((double)plan->cluster->most_ranks_per_node, k->gpus_per_cpu);
        work.fixed_s = fmax(work.fixed_s, bytes * sharers / k->cpu_bytes_per_s);
    }
    for (int type = 0; type < plan->devices.count; type++)
        work.gpu_s[type] = work.fixed_s;
    return work;
}
