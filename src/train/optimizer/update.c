#include "train/optimizer/update.h"

#include "base/checked.h"
#include "train/dp/pieces.h"
#include "train/dp/sizes.h"

/* All that tells one rank's update of a storage from another's. It has no padding, to be hashed. */
typedef struct {
    ss_update update;
    int64_t send_bytes, block_elements, rows_bytes;
} task;

/* The tasks of one distributor: for each shard, one per trainer. Equal shards share theirs. */
typedef struct {
    const ss_distributor *d;
    const task **of_shard;
    const task *current; /* of the rank at hand */
} task_table;

static void clip_gradients(ss_builder *builder, const task_table *tables, int64_t count)
{
    double owned_bytes = 0;
    for (int64_t i = 0; i < count; i++) {
        const ss_distributor *d = tables[i].d;
        int64_t owned = ss_offloads_gradients(d->dp, d->storage)
                            ? 0
                            : d->shard_elements / ss_slices_of(d->dp, d->storage).count;
        owned_bytes += (double)(owned * d->storage->element_bytes);
    }
    ss_emit_copy(builder, "gradient norm", owned_bytes);
    ss_axis world = {1, builder->plan->mesh.ranks};
    ss_emit_blocking(
        builder,
        ss_collective_op(builder->plan, SS_MODEL_STREAM, world, SS_ALL_REDUCE, sizeof(float)),
        "gradient norm");
}

static void gather_whole_gradients(ss_builder *builder, const ss_distributor *d)
{
    const ss_storage *storage = d->storage;
    for (const ss_unit *unit = d->model->units.items; unit <= SS_LAST(d->model->units); unit++)
        for (int64_t i = 0; unit->storage == storage && i < unit->params.count; i++) {
            ss_param *param = &unit->params.items[i];
            int64_t elements = ss_shard_elements(d->dp, &(ss_unit){"", storage, {param, 1, 1}});
            int64_t bytes = ss_mul(elements, storage->shards.count * storage->element_bytes);
            if (d->optimizer->blocks_embeddings || !param->is_embedding)
                ss_emit_blocking(builder,
                                 ss_collective_op(builder->plan, SS_SHARD_STREAM, storage->shards,
                                                  SS_ALL_GATHER, bytes),
                                 param->name);
        }
}

/* Rows go to the shards that own their parameters, and come back updated. */
static void exchange_rows(ss_builder *builder, const ss_distributor *d, const task *t, bool returns)
{
    const char *name = returns ? "parameters" : "gradients";
    int64_t owned_bytes = t->block_elements * d->storage->element_bytes;
    ss_emit_blocking(builder,
                     ss_uneven_op(builder->plan, SS_SHARD_STREAM, d->storage->shards,
                                  ss_hash_text((uintptr_t)d->storage, name),
                                  returns ? owned_bytes : t->rows_bytes,
                                  returns ? t->rows_bytes : owned_bytes),
                     name);
}

/* ZeRO's new weights, as far as every rank holds them whole. They may be on their way from the
 * host. */
static void gather_slices(ss_builder *builder, const ss_distributor *d)
{
    ss_axis slices = ss_slices_of(d->dp, d->storage);
    ss_stream stream = ss_slice_stream(d->dp, d->storage);
    ss_tally whole = ss_tally_in(d->dp, d->model, d->storage, false);
    int64_t bytes = ss_gathered_bytes(d->dp, d->storage,
                                      ss_tally_like(whole, ss_round_up(whole.all, slices.count)));
    ss_op gather = ss_collective_op(builder->plan, stream, slices, SS_ALL_GATHER, bytes);
    if (!ss_does_nothing(&gather))
        ss_await(builder, stream, ss_latest(builder, SS_FROM_HOST_STREAM));
    ss_emit_blocking(builder, gather, "parameters");
}

static void share_updates(ss_builder *builder, const ss_distributor *d, const task *t)
{
    const ss_storage *storage = d->storage;
    if (d->dp->splits_optimizer && !d->dp->overlaps_gathers)
        gather_slices(builder, d);
    if (!d->splits)
        return;
    ss_emit_copy(builder, "updates", 2 * (double)t->send_bytes);
    ss_emit_blocking(builder,
                     ss_collective_op(builder->plan, SS_REPLICA_STREAM, d->trainers, SS_ALL_GATHER,
                                      ss_mul(t->send_bytes, d->trainers.count)),
                     "updates");
    ss_emit_copy(builder, "updates",
                 (double)t->block_elements *
                     (double)(d->optimizer->communication_bytes + 2 * storage->element_bytes));
}

