#include "scenario/importers.h"

#include "base/text.h"
#include "scenario/keys.h"

/* A model_type, with the defaults that Transformers gives a config that leaves them out. */
typedef struct {
    const char *model_type, *architecture;
    bool is_gated, is_tied;
    int head_dim, full_attention_every;
} family;

static const family families[] = {
    {"llama", "llama", true, false, 0, 0},         {"mistral", "llama", true, false, 0, 0},
    {"qwen2", "qwen2", true, false, 0, 0},         {"qwen3", "qwen3", true, false, 128, 0},
    {"gemma", "llama", true, true, 256, 0},        {"gemma2", "gemma2", true, true, 256, 2},
    {"gemma3_text", "gemma3", true, true, 256, 6}, {"phi", "phi", false, false, 0, 0},
    {"phi3", "phi3", true, false, 0, 0},           {"olmo", "olmo", true, false, 0, 0},
    {"olmo2", "olmo2", true, false, 0, 0},         {"olmo3", "olmo2", true, false, 0, 4},
    {"gpt2", "gpt2", false, true, 0, 0},           {"gpt_neox", "gpt_neox", false, false, 0, 0},
};

static const struct {
    ss_key key;
    bool is_required;
    const char *name, *gpt2_name;
} renames[] = {
    {SS_KEY_LAYERS, true, "num_hidden_layers", "n_layer"},
    {SS_KEY_HIDDEN, true, "hidden_size", "n_embd"},
    {SS_KEY_HEADS, true, "num_attention_heads", "n_head"},
    {SS_KEY_VOCAB, true, "vocab_size", "vocab_size"},
    {SS_KEY_FFN, true, "intermediate_size", "n_inner"},
    {SS_KEY_KV_HEADS, false, "num_key_value_heads", ""},
    {SS_KEY_HEAD_DIM, false, "head_dim", ""},
    {SS_KEY_TIED_EMBEDDINGS, false, "tie_word_embeddings", "tie_word_embeddings"},
    {SS_KEY_ATTENTION_BIAS, false, "attention_bias", ""},
    {SS_KEY_MLP_BIAS, false, "mlp_bias", ""},
    {SS_KEY_POSITIONS, false, "", "n_positions"},
    {SS_KEY_SLIDING_WINDOW, false, "sliding_window", ""},
    {SS_KEY_FULL_ATTENTION_EVERY, false, "sliding_window_pattern", ""},
};

bool ss_is_hugging_face(const cJSON *json)
{
    return ss_json_get(json, "model_type") != NULL || ss_json_get(json, "architectures") != NULL;
}

static bool has_experts(const cJSON *config)
{
    static const char *const names[] = {"num_local_experts", "num_experts", "n_routed_experts",
                                        "moe_num_experts", "moe_intermediate_size"};
    for (int i = 0; i < SS_COUNT(names); i++)
        if (ss_json_get(config, names[i]) != NULL && ss_json_real(config, names[i], 2) > 1)
            return true;
    const cJSON *inner = ss_json_get(config, "text_config");
    return inner != NULL && has_experts(inner);
}

static int find_family(const family **out, ss_pool *pool, const cJSON *config, ss_error *err)
{
    const char *model_type = ss_json_text(config, "model_type", "");
    if (has_experts(config) || ss_equal(model_type, "mixtral") || ss_ends_with(model_type, "moe"))
        return ss_invalid(err, "\"%.60s\" is a mixture of experts, which cannot be simulated yet",
                          model_type);
    ss_buffer known = ss_buffer_new(pool);
    for (*out = families; *out < families + SS_COUNT(families); ++*out) {
        if (ss_equal((*out)->model_type, model_type))
            return SS_OK;
        ss_appendf(&known, " %s", (*out)->model_type);
    }
    return ss_invalid(err,
                      "model_type \"%.60s\" is not known; expected one of%s, or describe the model "
                      "with the type \"tensors\"",
                      model_type, known.bytes);
}

static int copy_settings(cJSON *model, ss_pool *pool, const cJSON *config, bool is_gpt2,
                         ss_error *err)
{
    for (int i = 0; i < SS_COUNT(renames); i++) {
        const char *name = is_gpt2 ? renames[i].gpt2_name : renames[i].name;
        const ss_key_info *key = &ss_keys[renames[i].key];
        const cJSON *value = ss_json_get(config, name);
        if (value == NULL && renames[i].is_required && !ss_equal(name, "n_inner"))
            return ss_invalid(err, "\"%s\" is missing", name);
        if (value == NULL)
            continue;
        SS_TRY(ss_type_check(&value, pool, key->type, value, name, err));
        cJSON_AddItemToObject(model, key->path + sizeof "model", cJSON_Duplicate(value, true));
    }
    return SS_OK;
}

static void add_default(cJSON *model, const char *name, int value)
{
    if (value > 0 && ss_json_get(model, name) == NULL)
        ss_json_add_int(model, name, value);
}

int ss_import_hugging_face(const cJSON **out, ss_pool *pool, const cJSON *config, ss_error *err)
{
    const family *kind;
    SS_TRY(find_family(&kind, pool, config, err));
    if (ss_json_flag(config, "qk_layernorm", false) ||
        ss_json_flag(config, "add_cross_attention", false))
        return ss_invalid(err, "qk_layernorm and add_cross_attention are not simulated; describe "
                               "the model with the type \"tensors\"");
    cJSON *model = ss_json_own(pool, cJSON_CreateObject());
    cJSON_AddStringToObject(model, "type", "transformer");
    cJSON_AddStringToObject(model, "architecture", kind->architecture);
    cJSON_AddBoolToObject(model, "gated_mlp", kind->is_gated);
    bool is_gpt2 = ss_equal(kind->model_type, "gpt2");
    SS_TRY(copy_settings(model, pool, config, is_gpt2, err));
    add_default(model, "tied_embeddings", kind->is_tied);
    add_default(model, "head_dim", kind->head_dim);
    add_default(model, "full_attention_every", kind->full_attention_every);
    add_default(model, "positions", is_gpt2 ? 1024 : 0);
    if (!ss_json_flag(config, "use_sliding_window", !ss_starts_with(kind->model_type, "qwen")))
        cJSON_DeleteItemFromObject(model, "sliding_window");
    *out = model;
    return SS_OK;
}
