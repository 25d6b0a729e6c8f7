#include "train/optimizer/distributor.h"

#include "base/checked.h"
#include "scenario/idle_keys.h"
#include "train/dp/pieces.h"
#include "train/dp/sizes.h"
#include "train/offload.h"
#include "train/optimizer/block_cost.h"
#include "train/optimizer/blocks.h"

#include <inttypes.h>

/* Above this order, no timing of eigh or QR backs the model. */
#define LARGEST_MEASURED_ORDER 3072

/* A fused step reads the gradient, and reads and writes the weight and each state. */
static double traffic_bytes(const ss_distributor *d, int64_t elements, int states,
                            int64_t state_bytes)
{
    double bytes = (double)(3 * d->storage->element_bytes + 2 * state_bytes * states);
    bool is_fused = d->optimizer->is_fused && !d->optimizer->uses_blocks;
    return (double)elements * bytes * (is_fused ? 1 : d->plan->k->foreach_traffic);
}

static ss_update cost_block(const ss_distributor *d, const ss_shape *block)
{
    ss_block_storage storage = {true,
                                d->optimizer->extra_buffers,
                                d->storage->element_bytes,
                                ss_dtype_bytes(SS_FP32),
                                ss_matmul_dtype(d->dp->train, d->dp->train->stored_dtype),
                                ss_matmul_dtype(d->dp->train, SS_FP32)};
    ss_block_work work;
    ss_block_work_of(&work, d->optimizer->kind->method, &storage, block);
    for (int i = 0; work.refresh_count > 0 && i < block->dims; i++)
        if (block->extent[i] > LARGEST_MEASURED_ORDER)
            ss_note(d->plan->scenario, "no measurement backs decompositions above order 3072");
    /* Grafting takes the norms of two directions, which is as much as one more state. */
    ss_work passes = ss_copy(&d->plan->devices, traffic_bytes(d, ss_elements(block),
                                                              work.moments + d->optimizer->grafts,
                                                              d->storage->element_bytes));
    return (ss_update){ss_work_add(ss_block_step(&d->plan->devices, &work), passes),
                       ss_block_refresh(&d->plan->devices, &work), work.state_bytes,
                       .operators = work.operators + d->optimizer->grafts};
}

ss_update ss_block_update(ss_distributor *d, const ss_shape *block)
{
    int64_t index = ss_map_intern(d->plan->pool, &d->update_index,
                                  ss_hash_ints(block->extent, block->dims), d->updates.count);
    if (index == d->updates.count)
        SS_PUSH(d->plan->pool, d->updates, cost_block(d, block));
    return d->updates.items[index];
}

static ss_shape merged_shape(const ss_distributor *d, const ss_shape *tensor)
{
    /* Without a limit, merging would turn every matrix into one long vector. */
    int64_t max_dim = d->optimizer->max_dim;
    return ss_merge_dims(tensor, max_dim,
                         max_dim == SS_UNLIMITED ? 2 : d->optimizer->kind->least_dims);
}

static double time_of_block(const ss_shape *block, const void *context)
{
    ss_distributor *d = (ss_distributor *)context;
    ss_update update = ss_block_update(d, block);
    return update.step.gpu_s[0] + update.refresh.gpu_s[0] / (double)d->optimizer->frequency;
}

/* A whole parameter costs as much as its blocks, which are counted as equal to the first. */
static double time_of_parameter(const ss_shape *parameter, const void *context)
{
    const ss_distributor *d = context;
    ss_shape block = merged_shape(d, parameter);
    double count = (double)ss_block_count(&block, d->optimizer->max_dim);
    for (int i = 0; i < block.dims; i++)
        block.extent[i] = ss_min(block.extent[i], d->optimizer->max_dim);
    return count * time_of_block(&block, context);
}

static ss_distribution distribute(ss_pool *pool, ss_distributor *d, const ss_shapes *shapes,
                                  int64_t members, int64_t element_bytes, bool are_blocks)
{
    ss_memory_cost memory = {element_bytes, SS_SLOT_ALIGNMENT_BYTES};
    ss_block_cost cost = {ss_cost_by_memory, &memory};
    if (d->optimizer->polynomial.count > 0)
        cost = (ss_block_cost){ss_cost_by_polynomial, &d->optimizer->polynomial};
    else if (d->optimizer->balances_time)
        cost = (ss_block_cost){are_blocks ? time_of_block : time_of_parameter, d};
    return ss_distribute(pool, shapes, members, element_bytes, cost);
}

