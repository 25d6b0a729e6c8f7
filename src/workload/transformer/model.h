/* A dense transformer's dimensions and parameters. */
#ifndef SS_WORKLOAD_TRANSFORMER_MODEL_H
#define SS_WORKLOAD_TRANSFORMER_MODEL_H

#include "scenario/scenario.h"
#include "train/params.h"

typedef struct {
    int64_t layers, hidden, heads, kv_heads, head_dim, ffn, vocab, positions;
    int64_t sliding_window; /* 0 for none */
    const bool *is_full;    /* per layer: whether it goes without the window */
    bool is_gated, is_tied, has_attention_bias, has_mlp_bias;
    const struct ss_architecture *architecture;
} ss_transformer;

/* Records in the scenario the defaults that it works out. */
int ss_transformer_read(ss_transformer *out, ss_scenario *scenario, ss_error *err);

int ss_transformer_check_tp(const ss_transformer *model, int64_t tp, ss_error *err);

/* The widths that one of `tp` ranks computes. */
typedef struct {
    int64_t heads, query, key, ffn, vocab;
} ss_local_widths;

ss_local_widths ss_transformer_widths(const ss_transformer *model, int64_t tp);

/* A layer's four matmuls. Matrices that take one input, such as Q, K and V, are in one. */
typedef enum {
    SS_ATTENTION_IN,
    SS_ATTENTION_OUT,
    SS_MLP_IN,
    SS_MLP_OUT,
    SS_MATMULS
} ss_layer_matmul;

/* As one of `tp` ranks holds it. */
typedef struct {
    const char *name;
    ss_layer_matmul matmul;
    int64_t in, out, tp_copies;
} ss_matrix;

typedef SS_VECTOR(ss_matrix) ss_matrices;

ss_matrices ss_layer_matrices(ss_pool *pool, const ss_transformer *model, int64_t tp);

ss_params ss_layer_params(ss_pool *pool, const ss_transformer *model, int64_t tp);
ss_params ss_embedding_params(ss_pool *pool, const ss_transformer *model, int64_t tp);

/* A tied head has a weight of its own only on another pipeline stage than the embedding's. */
ss_params ss_head_params(ss_pool *pool, const ss_transformer *model, int64_t tp, bool has_weight);

int64_t ss_transformer_parameters(ss_pool *pool, const ss_transformer *model);

/* Forward FLOPs as MFU counts them: attention in full, nothing for recomputing. */
double ss_transformer_flops_per_token(const ss_transformer *model, int64_t seq_len);

/* What a layer's architecture adds to the tensors that it keeps. */
typedef struct {
    int norms; /* of the hidden width */
    bool has_qk_norms;
    int input_matrices; /* that take the normed residual stream: 5 in Llama */
    bool norms_output;  /* a norm follows the MLP, within the layer */
    bool caps_logits, keeps_fp32_norms;
} ss_layer_parts;

ss_layer_parts ss_transformer_parts(const ss_transformer *model);

bool ss_layer_has_window(const ss_transformer *model, int64_t layer);

#endif
