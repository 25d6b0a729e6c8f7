#include "train/step.h"

#include "base/checked.h"
#include "scenario/idle_keys.h"
#include "train/dp/pieces.h"
#include "train/dp/sizes.h"
#include "train/pipeline/emit.h"

/* Convolutions use TF32 whatever train.tf32 says. Muon has no factors, which are always fp32. */
static bool has_fp32_matmuls(const ss_training *t)
{
    const ss_scenario *scenario = t->plan->scenario;
    bool convolves = scenario->workload == SS_CONV || scenario->workload == SS_UNET;
    if (t->settings.dtype == SS_FP32 && !convolves)
        return true;
    return t->optimizer.uses_blocks && t->settings.is_training &&
           (t->settings.stored_dtype == SS_FP32 || !ss_is(scenario, SS_KEY_OPTIMIZER, "muon"));
}

static void note_unmeasured(const ss_training *t)
{
    const ss_train_settings *train = &t->settings;
    bool offloads_state =
        t->weights.is_on_host || (train->offload != SS_NO_OFFLOAD && train->is_training);
    t->plan->may_use_host_memory |= offloads_state || train->offloads_activations;
    if (offloads_state && train->is_training)
        ss_plan_note_unmeasured(t->plan, "the optimizer's step on the CPU", SS_WHOLE_STEP);
    else if (offloads_state)
        ss_plan_note_unmeasured(t->plan, "inference with offloaded weights", SS_WHOLE_STEP);
    if (train->offloads_activations)
        ss_plan_note_unmeasured(t->plan, "offloaded activations", SS_WHOLE_STEP);
    if (t->dp.splits_gradients && !t->dp.splits_weights)
        ss_plan_note_unmeasured(t->plan, "zero2", SS_PART_OF_STEP);
    bool gathers = t->weights.shards.count > 1 || ss_slices_of(&t->dp, &t->weights).count > 1;
    SS_KEYS_NEED(t->plan->scenario, gathers, "weights that are gathered", SS_KEY_FP8_GATHER);
    if (train->gathers_fp8 && gathers)
        ss_plan_note_unmeasured(t->plan, "gathers in fp8", SS_PART_OF_STEP);
}

int ss_training_new(ss_training **out, ss_plan *plan, ss_training_ranks ranks, ss_error *err)
{
    ss_training *t = plan->state = *out = SS_NEW(plan->pool, ss_training, 1);
    t->plan = plan;
    SS_TRY(ss_train_settings_read(&t->settings, plan->scenario, ranks.batch_ranks, err));
    plan->grad_accum = t->settings.grad_accum;
    plan->global_batch = t->settings.global_batch;
    plan->operator_s = t->settings.graphs == SS_GRAPH_ALL ? 0 : plan->k->operator_s;
    t->model_of = SS_NEW(plan->pool, int32_t, plan->mesh.ranks);
    SS_TRY(ss_data_parallel_read(&t->dp, &t->weights, plan, &t->settings, ranks.data, err));
    t->settings.is_autocast = t->dp.may_autocast && ss_flag(plan->scenario, SS_KEY_AUTOCAST) &&
                              t->settings.stored_dtype != t->settings.dtype;
    SS_TRY(ss_optimizer_read(&t->optimizer, &t->dp, plan->scenario, err));
    SS_KEYS_NEED(plan->scenario, t->settings.stored_dtype != t->settings.dtype,
                 "train.param_dtype other than train.dtype", SS_KEY_AUTOCAST);
    SS_KEYS_NEED(plan->scenario, has_fp32_matmuls(t), "matmuls in fp32", SS_KEY_TF32);
    note_unmeasured(t);
    return ss_pipeline_read(&t->pipeline, plan, &t->settings, err);
}

ss_local_model *ss_training_add_model(ss_training *t)
{
    SS_PUSH(t->plan->pool, t->models, ss_local_model_new(t->plan->pool, &t->weights));
    return *SS_LAST(t->models);
}

static double largest_gather_bytes(const ss_training *t)
{
    int64_t most = 0;
    for (int64_t i = 0; t->weights.shards.count > 1 && i < t->models.count; i++)
        for (const ss_unit *unit = t->models.items[i]->units.items;
             unit <= SS_LAST(t->models.items[i]->units); unit++)
            most =
                ss_max(most, ss_gathered_bytes(&t->dp, unit->storage, ss_tally_of(&unit->params)));
    return (double)most;
}

