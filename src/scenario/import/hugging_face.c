/* What Transformers makes of a config.json. src/data/hugging_face.json describes each family. */
#include "scenario/import/formats.h"

#include "io/shipped.h"
#include "scenario/import/hugging_face/experts.h"

#include <inttypes.h>

/* Where a family reads two fields for one key, the later wins. */
static const struct {
    const char *field;
    ss_key key;
    bool is_size; /* without which there is no model */
} renames[] = {
    {"n_layer", SS_KEY_LAYERS, true},
    {"num_hidden_layers", SS_KEY_LAYERS, true},
    {"n_embd", SS_KEY_HIDDEN, true},
    {"hidden_size", SS_KEY_HIDDEN, true},
    {"n_head", SS_KEY_HEADS, true},
    {"num_attention_heads", SS_KEY_HEADS, true},
    {"vocab_size", SS_KEY_VOCAB, true},
    {"n_inner", SS_KEY_FFN, false},
    {"intermediate_size", SS_KEY_FFN, true},
    {"num_key_value_heads", SS_KEY_KV_HEADS, false},
    {"head_dim", SS_KEY_HEAD_DIM, false},
    {"tie_word_embeddings", SS_KEY_TIED_EMBEDDINGS, false},
    {"attention_bias", SS_KEY_ATTENTION_BIAS, false},
    {"use_bias", SS_KEY_ATTENTION_BIAS, false},
    {"mlp_bias", SS_KEY_MLP_BIAS, false},
    {"use_bias", SS_KEY_MLP_BIAS, false},
    {"n_positions", SS_KEY_POSITIONS, false},
    {"max_position_embeddings", SS_KEY_POSITIONS, false},
    {"n_layers", SS_KEY_LAYERS, true},
    {"d_model", SS_KEY_HIDDEN, true},
    {"n_heads", SS_KEY_HEADS, true},
    {"attn_config.kv_n_heads", SS_KEY_KV_HEADS, false},
    {"ffn_config.ffn_hidden_size", SS_KEY_FFN, true},
    {"ffn_config.moe_num_experts", SS_KEY_EXPERTS, false},
    {"ffn_config.moe_top_k", SS_KEY_TOP_K, false},
    {"num_local_experts", SS_KEY_EXPERTS, false},
    {"num_experts", SS_KEY_EXPERTS, false},
    {"n_routed_experts", SS_KEY_EXPERTS, false},
    {"num_experts_per_tok", SS_KEY_TOP_K, false},
    {"moe_intermediate_size", SS_KEY_EXPERT_FFN, false},
    {"shared_expert_intermediate_size", SS_KEY_SHARED_FFN, false},
    {"kv_lora_rank", SS_KEY_KV_RANK, false},
    {"q_lora_rank", SS_KEY_Q_RANK, false},
    {"qk_rope_head_dim", SS_KEY_ROPE_DIM, false},
    {"qk_nope_head_dim", SS_KEY_HEAD_DIM, false},
};

bool ss_is_hugging_face(const cJSON *json)
{
    return ss_json_get(json, "model_type") != NULL || ss_json_get(json, "architectures") != NULL;
}

static int find_family(ss_hf *im, ss_error *err)
{
    const cJSON *data = ss_shipped_json("src/data/hugging_face.json"), *whole = im->source->json;
    const cJSON *families = ss_json_get(data, "families"),
                *text = ss_json_get(whole, "text_config");
    const char *whole_type = ss_json_text(whole, "model_type", "");
    im->config = cJSON_IsObject(text) && ss_json_get(families, whole_type) == NULL ? text : whole;
    SS_JSON_EACH (layer, ss_json_get(im->config, "layer_types"))
        if (cJSON_IsString(layer) && ss_equal(layer->valuestring, "linear_attention"))
            return ss_invalid(err, "\"%.60s\" has linear attention, which is not simulated",
                              whole_type);
    const char *named = ss_json_text(im->config, "model_type", whole_type);
    im->model_type = ss_json_text(ss_json_get(data, "language_models"), named, named);
    im->family = ss_json_get(families, ss_json_text(families, im->model_type, im->model_type));
    if (im->family == NULL) {
        ss_buffer known = ss_buffer_new(im->pool);
        SS_JSON_EACH (family, families)
            ss_appendf(&known, " %s", family->string);
        return ss_invalid(err,
                          "model_type \"%.60s\" is not known; expected one of%s, or describe the "
                          "model with the type \"tensors\"",
                          named, known.bytes);
    }
    if (!ss_equal(im->model_type, whole_type) || ss_json_get(whole, "vision_config") != NULL)
        SS_HF_WARN(im, "only the text part (%s) of \"%.60s\" is simulated; its %s part is left out",
                   im->model_type, whole_type,
                   ss_json_get(whole, "audio_config") != NULL ? "audio or vision" : "vision");
    return SS_OK;
}

