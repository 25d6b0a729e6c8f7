#include "train/dp/buckets.h"

#include "base/checked.h"
#include "scenario/idle_keys.h"

#include <math.h>

#define MIB 1048576.0
#define FIRST_CAP_MIB 1
#define LATER_CAP_MIB 25

/* Megatron's buckets have a million elements for each replica, and at least this many millions. */
#define LEAST_MILLIONS 40

void ss_buckets_read(ss_data_parallel *dp, const ss_scenario *scenario, const ss_storage *weights)
{
    bool has_cap = ss_value(scenario, SS_KEY_BUCKET_CAP_MB) != NULL;
    dp->scales_buckets = ss_is(scenario, SS_KEY_BUCKET_CAP_MB, "megatron");
    double cap_mib = ss_real(scenario, SS_KEY_BUCKET_CAP_MB);
    dp->first_bucket_bytes = floor(MIB * (has_cap ? cap_mib : FIRST_CAP_MIB));
    dp->bucket_bytes = floor(MIB * (has_cap ? cap_mib : LATER_CAP_MIB));
    dp->overlaps_reductions = ss_flag(scenario, SS_KEY_OVERLAP_GRAD_REDUCE);
    SS_KEYS_NEED(scenario, weights->replicas.count > 1, "more than one replica",
                 SS_KEY_BUCKET_CAP_MB, SS_KEY_FIND_UNUSED, SS_KEY_OVERLAP_GRAD_REDUCE,
                 SS_KEY_OVERLAP_PARAM_GATHER);
}

typedef struct {
    int64_t block; /* whose backward completes it */
    int64_t elements;
    ss_mark arrival; /* of its new weights */
} bucket;

/* The buckets of one storage. */
typedef struct {
    const ss_storage *storage;
    SS_VECTOR(bucket) buckets; /* in the order of issue */
    int64_t next, elements, tensors;
    int64_t awaited; /* the buckets before this one have weights that forward has not waited for */
    double copy_bytes; /* per element, to put a gradient into its bucket or take it out */
} bucket_set;

typedef struct {
    ss_builder *builder;
    const ss_data_parallel *dp;
    const ss_local_model *model;
    SS_VECTOR(bucket_set) sets; /* of the trained storages */
    bool *has_gradient;         /* per unit */
    bool are_full;
} reducer;

static void add_to_bucket(const reducer *r, bucket_set *set, bucket *open, int64_t block,
                          const ss_param *param)
{
    *open = (bucket){.block = ss_min(open->block, block),
                     .elements = open->elements + ss_elements(&param->shape)};
    set->tensors++;
    double cap_bytes = set->buckets.count == 0 ? r->dp->first_bucket_bytes : r->dp->bucket_bytes;
    if (r->dp->scales_buckets)
        cap_bytes = 1e6 * fmax(LEAST_MILLIONS, (double)set->storage->replicas.count) *
                    (double)set->storage->element_bytes;
    if (open->elements > 0 && (double)(open->elements * set->storage->element_bytes) >= cap_bytes) {
        SS_PUSH(r->model->pool, set->buckets, *open);
        *open = (bucket){.block = INT64_MAX};
    }
}

/* To find unused parameters, DDP fills its buckets in forward order, and issues them backwards. */
static void cut_buckets(const reducer *r, bucket_set *set)
{
    const ss_local_model *model = r->model;
    bool is_forward = r->dp->finds_unused;
    bucket open = {.block = INT64_MAX};
    for (int64_t b = 0; b < model->blocks.count; b++) {
        int64_t block = is_forward ? b : model->blocks.count - 1 - b;
        const ss_params *params = &model->blocks.items[block].kind->params;
        for (int64_t i = 0; i < params->count; i++) {
            const ss_param *param = &params->items[is_forward ? i : params->count - 1 - i];
            if (ss_storage_of(model, param) == set->storage)
                add_to_bucket(r, set, &open, block, param);
        }
    }
    if (open.elements > 0)
        SS_PUSH(model->pool, set->buckets, open);
    for (int64_t i = 0, j = set->buckets.count - 1; is_forward && i < j; i++, j--) {
        bucket first = set->buckets.items[i];
        set->buckets.items[i] = set->buckets.items[j];
        set->buckets.items[j] = first;
    }
}

