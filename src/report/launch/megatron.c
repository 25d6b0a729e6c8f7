/* Megatron-LM's flags. Those of the data, the tokenizer and the learning rate are the user's. */
#include "report/launch/writer.h"

#include "base/checked.h"
#include "io/text.h"

#include <math.h>

static double number_at(const ss_flag_writer *w, const char *path)
{
    const cJSON *value = ss_written_value(w, path);
    return cJSON_IsNumber(value) ? value->valuedouble : 0;
}

static void write_architecture(ss_flag_writer *w)
{
    static const char *const with_layer_norm[] = {"gpt2", "gpt_neox", "starcoder2", "phi", NULL};
    const ss_scenario *s = w->scenario;
    bool has_layer_norm = ss_find_word(with_layer_norm, ss_text(s, SS_KEY_ARCHITECTURE)) >= 0;
    bool has_biases = ss_given(s, SS_KEY_MLP_BIAS) ? ss_flag(s, SS_KEY_MLP_BIAS) : has_layer_norm;
    ss_write_word(w, "normalization", has_layer_norm ? "LayerNorm" : "RMSNorm");
    ss_write_switch(w, "disable_bias_linear", !has_biases);
    ss_write_switch(w, "add_qkv_bias", ss_is(s, SS_KEY_ARCHITECTURE, "qwen2"));
    ss_write_switch(w, "qk_layernorm", ss_is(s, SS_KEY_ARCHITECTURE, "qwen3"));
    bool is_learned = ss_int(s, SS_KEY_POSITIONS) > 0;
    ss_write_word(w, "position_embedding_type", is_learned ? "learned_absolute" : "rope");
    ss_write_number(w, "max_position_embeddings",
                    ss_real(s, is_learned ? SS_KEY_POSITIONS : SS_KEY_SEQ_LEN));
    if (is_learned && ss_int(s, SS_KEY_POSITIONS) < ss_int(s, SS_KEY_SEQ_LEN))
        SS_PUSH(w->pool, w->warnings, "Megatron refuses a train.seq_len above model.positions");
    if (ss_int(s, SS_KEY_SLIDING_WINDOW) > 0)
        ss_write_word(
            w, "window_size",
            ss_format(w->pool, "%s,0", ss_exact(ss_real(s, SS_KEY_SLIDING_WINDOW) - 1).text));
}

static void write_widths(ss_flag_writer *w)
{
    const ss_scenario *s = w->scenario;
    ss_write_number(w, "ffn_hidden_size", ss_real(s, SS_KEY_FFN));
    if (number_at(w, "model.kv_rank") > 0) {
        ss_write_switch(w, "multi_latent_attention", true);
        ss_write_number(w, "qk_head_dim", ss_real(s, SS_KEY_HEAD_DIM));
        ss_write_number(w, "v_head_dim", ss_real(s, SS_KEY_HEAD_DIM));
    } else {
        ss_write_number(w, "kv_channels", ss_real(s, SS_KEY_HEAD_DIM));
    }
    if (ss_int(s, SS_KEY_KV_HEADS) != ss_int(s, SS_KEY_HEADS)) {
        ss_write_switch(w, "group_query_attention", true);
        ss_write_number(w, "num_query_groups", ss_real(s, SS_KEY_KV_HEADS));
    }
    /* No more padding than was simulated. */
    int64_t per_rank = ss_ceil_div(ss_int(s, SS_KEY_VOCAB), ss_int(s, SS_KEY_TP));
    ss_write_number(w, "vocab_size", ss_real(s, SS_KEY_VOCAB));
    ss_write_number(w, "make_vocab_size_divisible_by", (double)ss_gcd(per_rank, 128));
}

static void write_dense_layers(ss_flag_writer *w)
{
    const cJSON *dense = ss_written_value(w, "model.dense_layers");
    int64_t layers = ss_int(w->scenario, SS_KEY_LAYERS);
    int64_t leading = (int64_t)number_at(w, "model.dense_layers");
    if (leading == 0 && cJSON_GetArraySize(dense) == 0)
        return;
    int64_t *has_experts = SS_NEW(w->pool, int64_t, layers);
    for (int64_t layer = leading; layer < layers; layer++)
        has_experts[layer] = 1;
    SS_JSON_EACH (layer, dense)
        if (layer->valueint < layers)
            has_experts[layer->valueint] = 0;
    ss_buffer pattern = ss_buffer_new(w->pool);
    ss_append_list(&pattern, has_experts, layers);
    ss_write_word(w, "moe_layer_freq", pattern.bytes);
}

