#include "plan/optimizer.h"

#include "base/checked.h"

/* All that tells one rank's optimizer step from another's in its stage. Eight-byte members only. */
typedef struct {
    ss_update update;
    int64_t send_bytes, block_elements, rows_bytes;
} task;

typedef struct {
    ss_plan *plan;
    ss_distributor *distributor;
    const ss_stage *stage;
    const int64_t *owners;
    int64_t shard_elements;
    ss_map program_of_task;
} stage_planner;

static void emit_blocking(ss_builder *builder, const char *name, ss_op op)
{
    ss_await(builder, SS_COMPUTE_STREAM,
             ss_emit_after(builder, op, name, ss_latest(builder, SS_COMPUTE_STREAM)));
}

static void clip_gradients(ss_builder *builder, const stage_planner *p)
{
    const ss_data_parallel *dp = p->distributor->dp;
    int64_t owned = p->shard_elements / (dp->splits_optimizer ? dp->replicas : 1);
    ss_channel world = ss_group_channel(SS_MODEL_STREAM, 1, p->plan->layout.ranks);
    ss_emit_copy(builder, "gradient norm", (double)(owned * dp->stored_bytes));
    emit_blocking(builder, "gradient norm",
                  ss_collective_op(p->plan, world, SS_ALL_REDUCE, sizeof(float)));
}

static void gather_whole_gradients(ss_builder *builder, const stage_planner *p)
{
    const ss_data_parallel *dp = p->distributor->dp;
    ss_channel shards = ss_group_channel(SS_SHARD_STREAM, dp->stride, dp->shards);
    bool takes_embeddings = ss_flag(p->plan->scenario, SS_KEY_PRECONDITION_EMBEDDINGS);
    for (int64_t unit = 0; unit < p->stage->units.count; unit++) {
        const ss_params *params = &p->stage->units.items[unit].params;
        for (ss_param *param = params->items; param < params->items + params->count; param++) {
            int64_t bytes = ss_mul(ss_shard_elements(dp, &(ss_params){param, 1, 1}),
                                   dp->shards * dp->stored_bytes);
            if (takes_embeddings || !param->is_embedding)
                emit_blocking(builder, param->name,
                              ss_collective_op(p->plan, shards, SS_ALL_GATHER, bytes));
        }
    }
}

/* Rows go to the shards that own their parameters, and come back updated. */
static void exchange_rows(ss_builder *builder, const stage_planner *p, const task *t, bool returns)
{
    const ss_data_parallel *dp = p->distributor->dp;
    ss_channel shards = ss_group_channel(SS_SHARD_STREAM, dp->stride, dp->shards);
    shards.tag = 1 + returns;
    int64_t owned_bytes = t->block_elements * dp->stored_bytes;
    emit_blocking(builder, returns ? "parameters" : "gradients",
                  ss_uneven_op(p->plan, shards, returns ? owned_bytes : t->rows_bytes,
                               returns ? t->rows_bytes : owned_bytes));
}

static void share_updates(ss_builder *builder, const stage_planner *p, const task *t)
{
    const ss_distributor *d = p->distributor;
    const ss_data_parallel *dp = d->dp;
    if (dp->splits_optimizer) {
        ss_channel all = ss_group_channel(SS_REPLICA_STREAM, dp->stride, dp->replicas);
        int64_t bytes = ss_mul(ss_round_up(p->shard_elements, dp->replicas), dp->param_bytes);
        emit_blocking(builder, "parameters", ss_collective_op(p->plan, all, SS_ALL_GATHER, bytes));
    }
    if (!d->splits)
        return;
    ss_channel trainers = ss_group_channel(SS_REPLICA_STREAM, dp->stride * dp->shards, d->trainers);
    ss_emit_copy(builder, "updates", 2 * (double)t->send_bytes);
    emit_blocking(
        builder, "updates",
        ss_collective_op(p->plan, trainers, SS_ALL_GATHER, ss_mul(t->send_bytes, d->trainers)));
    ss_emit_copy(builder, "updates",
                 (double)t->block_elements *
                     (double)(d->communication_bytes + 2 * dp->stored_bytes));
}