/* The step starts by gathering the weights that the last one updated, in forward's order. */
static void gather_weights(const reducer *r, bucket_set *set)
{
    ss_axis replicas = set->storage->replicas;
    for (int64_t i = set->buckets.count - 1; i >= 0; i--) {
        bucket *next = &set->buckets.items[i];
        int64_t bytes =
            ss_mul(ss_round_up(next->elements, replicas.count), r->dp->train->element_bytes);
        next->arrival = ss_emit_after(
            r->builder,
            ss_collective_op(r->builder->plan, SS_REPLICA_STREAM, replicas, SS_ALL_GATHER, bytes),
            "parameters", (ss_mark){0});
    }
    set->awaited = set->buckets.count;
}

static void hold_storage(reducer *r, const ss_storage *storage)
{
    const ss_data_parallel *dp = r->dp;
    int64_t elements = 0, cast_bytes = dp->train->element_bytes,
            reduce_bytes = dp->train->reduce_bytes;
    for (const ss_unit *unit = r->model->units.items; unit <= SS_LAST(r->model->units); unit++)
        elements += unit->storage == storage ? ss_params_elements(&unit->params) : 0;
    /* ZeRO-1 leaves the stored weights to the optimizer, which splits them. */
    bool keeps_both = !dp->splits_optimizer && storage->element_bytes != cast_bytes;
    ss_hold(r->builder, SS_PARAM_MEMORY,
            ss_mul(elements, keeps_both ? storage->element_bytes : cast_bytes));
    ss_hold(r->builder, SS_BUFFER_MEMORY,
            keeps_both && !dp->train->is_autocast ? ss_mul(elements, cast_bytes) : 0);
    if (!storage->is_trained)
        return;
    bool copies = !dp->gradients_are_views && storage->replicas.count > 1;
    ss_hold(r->builder, SS_GRAD_MEMORY,
            dp->gradients_are_views ? ss_mul(elements, reduce_bytes) : 0);
    ss_hold(r->builder, SS_BUFFER_MEMORY, copies ? ss_mul(elements, reduce_bytes) : 0);
    SS_PUSH(
        r->model->pool, r->sets,
        (bucket_set){.storage = storage,
                     .elements = elements,
                     .copy_bytes = copies ? (double)(storage->element_bytes + reduce_bytes) : 0});
    cut_buckets(r, SS_LAST(r->sets));
    if (dp->overlaps_gathers && dp->splits_optimizer)
        gather_weights(r, SS_LAST(r->sets));
}

static void *start_step(ss_builder *builder, const ss_data_parallel *dp,
                        const ss_local_model *model)
{
    reducer *r = SS_NEW(model->pool, reducer, 1);
    *r = (reducer){builder, dp, model,
                   .has_gradient = SS_NEW(model->pool, bool, model->units.count)};
    for (int64_t i = 0; i < model->storages.count; i++)
        hold_storage(r, model->storages.items[i]);
    return r;
}

static void issue(const reducer *r, const bucket_set *set, const char *name, ss_collective op,
                  int64_t bytes)
{
    ss_emit_after(
        r->builder,
        ss_collective_op(r->builder->plan, SS_REPLICA_STREAM, set->storage->replicas, op, bytes),
        name, ss_latest(r->builder, SS_COMPUTE_STREAM));
}

/* Issues the buckets that are complete once backward has come down to `block`. */
static void issue_ready(const reducer *r, bucket_set *set, int64_t block)
{
    const ss_data_parallel *dp = r->dp;
    for (; set->next < set->buckets.count && set->buckets.items[set->next].block >= block;
         set->next++) {
        const bucket *full = &set->buckets.items[set->next];
        int64_t elements =
            ss_round_up(full->elements, dp->splits_optimizer ? set->storage->replicas.count : 1);
        issue(r, set, r->model->blocks.items[full->block].name,
              dp->splits_optimizer ? SS_REDUCE_SCATTER : SS_ALL_REDUCE,
              ss_mul(elements, dp->train->reduce_bytes));
    }
    if (block == 0 && dp->finds_unused)
        issue(r, set, "used parameters", SS_ALL_REDUCE, set->tensors * (int64_t)sizeof(int32_t));
    set->next = block == 0 ? 0 : set->next;
}

