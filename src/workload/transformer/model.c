#include "workload/transformer/model.h"

#include "base/checked.h"

#include <inttypes.h>

typedef struct ss_architecture {
    int norms; /* per layer; 0 if they have no weights */
    enum { NO_QK_NORM, QK_NORM_PER_HEAD, QK_NORM_FULL } qk_norm;
    bool has_biases;        /* on every matrix and norm of a layer */
    bool has_qkv_bias;      /* on those alone */
    bool lacks_output_bias; /* whatever model.attention_bias says */
    bool has_head_bias, fuses_qkv, fuses_gate;
    bool has_post_norms; /* in place of those before the attention and the MLP */
    bool is_gemma;       /* its norms scale in fp32 */
    bool caps_logits;
    bool is_transposed; /* matrices are stored [in, out] */
} architecture;

/* In the order of the words of model.architecture. */
static const architecture architectures[] = {
    {.norms = 2},                                                               /* llama */
    {.norms = 2, .has_qkv_bias = true},                                         /* qwen2 */
    {.norms = 2, .qk_norm = QK_NORM_PER_HEAD},                                  /* qwen3 */
    {.norms = 4, .is_gemma = true, .caps_logits = true},                        /* gemma2 */
    {.norms = 4, .is_gemma = true, .qk_norm = QK_NORM_PER_HEAD},                /* gemma3 */
    {.norms = 1, .has_biases = true, .has_head_bias = true},                    /* phi */
    {.norms = 2, .fuses_qkv = true, .fuses_gate = true},                        /* phi3 */
    {.norms = 0},                                                               /* olmo */
    {.norms = 2, .qk_norm = QK_NORM_FULL, .has_post_norms = true},              /* olmo2 */
    {.norms = 2, .has_biases = true, .fuses_qkv = true, .is_transposed = true}, /* gpt2 */
    {.norms = 2, .has_biases = true, .fuses_qkv = true},                        /* gpt_neox */
    {.norms = 2, .lacks_output_bias = true, .fuses_gate = true},                /* glm */
    {.norms = 4, .lacks_output_bias = true, .fuses_gate = true},                /* glm4 */
    {.norms = 1},                                                               /* cohere */
    {.norms = 2, .has_biases = true},                                           /* starcoder2 */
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

int ss_transformer_read(ss_transformer *out, ss_scenario *scenario, ss_error *err)
{
    SS_TRY(derive_widths(scenario, err));
    const architecture *kind = &architectures[ss_choice(scenario, SS_KEY_ARCHITECTURE)];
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
        .is_full = full_attention_layers(scenario),
        .is_gated = ss_flag(scenario, SS_KEY_GATED_MLP),
        .is_tied = ss_flag(scenario, SS_KEY_TIED_EMBEDDINGS),
        .has_attention_bias = flag_or(scenario, SS_KEY_ATTENTION_BIAS, kind->has_biases),
        .has_mlp_bias = flag_or(scenario, SS_KEY_MLP_BIAS, kind->has_biases),
        .architecture = kind,
    };
    return ss_check_parameter_count(ss_transformer_parameters(scenario->pool, out), err);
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
    return (ss_local_widths){model->heads / tp, model->heads / tp * model->head_dim,
                             ss_ceil_div(model->kv_heads, tp) * model->head_dim,
                             ss_ceil_div(model->ffn, tp), ss_ceil_div(model->vocab, tp)};
}

typedef struct {
    ss_pool *pool;
    const ss_transformer *model;
    ss_params params;
    ss_matrices matrices;
    bool is_in_mlp;
} lister;

/* Column-parallel matrices have their outputs cut, row-parallel ones their inputs. */
typedef enum { CUT_OUTPUTS, CUT_INPUTS } matrix_cut;

static void add_matrix(lister *l, const char *name, int64_t width, matrix_cut cut, int64_t copies,
                       bool has_bias)
{
    int64_t hidden = l->model->hidden;
    int tp_dim = (cut == CUT_INPUTS) != l->model->architecture->is_transposed;
    ss_shape shape = tp_dim == 0 ? SS_SHAPE(width, hidden) : SS_SHAPE(hidden, width);
    SS_PUSH(l->pool, l->params, (ss_param){name, shape, tp_dim, copies, .is_linear = true});
    if (cut == CUT_OUTPUTS)
        SS_PUSH(
            l->pool, l->matrices,
            (ss_matrix){name, l->is_in_mlp ? SS_MLP_IN : SS_ATTENTION_IN, hidden, width, copies});
    else
        SS_PUSH(
            l->pool, l->matrices,
            (ss_matrix){name, l->is_in_mlp ? SS_MLP_OUT : SS_ATTENTION_OUT, width, hidden, copies});
    if (has_bias)
        SS_PUSH(l->pool, l->params,
                (ss_param){ss_format(l->pool, "%s.bias", name),
                           SS_SHAPE(cut == CUT_OUTPUTS ? width : hidden),
                           cut == CUT_OUTPUTS ? 0 : -1, .tp_copies = copies});
}

static void add_norm(lister *l, const char *name, int64_t width)
{
    ss_params_add(&l->params, l->pool, name, SS_SHAPE(width));
    if (l->model->architecture->has_biases)
        ss_params_add(&l->params, l->pool, ss_format(l->pool, "%s.bias", name), SS_SHAPE(width));
}