static void write_experts(ss_flag_writer *w)
{
    if (number_at(w, "model.experts") == 0)
        return;
    ss_write_switch(w, "moe_grouped_gemm", true);
    ss_write_number(w, "expert_tensor_parallel_size", fmax(1, number_at(w, "etp")));
    write_dense_layers(w);
    ss_integers groups = ss_json_integers(w->pool, ss_written_value(w, "model.expert_groups"));
    if (groups.count == 2) {
        ss_write_number(w, "moe_router_group_topk", (double)groups.items[0]);
        ss_write_number(w, "moe_router_num_groups", (double)groups.items[1]);
    }
    const char *dispatcher = cJSON_GetStringValue(ss_written_value(w, "train.dispatcher"));
    ss_write_switch(w, "moe_enable_deepep", dispatcher != NULL && ss_equal(dispatcher, "deepep"));
    ss_write_switch(w, "moe_pad_expert_input_to_capacity",
                    number_at(w, "train.capacity_factor") > 0);
}

static void write_pipeline(ss_flag_writer *w)
{
    const ss_scenario *s = w->scenario;
    int64_t chunks = ss_int(s, SS_KEY_VIRTUAL_STAGES), stages = ss_int(s, SS_KEY_PP) * chunks;
    bool has_end_slots = ss_acts(w, SS_KEY_EMBEDDINGS_AS_LAYERS);
    int64_t slots = ss_int(s, SS_KEY_LAYERS) + (has_end_slots ? 2 : 0);
    ss_write_switch(w, "account_for_embedding_in_pipeline_split", has_end_slots);
    ss_write_switch(w, "account_for_loss_in_pipeline_split", has_end_slots);
    if (chunks > 1 && slots % stages == 0)
        ss_write_number(w, "num_layers_per_virtual_pipeline_stage", (double)slots / (double)stages);
    else if (chunks > 1)
        ss_write_number(w, "num_virtual_stages_per_pipeline_rank", (double)chunks);
    if (slots % stages != 0)
        SS_PUSH(w->pool, w->warnings,
                "the layers do not divide evenly among the stages, for which Megatron also needs "
                "--pipeline-model-parallel-layout");
}

/* Whatever shards more than ZeRO-1 does, and is not FSDP, becomes ZeRO-1. */
static void write_data_parallel(ss_flag_writer *w)
{
    const ss_scenario *s = w->scenario;
    int64_t replicas = ss_axis_named(&w->plan->mesh, "replica").count;
    int64_t shards = ss_axis_named(&w->plan->mesh, "shard").count;
    bool is_fsdp = ss_is(s, SS_KEY_DP, "fsdp1") || ss_is(s, SS_KEY_DP, "fsdp2");
    if (is_fsdp && shards > 1) {
        ss_write_switch(w, "use_torch_fsdp2", true);
        ss_write_switch(w, "no_gradient_accumulation_fusion", true);
        ss_write_switch(w, "torch_fsdp2_no_reshard_after_forward",
                        cJSON_IsFalse(ss_value(s, SS_KEY_RESHARD_AFTER_FORWARD)));
        if (ss_int(s, SS_KEY_PP) > 1 || ss_flag(s, SS_KEY_TIED_EMBEDDINGS))
            SS_PUSH(w->pool, w->warnings, "Megatron refuses FSDP with pp or tied embeddings");
    } else if (!is_fsdp && !ss_is(s, SS_KEY_DP, "ddp")) {
        ss_write_switch(w, "use_distributed_optimizer", true);
        ss_write_switch(w, "overlap_param_gather",
                        ss_acts(w, SS_KEY_OVERLAP_PARAM_GATHER) &&
                            ss_acts(w, SS_KEY_OVERLAP_GRAD_REDUCE));
        if (shards > 1 && replicas > 1)
            ss_write_number(w, "num_distributed_optimizer_instances", (double)replicas);
    }
    double bucket_bytes = 0x1p20 * number_at(w, "train.bucket_cap_mb");
    if (bucket_bytes >= 8)
        ss_write_number(w, "ddp_bucket_size",
                        round(bucket_bytes / (double)ss_bytes_per_element(s, SS_KEY_REDUCE_DTYPE)));
}