static void emit_task(ss_builder *builder, const ss_distributor *d, const task *t, bool refreshes)
{
    ss_assignment assignment = d->optimizer->assignment;
    if (assignment == SS_REPLICATE)
        gather_whole_gradients(builder, d);
    if (assignment == SS_ROUND_ROBIN)
        exchange_rows(builder, d, t, false);
    if (refreshes && !ss_is_no_work(t->update.refresh)) {
        ss_emit(builder, ss_kernel_op(SS_OPTIMIZER_WORK, t->update.refresh), "refresh");
        ss_emit_sync(builder); /* a decomposition returns only when it is done */
    }
    ss_emit_blocking(builder,
                     ss_host_copy_op(builder->plan, SS_TO_HOST_STREAM, t->update.to_host_bytes),
                     "gradients");
    ss_hold(builder, SS_BUFFER_MEMORY, t->update.scratch_bytes);
    ss_emit(builder,
            ss_launched(builder->plan, ss_kernel_op(SS_OPTIMIZER_WORK, t->update.step),
                        t->update.operators),
            t->update.host_bytes > 0 ? "update on the CPU" : "update");
    ss_release(builder, SS_BUFFER_MEMORY, t->update.scratch_bytes);
    ss_emit_blocking(builder,
                     ss_host_copy_op(builder->plan, SS_FROM_HOST_STREAM, t->update.from_host_bytes),
                     "parameters");
    share_updates(builder, d, t);
    if (assignment == SS_ROUND_ROBIN)
        exchange_rows(builder, d, t, true);
}

static void hold_state(ss_builder *builder, const ss_distributor *d, const task *t)
{
    int64_t copy_bytes = d->optimizer->assignment == SS_LOCAL_ROWS
                             ? 0
                             : t->block_elements * d->storage->element_bytes;
    ss_hold_all_step(builder, SS_OPTIMIZER_MEMORY, t->update.state_bytes);
    ss_hold_all_step(builder, SS_BUFFER_MEMORY,
                     ss_mul(t->send_bytes, d->trainers.count) + copy_bytes);
}

/* The endings get their programs in step, so one index serves them all. */
static int add_programs(int32_t *out, ss_plan *plan, bool clips, const task_table *tables,
                        int64_t count, ss_error *err)
{
    for (int part = 1; part < plan->part_count; part++) {
        ss_builder builder = ss_builder_new(plan, SS_OPTIMIZER);
        /* State is held all through the step, whichever way it ends, so it is counted once. */
        for (int64_t i = 0; part == 1 && i < count; i++)
            hold_state(&builder, tables[i].d, tables[i].current);
        if (clips)
            clip_gradients(&builder, tables, count);
        for (int64_t i = 0; i < count; i++)
            emit_task(&builder, tables[i].d, tables[i].current, part == plan->part_count - 1);
        SS_TRY(ss_builder_finish(out, &builder, &plan->parts[part], err));
    }
    return SS_OK;
}

static const task *tasks_of(ss_distributor *d, const ss_shard_work *work)
{
    task *tasks = SS_NEW(d->plan->pool, task, d->trainers.count);
    for (int64_t trainer = 0; trainer < d->trainers.count; trainer++)
        tasks[trainer] = (task){work->plain, work->split.send_bytes, work->block_elements,
                                d->optimizer->assignment == SS_ROUND_ROBIN ? work->rows_bytes : 0};
    for (int64_t i = 0; i < work->blocks.count; i++) {
        ss_update block = ss_block_update(d, &work->blocks.items[i]);
        ss_update *sum = &tasks[d->splits ? work->split.owners[i] : 0].update;
        *sum = (ss_update){ss_work_add(sum->step, block.step),
                           ss_work_add(sum->refresh, block.refresh),
                           ss_add(sum->state_bytes, block.state_bytes),
                           sum->scratch_bytes + ss_elements(&work->blocks.items[i]) *
                                                    d->storage->element_bytes, /* the direction */
                           .operators = sum->operators + block.operators};
    }
    return tasks;
}

static int fill_table(task_table *out, ss_distributor *d, ss_error *err)
{
    const bool *changes = ss_shard_changes(d);
    *out = (task_table){d, SS_NEW(d->plan->pool, const task *, d->storage->shards.count), NULL};
    for (int64_t shard = 0; shard < d->storage->shards.count; shard++) {
        if (!changes[shard]) {
            out->of_shard[shard] = out->of_shard[shard - 1];
            continue;
        }
        ss_pool *scratch = ss_pool_new();
        ss_shard_work work;
        int status = ss_shard_work_of(&work, scratch, d, shard, err);
        out->of_shard[shard] = status == SS_OK ? tasks_of(d, &work) : NULL;
        ss_pool_free(scratch);
        SS_TRY(status);
    }
    return SS_OK;
}