static void add_attention(lister *l, ss_local_widths local, int64_t tp)
{
    const ss_transformer *model = l->model;
    const architecture *kind = model->architecture;
    bool has_bias = model->has_attention_bias || kind->has_qkv_bias;
    int64_t copies = ss_ceil_div(tp, model->kv_heads);
    if (kind->fuses_qkv) {
        add_matrix(l, "wqkv", local.query + 2 * local.key, CUT_OUTPUTS, 1, has_bias);
    } else {
        add_matrix(l, "wq", local.query, CUT_OUTPUTS, 1, has_bias);
        add_matrix(l, "wk", local.key, CUT_OUTPUTS, copies, has_bias);
        add_matrix(l, "wv", local.key, CUT_OUTPUTS, copies, has_bias);
    }
    add_matrix(l, "wo", local.query, CUT_INPUTS, 1,
               model->has_attention_bias && !kind->lacks_output_bias);
    if (kind->qk_norm != NO_QK_NORM) {
        add_norm(l, "q_norm", kind->qk_norm == QK_NORM_FULL ? local.query : model->head_dim);
        add_norm(l, "k_norm", kind->qk_norm == QK_NORM_FULL ? local.key : model->head_dim);
    }
}

static lister list_layer(ss_pool *pool, const ss_transformer *model, int64_t tp)
{
    static const char *const norm_names[] = {"attention_norm", "ffn_norm", "post_attention_norm",
                                             "post_ffn_norm"};
    lister l = {.pool = pool, .model = model};
    ss_local_widths local = ss_transformer_widths(model, tp);
    add_attention(&l, local, tp);
    l.is_in_mlp = true;
    bool is_fused = model->is_gated && model->architecture->fuses_gate;
    add_matrix(&l, is_fused ? "w13" : "w1", (1 + is_fused) * local.ffn, CUT_OUTPUTS, 1,
               model->has_mlp_bias);
    add_matrix(&l, "w2", local.ffn, CUT_INPUTS, 1, model->has_mlp_bias);
    if (model->is_gated && !is_fused)
        add_matrix(&l, "w3", local.ffn, CUT_OUTPUTS, 1, model->has_mlp_bias);
    for (int i = 0; i < model->architecture->norms && i < SS_COUNT(norm_names); i++)
        add_norm(&l, norm_names[i], model->hidden);
    return l;
}

ss_params ss_layer_params(ss_pool *pool, const ss_transformer *model, int64_t tp)
{
    return list_layer(pool, model, tp).params;
}

ss_matrices ss_layer_matrices(ss_pool *pool, const ss_transformer *model, int64_t tp)
{
    return list_layer(pool, model, tp).matrices;
}

static ss_param vocab_matrix(const char *name, const ss_transformer *model, int64_t tp)
{
    return (ss_param){name, SS_SHAPE(ss_ceil_div(model->vocab, tp), model->hidden), 0, 1,
                      .is_embedding = true};
}

ss_params ss_embedding_params(ss_pool *pool, const ss_transformer *model, int64_t tp)
{
    ss_params params = {0};
    SS_PUSH(pool, params, vocab_matrix("tok_embeddings", model, tp));
    if (model->positions > 0)
        SS_PUSH(pool, params,
                (ss_param){"positions", SS_SHAPE(model->positions, model->hidden), -1, 1,
                           .is_embedding = true});
    return params;
}

ss_params ss_head_params(ss_pool *pool, const ss_transformer *model, int64_t tp, bool has_weight)
{
    lister l = {.pool = pool, .model = model};
    if (model->architecture->norms > 0)
        add_norm(&l, "norm", model->hidden);
    if (has_weight)
        SS_PUSH(pool, l.params, vocab_matrix("output", model, tp));
    if (model->architecture->has_head_bias)
        SS_PUSH(pool, l.params,
                (ss_param){"output.bias", SS_SHAPE(ss_ceil_div(model->vocab, tp)), 0, 1,
                           .is_embedding = true});
    return l.params;
}

int64_t ss_transformer_parameters(ss_pool *pool, const ss_transformer *model)
{
    ss_params layer = ss_layer_params(pool, model, 1), front = ss_embedding_params(pool, model, 1),
              back = ss_head_params(pool, model, 1, !model->is_tied);
    return ss_add(ss_mul(model->layers, ss_params_elements(&layer)),
                  ss_params_elements(&front) + ss_params_elements(&back));
}

double ss_transformer_flops_per_token(const ss_transformer *model, int64_t seq_len)
{
    ss_local_widths whole = ss_transformer_widths(model, 1);
    double hidden = (double)model->hidden, query = (double)whole.query;
    double weights = hidden * (2 * query + 2 * (double)whole.key +
                               (model->is_gated ? 3 : 2) * (double)model->ffn);
    return (double)model->layers * (2 * weights + 4 * (double)seq_len * query) +
           2 * (double)model->vocab * hidden;
}

ss_layer_parts ss_transformer_parts(const ss_transformer *model)
{
    const architecture *kind = model->architecture;
    return (ss_layer_parts){.norms = kind->norms > 0 ? kind->norms : 2,
                            .norms_output = kind->norms == 4 || kind->has_post_norms,
                            .has_qk_norms = kind->qk_norm != NO_QK_NORM,
                            .input_matrices = (kind->fuses_qkv ? 1 : 3) + 1 +
                                              (model->is_gated && !kind->fuses_gate),
                            .caps_logits = kind->caps_logits,
                            .keeps_fp32_norms = kind->is_gemma};
}

bool ss_layer_has_window(const ss_transformer *model, int64_t layer)
{
    return model->sliding_window > 0 && !model->is_full[layer];
}
