#include "scenario/import/formats.h"

#include "base/text.h"
#include "scenario/keys.h"

typedef struct {
    const char *model_type, *architecture;
    enum { GATED = 1, READS_ATTENTION_BIAS = 2, READS_MLP_BIAS = 4 } traits;
    const char *defaults; /* that Transformers gives a config that leaves them out */
} family;

#define TIED "\"tie_word_embeddings\": true"
#define GEMMA TIED ", \"head_dim\": 256"
#define KV_HEADS(count) "\"num_key_value_heads\": " #count
#define WINDOW "\"sliding_window\": 4096"
#define FULL_EVERY(count) WINDOW ", \"sliding_window_pattern\": " #count

static const family families[] = {
    {"llama", "llama", GATED | READS_ATTENTION_BIAS | READS_MLP_BIAS, ""},
    {"mistral", "llama", GATED, KV_HEADS(8) "," WINDOW},
    {"qwen2", "qwen2", GATED, KV_HEADS(32)},
    {"qwen3", "qwen3", GATED | READS_ATTENTION_BIAS, KV_HEADS(32) ", \"head_dim\": 128"},
    {"gemma", "llama", GATED | READS_ATTENTION_BIAS, GEMMA "," KV_HEADS(16)},
    {"gemma2", "gemma2", GATED | READS_ATTENTION_BIAS, GEMMA "," KV_HEADS(4) "," FULL_EVERY(2)},
    {"gemma3_text", "gemma3", GATED | READS_ATTENTION_BIAS,
     GEMMA
     "," KV_HEADS(4) "," FULL_EVERY(6) ", \"num_attention_heads\": 8, \"vocab_size\": 262208"},
    {"phi", "phi", 0, ""},
    {"phi3", "phi3", GATED, ""},
    {"olmo", "olmo", GATED | READS_ATTENTION_BIAS, ""},
    {"olmo2", "olmo2", GATED | READS_ATTENTION_BIAS, ""},
    {"olmo3", "olmo2", GATED | READS_ATTENTION_BIAS, FULL_EVERY(4)},
    {"gpt2", "gpt2", 0, TIED ", \"n_positions\": 1024"},
    {"gpt_neox", "gpt_neox", READS_ATTENTION_BIAS, ""},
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
    if (ss_json_get(config, "text_config") != NULL)
        return ss_invalid(
            err,
            "\"%.60s\" has parts besides its language model, which cannot be simulated; "
            "for that model alone, save \"text_config\" as a file of its own",
            model_type);
    return ss_invalid(err,
                      "model_type \"%.60s\" is not known; expected one of%s, or describe the model "
                      "with the type \"tensors\"",
                      model_type, known.bytes);
}

/* A config may hold settings that its model's code never looks at. */
static bool is_read(const family *kind, ss_key key)
{
    return (key != SS_KEY_ATTENTION_BIAS || (kind->traits & READS_ATTENTION_BIAS) != 0) &&
           (key != SS_KEY_MLP_BIAS || (kind->traits & READS_MLP_BIAS) != 0);
}

static int copy_settings(cJSON *model, ss_pool *pool, const cJSON *config, const family *kind,
                         ss_error *err)
{
    bool is_gpt2 = ss_equal(kind->model_type, "gpt2");
    const cJSON *defaults = ss_json_own(pool, cJSON_Parse(ss_format(pool, "{%s}", kind->defaults)));
    for (int i = 0; i < SS_COUNT(renames); i++) {
        const char *name = is_gpt2 ? renames[i].gpt2_name : renames[i].name;
        const ss_key_info *key = &ss_keys[renames[i].key];
        /* A null is a choice, such as no sliding window, and takes no default. */
        const cJSON *value =
            ss_json_get(cJSON_HasObjectItem(config, name) ? config : defaults, name);
        if (value == NULL && renames[i].is_required && !ss_equal(name, "n_inner"))
            return ss_invalid(err, "\"%s\" is missing", name);
        if (value == NULL || !is_read(kind, renames[i].key))
            continue;
        SS_TRY(ss_type_check(&value, pool, key->type, value, name, err));
        cJSON_AddItemToObject(model, key->path + sizeof "model", cJSON_Duplicate(value, true));
    }
    return SS_OK;
}

/* Newer configs list each layer's attention, which overrules the family's usual pattern. */
static void settle_window(cJSON *model, const cJSON *config, const family *kind)
{
    int64_t layers = 0, full = 0;
    SS_JSON_EACH (type, ss_json_get(config, "layer_types")) {
        layers++;
        if (cJSON_IsString(type) && ss_equal(type->valuestring, "full_attention"))
            full++;
    }
    bool is_used =
        ss_json_flag(config, "use_sliding_window", !ss_starts_with(kind->model_type, "qwen"));
    if (layers > 0)
        cJSON_DeleteItemFromObject(model, "full_attention_every");
    if (!is_used || (layers > 0 && full == layers))
        cJSON_DeleteItemFromObject(model, "sliding_window");
    else if (full > 0)
        ss_json_add_int(model, "full_attention_every", layers / full);
}

int ss_import_hugging_face(ss_source *source, ss_pool *pool, ss_error *err)
{
    const cJSON *config = source->json;
    const family *kind;
    SS_TRY(find_family(&kind, pool, config, err));
    if (ss_json_flag(config, "qk_layernorm", false) ||
        ss_json_flag(config, "add_cross_attention", false))
        return ss_invalid(err, "qk_layernorm and add_cross_attention are not simulated; describe "
                               "the model with the type \"tensors\"");
    cJSON *model = ss_json_own(pool, cJSON_CreateObject());
    cJSON_AddStringToObject(model, "type", "transformer");
    cJSON_AddStringToObject(model, "architecture", kind->architecture);
    cJSON_AddBoolToObject(model, "gated_mlp", (kind->traits & GATED) != 0);
    SS_TRY(copy_settings(model, pool, config, kind, err));
    settle_window(model, config, kind);
    source->json = model;
    return SS_OK;
}
