/* A transformer on the mesh [pp, replica, shard, cp, tp]. This file reads its keys of training. */
#include "base/checked.h"
#include "scenario/idle_keys.h"
#include "workload/transformer/activations.h"
#include "workload/transformer/axes.h"
#include "workload/transformer/stages.h"

#include <inttypes.h>

/* What the two halves of planning share. */
typedef struct {
    ss_transformer model;
    ss_axis ep;
    int32_t *first_model_of; /* per member of an ep group; those of the later stages follow it */
} transformer_plan;

static int read_mesh(ss_plan *plan, ss_error *err)
{
    const ss_scenario *scenario = plan->scenario;
    int64_t shards;
    SS_TRY(ss_plan_read_shards(&shards, plan, err));
    ss_mesh mesh = {.count = 5,
                    .axes = {{"pp", ss_int(scenario, SS_KEY_PP), .is_optional = true},
                             {.name = "replica"},
                             {.name = "shard", .size = shards},
                             {"cp", ss_int(scenario, SS_KEY_CP), .is_optional = true},
                             {"tp", ss_int(scenario, SS_KEY_TP), .is_optional = true}}};
    return ss_plan_set_mesh(plan, mesh, err);
}

static ss_block_maker read_maker(const ss_training *training, const ss_transformer *model,
                                 const ss_adapters *adapters)
{
    ss_plan *plan = training->plan;
    const ss_train_settings *train = &training->settings;
    const ss_pipeline *pipeline = &training->pipeline;
    ss_axis tp = ss_axis_named(&plan->mesh, "tp"), cp = ss_axis_named(&plan->mesh, "cp");
    ss_layer_setting layer = {
        .gpus = &plan->devices,
        .k = plan->k,
        .model = model,
        .adapters = adapters,
        .local = ss_transformer_widths(model, tp.count),
        .batch = (double)train->micro_batch,
        .seq_len = (double)train->seq_len,
        .tokens = (double)(train->micro_batch * ss_ceil_div(train->seq_len, cp.count)),
        .tp = (double)tp.count,
        .outer_split = ss_flag(plan->scenario, SS_KEY_SEQUENCE_PARALLEL) ? (double)tp.count : 1,
        .element_bytes = (double)train->element_bytes,
        .dtype = ss_matmul_dtype(train, train->dtype),
        .attention = (ss_attention_kernel)ss_choice(plan->scenario, SS_KEY_ATTENTION),
        .fusion = (ss_fusion)ss_choice(plan->scenario, SS_KEY_FUSED_KERNELS),
        .is_autocast = train->is_autocast,
        .has_fp32_stream =
            train->is_autocast &&
            (adapters == NULL || training->weights.element_bytes > train->element_bytes),
        .masks_window = ss_flag(plan->scenario, SS_KEY_MASKED_WINDOW),
        .has_fp32_softmax = ss_flag(plan->scenario, SS_KEY_FP32_SOFTMAX),
        .loss_chunks = train->is_training ? ss_real(plan->scenario, SS_KEY_LOSS_CHUNKS) : 1,
        .fuses_loss = ss_flag(plan->scenario, SS_KEY_FUSED_LOSS),
        .has_dropout = ss_flag(plan->scenario, SS_KEY_DROPOUT) && train->is_training,
        .regathers_inputs = ss_flag(plan->scenario, SS_KEY_REGATHER_INPUTS),
        .stops_early = ss_flag(plan->scenario, SS_KEY_EARLY_STOP),
        .operators = ss_real(plan->scenario, SS_KEY_LAYER_OPERATORS),
        .uses_dtensor = ss_flag(plan->scenario, SS_KEY_DTENSOR),
        .linear_dtype = train->linear_dtype,
        .is_flash = ss_flag(plan->scenario, SS_KEY_FLASH_ATTENTION),
        .is_compiled = train->is_compiled,
        .has_loss = train->is_training,
        .redone_modules = train->redone_modules,
    };
    bool ends_are_apart = pipeline->rank_of[pipeline->stages - 1] != pipeline->rank_of[0];
    return (ss_block_maker){plan,
                            layer,
                            tp,
                            cp,
                            ss_flag(plan->scenario, SS_KEY_TP_OVERLAP),
                            pipeline->schedule->splits_backward,
                            train->graphs == SS_GRAPH_ATTENTION,
                            !model->is_tied || ends_are_apart,
                            ss_flag(plan->scenario, SS_KEY_LOSS_IN_MODEL),
                            .experts = NULL};
}

