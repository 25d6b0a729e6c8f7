/* Megatron's arguments as our keys, where the rows of src/data/launchers/megatron.json do not do.
 */
#include "scenario/runs/programs.h"

#include "io/text.h"

#include <math.h>

/* A dump from before Megatron-Core has neither name. */
static bool is_legacy(ss_config *config)
{
    bool is_old_dump = config->has_dump && !ss_config_has(config, "use_legacy_models") &&
                       !ss_config_is_on(config, "use_mcore_models");
    ss_config_pass_over(config, "use_mcore_models");
    return ss_config_is_on(config, "use_legacy_models") || ss_config_is_on(config, "deepspeed") ||
           is_old_dump;
}

static void map_ranks(ss_config *config)
{
    double nodes = ss_config_count_or(config, "nnodes", ss_config_count_or(config, "nodes", 1));
    double per_node = ss_config_is(config, "nproc_per_node", "gpu")
                          ? NAN
                          : ss_config_count(config, "nproc_per_node");
    double gpus = ss_config_count_or(config, "world_size", nodes * per_node);
    ss_config_put_number(config, "gpus", gpus, "world_size");
    if (nodes > 1 && gpus == nodes * per_node)
        ss_config_put_number(config, "ranks_per_node", per_node, "nproc_per_node");
    if (!ss_config_has(config, "world_size") && !isnan(gpus))
        ss_real_run_warn(
            config->run,
            "%s: gpus is %g, from the launcher's flags; a template often leaves those too small",
            config->label, gpus);
}

static void map_data_parallel(ss_config *config)
{
    const char *zero1 = "use_distributed_optimizer";
    double instances = ss_config_count(config, "num_distributed_optimizer_instances");
    bool gathers_early = ss_config_is_on(config, "overlap_param_gather");
    if (ss_config_is_on(config, "use_torch_fsdp2")) {
        ss_config_put_sharding(config, "fsdp2", NAN, 1, "use_torch_fsdp2");
        if (!ss_config_is_on(config, "torch_fsdp2_reshard_after_forward"))
            ss_config_put_flag(config, "train.reshard_after_forward", false, "use_torch_fsdp2");
    } else if (ss_config_is_on(config, "deepspeed") && ss_config_has(config, "zero_stage")) {
        ss_map_zero(config, "zero_stage", "cpu_optimizer", "");
        config->run->wanted_file = "the file of --deepspeed_config";
    } else if (ss_config_is_on(config, zero1)) {
        ss_config_put_sharding(config, "zero1", instances > 1 ? NAN : 1, instances, zero1);
        ss_config_put_flag(config, "train.overlap_param_gather", gathers_early,
                           "overlap_param_gather");
    } else {
        ss_config_put_sharding(config, "ddp", 1, NAN, zero1);
    }
    ss_config_pass_over(config, "zero_stage");
}

static void map_precision(ss_config *config)
{
    const char *in_fp32 = "accumulate_allreduce_grads_in_fp32";
    bool is_bf16 = ss_config_is_on(config, "bf16"), is_fp16 = ss_config_is_on(config, "fp16");
    const char *dtype = is_bf16 ? "bf16" : is_fp16 ? "fp16" : "fp32";
    bool reduces_in_bf16 = ss_config_is_on(config, "grad_reduce_in_bf16");
    bool reduces_in_fp32 = ss_config_has(config, in_fp32) ? ss_config_is_on(config, in_fp32)
                                                          : is_bf16 && !reduces_in_bf16;
    ss_config_put_word(config, "train.param_dtype", dtype, "bf16");
    ss_config_put_word(config, "train.reduce_dtype", reduces_in_fp32 ? "fp32" : dtype, in_fp32);
    bool is_hybrid = ss_config_is_on(config, "fp8_hybrid"),
         is_e4m3 = ss_config_is_on(config, "fp8_e4m3");
    ss_config_put_flag(config, "train.fp8", ss_config_is_on(config, "fp8") || is_hybrid || is_e4m3,
                       "fp8");
    double bucket_elements = ss_config_count(config, "ddp_bucket_size");
    if (!isnan(bucket_elements))
        ss_config_put_number(config, "train.bucket_cap_mb",
                             bucket_elements * (reduces_in_fp32 || !(is_bf16 || is_fp16) ? 4 : 2) /
                                 0x1p20,
                             "ddp_bucket_size");
    if (!ss_equal(ss_config_text(config, "exp_avg_dtype"),
                  ss_config_text(config, "exp_avg_sq_dtype")))
        ss_config_lacks(config, "exp_avg_sq_dtype");
}

/* Returns the stages of the whole pipeline. */
static double map_pipeline(ss_config *config)
{
    const char *per_stage = "num_layers_per_virtual_pipeline_stage";
    const char *front = "account_for_embedding_in_pipeline_split";
    const char *back = "account_for_loss_in_pipeline_split";
    double pp = ss_config_count(config, "pipeline_model_parallel_size"), chunks = 1;
    int end_slots = ss_config_is_on(config, front) + ss_config_is_on(config, back);
    double stage_layers = ss_config_count_or(config, per_stage, 0);
    if (stage_layers != 0)
        chunks = (ss_config_count(config, "num_layers") + end_slots) / (pp * stage_layers);
    chunks = ss_config_count_or(config, "num_virtual_stages_per_pipeline_rank", chunks);
    chunks = ss_config_count_or(config, "virtual_pipeline_model_parallel_size", chunks);
    if (pp == 1)
        return 1;
    ss_config_put_number(config, "train.virtual_stages", chunks, per_stage);
    if (end_slots == 2)
        ss_config_put_flag(config, "train.embeddings_as_layers", true, front);
    else if (end_slots == 1)
        ss_config_lacks(config, ss_config_is_on(config, front) ? front : back);
    return pp * chunks;
}

