#include "scenario/import/hugging_face/experts.h"

#include <inttypes.h>

static const ss_type count = {.whole = true, .max = SS_MAX_LAYERS};

static void set_number(const ss_hf *im, ss_key key, int64_t value)
{
    ss_hf_set(im, key, value > 0 ? cJSON_CreateNumber((double)value) : NULL);
}

static int refuse_experts(const ss_hf *im, ss_error *err)
{
    static const char *const names[] = {"num_local_experts", "num_experts", "n_routed_experts",
                                        "moe_num_experts", "moe_intermediate_size"};
    for (int i = 0; i < SS_COUNT(names); i++)
        if (ss_json_get(im->config, names[i]) != NULL && ss_json_real(im->config, names[i], 2) > 1)
            return ss_invalid(err,
                              "\"%s\" says that this is a mixture of experts, but %s is a dense "
                              "family; correct model_type, or give model.experts and model.top_k",
                              names[i], im->model_type);
    return SS_OK;
}

/* Llama 4 has the experts' width where others have the dense layers', and one shared expert. */
static int read_widths(const ss_hf *im, ss_error *err)
{
    const ss_type *width = ss_keys[SS_KEY_FFN].type;
    int64_t dense_ffn = 0, shared = 0, expert_ffn = ss_hf_get(im, SS_KEY_EXPERT_FFN);
    expert_ffn = expert_ffn > 0 ? expert_ffn : ss_hf_get(im, SS_KEY_FFN);
    SS_TRY(ss_hf_number(&dense_ffn, im, "intermediate_size_mlp", width, err));
    SS_TRY(ss_hf_number(&shared, im, "n_shared_experts", &count, err));
    if (dense_ffn > 0) {
        set_number(im, SS_KEY_EXPERT_FFN, expert_ffn);
        set_number(im, SS_KEY_FFN, dense_ffn);
        shared = 1;
    }
    if (shared > 0)
        set_number(im, SS_KEY_SHARED_FFN, shared * expert_ffn);
    return SS_OK;
}

/* Marks the layers that a field lists. */
static int mark_listed(bool *is_dense, const ss_hf *im, const char *field, bool as_dense,
                       ss_error *err)
{
    const cJSON *list = ss_hf_value(im, field);
    if (list != NULL)
        SS_TRY(ss_type_check(&list, im->pool, ss_keys[SS_KEY_FULL_ATTENTION_LAYERS].type, list,
                             field, err));
    SS_JSON_EACH (layer, list)
        if (layer->valueint < ss_hf_get(im, SS_KEY_LAYERS))
            is_dense[layer->valueint] = as_dense;
    return SS_OK;
}

static int read_dense_layers(const ss_hf *im, ss_error *err)
{
    const ss_type *period = ss_keys[SS_KEY_FULL_ATTENTION_EVERY].type;
    int64_t layers = ss_hf_get(im, SS_KEY_LAYERS), first = 0, step = 1;
    SS_TRY(ss_hf_number(&first, im, "first_k_dense_replace", &count, err));
    SS_TRY(ss_hf_number(&step, im, "decoder_sparse_step", period, err));
    SS_TRY(ss_hf_number(&step, im, "interleave_moe_layer_step", period, err));
    bool *is_dense = SS_NEW(im->pool, bool, layers);
    for (int64_t layer = 0; layer < layers; layer++)
        is_dense[layer] =
            layer < first || (layer + 1) % step != 0 || ss_hf_value(im, "moe_layers") != NULL;
    SS_TRY(mark_listed(is_dense, im, "moe_layers", false, err));
    SS_TRY(mark_listed(is_dense, im, "mlp_only_layers", true, err));
    ss_integers dense = {0};
    for (int64_t layer = 0; layer < layers; layer++)
        if (is_dense[layer])
            SS_PUSH(im->pool, dense, layer);
    if (dense.count == 0 || *SS_LAST(dense) == dense.count - 1)
        set_number(im, SS_KEY_DENSE_LAYERS, dense.count);
    else
        ss_hf_set(im, SS_KEY_DENSE_LAYERS, ss_json_from_integers(dense.items, dense.count));
    return SS_OK;
}

static int read_groups(const ss_hf *im, ss_error *err)
{
    int64_t pair[2] = {0, 0};
    SS_TRY(ss_hf_number(&pair[0], im, "topk_group", &count, err));
    SS_TRY(ss_hf_number(&pair[1], im, "n_group", &count, err));
    bool is_unlimited = ss_equal(ss_json_text(im->config, "topk_method", ""), "greedy");
    if (pair[0] > 0 && pair[0] < pair[1] && !is_unlimited)
        ss_hf_set(im, SS_KEY_EXPERT_GROUPS, ss_json_from_integers(pair, 2));
    return SS_OK;
}

static int read_attention(const ss_hf *im, ss_error *err)
{
    static const ss_type flag = {.flag = true};
    int64_t head_dim = ss_hf_get(im, SS_KEY_HEAD_DIM), value_dim = head_dim, has_qk_norm = 0;
    SS_TRY(ss_hf_number(&value_dim, im, "v_head_dim", ss_keys[SS_KEY_HEAD_DIM].type, err));
    if (value_dim != head_dim)
        return ss_invalid(
            err, "v_head_dim %" PRId64 " is simulated only if it equals qk_nope_head_dim %" PRId64,
            value_dim, head_dim);
    SS_TRY(ss_hf_number(&has_qk_norm, im, "use_qk_norm", &flag, err));
    const char *normed = ss_json_text(im->family, "with_qk_norm", NULL);
    if (has_qk_norm && normed != NULL)
        ss_hf_set(im, SS_KEY_ARCHITECTURE, cJSON_CreateString(normed));
    return SS_OK;
}

static void warn_of_mtp(const ss_hf *im)
{
    static const char *const names[] = {"num_nextn_predict_layers", "num_mtp_modules"};
    for (int i = 0; i < SS_COUNT(names); i++)
        if (ss_json_real(im->config, names[i], 0) > 0)
            SS_HF_WARN(im, "%s is not taken over, as in Transformers; model.mtp_layers trains them",
                       names[i]);
}

int ss_hf_read_experts(const ss_hf *im, ss_error *err)
{
    if (ss_json_get(im->family, "needs") == NULL)
        return refuse_experts(im, err);
    if (ss_hf_get(im, SS_KEY_EXPERTS) == 0)
        return ss_invalid(err, "%s needs its number of experts, such as \"num_experts\"",
                          im->model_type);
    SS_TRY(read_widths(im, err));
    SS_TRY(read_dense_layers(im, err));
    SS_TRY(read_groups(im, err));
    warn_of_mtp(im);
    double chunk = ss_json_real(im->config, "attention_chunk_size", 0);
    if (chunk > 0)
        SS_HF_WARN(
            im,
            "attention_chunk_size is not simulated, so a train.seq_len above %.0f takes too long",
            chunk);
    return read_attention(im, err);
}