/* Whether the config itself gives the key, under any of the family's names for it. */
static bool gives(const ss_hf *im, ss_key key)
{
    for (int i = 0; i < SS_COUNT(renames); i++) {
        const cJSON *value = ss_hf_value(im, renames[i].field);
        if (renames[i].key == key && value != NULL && value != ss_hf_default(im, renames[i].field))
            return true;
    }
    return false;
}

static int copy_fields(const ss_hf *im, ss_error *err)
{
    ss_buffer assumed = ss_buffer_new(im->pool);
    for (int i = 0; i < SS_COUNT(renames); i++) {
        const char *field = renames[i].field;
        const cJSON *value = ss_hf_value(im, field), *fallback = ss_hf_default(im, field);
        if (value == NULL && renames[i].is_size && cJSON_IsNumber(fallback))
            return ss_invalid(err, "\"%s\" is null; expected a whole number", field);
        if (value == NULL)
            continue;
        if (renames[i].is_size && !gives(im, renames[i].key)) {
            ss_separate(&assumed, ", ");
            ss_appendf(&assumed, "%s %d", field, value->valueint);
        }
        SS_TRY(ss_type_check(&value, im->pool, ss_keys[renames[i].key].type, value, field, err));
        ss_hf_set(im, renames[i].key, cJSON_Duplicate(value, true));
    }
    /* Transformers itself leaves defaults out of a text_config. */
    if (assumed.length > 0 && im->config == im->source->json)
        SS_HF_WARN(im, "absent sizes take the defaults of Transformers: %s", assumed.bytes);
    /* A multimodal config may tie the embeddings in either place. */
    const cJSON *outer = ss_json_get(im->source->json, "tie_word_embeddings");
    if (cJSON_IsTrue(outer) ||
        (cJSON_IsFalse(outer) && ss_json_get(im->config, "tie_word_embeddings") == NULL))
        ss_hf_set(im, SS_KEY_TIED_EMBEDDINGS, cJSON_Duplicate(outer, true));
    return SS_OK;
}

/* As a period if there is one, so that the pattern goes on when model.layers is changed. */
static void set_full_layers(const ss_hf *im, const ss_integers *full, int64_t layers)
{
    int64_t period = full->count > 0 ? full->items[0] + 1 : 0;
    bool is_periodic = period > 0 && full->count == layers / period;
    for (int64_t i = 0; i < full->count; i++)
        is_periodic &= full->items[i] + 1 == (i + 1) * period;
    ss_hf_set(im, SS_KEY_FULL_ATTENTION_EVERY, NULL);
    if (full->count == layers)
        ss_hf_set(im, SS_KEY_SLIDING_WINDOW, NULL);
    else if (is_periodic)
        ss_hf_set(im, SS_KEY_FULL_ATTENTION_EVERY, cJSON_CreateNumber((double)period));
    else if (full->count > 0)
        ss_hf_set(im, SS_KEY_FULL_ATTENTION_LAYERS,
                  ss_json_from_integers(full->items, full->count));
}

/* Reads a list with an item per layer, where 1 or "full_attention" marks a full layer. */
static int read_listed_layers(ss_integers *full, const ss_hf *im, const char *field,
                              const ss_type *item_type, int64_t layers, ss_error *err)
{
    const ss_type type = {.items = item_type, .min_items = 1, .max_items = SS_MAX_LAYERS};
    const cJSON *list;
    SS_TRY(ss_type_check(&list, im->pool, &type, ss_hf_value(im, field), field, err));
    if (cJSON_GetArraySize(list) != layers)
        SS_HF_WARN(im, "%s lists %d layers of %" PRId64 "; its pattern is repeated or cut to fit",
                   field, cJSON_GetArraySize(list), layers);
    const cJSON *item = list->child;
    for (int64_t layer = 0; layer < layers; layer++) {
        if (cJSON_IsString(item) ? ss_equal(item->valuestring, "full_attention") : item->valueint)
            SS_PUSH(im->pool, *full, layer);
        item = item->next != NULL ? item->next : list->child;
    }
    return SS_OK;
}

