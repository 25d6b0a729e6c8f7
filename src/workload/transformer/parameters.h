/* A transformer's parameters, and the FLOPs that follow from them. */
#ifndef SS_WORKLOAD_TRANSFORMER_PARAMETERS_H
#define SS_WORKLOAD_TRANSFORMER_PARAMETERS_H

#include "workload/transformer/model.h"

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

/* Both leave out routed experts. In a layer that has those, the MLP is the shared expert. */
ss_matrices ss_layer_matrices(ss_pool *pool, const ss_transformer *model, int64_t tp,
                              bool has_experts);

ss_params ss_layer_params(ss_pool *pool, const ss_transformer *model, int64_t tp, bool has_experts);
ss_params ss_embedding_params(ss_pool *pool, const ss_transformer *model, int64_t tp);

/* A tied head has a weight of its own only on another pipeline stage than the embedding's. */
ss_params ss_head_params(ss_pool *pool, const ss_transformer *model, int64_t tp, bool has_weight);

/* What a module of multi-token prediction has beside its layer. */
ss_params ss_mtp_params(ss_pool *pool, const ss_transformer *model, int64_t tp);

/* With so many of each layer's routed experts: all of them, or those that one token uses. */
int64_t ss_transformer_parameters(ss_pool *pool, const ss_transformer *model, int64_t experts);

/* Forward FLOPs as MFU counts them: attention without causal halving, and no recomputing. */
double ss_layer_flops_per_token(const ss_transformer *model, int64_t layer, int64_t seq_len);
double ss_transformer_flops_per_token(const ss_transformer *model, int64_t seq_len);

#endif