static void hold_gradients(const reducer *r, int64_t block)
{
    const ss_integers *units = ss_units_of(r->model, block);
    for (int64_t i = 0; i < units->count && !r->dp->gradients_are_views; i++) {
        const ss_unit *unit = &r->model->units.items[units->items[i]];
        if (unit->storage->is_trained && !r->has_gradient[units->items[i]])
            ss_hold(r->builder, SS_GRAD_MEMORY,
                    ss_mul(ss_params_elements(&unit->params), unit->storage->element_bytes));
        r->has_gradient[units->items[i]] = true;
    }
}

/* Autocast keeps its copies of a block's matrices for backward, unless the block is recomputed. */
static int64_t cast_bytes_of(const reducer *r, const ss_block *block)
{
    const ss_params *params = &block->kind->params;
    int64_t elements = block->kind->borrowed_elements;
    for (const ss_param *param = params->items; param < params->items + params->count; param++)
        elements +=
            param->shape.dims > 1 && !block->kind->only_looks_up ? ss_elements(&param->shape) : 0;
    return r->dp->train->is_autocast && !block->kind->is_recomputed
               ? ss_mul(elements, r->dp->train->element_bytes)
               : 0;
}

static void before_block(void *state, const ss_pass *pass, int64_t index)
{
    reducer *r = state;
    if (pass->is_backward)
        return;
    for (bucket_set *set = r->sets.items; set < r->sets.items + r->sets.count; set++)
        while (set->awaited > 0 && set->buckets.items[set->awaited - 1].block <= index)
            ss_await(r->builder, SS_COMPUTE_STREAM, set->buckets.items[--set->awaited].arrival);
    ss_hold(r->builder, SS_BUFFER_MEMORY, cast_bytes_of(r, &r->model->blocks.items[index]));
}

static void after_block(void *state, const ss_pass *pass, int64_t index)
{
    reducer *r = state;
    const ss_block *block = &r->model->blocks.items[index];
    if (pass->makes_gradients || !r->dp->train->is_training)
        ss_release(r->builder, SS_BUFFER_MEMORY, cast_bytes_of(r, block));
    if (!pass->makes_gradients)
        return;
    const ss_plan *plan = r->builder->plan;
    ss_emit(r->builder,
            ss_host_op(plan, plan->k->ddp_operators * (double)block->kind->params.count),
            block->name);
    bool reduces = pass->is_last_micro_batch || r->dp->train->accumulate == SS_SYNC;
    hold_gradients(r, index);
    for (bucket_set *set = r->sets.items; set < r->sets.items + r->sets.count; set++) {
        double elements = 0;
        for (int64_t i = 0; i < block->kind->params.count; i++) {
            const ss_param *param = &block->kind->params.items[i];
            elements += ss_storage_of(r->model, param) == set->storage
                            ? (double)ss_elements(&param->shape)
                            : 0;
        }
        ss_emit_copy(r->builder, block->name,
                     elements * r->builder->plan->k->accumulate_bytes +
                         (reduces ? elements * set->copy_bytes : 0));
        if (reduces && (index == 0 || r->dp->overlaps_reductions))
            issue_ready(r, set, index);
    }
    r->are_full |= reduces && index == 0;
}

static void await_reductions(void *state)
{
    reducer *r = state;
    ss_await(r->builder, SS_COMPUTE_STREAM, ss_latest(r->builder, SS_REPLICA_STREAM));
    for (int64_t i = 0; r->are_full && i < r->sets.count; i++)
        ss_emit_copy(r->builder, "buckets",
                     (double)r->sets.items[i].elements * r->sets.items[i].copy_bytes);
    r->are_full = false;
}

const ss_wrapper ss_bucket_wrapper = {.start_step = start_step,
                                      .before_block = before_block,
                                      .after_block = after_block,
                                      .await_reductions = await_reductions};