static void review_keys(const ss_training *training, const ss_block_maker *maker,
                        ss_stage_options options)
{
    const ss_scenario *s = training->plan->scenario;
    int64_t window = maker->layer.model->sliding_window;
    SS_KEYS_NEED(s, maker->tp.count > 1, "tp above 1", SS_KEY_TP_OVERLAP, SS_KEY_SEQUENCE_PARALLEL,
                 SS_KEY_SCATTER_SENDS, SS_KEY_DTENSOR);
    SS_KEYS_NEED(s, maker->layer.outer_split > 1 && maker->layer.has_loss,
                 "train.sequence_parallel and tp above 1", SS_KEY_REGATHER_INPUTS);
    SS_KEYS_NEED(s, training->settings.graphs != SS_GRAPH_ALL, "train.cuda_graphs false",
                 SS_KEY_LAYER_OPERATORS);
    bool dispatches = !maker->layer.is_compiled && training->settings.graphs != SS_GRAPH_ALL;
    SS_KEYS_NEED(s, dispatches || (maker->layer.has_loss && !maker->layer.fuses_loss),
                 "eager launches or an unfused loss", SS_KEY_DTENSOR);
    ss_redo redo = training->settings.redo;
    SS_KEYS_NEED(
        s, (redo == SS_REDO_FULL || redo == SS_REDO_SAVE_QKV) && ss_may_stop_early(&maker->layer),
        "recomputed MLPs that end in a matmul", SS_KEY_EARLY_STOP);
    SS_KEYS_NEED(s, maker->layer.is_flash, "train.flash_attention", SS_KEY_ATTENTION);
    SS_KEYS_NEED(s, !maker->layer.is_compiled, "train.compile false", SS_KEY_FUSED_KERNELS);
    SS_KEYS_NEED(s, maker->layer.has_loss, "a backward pass, which forward_only leaves out",
                 SS_KEY_FUSED_LOSS, SS_KEY_DROPOUT, SS_KEY_LOSS_CHUNKS, SS_KEY_LOSS_IN_MODEL);
    SS_KEYS_NEED(s, maker->layer.loss_chunks == 1, "train.loss_chunks 1", SS_KEY_LOSS_IN_MODEL);
    SS_KEYS_NEED(s, !maker->layer.is_flash, "train.flash_attention false", SS_KEY_FP32_SOFTMAX);
    for (int type = 0; maker->layer.attention == SS_FLASH3 && type < maker->layer.gpus->count;
         type++)
        if (!ss_runs_flash3(&maker->layer.gpus->of[type]))
            ss_plan_note_refusal(
                training->plan,
                "flash3 is written for Hopper GPUs; on others it takes the time of flash2");
    SS_KEYS_NEED(s, training->pipeline.stages > 1, "pp above 1", SS_KEY_EMBEDDINGS_AS_LAYERS,
                 SS_KEY_BALANCE_STAGES, SS_KEY_SCATTER_SENDS);
    SS_KEYS_NEED(s, maker->layer.outer_split == 1, "train.sequence_parallel false",
                 SS_KEY_SCATTER_SENDS);
    SS_KEYS_NEED(s, !options.has_end_slots, "train.embeddings_as_layers false",
                 SS_KEY_BALANCE_STAGES);
    SS_KEYS_NEED(s, maker->layer.is_flash && window > 0 && window < training->settings.seq_len,
                 "flash attention and a sliding window that is shorter than train.seq_len",
                 SS_KEY_SLIDING_WINDOW, SS_KEY_FULL_ATTENTION_EVERY, SS_KEY_FULL_ATTENTION_LAYERS,
                 SS_KEY_MASKED_WINDOW);
}

static int check_loss_chunks(ss_plan *plan, const ss_layer_setting *layer, ss_error *err)
{
    if (layer->loss_chunks > layer->tokens)
        return ss_invalid(
            err, "train.loss_chunks %.0f is more than the %.0f tokens of a rank's micro-batch",
            layer->loss_chunks, layer->tokens);
    if (layer->loss_chunks > 1)
        ss_plan_note_unmeasured(plan, "a chunked loss", SS_PART_OF_STEP);
    return SS_OK;
}

static int count_parameters(ss_plan *plan, const ss_transformer *model, ss_error *err)
{
    const ss_mixture *mixture = &model->mixture;
    plan->parameters = ss_transformer_parameters(plan->pool, model, mixture->experts);
    if (mixture->experts > 0)
        plan->active_parameters = ss_transformer_parameters(plan->pool, model, mixture->top_k);
    return ss_check_parameter_count(plan->parameters, err);
}

static void count_adapters(ss_plan *plan, const ss_transformer *model, const ss_adapters *adapters)
{
    int64_t added = model->layers * adapters->layer_parameters;
    plan->frozen_parameters = plan->parameters;
    plan->parameters += added;
    plan->active_parameters += plan->active_parameters > 0 ? added : 0;
}

/* A listed module that the model lacks is said, since the others may still act. */
static void review_modules(const ss_layer_setting *layer, const ss_scenario *scenario)
{
    const ss_transformer *model = layer->model;
    bool has_dense = false;
    for (int64_t i = 0; i < model->layers; i++)
        has_dense |= !ss_layer_has_experts(model, i);
    const bool is_absent[SS_ATTENTION_MODULE + 1] = {[SS_MOE_ACT_MODULE] =
                                                         model->mixture.experts == 0,
                                                     [SS_MLA_UP_MODULE] = model->kv_rank == 0,
                                                     [SS_MLP_MODULE] = !has_dense,
                                                     [SS_MOE_MODULE] = model->mixture.experts == 0};
    for (ss_module_name module = 0; module <= SS_ATTENTION_MODULE; module++)
        if (ss_redoes(layer, module) && is_absent[module])
            ss_note(scenario, ss_format(scenario->pool,
                                        "train.recompute lists %s, which this model does not have",
                                        ss_keys[SS_KEY_RECOMPUTE].type->items->words[module]));
}

