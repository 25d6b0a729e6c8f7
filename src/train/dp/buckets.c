#include "train/dp/buckets.h"

#include "base/checked.h"
#include "scenario/idle_keys.h"
#include "train/dp/sizes.h"

#include <math.h>

#define MIB 1048576.0
#define FIRST_CAP_MIB 1
#define LATER_CAP_MIB 25

/* Megatron's buckets have a million elements for each replica, and at least this many millions. */
#define LEAST_MILLIONS 40

#define DEEPSPEED_BUCKET_ELEMENTS 5e8

void ss_buckets_read(ss_data_parallel *dp, const ss_scenario *scenario, const ss_storage *weights)
{
    bool has_cap = ss_value(scenario, SS_KEY_BUCKET_CAP_MB) != NULL;
    dp->scales_buckets = ss_is(scenario, SS_KEY_BUCKET_CAP_MB, "megatron");
    dp->bucket_elements =
        ss_is(scenario, SS_KEY_BUCKET_CAP_MB, "deepspeed") ? DEEPSPEED_BUCKET_ELEMENTS : 0;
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
    ss_tally whole;  /* the weights that every rank holds in full */
    ss_mark reduced; /* the end of the last reduction */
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
    if (r->dp->bucket_elements > 0)
        cap_bytes = r->dp->bucket_elements * (double)set->storage->element_bytes;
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
    ss_axis slices = ss_slices_of(r->dp, set->storage);
    ss_stream stream = ss_slice_stream(r->dp, set->storage);
    for (int64_t i = set->buckets.count - 1; i >= 0; i--) {
        bucket *next = &set->buckets.items[i];
        ss_tally tally = ss_tally_like(set->whole, ss_round_up(next->elements, slices.count));
        next->arrival =
            ss_emit_after(r->builder,
                          ss_collective_op(r->builder->plan, stream, slices, SS_ALL_GATHER,
                                           ss_gathered_bytes(r->dp, set->storage, tally)),
                          "parameters", (ss_mark){0});
    }
    set->awaited = set->buckets.count;
}

static void hold_weights(const reducer *r, const ss_storage *storage, ss_tally whole,
                         ss_tally sliced)
{
    const ss_data_parallel *dp = r->dp;
    int64_t cast_bytes = dp->train->element_bytes;
    bool keeps_both =
        ss_resting_element_bytes(dp, storage) != cast_bytes && !dp->train->is_autocast;
    ss_hold(r->builder, SS_PARAM_MEMORY, ss_resting_bytes(dp, storage, whole));
    ss_hold(r->builder, SS_BUFFER_MEMORY, keeps_both ? ss_mul(whole.all, cast_bytes) : 0);
    ss_tally slice = ss_tally_like(sliced, ss_ceil_div(sliced.all, storage->slices.count));
    if (storage->is_on_host)
        ss_hold_on_host(r->builder, ss_resting_bytes(dp, storage, slice));
    else
        ss_hold(r->builder, SS_PARAM_MEMORY, ss_resting_bytes(dp, storage, slice));
}

/* ZeRO-2 keeps its slice and one bucket, or two if one is reduced while the next fills. */
static void hold_gradient_slice(const reducer *r, const bucket_set *set)
{
    int64_t reduce_bytes = r->dp->train->reduce_bytes, largest = 0;
    for (int64_t i = 0; i < set->buckets.count; i++)
        largest = ss_max(largest, set->buckets.items[i].elements);
    int64_t buffered = ss_min(set->elements, (1 + r->dp->overlaps_reductions) * largest);
    ss_hold(r->builder, SS_BUFFER_MEMORY, ss_mul(buffered, reduce_bytes));
    if (!ss_offloads_gradients(r->dp, set->storage))
        ss_hold(r->builder, SS_GRAD_MEMORY,
                ss_mul(ss_ceil_div(set->elements, set->storage->slices.count), reduce_bytes));
}

