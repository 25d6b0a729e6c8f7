#include "workload/transformer/model.h"

#include "base/checked.h"
#include "scenario/idle_keys.h"

#include <inttypes.h>

/* In the order of the words of model.architecture. */
static const ss_architecture architectures[] = {
    {.norms = 2},                                                               /* llama */
    {.norms = 2, .has_qkv_bias = true, .gates_shared = true},                   /* qwen2 */
    {.norms = 2, .qk_norm = SS_QK_NORM_PER_HEAD},                               /* qwen3 */
    {.norms = 4, .is_gemma = true, .caps_logits = true},                        /* gemma2 */
    {.norms = 4, .is_gemma = true, .qk_norm = SS_QK_NORM_PER_HEAD},             /* gemma3 */
    {.norms = 1, .has_biases = true, .has_head_bias = true},                    /* phi */
    {.norms = 2, .fuses_qkv = true, .fuses_gate = true},                        /* phi3 */
    {.norms = 0},                                                               /* olmo */
    {.norms = 2, .qk_norm = SS_QK_NORM_FULL, .has_post_norms = true},           /* olmo2 */
    {.norms = 2, .has_biases = true, .fuses_qkv = true, .is_transposed = true}, /* gpt2 */
    {.norms = 2, .has_biases = true, .fuses_qkv = true},                        /* gpt_neox */
    {.norms = 2, .lacks_output_bias = true, .fuses_gate = true},                /* glm */
    {.norms = 4, .lacks_output_bias = true, .fuses_gate = true},                /* glm4 */
    {.norms = 1},                                                               /* cohere */
    {.norms = 2, .has_biases = true},                                           /* starcoder2 */
    {.norms = 2, .qk_norm = SS_QK_NORM_FULL},                                   /* olmoe */
    {.norms = 2,
     .qk_norm = SS_QK_NORM_PER_HEAD,
     .lacks_output_bias = true,
     .fuses_gate = true},                                /* glm4_moe */
    {.norms = 2, .fuses_gate = true, .has_sinks = true}, /* gpt_oss */
};

static bool flag_or(const ss_scenario *scenario, ss_key key, bool fallback)
{
    return ss_value(scenario, key) != NULL ? ss_flag(scenario, key) : fallback;
}

static int derive_widths(ss_scenario *scenario, ss_error *err)
{
    static const ss_key needed[] = {SS_KEY_LAYERS, SS_KEY_HIDDEN, SS_KEY_HEADS, SS_KEY_VOCAB};
    for (int i = 0; i < SS_COUNT(needed); i++)
        SS_TRY(ss_require(scenario, needed[i], err));
    if (ss_int(scenario, SS_KEY_LAYERS) == 0)
        return ss_invalid(err, "model.layers: a transformer takes a number of layers, not a list");
    int64_t hidden = ss_int(scenario, SS_KEY_HIDDEN), heads = ss_int(scenario, SS_KEY_HEADS);
    if (hidden % heads != 0 && !ss_given(scenario, SS_KEY_HEAD_DIM))
        return ss_invalid(err,
                          "model.heads %" PRId64 " does not divide model.hidden %" PRId64
                          "; give model.head_dim",
                          heads, hidden);
    ss_derive(scenario, SS_KEY_HEAD_DIM, (double)hidden / (double)heads);
    ss_derive(scenario, SS_KEY_KV_HEADS, (double)heads);
    ss_derive(scenario, SS_KEY_FFN, 4 * (double)hidden);
    if (heads % ss_int(scenario, SS_KEY_KV_HEADS) != 0)
        return ss_invalid(err, "model.kv_heads %" PRId64 " does not divide model.heads %" PRId64,
                          ss_int(scenario, SS_KEY_KV_HEADS), heads);
    return SS_OK;
}

static const bool *full_attention_layers(const ss_scenario *scenario)
{
    int64_t layers = ss_int(scenario, SS_KEY_LAYERS);
    int64_t every = ss_int(scenario, SS_KEY_FULL_ATTENTION_EVERY);
    bool *is_full = SS_NEW(scenario->pool, bool, layers);
    for (int64_t layer = every - 1; every > 0 && layer < layers; layer += every)
        is_full[layer] = true;
    SS_JSON_EACH (layer, ss_value(scenario, SS_KEY_FULL_ATTENTION_LAYERS)) {
        if (layer->valueint < layers)
            is_full[layer->valueint] = true;
        else
            ss_note(scenario, "model.full_attention_layers names layers past model.layers");
    }
    return is_full;
}

