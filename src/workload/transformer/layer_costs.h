/* The work and activation bytes of a transformer's parts, for one micro-batch on one rank.
 */
#ifndef SS_WORKLOAD_TRANSFORMER_LAYER_COSTS_H
#define SS_WORKLOAD_TRANSFORMER_LAYER_COSTS_H

#include "cost/work.h"
#include "train/settings.h"
#include "workload/transformer/model.h"

typedef struct {
    const ss_devices *gpus;
    const ss_constants *k;
    const ss_transformer *model;
    ss_local_widths local;
    double batch, seq_len, tokens; /* tokens on this rank */
    double tp, outer_split;        /* ranks that split the norms and residuals */
    double element_bytes;
    ss_dtype dtype, linear_dtype;
    bool is_flash, is_compiled, has_loss;
} ss_layer_setting;

/* The attention or the MLP: a matmul in, what lies between, and a matmul out. */
typedef struct {
    ss_layer_work in, core, out, elementwise;
} ss_half_layer;

ss_half_layer ss_attention_half(const ss_layer_setting *setting, bool has_window);
ss_half_layer ss_mlp_half(const ss_layer_setting *setting);

/* The forward kernels that backward runs again. */
ss_half_layer ss_redone_half(const ss_half_layer *half, ss_redo redo, bool is_attention);

ss_layer_work ss_embedding_work(const ss_layer_setting *setting);
ss_layer_work ss_head_work(const ss_layer_setting *setting);

/* What a layer keeps for backward, and what the head does. */
double ss_layer_saved_bytes(const ss_layer_setting *setting, ss_redo redo);
double ss_head_saved_bytes(const ss_layer_setting *setting);

/* The residual stream, whole. */
double ss_hidden_bytes(const ss_layer_setting *setting);

#endif