static int plan_passes(const ss_training *t, ss_error *err)
{
    ss_part *part = ss_plan_add_part(t->plan, SS_FORWARD, 1);
    part->program_of = t->model_of;
    int64_t *place_of = SS_NEW(t->plan->pool, int64_t, t->models.count);
    for (int64_t rank = t->pipeline.axis.stride;
         t->pipeline.axis.count > 1 && rank < t->plan->mesh.ranks; rank++)
        place_of[t->model_of[rank]] = ss_index_on(t->pipeline.axis, rank);
    for (int64_t index = 0; index < t->models.count; index++) {
        SS_TRY(ss_check_units(t->models.items[index], err));
        ss_builder builder = ss_builder_new(t->plan, SS_FORWARD);
        ss_passes passes = ss_passes_start(&builder, &t->dp, t->models.items[index]);
        SS_TRY(ss_emit_schedule(&passes, &t->pipeline, place_of[index], err));
        int32_t program;
        SS_TRY(ss_builder_finish(&program, &builder, part, err));
    }
    return SS_OK;
}

static int plan_endings(ss_training *t, ss_error *err)
{
    int64_t places = t->pipeline.size.ranks, length = t->plan->mesh.ranks / places;
    t->distributors = SS_NEW(t->plan->pool, ss_distributors, places);
    ss_add_endings(t->plan, &t->optimizer);
    for (int64_t place = 0; place < places; place++) {
        const ss_local_model *model = t->models.items[t->model_of[place * length]];
        SS_TRY(ss_distributors_of(&t->distributors[place], t->plan, &t->dp, &t->optimizer, model,
                                  err));
        SS_TRY(ss_plan_updates(t->plan, &t->settings, &t->distributors[place],
                               (ss_span){place * length, length}, err));
    }
    return SS_OK;
}

int ss_training_finish(ss_training *t, double forward_flops, ss_error *err)
{
    double micro_batches = (double)t->settings.global_batch / (double)t->settings.micro_batch;
    double backward_flops = t->settings.is_training ? 2 * forward_flops - t->frozen_flops : 0;
    t->plan->model_flops = (forward_flops + backward_flops) * micro_batches;
    t->plan->passing.unit_bytes = largest_gather_bytes(t);
    SS_TRY(plan_passes(t, err));
    return t->settings.is_training ? plan_endings(t, err) : SS_OK;
}

static void describe_unit(cJSON *json, ss_pool *pool, const ss_training *t, const ss_unit *unit,
                          bool is_root, int64_t rank)
{
    ss_held_pieces pieces = {0};
    ss_add_pieces(&pieces, pool, &t->dp, unit, ss_index_on(unit->storage->shards, rank));
    for (ss_held_piece *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
        const ss_param *param = piece->param;
        if (ss_is_sliced(&t->dp, param) && unit->storage->slices.count > 1)
            ss_slice_piece(piece, unit->storage->slices, rank);
        int64_t tp_index = ss_index_on(
            param->is_stack ? unit->storage->etp : ss_axis_named(&t->plan->mesh, "tp"), rank);
        if (param->is_stack && !piece->is_flat)
            piece->offset.extent[0] +=
                ss_index_on(unit->storage->ep, rank) * param->shape.extent[0];
        if (param->tp_dim >= 0 && !piece->is_flat)
            piece->offset.extent[param->tp_dim] +=
                tp_index / param->tp_copies * param->shape.extent[param->tp_dim];
        const char *name =
            is_root ? param->name : ss_format(pool, "%s.%s", unit->name, param->name);
        cJSON *shard = ss_describe_shard(json, name, &piece->shape, &piece->offset);
        if (piece->is_flat)
            cJSON_AddTrueToObject(shard, "flat");
    }
}

void ss_describe_training(cJSON *json, ss_pool *pool, const ss_plan *plan, int64_t rank)
{
    const ss_training *t = plan->state;
    const ss_local_model *model = t->models.items[t->model_of[rank]];
    for (const ss_integers *root = model->root_units.items; root <= SS_LAST(model->root_units);
         root++)
        for (int64_t i = 0; i < root->count; i++)
            describe_unit(json, pool, t, &model->units.items[root->items[i]], true, rank);
    for (const ss_block *block = model->blocks.items;
         block < model->blocks.items + model->blocks.count; block++)
        for (int64_t i = 0; i < block->units.count; i++)
            describe_unit(json, pool, t, &model->units.items[block->units.items[i]], false, rank);
    if (t->settings.is_training)
        ss_describe_update(json, pool, plan, &t->distributors[ss_index_on(t->pipeline.axis, rank)],
                           rank);
    ss_actions actions;
    ss_error unused; /* planning has already done the same without failing */
    if (t->pipeline.stages > 1 &&
        ss_pipeline_actions(&actions, pool, &t->pipeline, ss_index_on(t->pipeline.axis, rank),
                            &unused) == SS_OK)
        cJSON_AddItemToObject(json, "actions", ss_actions_to_json(pool, &actions));
}
