#include "workload/transformer/parameters.h"

#include "base/checked.h"

typedef struct {
    ss_pool *pool;
    const ss_transformer *model;
    ss_params params;
    ss_matrices matrices;
    bool is_in_mlp;
} lister;

/* Column-parallel matrices have their outputs cut, row-parallel ones their inputs. */
typedef enum { CUT_OUTPUTS, CUT_INPUTS, CUT_NOTHING } matrix_cut;

static void add_linear(lister *l, ss_matrix matrix, matrix_cut cut, bool has_bias)
{
    bool is_transposed = l->model->architecture->is_transposed;
    ss_shape shape =
        is_transposed ? SS_SHAPE(matrix.in, matrix.out) : SS_SHAPE(matrix.out, matrix.in);
    int tp_dim = cut == CUT_NOTHING ? -1 : (cut == CUT_INPUTS) != is_transposed;
    SS_PUSH(l->pool, l->params,
            (ss_param){matrix.name, shape, tp_dim, matrix.tp_copies, .is_linear = true});
    SS_PUSH(l->pool, l->matrices, matrix);
    if (has_bias)
        SS_PUSH(l->pool, l->params,
                (ss_param){ss_format(l->pool, "%s.bias", matrix.name), SS_SHAPE(matrix.out),
                           cut == CUT_OUTPUTS ? 0 : -1, .tp_copies = matrix.tp_copies});
}

/* From the residual stream to a width that is cut, or back. */
static void add_matrix(lister *l, const char *name, int64_t width, matrix_cut cut, int64_t copies,
                       bool has_bias)
{
    int64_t hidden = l->model->hidden;
    add_linear(
        l,
        cut == CUT_INPUTS
            ? (ss_matrix){name, l->is_in_mlp ? SS_MLP_OUT : SS_ATTENTION_OUT, width, hidden, copies}
            : (ss_matrix){name, l->is_in_mlp ? SS_MLP_IN : SS_ATTENTION_IN, hidden, width, copies},
        cut, has_bias);
}

static void add_norm(lister *l, const char *name, int64_t width)
{
    ss_params_add(&l->params, l->pool, name, SS_SHAPE(width));
    if (l->model->architecture->has_biases)
        ss_params_add(&l->params, l->pool, ss_format(l->pool, "%s.bias", name), SS_SHAPE(width));
}

/* Down to a latent that every tp rank has whole, and up to the rank's own heads. */
static void add_latent_inputs(lister *l, int64_t heads, bool has_bias)
{
    const ss_transformer *model = l->model;
    int64_t query = heads * (model->head_dim + model->rope_dim);
    if (model->q_rank > 0) {
        add_matrix(l, "wq_a", model->q_rank, CUT_NOTHING, 1, has_bias);
        add_norm(l, "q_latent_norm", model->q_rank);
        add_linear(l, (ss_matrix){"wq_b", SS_ATTENTION_IN, model->q_rank, query, 1}, CUT_OUTPUTS,
                   false);
    } else {
        add_matrix(l, "wq", query, CUT_OUTPUTS, 1, false);
    }
    add_matrix(l, "wkv_a", model->kv_rank + model->rope_dim, CUT_NOTHING, 1, has_bias);
    add_norm(l, "kv_latent_norm", model->kv_rank);
    add_linear(
        l, (ss_matrix){"wkv_b", SS_ATTENTION_IN, model->kv_rank, 2 * heads * model->head_dim, 1},
        CUT_OUTPUTS, false);
}

static void add_attention(lister *l, ss_local_widths local, int64_t tp)
{
    const ss_transformer *model = l->model;
    const ss_architecture *kind = model->architecture;
    bool has_bias = model->has_attention_bias || kind->has_qkv_bias;
    int64_t copies = ss_ceil_div(tp, model->kv_heads);
    if (model->kv_rank > 0) {
        add_latent_inputs(l, local.heads, has_bias);
    } else if (kind->fuses_qkv) {
        add_matrix(l, "wqkv", local.query + 2 * local.key, CUT_OUTPUTS, 1, has_bias);
    } else {
        add_matrix(l, "wq", local.query, CUT_OUTPUTS, 1, has_bias);
        add_matrix(l, "wk", local.key, CUT_OUTPUTS, copies, has_bias);
        add_matrix(l, "wv", local.key, CUT_OUTPUTS, copies, has_bias);
    }
    add_matrix(l, "wo", local.output, CUT_INPUTS, 1,
               model->has_attention_bias && !kind->lacks_output_bias);
    if (kind->has_sinks)
        SS_PUSH(l->pool, l->params, (ss_param){"sinks", SS_SHAPE(local.heads), 0, .tp_copies = 1});
    if (kind->qk_norm != SS_NO_QK_NORM) {
        add_norm(l, "q_norm", kind->qk_norm == SS_QK_NORM_FULL ? local.query : model->head_dim);
        add_norm(l, "k_norm", kind->qk_norm == SS_QK_NORM_FULL ? local.key : model->head_dim);
    }
}