/* Moves each table to this rank's task. Returns whether any is not the last rank's. */
static bool turn_to(task_table *tables, int64_t count, int64_t rank)
{
    bool has_changed = false;
    for (task_table *table = tables; table < tables + count; table++) {
        const task *next = table->of_shard[ss_index_on(table->d->storage->shards, rank)] +
                           ss_index_on(table->d->trainers, rank);
        has_changed |= next != table->current;
        table->current = next;
    }
    return has_changed;
}

/* Pinned buffers are padded to the largest shard, which is the first. */
static void hold_host_state(ss_plan *plan, const task_table *tables, int64_t count, ss_span ranks)
{
    int64_t bytes = 0;
    for (int64_t i = 0; i < count; i++)
        bytes = ss_add(bytes, tables[i].of_shard[0]->update.host_bytes);
    const ss_part *passes = &plan->parts[0];
    bool *is_done = SS_NEW(plan->pool, bool, passes->programs.count);
    for (int64_t rank = ranks.start; bytes > 0 && rank < ranks.start + ranks.length; rank++) {
        int32_t index = passes->program_of[rank];
        ss_program *program = passes->programs.items[index];
        program->ddr_bytes = ss_add(program->ddr_bytes, is_done[index] ? 0 : bytes);
        is_done[index] = true;
    }
}

int ss_plan_updates(ss_plan *plan, const ss_train_settings *train,
                    const ss_distributors *distributors, ss_span ranks, ss_error *err)
{
    int64_t count = distributors->count;
    task_table *tables = SS_NEW(plan->pool, task_table, count);
    for (int64_t i = 0; i < count; i++)
        SS_TRY(fill_table(&tables[i], &distributors->items[i], err));
    hold_host_state(plan, tables, count, ranks);
    ss_map program_of_tasks = {0};
    int32_t program = 0;
    for (int64_t rank = ranks.start; rank < ranks.start + ranks.length; rank++) {
        if (turn_to(tables, count, rank) || rank == ranks.start) {
            uint64_t hash = 0;
            for (int64_t i = 0; i < count; i++)
                hash = ss_hash_words(hash, tables[i].current, sizeof(task));
            int64_t next = plan->parts[1].programs.count;
            program = (int32_t)ss_map_intern(plan->pool, &program_of_tasks, hash, next);
            if (program == next)
                SS_TRY(add_programs(&program, plan, train->clips_gradients, tables, count, err));
        }
        plan->parts[1].program_of[rank] = program;
    }
    return SS_OK;
}

int ss_distributors_of(ss_distributors *out, const ss_plan *plan, const ss_data_parallel *dp,
                       const ss_optimizer_settings *optimizer, const ss_local_model *model,
                       ss_error *err)
{
    *out = (ss_distributors){0};
    for (int64_t i = 0; i < model->storages.count; i++)
        if (model->storages.items[i]->is_trained) {
            SS_PUSH(plan->pool, *out,
                    (ss_distributor){.plan = plan,
                                     .dp = dp,
                                     .optimizer = optimizer,
                                     .model = model,
                                     .storage = model->storages.items[i]});
            SS_TRY(ss_distributor_start(SS_LAST(*out), err));
        }
    return SS_OK;
}

void ss_add_endings(ss_plan *plan, const ss_optimizer_settings *optimizer)
{
    double refresh_share = 1 / (double)optimizer->frequency;
    if (optimizer->frequency > 1)
        ss_plan_add_part(plan, SS_OPTIMIZER, 1 - refresh_share);
    ss_part *refresh = ss_plan_add_part(plan, SS_OPTIMIZER, refresh_share);
    refresh->program_of = plan->parts[1].program_of;
}

void ss_describe_update(cJSON *json, ss_pool *pool, const ss_plan *plan,
                        const ss_distributors *distributors, int64_t rank)
{
    cJSON *optimizer = cJSON_AddObjectToObject(json, "optimizer");
    cJSON *blocks = cJSON_AddArrayToObject(optimizer, "blocks");
    int64_t buffer_bytes = 0;
    for (ss_distributor *d = distributors->items; d < distributors->items + distributors->count;
         d++) {
        ss_shard_work work;
        ss_error unused; /* planning has already done the same without failing */
        ss_shard_work_of(&work, pool, d, ss_index_on(d->storage->shards, rank), &unused);
        for (int64_t i = 0; i < work.blocks.count; i++)
            if (!d->splits || work.split.owners[i] == ss_index_on(d->trainers, rank))
                cJSON_AddItemToArray(blocks, ss_shape_to_json(&work.blocks.items[i]));
        buffer_bytes += work.split.send_bytes * d->trainers.count;
    }
    ss_json_add_int(optimizer, "state_bytes",
                    ss_program_of(plan, 1, rank)->lasting_bytes[SS_OPTIMIZER_MEMORY]);
    ss_json_add_int(optimizer, "gather_buffer_bytes", buffer_bytes);
}
