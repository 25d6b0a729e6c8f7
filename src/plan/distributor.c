#include "plan/distributor.h"

#include "base/checked.h"
#include "shard/blocks.h"

#include <inttypes.h>

/* Above this order, no timing of eigh or QR backs the model. */
#define LARGEST_MEASURED_ORDER 3072

static int read_split(ss_distributor *d, const ss_scenario *scenario, ss_error *err)
{
    int64_t replicas = d->dp->replicas, trainers = ss_int(scenario, SS_KEY_TRAINERS_PER_GROUP);
    d->splits =
        d->dp->uses_buckets || replicas > 1 || ss_is(scenario, SS_KEY_DISTRIBUTOR, "hybrid");
    d->trainers = trainers == -1 ? replicas : trainers;
    if (d->trainers < 1 || replicas % d->trainers != 0)
        return ss_invalid(err,
                          "optimizer.num_trainers_per_group %" PRId64
                          " must be -1 or divide the %" PRId64 " replicas",
                          trainers, replicas);
    return SS_OK;
}

int ss_distributor_read(ss_distributor *out, const ss_plan *plan, const ss_data_parallel *dp,
                        ss_error *err)
{
    const ss_scenario *scenario = plan->scenario;
    ss_optimizer optimizer = (ss_optimizer)ss_choice(scenario, SS_KEY_OPTIMIZER);
    *out = (ss_distributor){.plan = plan,
                            .dp = dp,
                            .optimizer = optimizer,
                            .uses_blocks = optimizer >= SS_SHAMPOO,
                            .trainers = 1,
                            .frequency = 1};
    if (!out->uses_blocks)
        return SS_OK;
    if (dp->kind == SS_FSDP1 && !ss_flag(scenario, SS_KEY_USE_ORIG_PARAMS))
        return ss_invalid(err,
                          "optimizer.name %s needs the parameters' shapes, so "
                          "train.use_orig_params must be true",
                          ss_text(scenario, SS_KEY_OPTIMIZER));
    out->preconditioner =
        (ss_preconditioner){.method = (ss_method)(optimizer - SS_SHAMPOO),
                            .is_packed = true,
                            .extra_buffers = 1 + ss_flag(scenario, SS_KEY_MOMENTUM) +
                                             ss_is(scenario, SS_KEY_GRAFTING, "adam"),
                            .param_bytes = dp->stored_bytes,
                            .factor_bytes = ss_dtype_bytes(SS_FP32)};
    if (dp->kind == SS_FSDP2)
        out->assignment = (ss_assignment)ss_choice(scenario, SS_KEY_ASSIGNMENT);
    out->max_dim = ss_int(scenario, SS_KEY_MAX_PRECONDITIONER_DIM);
    out->frequency = optimizer == SS_MUON ? 1 : ss_int(scenario, SS_KEY_PRECONDITION_FREQUENCY);
    out->communication_bytes = ss_bytes_per_element(scenario, SS_KEY_COMMUNICATION_DTYPE);
    SS_JSON_EACH (coefficient, ss_value(scenario, SS_KEY_BALANCE))
        out->polynomial.coefficients[out->polynomial.count++] = coefficient->valuedouble;
    return read_split(out, scenario, err);
}

/* AdamW reads or writes 7 values per element: the gradient once, weight and two states twice. */
static double elementwise_s(const ss_distributor *d, int64_t elements, double states)
{
    const ss_device *device = &d->plan->device;
    double bytes = device->k->adam_bytes * (3 + 2 * states) / 7 * (double)d->dp->stored_bytes / 4;
    return (double)elements * bytes / device->gpu->memory_bytes_per_s;
}

static ss_update cost_block(const ss_distributor *d, const ss_shape *block)
{
    const ss_scenario *scenario = d->plan->scenario;
    ss_preconditioner method = d->preconditioner;
    ss_block_work work;
    if (!ss_block_work_of(&work, &method, block)) {
        method.method = SS_METHOD_ADAM; /* as Muon's users do for vectors */
        ss_block_work_of(&work, &method, block);
    }
    for (int i = 0; work.refresh_count > 0 && i < block->dims; i++)
        if (block->extent[i] > LARGEST_MEASURED_ORDER)
            ss_note(scenario, "no measurement backs decompositions above order 3072");
    /* Grafting takes the norms of two directions, which is as much as one more state. */
    double states = method.extra_buffers +
                    (method.method == SS_METHOD_SOAP || method.method == SS_METHOD_ADAM) +
                    !ss_is(scenario, SS_KEY_GRAFTING, "none");
    return (ss_update){ss_block_step_s(&d->plan->device, &work, method.method) +
                           elementwise_s(d, ss_elements(block), states),
                       ss_block_refresh_s(&d->plan->device, &work), work.state_bytes};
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
    /* Muon works on matrices, which merging must not flatten. */
    return ss_merge_dims(tensor, d->max_dim, d->optimizer == SS_MUON ? 2 : 1);
}

static double time_of_block(const ss_shape *block, const void *context)
{
    ss_distributor *d = (ss_distributor *)context;
    ss_update update = ss_block_update(d, block);
    return update.step_s + update.refresh_s / (double)d->frequency;
}