int ss_distributor_start(ss_distributor *d, ss_error *err)
{
    const ss_optimizer_settings *optimizer = d->optimizer;
    ss_axis replicas = d->storage->replicas;
    d->splits = optimizer->uses_blocks && (optimizer->always_splits || replicas.count > 1);
    d->trainers = (ss_axis){replicas.stride, !optimizer->uses_blocks     ? 1
                                             : optimizer->trainers == -1 ? replicas.count
                                                                         : optimizer->trainers};
    if (d->trainers.count < 1 || replicas.count % d->trainers.count != 0)
        return ss_invalid(err,
                          "optimizer.num_trainers_per_group %" PRId64
                          " must be -1 or divide the %" PRId64 " replicas",
                          optimizer->trainers, replicas.count);
    const ss_scenario *scenario = d->plan->scenario;
    bool has_owners = optimizer->assignment == SS_ROUND_ROBIN;
    SS_KEYS_NEED(scenario, replicas.count > 1, "more than one replica", SS_KEY_TRAINERS_PER_GROUP);
    SS_KEYS_NEED(scenario, d->splits, "blocks that are split across replicas",
                 SS_KEY_COMMUNICATION_DTYPE);
    SS_KEYS_NEED(scenario, d->trainers.count > 1 || has_owners,
                 "blocks that are dealt out to several ranks", SS_KEY_BALANCE);
    ss_shapes shapes = {0};
    for (const ss_unit *unit = d->model->units.items; unit <= SS_LAST(d->model->units); unit++) {
        if (unit->storage != d->storage)
            continue;
        d->shard_elements += ss_shard_elements(d->dp, unit);
        for (int64_t i = 0; has_owners && i < unit->params.count; i++)
            SS_PUSH(d->plan->pool, shapes, unit->params.items[i].shape);
    }
    if (has_owners)
        d->owners = distribute(d->plan->pool, d, &shapes, d->storage->shards.count,
                               d->storage->element_bytes, false)
                        .owners;
    return SS_OK;
}

/* Each expert of a stack is preconditioned by itself. */
static void unstack(ss_shapes *tensors, ss_pool *pool, const ss_shape *part, int stack_dims)
{
    bool has_experts = part->dims == stack_dims;
    for (int64_t i = 0; i < (has_experts ? part->extent[0] : 1); i++)
        SS_PUSH(pool, *tensors, has_experts ? ss_without_first(part) : *part);
}

static void add_local_tensors(ss_shapes *tensors, ss_pool *pool, const ss_distributor *d,
                              const ss_held_piece *piece)
{
    const ss_param *param = piece->param;
    ss_shapes parts = {0}, *out = param->is_stack ? &parts : tensors;
    if (piece->is_flat)
        ss_recover_tensors(out, pool, &param->shape, piece->offset.extent[0],
                           piece->offset.extent[0] + piece->shape.extent[0]);
    else if (d->optimizer->assignment != SS_LOCAL_ROWS)
        SS_PUSH(pool, *out, param->shape);
    else if (ss_elements(&piece->shape) > 0)
        SS_PUSH(pool, *out, piece->shape);
    for (int64_t i = 0; i < parts.count; i++)
        unstack(tensors, pool, &parts.items[i], param->shape.dims);
}

static int cut_into_blocks(ss_shard_work *work, ss_pool *pool, const ss_distributor *d,
                           const ss_shapes *tensors, ss_error *err)
{
    int64_t count = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (int64_t i = 0; i < tensors->count; i++) {
            ss_shape merged = merged_shape(d, &tensors->items[i]);
            if (pass == 0) {
                count = ss_add(count, ss_block_count(&merged, d->optimizer->max_dim));
                work->block_elements += ss_elements(&merged);
            } else {
                ss_append_blocks(&work->blocks, pool, &merged, d->optimizer->max_dim);
            }
        }
        if (count > SS_MAX_BLOCKS)
            return ss_invalid(err,
                              "a rank has more than the limit of %d blocks; raise "
                              "optimizer.max_preconditioner_dim",
                              SS_MAX_BLOCKS);
    }
    return SS_OK;
}

/* Beside the state, the host needs the gradients and its own weights, unless they rest there. */
static ss_update host_update(const ss_distributor *d, int64_t owned, int64_t state_bytes,
                             double traffic)
{
    const ss_storage *storage = d->storage;
    int64_t stored_bytes = ss_mul(owned, storage->element_bytes),
            resting_bytes = ss_mul(owned, ss_resting_element_bytes(d->dp, storage));
    int64_t gradient_bytes =
        d->dp->gradients_are_views ? ss_mul(owned, d->dp->train->reduce_bytes) : stored_bytes;
    bool has_weights = storage->is_on_host && resting_bytes == stored_bytes;
    return (ss_update){.step = ss_cpu_work(d->plan, traffic),
                       .host_bytes = ss_add(state_bytes, (has_weights ? 1 : 2) * stored_bytes),
                       .to_host_bytes = ss_offloads_gradients(d->dp, storage) ? 0 : gradient_bytes,
                       .from_host_bytes = storage->is_on_host ? 0 : resting_bytes};
}