/* Which layers go without the window. layer_types overrules each family's own rule. */
static int read_full_layers(const ss_hf *im, ss_error *err)
{
    static const char *const kinds[] = {"full_attention", "sliding_attention", "chunked_attention",
                                        NULL};
    static const ss_type kind = {.words = kinds}, bit = {.whole = true, .max = 1};
    static const ss_type count = {.whole = true, .max = INT32_MAX};
    const ss_type *period = ss_keys[SS_KEY_FULL_ATTENTION_EVERY].type;
    int64_t layers = ss_json_int(im->model, "layers", 0), first = 0, interval = 0, every = 0;
    ss_integers full = {0};
    if (ss_hf_value(im, "layer_types") != NULL) {
        SS_TRY(read_listed_layers(&full, im, "layer_types", &kind, layers, err));
    } else if (ss_hf_value(im, "no_rope_layers") != NULL) {
        SS_TRY(read_listed_layers(&full, im, "no_rope_layers", &bit, layers, err));
    } else {
        SS_TRY(ss_hf_number(&first, im, "max_window_layers", &count, err));
        SS_TRY(ss_hf_number(&interval, im, "no_rope_layer_interval", period, err));
        SS_TRY(ss_hf_number(&every, im, "sliding_window_pattern", period, err));
        if (every > 0)
            ss_hf_set(im, SS_KEY_FULL_ATTENTION_EVERY, cJSON_CreateNumber((double)every));
        if (first == 0 && interval == 0)
            return SS_OK;
        for (int64_t layer = 0; layer < layers; layer++)
            if (layer < first || (interval > 0 && (layer + 1) % interval != 0))
                SS_PUSH(im->pool, full, layer);
    }
    set_full_layers(im, &full, layers);
    return SS_OK;
}

static int read_window(const ss_hf *im, ss_error *err)
{
    static const ss_type flag = {.flag = true};
    int64_t is_used = ss_hf_default(im, "use_sliding_window") == NULL, window = 0;
    SS_TRY(ss_hf_number(&is_used, im, "use_sliding_window", &flag, err));
    if (is_used)
        SS_TRY(
            ss_hf_number(&window, im, "sliding_window", ss_keys[SS_KEY_SLIDING_WINDOW].type, err));
    SS_TRY(ss_hf_number(&window, im, "attention_chunk_size", ss_keys[SS_KEY_SLIDING_WINDOW].type,
                        err));
    ss_hf_set(im, SS_KEY_SLIDING_WINDOW, window > 0 ? cJSON_CreateNumber((double)window) : NULL);
    if (window > 0)
        return read_full_layers(im, err);
    ss_hf_set(im, SS_KEY_FULL_ATTENTION_EVERY, NULL);
    return SS_OK;
}

/* Says what in the config has no effect here. */
static void warn_of_unused(const ss_hf *im)
{
    static const char *const fields[] = {
        "num_key_value_heads", "head_dim",          "attention_bias",        "mlp_bias",
        "sliding_window",      "max_window_layers", "sliding_window_pattern"};
    for (int i = 0; i < SS_COUNT(fields); i++) {
        const cJSON *value = ss_json_get(im->config, fields[i]);
        if (value != NULL && !cJSON_IsFalse(value) && ss_hf_default(im, fields[i]) == NULL &&
            ss_json_get(ss_json_get(im->family, "requires"), fields[i]) == NULL)
            SS_HF_WARN(im, "%s is ignored, as Transformers ignores it for %s", fields[i],
                       im->model_type);
    }
    if (ss_json_flag(im->config, "use_bidirectional_attention", false))
        SS_HF_WARN(im, "use_bidirectional_attention is ignored: attention is timed as causal");
    if (ss_json_get(im->source->json, "quantization_config") != NULL)
        SS_HF_WARN(im, "quantization_config is ignored: train.param_dtype gives the weights' type");
}

int ss_import_hugging_face(ss_source *source, ss_pool *pool, ss_error *err)
{
    ss_hf im = {.pool = pool, .source = source};
    SS_TRY(find_family(&im, err));
    SS_JSON_EACH (required, ss_json_get(im.family, "requires")) {
        const cJSON *given = ss_json_get(im.config, required->string);
        if (given != NULL && !cJSON_Compare(given, required, true))
            return ss_invalid(err,
                              "%s is simulated only with %s %s; describe the model with the type "
                              "\"tensors\"",
                              im.model_type, required->string, ss_json_print(pool, required));
    }
    SS_JSON_EACH (needed, ss_json_get(im.family, "needs"))
        if (ss_hf_value(&im, needed->valuestring) == NULL)
            return ss_invalid(err, "%s needs \"%s\"; expected a whole number", im.model_type,
                              needed->valuestring);
    im.model = ss_json_copy(pool, ss_json_get(im.family, "keys"));
    cJSON_AddStringToObject(im.model, "type", "transformer");
    SS_TRY(copy_fields(&im, err));
    SS_TRY(read_window(&im, err));
    SS_TRY(ss_hf_read_experts(&im, err));
    warn_of_unused(&im);
    source->json = im.model;
    return SS_OK;
}