/* Training expands the latent into a key and a value for every head. */
static void read_latent_attention(ss_transformer *model, const ss_scenario *scenario)
{
    SS_KEYS_NEED(scenario, model->kv_rank > 0, "model.kv_rank", SS_KEY_Q_RANK, SS_KEY_ROPE_DIM);
    if (model->kv_rank == 0)
        return;
    if (model->kv_heads != model->heads)
        ss_note(scenario, "model.kv_heads has no effect with model.kv_rank");
    model->kv_heads = model->heads;
    model->q_rank = ss_int(scenario, SS_KEY_Q_RANK);
    model->rope_dim = ss_int(scenario, SS_KEY_ROPE_DIM);
}

int ss_transformer_read(ss_transformer *out, ss_scenario *scenario, ss_error *err)
{
    SS_TRY(derive_widths(scenario, err));
    const ss_architecture *kind = &architectures[ss_choice(scenario, SS_KEY_ARCHITECTURE)];
    *out = (ss_transformer){
        .layers = ss_int(scenario, SS_KEY_LAYERS),
        .hidden = ss_int(scenario, SS_KEY_HIDDEN),
        .heads = ss_int(scenario, SS_KEY_HEADS),
        .kv_heads = ss_int(scenario, SS_KEY_KV_HEADS),
        .head_dim = ss_int(scenario, SS_KEY_HEAD_DIM),
        .ffn = ss_int(scenario, SS_KEY_FFN),
        .vocab = ss_int(scenario, SS_KEY_VOCAB),
        .positions = ss_int(scenario, SS_KEY_POSITIONS),
        .sliding_window = ss_int(scenario, SS_KEY_SLIDING_WINDOW),
        .kv_rank = ss_int(scenario, SS_KEY_KV_RANK),
        .mtp_layers = ss_int(scenario, SS_KEY_MTP_LAYERS),
        .is_full = full_attention_layers(scenario),
        .is_gated = ss_flag(scenario, SS_KEY_GATED_MLP),
        .is_tied = ss_flag(scenario, SS_KEY_TIED_EMBEDDINGS),
        .has_attention_bias = flag_or(scenario, SS_KEY_ATTENTION_BIAS, kind->has_biases),
        .has_mlp_bias = flag_or(scenario, SS_KEY_MLP_BIAS, kind->has_biases),
        .architecture = kind,
    };
    read_latent_attention(out, scenario);
    SS_TRY(ss_mixture_read(&out->mixture, scenario, err));
    out->mixture.is_gated = out->is_gated;
    out->mixture.has_bias = out->has_mlp_bias;
    out->mixture.fuses_gate = kind->fuses_gate;
    out->mixture.gates_shared = kind->gates_shared;
    return SS_OK;
}

int ss_transformer_check_tp(const ss_transformer *model, int64_t tp, ss_error *err)
{
    if (model->heads % tp != 0)
        return ss_invalid(err, "tp %" PRId64 " does not divide the %" PRId64 " attention heads", tp,
                          model->heads);
    if (model->kv_heads % tp != 0 && tp % model->kv_heads != 0)
        return ss_invalid(err,
                          "tp %" PRId64 " neither divides the %" PRId64
                          " key heads nor is a multiple of them",
                          tp, model->kv_heads);
    return SS_OK;
}

ss_local_widths ss_transformer_widths(const ss_transformer *model, int64_t tp)
{
    /* With more ranks than key heads, neighbours keep copies of one. */
    int64_t heads = model->heads / tp, key_heads = ss_ceil_div(model->kv_heads, tp);
    return (ss_local_widths){.heads = heads,
                             .query = heads * model->head_dim + heads * model->rope_dim / 2,
                             .key = key_heads * model->head_dim + key_heads * model->rope_dim / 2,
                             .output = heads * model->head_dim,
                             .ffn = ss_ceil_div(model->ffn, tp),
                             .shared_ffn = ss_ceil_div(model->mixture.shared_ffn, tp),
                             .vocab = ss_ceil_div(model->vocab, tp)};
}

ss_layer_parts ss_transformer_parts(const ss_transformer *model)
{
    const ss_architecture *kind = model->architecture;
    return (ss_layer_parts){.norms = kind->norms > 0 ? kind->norms : 2,
                            .norms_output = kind->norms == 4 || kind->has_post_norms,
                            .has_qk_norms = kind->qk_norm != SS_NO_QK_NORM,
                            .input_matrices = (kind->fuses_qkv ? 1 : 3) + 1 +
                                              (model->is_gated && !kind->fuses_gate),
                            .caps_logits = kind->caps_logits,
                            .keeps_fp32_norms = kind->is_gemma};
}

bool ss_layer_has_window(const ss_transformer *model, int64_t layer)
{
    return model->sliding_window > 0 && layer < model->layers && !model->is_full[layer];
}

bool ss_layer_has_experts(const ss_transformer *model, int64_t layer)
{
    return model->mixture.experts > 0 &&
           (layer >= model->layers || !model->mixture.is_dense[layer]);
}
