/* The kernel times and activation bytes of a transformer's parts, for one micro-batch on one rank.
 */
#ifndef SS_MODEL_LAYER_COSTS_H
#define SS_MODEL_LAYER_COSTS_H

#include "model/kernels.h"
#include "model/transformer.h"

/* In the order of the words of train.recompute. */
typedef enum {
    SS_REDO_NONE,
    SS_REDO_FULL,
    SS_REDO_ATTENTION,
    SS_REDO_OP,
    SS_REDO_SAVE_QKV,
    SS_REDO_COUNT
} ss_redo;

/* What is redone for one of `layers`; a fraction is spread evenly over them. */
ss_redo ss_redo_of(const ss_scenario *scenario, int64_t layer);

typedef struct {
    const ss_device *device;
    const ss_transformer *model;
    ss_local_widths local;
    double batch, seq_len, tokens; /* tokens on this rank */
    double tp, outer_split;        /* ranks that split the norms and residuals */
    double element_bytes;
    ss_dtype dtype, linear_dtype;
    bool is_flash, is_compiled;
} ss_layer_setting;

ss_layer_setting ss_layer_setting_of(const ss_scenario *scenario, const ss_device *device,
                                     const ss_transformer *model);

/* The attention or the MLP: a matmul in, what lies between, and a matmul out. */
typedef struct {
    ss_pass_times in, core, out, elementwise;
} ss_half_layer;

ss_half_layer ss_attention_half(const ss_layer_setting *setting, bool has_window);
ss_half_layer ss_mlp_half(const ss_layer_setting *setting);

/* The forward times of the kernels that backward runs again. */
ss_half_layer ss_redone_half(const ss_half_layer *half, ss_redo redo, bool is_attention);

ss_pass_times ss_embedding_times(const ss_layer_setting *setting);
ss_pass_times ss_head_times(const ss_layer_setting *setting, bool has_loss);

/* What a layer keeps for backward, and what the head does. */
double ss_layer_saved_bytes(const ss_layer_setting *setting, ss_redo redo);
double ss_head_saved_bytes(const ss_layer_setting *setting, bool has_loss);

/* The residual stream, whole. */
double ss_hidden_bytes(const ss_layer_setting *setting);

#endif