static void write_precision(ss_flag_writer *w)
{
    const ss_scenario *s = w->scenario;
    bool is_bf16 = ss_is(s, SS_KEY_PARAM_DTYPE, "bf16"),
         is_fp16 = ss_is(s, SS_KEY_PARAM_DTYPE, "fp16");
    bool reduces_in_fp32 = ss_is(s, SS_KEY_REDUCE_DTYPE, "fp32");
    ss_write_switch(w, "bf16", is_bf16);
    ss_write_switch(w, "fp16", is_fp16);
    ss_write_switch(w, "grad_reduce_in_bf16", is_bf16 && !reduces_in_fp32);
    ss_write_switch(w, "accumulate_allreduce_grads_in_fp32", is_fp16 && reduces_in_fp32);
    if (ss_flag(s, SS_KEY_FP8))
        ss_write_word(w, "fp8_format", "hybrid");
    bool has_state_dtype = ss_given(s, SS_KEY_STATE_DTYPE) && !ss_is(s, SS_KEY_STATE_DTYPE, "int8");
    ss_write_switch(w, "use_precision_aware_optimizer",
                    has_state_dtype || ss_is(s, SS_KEY_OFFLOAD, "optimizer"));
    if (has_state_dtype)
        ss_write_word(w, "exp_avg_sq_dtype", ss_text(s, SS_KEY_STATE_DTYPE));
}

static void write_recompute(ss_flag_writer *w)
{
    const ss_scenario *s = w->scenario;
    double stage_layers =
        ss_real(s, SS_KEY_LAYERS) / ss_real(s, SS_KEY_PP) / ss_real(s, SS_KEY_VIRTUAL_STAGES);
    double redone = round(ss_real(s, SS_KEY_RECOMPUTE) * stage_layers);
    ss_texts modules = {0};
    SS_JSON_EACH (ours, ss_value(s, SS_KEY_RECOMPUTE))
        SS_JSON_EACH (theirs, ss_json_get(w->table, "modules"))
            if (cJSON_Compare(ours, theirs, true))
                SS_PUSH(w->pool, modules, theirs->string);
    if (ss_is(s, SS_KEY_RECOMPUTE, "full") || redone > 0) {
        ss_write_word(w, "recompute_granularity", "full");
        ss_write_word(w, "recompute_method", redone > 0 ? "block" : "uniform");
        ss_write_number(w, "recompute_num_layers", fmax(1, redone));
    } else if (ss_is(s, SS_KEY_RECOMPUTE, "attention") || modules.count > 0) {
        ss_write_word(w, "recompute_granularity", "selective");
    }
    if (modules.count > 0)
        ss_write_words(w, "recompute_modules", &modules);
}

static void write_kernels(ss_flag_writer *w)
{
    const ss_scenario *s = w->scenario;
    bool is_legacy = ss_is(s, SS_KEY_FRAMEWORK, "megatron-legacy");
    bool is_flash = ss_flag(s, SS_KEY_FLASH_ATTENTION);
    ss_write_switch(w, "use_legacy_models", is_legacy);
    ss_write_switch(w, "use_flash_attn", is_legacy && is_flash);
    if (is_legacy)
        ss_write_word(w, "transformer_impl", "local");
    else if (!is_flash)
        ss_write_word(w, "attention_backend", "unfused");
    if (!ss_flag(s, SS_KEY_DROPOUT)) {
        ss_write_number(w, "hidden_dropout", 0);
        ss_write_number(w, "attention_dropout", 0);
    }
    ss_write_number(w, "clip_grad", ss_flag(s, SS_KEY_CLIP_GRAD_NORM));
    bool graphs_attention = ss_is(s, SS_KEY_CUDA_GRAPHS, "attention");
    if (graphs_attention || ss_flag(s, SS_KEY_CUDA_GRAPHS)) {
        ss_write_word(w, "cuda_graph_impl", graphs_attention ? "transformer_engine" : "local");
        ss_write_word(w, "cuda_graph_scope", graphs_attention ? "attn" : "full_iteration");
    }
}

/* Rows that depend on another flag need it written first. */
void ss_write_megatron(ss_flag_writer *w)
{
    write_architecture(w);
    write_widths(w);
    write_precision(w);
    ss_write_rows(w);
    if (ss_value(w->scenario, SS_KEY_GLOBAL_BATCH) == NULL)
        ss_write_number(w, "global_batch_size", (double)w->plan->global_batch);
    write_experts(w);
    ss_write_switch(w, "sequence_parallel", ss_acts(w, SS_KEY_SEQUENCE_PARALLEL));
    if (ss_acts(w, SS_KEY_TP_OVERLAP) && !ss_acts(w, SS_KEY_SEQUENCE_PARALLEL))
        SS_PUSH(w->pool, w->warnings,
                "Megatron refuses train.tp_overlap without train.sequence_parallel");
    if (ss_int(w->scenario, SS_KEY_PP) > 1)
        write_pipeline(w);
    write_data_parallel(w);
    write_recompute(w);
    write_kernels(w);
}