static void emit_task(ss_builder *builder, const stage_planner *p, const task *t, bool refreshes)
{
    const ss_distributor *d = p->distributor;
    if (ss_flag(p->plan->scenario, SS_KEY_CLIP_GRAD_NORM))
        clip_gradients(builder, p);
    if (d->assignment == SS_REPLICATE)
        gather_whole_gradients(builder, p);
    if (d->assignment == SS_ROUND_ROBIN)
        exchange_rows(builder, p, t, false);
    if (refreshes)
        ss_emit(builder, ss_kernel_op("refresh", SS_OPTIMIZER_WORK, t->update.refresh_s), NULL);
    ss_emit(builder, ss_kernel_op("update", SS_OPTIMIZER_WORK, t->update.step_s), NULL);
    share_updates(builder, p, t);
    if (d->assignment == SS_ROUND_ROBIN)
        exchange_rows(builder, p, t, true);
}

/* The endings get their programs in step, so one index serves them all. */
static int program_for(int32_t *out, stage_planner *p, const task *t, ss_error *err)
{
    ss_plan *plan = p->plan;
    const ss_distributor *d = p->distributor;
    int64_t words[sizeof *t / sizeof(int64_t)], next = plan->parts[1].programs.count;
    memcpy(words, t, sizeof words);
    *out = (int32_t)ss_map_intern(plan->pool, &p->program_of_task,
                                  ss_hash_ints(words, SS_COUNT(words)), next);
    for (int part = 1; *out == next && part < plan->part_count; part++) {
        ss_builder builder = ss_builder_new(plan, SS_OPTIMIZER);
        if (part == 1) { /* held all through the step, whichever way it ends */
            int64_t copy_bytes =
                d->assignment == SS_LOCAL_ROWS ? 0 : t->block_elements * d->dp->stored_bytes;
            ss_hold(&builder, SS_OPTIMIZER_MEMORY, t->update.state_bytes);
            ss_hold(&builder, SS_BUFFER_MEMORY, ss_mul(t->send_bytes, d->trainers) + copy_bytes);
        }
        emit_task(&builder, p, t, part == plan->part_count - 1);
        SS_TRY(ss_builder_finish(out, &builder, &plan->parts[part], err));
    }
    return SS_OK;
}

/* One task for each member of a trainer group. */
static task *tasks_of(ss_pool *pool, ss_distributor *d, const ss_shard_work *work)
{
    task *tasks = SS_NEW(pool, task, d->trainers);
    for (int64_t member = 0; member < d->trainers; member++)
        tasks[member] = (task){work->plain, work->split.send_bytes, work->block_elements,
                               d->assignment == SS_ROUND_ROBIN ? work->rows_bytes : 0};
    for (int64_t i = 0; i < work->blocks.count; i++) {
        ss_update block = ss_block_update(d, &work->blocks.items[i]);
        ss_update *sum = &tasks[d->splits ? work->split.owners[i] : 0].update;
        *sum = (ss_update){sum->step_s + block.step_s, sum->refresh_s + block.refresh_s,
                           ss_add(sum->state_bytes, block.state_bytes)};
    }
    return tasks;
}

static int plan_shard(int32_t *programs, stage_planner *p, int64_t shard, ss_error *err)
{
    ss_pool *scratch = ss_pool_new();
    ss_shard_work work;
    int status = ss_shard_work_of(&work, scratch, p->distributor, p->stage, p->owners, shard, err);
    const task *tasks = status == SS_OK ? tasks_of(scratch, p->distributor, &work) : NULL;
    for (int64_t member = 0; status == SS_OK && member < p->distributor->trainers; member++)
        status = program_for(&programs[member], p, &tasks[member], err);
    ss_pool_free(scratch);
    return status;
}