static void add_mlp(lister *l, int64_t width)
{
    const ss_transformer *model = l->model;
    bool is_fused = model->is_gated && model->architecture->fuses_gate;
    l->is_in_mlp = true;
    add_matrix(l, is_fused ? "w13" : "w1", (1 + is_fused) * width, CUT_OUTPUTS, 1,
               model->has_mlp_bias);
    add_matrix(l, "w2", width, CUT_INPUTS, 1, model->has_mlp_bias);
    if (model->is_gated && !is_fused)
        add_matrix(l, "w3", width, CUT_OUTPUTS, 1, model->has_mlp_bias);
}

static lister list_layer(ss_pool *pool, const ss_transformer *model, int64_t tp, bool has_experts)
{
    static const char *const norm_names[] = {"attention_norm", "ffn_norm", "post_attention_norm",
                                             "post_ffn_norm"};
    lister l = {.pool = pool, .model = model};
    ss_local_widths local = ss_transformer_widths(model, tp);
    add_attention(&l, local, tp);
    if (has_experts)
        ss_add_router_params(&l.params, pool, &model->mixture);
    if (!has_experts || local.shared_ffn > 0)
        add_mlp(&l, has_experts ? local.shared_ffn : local.ffn);
    for (int i = 0; i < model->architecture->norms && i < SS_COUNT(norm_names); i++)
        add_norm(&l, norm_names[i], model->hidden);
    return l;
}

ss_params ss_layer_params(ss_pool *pool, const ss_transformer *model, int64_t tp, bool has_experts)
{
    return list_layer(pool, model, tp, has_experts).params;
}

ss_matrices ss_layer_matrices(ss_pool *pool, const ss_transformer *model, int64_t tp,
                              bool has_experts)
{
    return list_layer(pool, model, tp, has_experts).matrices;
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

ss_params ss_mtp_params(ss_pool *pool, const ss_transformer *model, int64_t tp)
{
    lister l = {.pool = pool, .model = model};
    add_norm(&l, "embedding_norm", model->hidden);
    add_norm(&l, "hidden_norm", model->hidden);
    add_linear(
        &l, (ss_matrix){"projection", .in = 2 * model->hidden, ss_ceil_div(model->hidden, tp), 1},
        CUT_OUTPUTS, false);
    add_norm(&l, "norm", model->hidden);
    return l.params;
}

int64_t ss_transformer_parameters(ss_pool *pool, const ss_transformer *model, int64_t experts)
{
    int64_t layers = model->layers + model->mtp_layers, with_experts = 0;
    for (int64_t layer = 0; layer < layers; layer++)
        with_experts += ss_layer_has_experts(model, layer);
    ss_params sparse = {0};
    if (with_experts > 0) {
        sparse = ss_layer_params(pool, model, 1, true);
        ss_add_expert_params(&sparse, pool, &model->mixture, experts, 1, NULL);
    }
    const struct {
        int64_t count;
        ss_params params;
    } parts[] = {{1, ss_embedding_params(pool, model, 1)},
                 {layers - with_experts, ss_layer_params(pool, model, 1, false)},
                 {with_experts, sparse},
                 {model->mtp_layers, ss_mtp_params(pool, model, 1)},
                 {1, ss_head_params(pool, model, 1, !model->is_tied)}};
    int64_t sum = 0;
    for (int i = 0; i < SS_COUNT(parts); i++)
        sum = ss_add(sum, ss_mul(parts[i].count, ss_params_elements(&parts[i].params)));
    return sum;
}

static double attention_weights(const ss_transformer *model)
{
    ss_local_widths whole = ss_transformer_widths(model, 1);
    double hidden = (double)model->hidden, output = (double)whole.output;
    if (model->kv_rank == 0)
        return hidden * (2 * output + 2 * (double)whole.key);
    double rope = (double)model->rope_dim, query = output + (double)model->heads * rope;
    double q_rank = (double)model->q_rank, kv_rank = (double)model->kv_rank;
    return (q_rank > 0 ? q_rank * (hidden + query) : hidden * query) + hidden * (kv_rank + rope) +
           (2 * kv_rank + hidden) * output;
}

/* Published MFUs of dense models ignore windows, and those of mixtures count them. */
double ss_layer_flops_per_token(const ss_transformer *model, int64_t layer, int64_t seq_len)
{
    const ss_mixture *mixture = &model->mixture;
    double matrices = model->is_gated ? 3 : 2;
    double widths = ss_layer_has_experts(model, layer)
                        ? matrices * (double)(mixture->top_k * mixture->ffn + mixture->shared_ffn) +
                              (double)mixture->experts
                        : matrices * (double)model->ffn;
    bool is_windowed = mixture->experts > 0 && ss_layer_has_window(model, layer);
    double keys = (double)(is_windowed ? ss_min(seq_len, model->sliding_window) : seq_len);
    return 2 * (attention_weights(model) + (double)model->hidden * widths) +
           4 * keys * (double)ss_transformer_widths(model, 1).query;
}

double ss_transformer_flops_per_token(const ss_transformer *model, int64_t seq_len)
{
    double hidden = (double)model->hidden, head = 2 * (double)model->vocab * hidden;
    double flops = head + (double)model->mtp_layers * (head + 4 * hidden * hidden);
    for (int64_t layer = 0; layer < model->layers + model->mtp_layers; layer++)
        flops += ss_layer_flops_per_token(model, layer, seq_len);
    return flops;
}