/* A whole parameter costs as much as its blocks, which are counted as equal to the first. */
static double time_of_parameter(const ss_shape *parameter, const void *context)
{
    const ss_distributor *d = context;
    ss_shape block = merged_shape(d, parameter);
    double count = (double)ss_block_count(&block, d->max_dim);
    for (int i = 0; i < block.dims; i++)
        block.extent[i] = ss_min(block.extent[i], d->max_dim);
    return count * time_of_block(&block, context);
}

static ss_distribution distribute(ss_pool *pool, ss_distributor *d, const ss_shapes *shapes,
                                  int64_t members, int64_t element_bytes, bool are_blocks)
{
    ss_memory_cost memory = {element_bytes, SS_SLOT_ALIGNMENT_BYTES};
    ss_block_cost cost = {ss_cost_by_memory, &memory};
    if (d->polynomial.count > 0)
        cost = (ss_block_cost){ss_cost_by_polynomial, &d->polynomial};
    else if (ss_is(d->plan->scenario, SS_KEY_BALANCE, "time"))
        cost = (ss_block_cost){are_blocks ? time_of_block : time_of_parameter, d};
    return ss_distribute(pool, shapes, members, element_bytes, cost);
}

const int64_t *ss_parameter_owners(ss_pool *pool, ss_distributor *d, const ss_stage *stage)
{
    if (d->assignment != SS_ROUND_ROBIN)
        return NULL;
    ss_shapes shapes = {0};
    for (int64_t unit = 0; unit < stage->units.count; unit++)
        for (int64_t i = 0; i < stage->units.items[unit].params.count; i++)
            SS_PUSH(pool, shapes, stage->units.items[unit].params.items[i].shape);
    return distribute(pool, d, &shapes, d->dp->shards, d->dp->stored_bytes, false).owners;
}

static void add_local_tensors(ss_shapes *tensors, ss_pool *pool, const ss_distributor *d,
                              const ss_held_piece *piece)
{
    if (piece->is_flat)
        ss_recover_tensors(tensors, pool, &piece->param->shape, piece->offset.extent[0],
                           piece->offset.extent[0] + piece->shape.extent[0]);
    else if (d->assignment != SS_LOCAL_ROWS)
        SS_PUSH(pool, *tensors, piece->param->shape);
    else if (ss_elements(&piece->shape) > 0)
        SS_PUSH(pool, *tensors, piece->shape);
}

static int cut_into_blocks(ss_shard_work *work, ss_pool *pool, const ss_distributor *d,
                           const ss_shapes *tensors, ss_error *err)
{
    int64_t count = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (int64_t i = 0; i < tensors->count; i++) {
            ss_shape merged = merged_shape(d, &tensors->items[i]);
            if (pass == 0) {
                count = ss_add(count, ss_block_count(&merged, d->max_dim));
                work->block_elements += ss_elements(&merged);
            } else {
                ss_append_blocks(&work->blocks, pool, &merged, d->max_dim);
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

static ss_update plain_update(const ss_distributor *d, int64_t elements, int64_t rows)
{
    const ss_data_parallel *dp = d->dp;
    int64_t states = d->optimizer == SS_SGD       ? ss_flag(d->plan->scenario, SS_KEY_MOMENTUM)
                     : d->optimizer == SS_ADAGRAD ? 1
                     : d->optimizer == SS_ROWWISE_ADAGRAD ? 0
                                                          : 2;
    int64_t split = dp->splits_optimizer ? dp->replicas : 1, owned = ss_ceil_div(elements, split);
    bool keeps_weights = dp->splits_optimizer && dp->stored_bytes != dp->param_bytes;
    int64_t values = owned * (states + keeps_weights) +
                     (d->optimizer == SS_ROWWISE_ADAGRAD ? ss_ceil_div(rows, split) : 0);
    return (ss_update){elementwise_s(d, owned, (double)states), 0,
                       ss_mul(values, dp->stored_bytes)};
}

int ss_shard_work_of(ss_shard_work *out, ss_pool *pool, ss_distributor *d, const ss_stage *stage,
                     const int64_t *owners, int64_t shard, ss_error *err)
{
    *out = (ss_shard_work){0};
    ss_held_pieces pieces = ss_pieces_of_shard(pool, d->dp, stage, shard);
    bool blocks_embeddings = ss_flag(d->plan->scenario, SS_KEY_PRECONDITION_EMBEDDINGS);
    ss_shapes tensors = {0};
    int64_t plain_elements = 0, plain_rows = 0;
    for (int64_t i = 0; i < pieces.count; i++) {
        const ss_held_piece *piece = &pieces.items[i];
        int64_t elements = ss_elements(&piece->shape);
        if (!d->uses_blocks || (piece->param->is_embedding && !blocks_embeddings)) {
            plain_elements += elements;
            plain_rows += piece->shape.dims > 0 ? piece->shape.extent[0] : 1;
            continue;
        }
        out->rows_bytes += elements * d->dp->stored_bytes;
        if (owners == NULL || owners[i] == shard)
            add_local_tensors(&tensors, pool, d, piece);
    }
    out->plain = plain_update(d, plain_elements, plain_rows);
    SS_TRY(cut_into_blocks(out, pool, d, &tensors, err));
    if (d->splits)
        out->split = distribute(pool, d, &out->blocks, d->trainers, d->communication_bytes, true);
    return SS_OK;
}
