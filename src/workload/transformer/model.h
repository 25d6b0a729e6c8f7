/* A transformer's dimensions. */
#ifndef SS_WORKLOAD_TRANSFORMER_MODEL_H
#define SS_WORKLOAD_TRANSFORMER_MODEL_H

#include "workload/transformer/experts/mixture.h"

/* What a word of model.architecture says about a layer. */
typedef struct {
    int norms; /* per layer; 0 if they have no weights */
    enum { SS_NO_QK_NORM, SS_QK_NORM_PER_HEAD, SS_QK_NORM_FULL } qk_norm;
    bool has_biases;        /* on every matrix and norm of a layer */
    bool has_qkv_bias;      /* on those alone */
    bool lacks_output_bias; /* whatever model.attention_bias says */
    bool has_head_bias, fuses_qkv, fuses_gate;
    bool has_post_norms; /* in place of those before the attention and the MLP */
    bool is_gemma;       /* its norms scale in fp32 */
    bool caps_logits;
    bool is_transposed; /* matrices are stored [in, out] */
    bool has_sinks;     /* a learned score for each head, beside those of the keys */
    bool gates_shared;  /* a learned scalar weighs the shared expert */
} ss_architecture;

typedef struct {
    int64_t layers, hidden, heads, kv_heads, head_dim, ffn, vocab, positions;
    int64_t sliding_window; /* 0 for none */
    const bool *is_full;    /* per layer: whether it goes without the window */
    bool is_gated, is_tied, has_attention_bias, has_mlp_bias;
    int64_t kv_rank, q_rank, rope_dim; /* of latent attention (MLA), if the first is above 0 */
    int64_t mtp_layers; /* of multi-token prediction; they are numbered on from the others */
    ss_mixture mixture;
    const ss_architecture *architecture;
} ss_transformer;

/* Records in the scenario the defaults that it works out. */
int ss_transformer_read(ss_transformer *out, ss_scenario *scenario, ss_error *err);

int ss_transformer_check_tp(const ss_transformer *model, int64_t tp, ss_error *err);

/* The widths that one of `tp` ranks computes. */
typedef struct {
    int64_t heads;
    int64_t query,
        key; /* the mean of the queries' and the output's; of the keys' and the values' */
    int64_t output, ffn, shared_ffn, vocab;
} ss_local_widths;

ss_local_widths ss_transformer_widths(const ss_transformer *model, int64_t tp);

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
bool ss_layer_has_experts(const ss_transformer *model, int64_t layer);

#endif