/* Members of an ep group that get different loads each have a pipeline of models of their own. */
static int stack_for_members(transformer_plan *own, ss_training *training, ss_block_maker *maker,
                             ss_stage_options options, ss_error *err)
{
    const ss_expert_layout *experts = maker->experts;
    ss_axis ep = experts != NULL ? experts->ep : (ss_axis){1, 1};
    own->ep = ep;
    own->first_model_of = SS_NEW(maker->plan->pool, int32_t, ep.count);
    for (int64_t member = 0; member < ep.count; member++) {
        int64_t alike = experts != NULL ? ss_first_alike(experts, member) : 0;
        own->first_model_of[member] =
            alike < member ? own->first_model_of[alike] : (int32_t)training->models.count;
        maker->ep_member = member;
        if (alike == member)
            SS_TRY(ss_stack_layers(training, maker, options, err));
    }
    return SS_OK;
}

/* The cheap first half of planning: the local models, before any program is written. */
static int make_models(ss_training **out, ss_plan *plan, ss_error *err)
{
    const ss_mesh *mesh = &plan->mesh;
    transformer_plan *own = SS_NEW(plan->pool, transformer_plan, 1);
    ss_transformer *model = &own->model;
    SS_TRY(read_mesh(plan, err));
    SS_TRY(ss_transformer_read(model, plan->scenario, err));
    SS_TRY(count_parameters(plan, model, err));
    SS_TRY(ss_transformer_check_tp(model, ss_axis_named(mesh, "tp").count, err));
    if (ss_axis_named(mesh, "cp").count > ss_int(plan->scenario, SS_KEY_SEQ_LEN))
        return ss_invalid(err, "cp %" PRId64 " is more than train.seq_len",
                          ss_axis_named(mesh, "cp").count);
    /* Ranks along cp share their samples, but shard the weights like any others. */
    ss_data_ranks data = {ss_axes_from(mesh, "replica", "cp"),
                          ss_axes_from(mesh, "shard", "cp").count};
    SS_TRY(ss_training_new(
        out, plan, (ss_training_ranks){data, ss_axes_from(mesh, "replica", "shard").count}, err));
    (*out)->own = own;
    const ss_adapters *adapters;
    SS_TRY(ss_adapters_read(&adapters, *out, model, err));
    if (adapters != NULL)
        count_adapters(plan, model, adapters);
    ss_block_maker maker = read_maker(*out, model, adapters);
    SS_TRY(ss_expert_layout_read(&maker.experts, *out, &model->mixture, err));
    review_modules(&maker.layer, plan->scenario);
    SS_TRY(check_loss_chunks(plan, &maker.layer, err));
    ss_stage_options options = {ss_flag(plan->scenario, SS_KEY_EMBEDDINGS_AS_LAYERS),
                                ss_flag(plan->scenario, SS_KEY_BALANCE_STAGES),
                                ss_flag(plan->scenario, SS_KEY_SCATTER_SENDS)};
    review_keys(*out, &maker, options);
    plan->passing = ss_passing_activations(&maker.layer);
    return stack_for_members(own, *out, &maker, options, err);
}

static int plan_transformer(ss_plan *plan, ss_error *err)
{
    ss_training *training;
    SS_TRY(make_models(&training, plan, err));
    const transformer_plan *own = training->own;
    for (int64_t rank = 0; training->models.count > 1 && rank < plan->mesh.ranks; rank++)
        training->model_of[rank] = own->first_model_of[ss_index_on(own->ep, rank)] +
                                   (int32_t)(rank / training->pipeline.axis.stride);
    int64_t seq_len = training->settings.seq_len;
    double tokens = (double)seq_len * (double)training->settings.micro_batch;

    plan->tokens = (double)plan->global_batch * (double)seq_len;
    double flops_per_token = ss_transformer_flops_per_token(&own->model, seq_len);
    if (plan->frozen_parameters > 0) {
        flops_per_token += 2 * (double)(plan->parameters - plan->frozen_parameters);
        training->frozen_flops = tokens * ss_transformer_flops_per_token(&own->model, 0);
    }
    return ss_training_finish(training, tokens * flops_per_token, err);
}

static int bounds(ss_bounds *out, ss_plan *plan, bool are_rough, ss_error *err)
{
    ss_training *training;
    SS_TRY(make_models(&training, plan, err));
    return ss_training_bounds(out, training, are_rough, err);
}

const ss_workload_kind ss_workload_transformer = {.plan = plan_transformer,
                                                  .describe = ss_describe_training,
                                                  .search_axes = ss_transformer_axes,
                                                  .bounds = bounds};