static void hold_storage(reducer *r, const ss_storage *storage)
{
    const ss_data_parallel *dp = r->dp;
    ss_tally whole = ss_tally_in(dp, r->model, storage, false),
             sliced = ss_tally_in(dp, r->model, storage, true);
    hold_weights(r, storage, whole, sliced);
    if (!storage->is_trained)
        return;
    int64_t elements = whole.all + sliced.all, reduce_bytes = dp->train->reduce_bytes;
    bool copies = !dp->gradients_are_views && storage->replicas.count > 1;
    ss_hold(r->builder, SS_GRAD_MEMORY,
            dp->gradients_are_views && !dp->splits_gradients ? ss_mul(elements, reduce_bytes) : 0);
    ss_hold(r->builder, SS_BUFFER_MEMORY, copies ? ss_mul(elements, reduce_bytes) : 0);
    SS_PUSH(
        r->model->pool, r->sets,
        (bucket_set){.storage = storage,
                     .elements = elements,
                     .whole = whole,
                     .copy_bytes = copies ? (double)(storage->element_bytes + reduce_bytes) : 0});
    cut_buckets(r, SS_LAST(r->sets));
    if (dp->splits_gradients)
        hold_gradient_slice(r, SS_LAST(r->sets));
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

static void reduce(const reducer *r, bucket_set *set, const char *name, int64_t elements,
                   int64_t element_bytes)
{
    ss_builder *builder = r->builder;
    ss_axis slices = ss_slices_of(r->dp, set->storage);
    int64_t slice_bytes = ss_mul(ss_ceil_div(elements, slices.count), element_bytes);
    ss_op steps[] = {ss_collective_op(builder->plan, ss_slice_stream(r->dp, set->storage), slices,
                                      SS_REDUCE_SCATTER, ss_mul(slice_bytes, slices.count)),
                     ss_collective_op(builder->plan, SS_REPLICA_STREAM,
                                      ss_slice_copies(r->dp, set->storage), SS_ALL_REDUCE,
                                      slice_bytes),
                     ss_host_copy_op(builder->plan, SS_TO_HOST_STREAM,
                                     ss_offloads_gradients(r->dp, set->storage) ? slice_bytes : 0)};
    set->reduced = ss_latest(builder, SS_COMPUTE_STREAM);
    for (int i = 0; i < SS_COUNT(steps); i++)
        set->reduced = ss_emit_after(builder, steps[i], name, set->reduced);
    if (r->dp->splits_gradients && !r->dp->overlaps_reductions)
        ss_await(builder, SS_COMPUTE_STREAM, set->reduced);
}

/* Issues the buckets that are complete once backward has come down to `block`. */
static void issue_ready(const reducer *r, bucket_set *set, int64_t block)
{
    for (; set->next < set->buckets.count && set->buckets.items[set->next].block >= block;
         set->next++) {
        const bucket *full = &set->buckets.items[set->next];
        reduce(r, set, r->model->blocks.items[full->block].name, full->elements,
               r->dp->train->reduce_bytes);
    }
    if (block == 0 && r->dp->finds_unused)
        reduce(r, set, "used parameters", set->tensors, sizeof(int32_t));
    set->next = block == 0 ? 0 : set->next;
}

/* With split gradients every backward reduces its own buckets, in whatever order the chunks run. */
static void start_pass(void *state, const ss_pass *pass)
{
    reducer *r = state;
    for (int64_t i = 0; pass->is_backward && r->dp->splits_gradients && i < r->sets.count; i++) {
        bucket_set *set = &r->sets.items[i];
        set->next = 0;
        while (set->next < set->buckets.count &&
               set->buckets.items[set->next].block >= pass->blocks.start + pass->blocks.length)
            set->next++;
    }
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

static bool is_cast(const reducer *r, const ss_storage *storage)
{
    return !storage->is_frozen || storage->element_bytes != r->dp->train->element_bytes;
}

/* Autocast keeps its copies of a block's matrices for backward, unless the block is recomputed. */
static int64_t cast_bytes_of(const reducer *r, const ss_block *block)
{
    const ss_params *params = &block->kind->params;
    int64_t elements = is_cast(r, r->model->storages.items[0]) ? block->kind->borrowed_elements : 0;
    for (const ss_param *param = params->items; param < params->items + params->count; param++)
        if (param->shape.dims > 1 && !block->kind->only_looks_up &&
            is_cast(r, ss_storage_of(r->model, param)))
            elements += ss_elements(&param->shape);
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

static double trained_tensors(const reducer *r, const ss_block *block)
{
    double count = 0;
    for (int64_t i = 0; i < block->kind->params.count; i++)
        count += ss_storage_of(r->model, &block->kind->params.items[i])->is_trained;
    return count;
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
    ss_emit(r->builder, ss_host_op(plan, plan->k->ddp_operators * trained_tensors(r, block)),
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
        if (reduces && (index == 0 || r->dp->overlaps_reductions || r->dp->splits_gradients))
            issue_ready(r, set, index);
    }
    r->are_full |= reduces && index == 0;
}

static void await_reductions(void *state)
{
    reducer *r = state;
    ss_await(r->builder, SS_COMPUTE_STREAM, ss_latest(r->builder, SS_REPLICA_STREAM));
    for (int64_t i = 0; i < r->sets.count; i++)
        ss_await(r->builder, SS_COMPUTE_STREAM, r->sets.items[i].reduced);
    for (int64_t i = 0; r->are_full && i < r->sets.count; i++)
        ss_emit_copy(r->builder, "buckets",
                     (double)r->sets.items[i].elements * r->sets.items[i].copy_bytes);
    r->are_full = false;
}

ss_least_overhead ss_least_bucket_overhead(const ss_data_parallel *dp, const ss_plan *plan,
                                           const ss_storage *storage)
{
    (void)dp;
    return (ss_least_overhead){.copied_bytes = storage->is_trained ? plan->k->accumulate_bytes : 0};
}

const ss_wrapper ss_bucket_wrapper = {.least_overhead = ss_least_bucket_overhead,
                                      .start_step = start_step,
                                      .start_pass = start_pass,
                                      .before_block = before_block,
                                      .after_block = after_block,
                                      .await_reductions = await_reductions};