/* Marks the shards whose tensors may differ from those of the shard before. */
static bool *find_changes(const stage_planner *p)
{
    const ss_distributor *d = p->distributor;
    const ss_data_parallel *dp = d->dp;
    bool *changes = SS_NEW(p->plan->pool, bool, dp->shards + 2);
    bool all_differ = dp->kind == SS_FSDP1 ? d->uses_blocks : d->assignment == SS_ROUND_ROBIN;
    for (int64_t shard = 0; shard < dp->shards; shard++)
        changes[shard] = shard == 0 || all_differ;
    for (int64_t unit = 0; dp->kind == SS_FSDP2 && unit < p->stage->units.count; unit++) {
        const ss_params *params = &p->stage->units.items[unit].params;
        for (int64_t i = 0; i < params->count; i++) {
            const ss_shape *shape = &params->items[i].shape;
            ss_span first = ss_cut_of(dp, shape, 0), last = ss_cut_of(dp, shape, dp->shards - 1);
            int64_t full_shards = (last.start + last.length) / ss_max(first.length, 1);
            changes[full_shards] = changes[full_shards + 1] = true;
        }
    }
    return changes;
}

static int plan_stage(stage_planner *p, int64_t first_rank, ss_error *err)
{
    const ss_data_parallel *dp = p->distributor->dp;
    int64_t trainers = p->distributor->trainers;
    for (int64_t unit = 0; unit < p->stage->units.count; unit++)
        p->shard_elements += ss_shard_elements(dp, &p->stage->units.items[unit].params);
    p->owners = ss_parameter_owners(p->plan->pool, p->distributor, p->stage);
    const bool *changes = find_changes(p);
    int32_t *programs = SS_NEW(p->plan->pool, int32_t, trainers);
    for (int64_t shard = 0; shard < dp->shards; shard++) {
        if (changes[shard])
            SS_TRY(plan_shard(programs, p, shard, err));
        for (int64_t replica = 0; replica < dp->replicas; replica++) {
            int64_t rank = first_rank + (replica * dp->shards + shard) * dp->stride;
            for (int64_t i = 0; i < dp->stride; i++)
                p->plan->parts[1].program_of[rank + i] = programs[replica % trainers];
        }
    }
    return SS_OK;
}

int ss_plan_optimizer(ss_plan *plan, ss_distributor *distributor, ss_stage *const *stages,
                      ss_error *err)
{
    double refresh_share = 1 / (double)distributor->frequency;
    if (distributor->frequency > 1)
        ss_plan_add_part(plan, SS_OPTIMIZER, 1 - refresh_share);
    ss_part *refresh = ss_plan_add_part(plan, SS_OPTIMIZER, refresh_share);
    refresh->program_of = plan->parts[1].program_of;
    for (int64_t stage = 0; stage < plan->layout.pp; stage++)
        SS_TRY(plan_stage(
            &(stage_planner){.plan = plan, .distributor = distributor, .stage = stages[stage]},
            stage * (plan->layout.ranks / plan->layout.pp), err));
    return SS_OK;
}

void ss_describe_optimizer(cJSON *json, ss_pool *pool, ss_distributor *d, const ss_stage *stage,
                           int64_t rank)
{
    const ss_data_parallel *dp = d->dp;
    int64_t data_rank = rank / dp->stride % (dp->shards * dp->replicas);
    int64_t member = data_rank / dp->shards % d->trainers;
    ss_shard_work work;
    ss_error unused; /* planning has already done the same without failing */
    ss_shard_work_of(&work, pool, d, stage, ss_parameter_owners(pool, d, stage),
                     data_rank % dp->shards, &unused);
    cJSON *optimizer = cJSON_AddObjectToObject(json, "optimizer");
    cJSON *blocks = cJSON_AddArrayToObject(optimizer, "blocks");
    for (int64_t i = 0; i < work.blocks.count; i++)
        if (!d->splits || work.split.owners[i] == member)
            cJSON_AddItemToArray(blocks, ss_shape_to_json(&work.blocks.items[i]));
    ss_json_add_int(optimizer, "state_bytes",
                    ss_program_of(d->plan, 1, rank)->peak_bytes[SS_OPTIMIZER_MEMORY]);
    ss_json_add_int(optimizer, "gather_buffer_bytes", work.split.send_bytes * d->trainers);
}
