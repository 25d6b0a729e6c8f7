#include "plan/training.h"

#include "base/checked.h"
#include "plan/optimizer.h"
#include "plan/schedule.h"

#include <inttypes.h>

static int settle_batch(ss_plan *plan, int64_t batch_ranks, ss_error *err)
{
    ss_scenario *scenario = plan->scenario;
    int64_t micro_batch = ss_int(scenario, SS_KEY_MICRO_BATCH),
            per_pass = micro_batch * batch_ranks;
    int64_t wanted = ss_int(scenario, SS_KEY_GLOBAL_BATCH);
    int64_t most = (int64_t)ss_keys[SS_KEY_GRAD_ACCUM].type->max;
    if (wanted % per_pass != 0)
        return ss_invalid(err,
                          "train.global_batch %" PRId64 " is not a multiple of micro_batch %" PRId64
                          " x %" PRId64 " data-parallel ranks",
                          wanted, micro_batch, batch_ranks);
    if (wanted / per_pass > most)
        return ss_invalid(err,
                          "train.global_batch %" PRId64 " needs more than the limit of %" PRId64
                          " micro-batches",
                          wanted, most);
    if (wanted > 0)
        ss_derive(scenario, SS_KEY_GRAD_ACCUM, (double)wanted / (double)per_pass);
    int64_t passes = ss_int(scenario, SS_KEY_GRAD_ACCUM), batch = ss_mul(per_pass, passes);
    if (wanted > 0 && wanted != batch)
        return ss_invalid(err,
                          "train.global_batch %" PRId64 " and train.grad_accum %" PRId64
                          " disagree; give one of them",
                          wanted, passes);
    plan->grad_accum = passes;
    plan->global_batch = batch;
    return SS_OK;
}

int ss_training_new(ss_training **out, ss_plan *plan, int64_t batch_ranks, ss_error *err)
{
    const ss_layout *layout = &plan->layout;
    ss_training *training = *out = SS_NEW(plan->pool, ss_training, 1);
    training->stage_of = SS_NEW(plan->pool, int32_t, layout->ranks);
    plan->workload = training;
    plan->describe = ss_describe_training;
    SS_TRY(settle_batch(plan, batch_ranks, err));
    /* In other workloads the shard axis cuts samples or tables, and every rank has all weights. */
    int64_t weight_shards =
        plan->scenario->workload <= SS_TENSORS ? layout->shards * layout->cp : 1;
    SS_TRY(ss_data_parallel_read(&training->dp, plan->scenario, layout->tp,
                                 layout->ranks / layout->pp / layout->tp, weight_shards, err));
    return ss_distributor_read(&training->distributor, plan, &training->dp, err);
}

int ss_training_finish(ss_training *training, ss_plan *plan, double forward_flops, ss_error *err)
{
    bool is_forward_only = ss_flag(plan->scenario, SS_KEY_FORWARD_ONLY);
    double micro_batches = (double)plan->global_batch / ss_real(plan->scenario, SS_KEY_MICRO_BATCH);
    plan->model_flops = (is_forward_only ? 1 : 3) * forward_flops * micro_batches;
    ss_part *part = ss_plan_add_part(plan, SS_FORWARD, 1);
    part->program_of = training->stage_of;
    for (int64_t index = 0; index < training->stages.count; index++) {
        const ss_stage *stage = training->stages.items[index];
        SS_TRY(ss_data_parallel_check(&training->dp, stage, err));
        ss_builder builder = ss_builder_new(plan, SS_FORWARD);
        ss_passes passes;
        ss_passes_init(&passes, &builder, &training->dp, stage);
        ss_run_schedule(&passes, plan->layout.pp > 1 ? index : 0);
        int32_t program;
        SS_TRY(ss_builder_finish(&program, &builder, part, err));
    }
    return is_forward_only
               ? SS_OK
               : ss_plan_optimizer(plan, &training->distributor, training->stages.items, err);
}

void ss_describe_training(cJSON *json, ss_pool *pool, const ss_plan *plan, int64_t rank)
{
    ss_training *training = (ss_training *)plan->workload;
    const ss_data_parallel *dp = &training->dp;
    const ss_stage *stage = training->stages.items[training->stage_of[rank]];
    ss_held_pieces pieces = ss_pieces_of_shard(pool, dp, stage, rank / dp->stride % dp->shards);
    for (int64_t i = 0; i < pieces.count; i++) {
        ss_held_piece *piece = &pieces.items[i];
        const ss_param *param = piece->param;
        if (param->tp_dim >= 0 && !piece->is_flat)
            piece->offset.extent[param->tp_dim] +=
                rank % dp->stride / param->tp_copies * param->shape.extent[param->tp_dim];
        const char *name = piece->unit == stage->units.items
                               ? param->name
                               : ss_format(pool, "%s.%s", piece->unit->name, param->name);
        cJSON *shard = ss_describe_shard(json, name, &piece->shape, &piece->offset);
        if (piece->is_flat)
            cJSON_AddTrueToObject(shard, "flat");
    }
    if (plan->part_count > 1)
        ss_describe_optimizer(json, pool, &training->distributor, stage, rank);
}