static ss_update plain_update(const ss_distributor *d, int64_t elements, int64_t rows,
                              int64_t tensors)
{
    const ss_optimizer_settings *optimizer = d->optimizer;
    int64_t split = ss_slices_of(d->dp, d->storage).count, owned = ss_ceil_div(elements, split);
    bool keeps_weights = d->storage->element_bytes != ss_resting_element_bytes(d->dp, d->storage);
    int64_t values = owned * optimizer->states_per_element +
                     ss_ceil_div(rows, split) * optimizer->states_per_row;
    int64_t state_bytes = ss_state_bytes(optimizer, d->storage),
            weight_bytes = ss_mul(owned, d->storage->element_bytes);
    double traffic = traffic_bytes(d, owned, optimizer->states_per_element, state_bytes);
    if (d->dp->train->offload != SS_NO_OFFLOAD)
        return host_update(d, owned, ss_mul(values, state_bytes), traffic);
    return (ss_update){
        .step = ss_copy(&d->plan->devices, traffic),
        .state_bytes = ss_add(ss_mul(values, state_bytes), keeps_weights * weight_bytes),
        .scratch_bytes = optimizer->has_denominator && !optimizer->is_fused ? weight_bytes : 0,
        .operators = (double)tensors};
}

static void note_cuts(const ss_distributor *d, const ss_held_piece *piece)
{
    const ss_param *param = piece->param;
    const ss_shape matrix = param->is_stack ? ss_without_first(&param->shape) : param->shape,
                   *whole = &matrix;
    bool cuts_between = param->is_stack && !piece->is_flat && d->storage->cut_dim == 0;
    if (!d->optimizer->kind->wants_whole_matrices || whole->dims < 2)
        return;
    const ss_scenario *scenario = d->plan->scenario;
    ss_shape merged = merged_shape(d, whole);
    if (ss_block_count(&merged, d->optimizer->max_dim) > 1)
        ss_note(scenario, "Muon's matrices are cut into blocks; optimizer.max_preconditioner_dim "
                          "inf keeps them whole");
    if (d->optimizer->assignment == SS_LOCAL_ROWS && ss_elements(&piece->shape) > 0 &&
        ss_elements(&piece->shape) < ss_elements(&param->shape) && !cuts_between)
        ss_note(scenario, "Muon's matrices are cut by the shards; fsdp2 with optimizer.assignment "
                          "round_robin keeps them whole");
}

int ss_shard_work_of(ss_shard_work *out, ss_pool *pool, ss_distributor *d, int64_t shard,
                     ss_error *err)
{
    *out = (ss_shard_work){0};
    ss_held_pieces pieces = {0};
    for (const ss_unit *unit = d->model->units.items; unit <= SS_LAST(d->model->units); unit++)
        if (unit->storage == d->storage)
            ss_add_pieces(&pieces, pool, d->dp, unit, shard);
    ss_shapes tensors = {0};
    int64_t plain_elements = 0, plain_rows = 0, plain_tensors = 0;
    for (int64_t i = 0; i < pieces.count; i++) {
        const ss_held_piece *piece = &pieces.items[i];
        int64_t elements = ss_elements(&piece->shape);
        if (!d->optimizer->uses_blocks ||
            (piece->param->is_embedding && !d->optimizer->blocks_embeddings)) {
            plain_elements += elements;
            plain_tensors++;
            plain_rows += piece->shape.dims > 0 ? piece->shape.extent[0] : 1;
            continue;
        }
        note_cuts(d, piece);
        out->rows_bytes += elements * d->storage->element_bytes;
        if (d->owners == NULL || d->owners[i] == shard)
            add_local_tensors(&tensors, pool, d, piece);
    }
    out->plain = plain_update(d, plain_elements, plain_rows, plain_tensors);
    SS_TRY(cut_into_blocks(out, pool, d, &tensors, err));
    if (d->splits)
        out->split = distribute(pool, d, &out->blocks, d->trainers.count,
                                d->optimizer->communication_bytes, true);
    return SS_OK;
}

const bool *ss_shard_changes(const ss_distributor *d)
{
    int64_t shards = d->storage->shards.count;
    bool *changes = SS_NEW(d->plan->pool, bool, shards + 2);
    bool all_differ =
        d->dp->is_flat ? d->optimizer->uses_blocks : d->optimizer->assignment == SS_ROUND_ROBIN;
    for (int64_t shard = 0; shard < shards; shard++)
        changes[shard] = shard == 0 || all_differ;
    /* A tensor's pieces are full up to some shard, which has the remainder, and then empty. */
    for (const ss_unit *unit = d->model->units.items; unit <= SS_LAST(d->model->units); unit++)
        for (int64_t i = 0;
             !d->dp->is_flat && unit->storage == d->storage && i < unit->params.count; i++) {
            const ss_shape *shape = &unit->params.items[i].shape;
            ss_span first = ss_cut_of(d->storage, shape, 0),
                    last = ss_cut_of(d->storage, shape, shards - 1);
            int64_t full_shards = (last.start + last.length) / ss_max(first.length, 1);
            changes[full_shards] = changes[full_shards + 1] = true;
        }
    return changes;
}
