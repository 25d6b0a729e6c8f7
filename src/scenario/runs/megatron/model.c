/* The model that Megatron's arguments describe. */
#include "scenario/runs/programs.h"

#include "io/text.h"

#include <math.h>
#include <stdlib.h>

static void map_widths(ss_config *config)
{
    double hidden = ss_config_count(config, "hidden_size");
    double heads = ss_config_count(config, "num_attention_heads");
    double usual_ffn =
        ss_config_is_on(config, "swiglu") ? floor(8 * hidden / 3 / 64) * 64 : 4 * hidden;
    ss_config_put_number(config, "model.ffn",
                         ss_config_count_or(config, "ffn_hidden_size", usual_ffn),
                         "ffn_hidden_size");
    double kv_heads = ss_config_is_on(config, "group_query_attention")
                          ? ss_config_count_or(config, "num_query_groups", heads)
                          : ss_config_count_or(config, "num_key_value_heads", heads);
    ss_config_put_number(config, "model.kv_heads", kv_heads, "num_query_groups");
    double head_dim = ss_config_count_or(config, "kv_channels", floor(hidden / heads));
    if (ss_config_is_on(config, "multi_latent_attention")) {
        head_dim = ss_config_count(config, "qk_head_dim");
        if (ss_config_count(config, "v_head_dim") != head_dim)
            ss_config_lacks(config, "v_head_dim");
    }
    ss_config_put_number(config, "model.head_dim", head_dim, "kv_channels");
    ss_config_pass_over(config, "*_head_dim");
}

static void map_vocabulary(ss_config *config)
{
    double multiple = ss_config_count(config, "make_vocab_size_divisible_by") *
                      ss_config_count(config, "tensor_model_parallel_size");
    double padded = ceil(ss_config_count(config, "vocab_size") / multiple) * multiple;
    ss_config_put_number(config, "model.vocab",
                         ss_config_count_or(config, "padded_vocab_size", padded), "vocab_size");
}

static void map_architecture(ss_config *config)
{
    bool has_biases = ss_config_is_on(config, "add_bias_linear");
    bool has_qkv_bias = ss_config_is_on(config, "add_qkv_bias") && !has_biases;
    bool has_layer_norm = !ss_config_is(config, "normalization", "RMSNorm");
    bool has_qk_norm = ss_config_is_on(config, "qk_layernorm") &&
                       !ss_config_is_on(config, "multi_latent_attention");
    const char *name = has_layer_norm ? "gpt2"
                       : has_qk_norm  ? "qwen3"
                       : has_qkv_bias ? "qwen2"
                                      : "llama";
    ss_config_put_word(config, "model.architecture", name, "normalization");
    if (has_biases != has_layer_norm) {
        ss_config_put_flag(config, "model.attention_bias", has_biases, "add_bias_linear");
        ss_config_put_flag(config, "model.mlp_bias", has_biases, "add_bias_linear");
    }
    if (has_qk_norm && has_layer_norm)
        ss_config_lacks(config, "qk_layernorm");
    if (has_qkv_bias && !ss_equal(name, "qwen2"))
        ss_config_lacks(config, "add_qkv_bias");
}

static void map_positions(ss_config *config)
{
    double positions = ss_config_count(config, "max_position_embeddings");
    bool is_learned = ss_config_is(config, "position_embedding_type", "learned_absolute") ||
                      ss_ends_with(ss_config_text(config, "position_embedding_type"), ".absolute");
    bool is_rotary = ss_config_is_on(config, "use_rotary_position_embeddings");
    if (ss_config_is_on(config, "add_position_embedding") && is_learned && !is_rotary)
        ss_config_put_number(config, "model.positions", positions, "max_position_embeddings");
    /* The window is a pair: how many tokens before and after one's own. */
    ss_texts window = ss_config_list(config, "window_size");
    double before;
    if (window.count > 0 && ss_parse_number(&before, window.items[0]) && before >= 0)
        ss_config_put_number(config, "model.sliding_window", before + 1, "window_size");
}

/* Of "0, 1, 1", "[0,1,1]" or "([0]*3+[1]*58)": the layers that have a 0. False for other Python. */
static bool read_pattern(ss_integers *dense, ss_pool *pool, const char *text)
{
    int64_t layer = 0;
    for (const char *at = text; *(at += strspn(at, "[](),+ ")) != '\0';) {
        bool is_alone = at > text && at[-1] == '[';
        char kind = *at++, *end = NULL;
        long count = is_alone && ss_starts_with(at, "]*") ? strtol(at + 2, &end, 10) : 1;
        if ((kind != '0' && kind != '1') || count < 0 || count > SS_MAX_LAYERS - layer)
            return false;
        at = end != NULL ? end : at;
        for (; count > 0; count--, layer++)
            if (kind == '0')
                SS_PUSH(pool, *dense, layer);
    }
    return true;
}

static void map_dense_layers(ss_config *config)
{
    const char *name = "moe_layer_freq";
    const cJSON *every = ss_config_value(config, name);
    double layers = fmin(ss_config_count(config, "num_layers"), SS_MAX_LAYERS);
    ss_integers dense = {0};
    if (cJSON_IsNumber(every) && ss_config_value(config, "num_layers") != NULL) {
        double period = ss_config_count(config, name);
        for (int64_t layer = 0; (double)layer < layers; layer++)
            if (fmod((double)layer, period) > 0)
                SS_PUSH(config->pool, dense, layer);
    } else if (!read_pattern(&dense, config->pool, ss_config_text(config, name))) {
        ss_config_lacks(config, name);
        return;
    }
    if (dense.count > 0 && *SS_LAST(dense) == dense.count - 1)
        ss_config_put_number(config, "model.dense_layers", (double)dense.count, name);
    else if (dense.count > 0)
        ss_config_put(config, "model.dense_layers",
                      ss_json_own(config->pool, ss_json_from_integers(dense.items, dense.count)),
                      name);
}

static void map_experts(ss_config *config)
{
    if (!ss_config_is_on(config, "num_experts")) {
        ss_config_pass_over(config, "moe_*");
        ss_config_pass_over(config, "expert_*");
        return;
    }
    const char *etp = "expert_tensor_parallel_size";
    ss_config_put_number(
        config, "etp",
        ss_config_count_or(config, etp, ss_config_count(config, "tensor_model_parallel_size")),
        ss_config_has(config, etp) ? etp : "tensor_model_parallel_size");
    map_dense_layers(config);
    double groups[] = {ss_config_count(config, "moe_router_group_topk"),
                       ss_config_count(config, "moe_router_num_groups")};
    if (!isnan(groups[0] + groups[1]))
        ss_config_put(config, "model.expert_groups",
                      ss_json_own(config->pool, cJSON_CreateDoubleArray(groups, 2)),
                      "moe_router_num_groups");
    if (!ss_config_is_on(config, "moe_grouped_gemm"))
        ss_config_lacks(config, "moe_grouped_gemm");
}

void ss_map_megatron_model(ss_config *config)
{
    if (!ss_config_has(config, "num_layers"))
        ss_config_put(config, "model.layers", ss_config_value(config, "encoder_num_layers"),
                      "encoder_num_layers");
    ss_config_pass_over(config, "encoder_num_layers");
    ss_config_put_word(config, "model.type", "transformer", "");
    map_widths(config);
    ss_config_pass_over(config, "num_query_groups");
    map_vocabulary(config);
    map_architecture(config);
    map_positions(config);
    map_experts(config);
}