/* The attention kernel alone is a word; other modules make a list. */
static void map_selective(ss_config *config)
{
    const char *name = "recompute_modules";
    ss_texts modules = ss_config_list(config, name);
    cJSON *ours = ss_json_own(config->pool, cJSON_CreateArray());
    for (int64_t i = 0; i < modules.count; i++) {
        const char *word =
            ss_json_text(ss_json_get(config->table, "modules"), modules.items[i], NULL);
        if (word != NULL)
            cJSON_AddItemToArray(ours, cJSON_CreateString(word));
        else
            ss_real_run_warn(config->run,
                             "%s: cannot be simulated, and is left out: recomputing %.60s",
                             config->label, modules.items[i]);
    }
    if (cJSON_GetArraySize(ours) > ss_json_lists(ours, "attention"))
        ss_config_put(config, "train.recompute", ours, name);
    else
        ss_config_put_word(config, "train.recompute", "attention", "recompute_granularity");
}

static void map_recompute(ss_config *config, double stages)
{
    const char *name = "recompute_granularity";
    bool is_full = ss_config_is_on(config, "checkpoint_activations");
    is_full |= ss_config_is_on(config, "activations_checkpoint_method");
    is_full |= ss_config_is(config, name, "full");
    bool is_selective = ss_config_is_on(config, "recompute_activations");
    is_selective |= ss_config_is(config, name, "selective");
    bool is_block = ss_config_is(config, "recompute_method", "block");
    double layers = ss_config_count_or(config, "recompute_num_layers", 1);
    double share = layers * stages / ss_config_count(config, "num_layers");
    if (is_full && is_block && !(share >= 1))
        ss_config_put_number(config, "train.recompute", share, "recompute_num_layers");
    else if (is_full)
        ss_config_put_word(config, "train.recompute", "full", name);
    else if (is_selective)
        map_selective(config);
    else if (ss_config_is_on(config, "moe_layer_recompute"))
        ss_config_put(config, "train.recompute",
                      ss_json_own(config->pool, cJSON_Parse("[\"moe\"]")), "moe_layer_recompute");
    else if (ss_config_is_on(config, name))
        ss_config_lacks(config, name);
    else if (ss_config_has(config, name) && !config->has_dump && config->has_expansions)
        ss_config_put(config, "train.recompute", NULL, name);
    else
        ss_config_put_word(config, "train.recompute", "none", name);
    if (is_full && !is_block && layers > 1)
        ss_config_lacks(config, "recompute_num_layers");
    ss_config_pass_over(config, "recompute_modules");
}

/* Transformer Engine has fused attention whatever use_flash_attn says. */
static void map_kernels(ss_config *config, bool has_legacy_layers)
{
    const char *backend = "attention_backend";
    bool asks_flash = ss_config_is_on(config, "use_flash_attn");
    bool has_engine = ss_config_is(config, "transformer_impl", "transformer_engine") &&
                      (!has_legacy_layers || ss_config_has(config, "transformer_impl"));
    bool is_unfused =
        ss_config_is(config, backend, "unfused") || ss_config_is(config, backend, "local");
    ss_config_put_flag(config, "train.flash_attention", has_engine ? !is_unfused : asks_flash,
                       backend);
    ss_config_put_flag(config, "train.dropout", ss_config_is_on(config, "hidden_dropout"),
                       "hidden_dropout");
    bool has_graphs = ss_config_is_on(config, "cuda_graph_impl");
    has_graphs |= ss_config_is_on(config, "enable_cuda_graph");
    has_graphs |= ss_config_is_on(config, "external_cuda_graph");
    const char *scope = ss_config_text(config, "cuda_graph_scope");
    if (has_graphs && strstr(scope, "attn") != NULL && strstr(scope, "mlp") == NULL)
        ss_config_put_word(config, "train.cuda_graphs", "attention", "cuda_graph_scope");
    else if (has_graphs)
        ss_config_put_flag(config, "train.cuda_graphs", true, "cuda_graph_impl");
}

void ss_map_megatron(ss_config *config)
{
    map_ranks(config);
    if (!config->has_defaults) { /* a log without its dump */
        ss_config_pass_over(config, "padded_vocab_size");
        return;
    }
    bool has_legacy_layers = is_legacy(config);
    ss_config_put_word(config, "train.framework",
                       has_legacy_layers ? "megatron-legacy" : "megatron-core", "");
    if (ss_config_has(config, "hidden_size"))
        ss_map_megatron_model(config);
    map_data_parallel(config);
    if (ss_config_count_or(config, "global_batch_size", 0) == 0)
        ss_config_put_number(config, "train.grad_accum", 1, "global_batch_size");
    map_precision(config);
    map_recompute(config, map_pipeline(config));
    map_kernels(config, has_legacy_layers);
    ss_config_put_flag(config, "train.sequence_parallel",
                       ss_config_is_on(config, "sequence_parallel") &&
                           ss_config_count(config, "tensor_model_parallel_size") != 1,
                       "sequence_parallel");
    ss_config_put_flag(config, "train.clip_grad_norm", ss_config_is_on(config, "clip_grad"),
                       "clip_grad");
}
