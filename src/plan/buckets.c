/* Gradients of weights that are not sharded, reduced in buckets as DDP and ZeRO-1 do. */
#include "plan/passes.h"

#include "base/checked.h"

#define MIB 1048576.0
#define FIRST_CAP_MIB 1
#define LATER_CAP_MIB 25

static bool finds_unused(const ss_passes *passes)
{
    return passes->dp->kind == SS_DDP &&
           ss_flag(passes->builder->plan->scenario, SS_KEY_FIND_UNUSED);
}

static bool is_full(const ss_passes *passes, const ss_bucket *bucket)
{
    const ss_scenario *scenario = passes->builder->plan->scenario;
    double cap_mib = ss_value(scenario, SS_KEY_BUCKET_CAP_MB) != NULL
                         ? ss_real(scenario, SS_KEY_BUCKET_CAP_MB)
                     : passes->buckets.count == 0 ? FIRST_CAP_MIB
                                                  : LATER_CAP_MIB;
    return bucket->elements > 0 &&
           bucket->elements * passes->dp->stored_bytes >= (int64_t)(cap_mib * MIB);
}

/* Fills buckets in the order that gradients appear, or with unused parameters in forward order. */
static void cut_buckets(ss_passes *passes)
{
    const ss_stage *stage = passes->stage;
    ss_pool *pool = passes->builder->plan->pool;
    bool is_forward = finds_unused(passes);
    ss_bucket open = {INT64_MAX, 0};
    for (int64_t b = 0; b < stage->blocks.count; b++) {
        int64_t block = is_forward ? b : stage->blocks.count - 1 - b;
        const ss_params *params = &stage->blocks.items[block].kind->params;
        for (int64_t i = 0; i < params->count; i++) {
            open.elements +=
                ss_elements(&params->items[is_forward ? i : params->count - 1 - i].shape);
            open.block = ss_min(open.block, block);
            if (is_full(passes, &open)) {
                SS_PUSH(pool, passes->buckets, open);
                open = (ss_bucket){INT64_MAX, 0};
            }
        }
    }
    if (open.elements > 0)
        SS_PUSH(pool, passes->buckets, open);
    for (int64_t i = 0, j = passes->buckets.count - 1; is_forward && i < j; i++, j--) {
        ss_bucket first = passes->buckets.items[i];
        passes->buckets.items[i] = passes->buckets.items[j];
        passes->buckets.items[j] = first;
    }
}

static bool gradients_are_views(const ss_passes *passes)
{
    return passes->dp->kind == SS_ZERO1 ||
           ss_flag(passes->builder->plan->scenario, SS_KEY_BUCKET_VIEW);
}

void ss_init_buckets(ss_passes *passes)
{
    ss_builder *builder = passes->builder;
    const ss_data_parallel *dp = passes->dp;
    /* ZeRO-1 leaves the stored weights to the optimizer, which splits them. */
    int64_t stored_bytes =
        dp->splits_optimizer || dp->stored_bytes == dp->param_bytes ? 0 : dp->stored_bytes;
    ss_hold(builder, SS_PARAM_MEMORY,
            ss_mul(passes->elements, stored_bytes > 0 ? stored_bytes : dp->param_bytes));
    ss_hold(builder, SS_BUFFER_MEMORY,
            stored_bytes > 0 ? ss_mul(passes->elements, dp->param_bytes) : 0);
    if (!passes->is_training)
        return;
    cut_buckets(passes);
    passes->copies_to_buckets = !gradients_are_views(passes) && dp->replicas > 1;
    int64_t bucket_bytes = ss_mul(passes->elements, dp->reduce_bytes);
    ss_hold(builder, SS_GRAD_MEMORY, gradients_are_views(passes) ? bucket_bytes : 0);
    ss_hold(builder, SS_BUFFER_MEMORY, passes->copies_to_buckets ? bucket_bytes : 0);
}

static double bucket_copy_bytes(const ss_passes *passes, int64_t elements)
{
    return passes->copies_to_buckets
               ? (double)elements * (double)(passes->dp->stored_bytes + passes->dp->reduce_bytes)
               : 0;
}

static void issue(ss_passes *passes, const char *name, ss_collective op, int64_t bytes)
{
    ss_builder *builder = passes->builder;
    ss_channel all = ss_group_channel(SS_REPLICA_STREAM, passes->dp->stride, passes->dp->replicas);
    ss_emit_after(builder, ss_collective_op(builder->plan, all, op, bytes), name,
                  ss_latest(builder, SS_COMPUTE_STREAM));
}

static void issue_ready(ss_passes *passes, int64_t block)
{
    const ss_data_parallel *dp = passes->dp;
    const ss_stage *stage = passes->stage;
    for (; passes->next_bucket < passes->buckets.count; passes->next_bucket++) {
        const ss_bucket *bucket = &passes->buckets.items[passes->next_bucket];
        if (bucket->block < block)
            return;
        int64_t elements = ss_round_up(bucket->elements, dp->splits_optimizer ? dp->replicas : 1);
        issue(passes, stage->blocks.items[bucket->block].name,
              dp->splits_optimizer ? SS_REDUCE_SCATTER : SS_ALL_REDUCE,
              ss_mul(elements, dp->reduce_bytes));
    }
    int64_t tensors = 0;
    for (int64_t unit = 0; block == 0 && finds_unused(passes) && unit < stage->units.count; unit++)
        tensors += stage->units.items[unit].params.count;
    issue(passes, "used parameters", SS_ALL_REDUCE, tensors * (int64_t)sizeof(int32_t));
}

void ss_fill_buckets(ss_passes *passes, int64_t index, bool reduces)
{
    ss_builder *builder = passes->builder;
    const ss_block *block = &passes->stage->blocks.items[index];
    ss_unit_state *unit = &passes->units[block->unit];
    int64_t elements = ss_params_elements(&block->kind->params);
    if (!unit->has_gradient && !gradients_are_views(passes))
        ss_hold(builder, SS_GRAD_MEMORY, ss_mul(unit->shard_elements, passes->dp->stored_bytes));
    unit->has_gradient = true;
    ss_emit_copy(builder, block->name,
                 (double)elements * builder->plan->device.k->accumulate_bytes +
                     (reduces ? bucket_copy_bytes(passes, elements) : 0));
    if (!reduces || (index > 0 && !ss_flag(builder->plan->scenario, SS_KEY_OVERLAP_GRAD_REDUCE)))
        return;
    issue_ready(passes, index);
    if (index == 0) {
        passes->next_bucket = 0;
        passes->buckets_are_full = true;
    }
}

void ss_empty_buckets(ss_passes *passes)
{
    if (passes->buckets_are_full)
        ss_emit_copy(passes->builder, "buckets", bucket_copy_bytes(passes, passes->elements));
    passes->buckets_are_full = false;
}
