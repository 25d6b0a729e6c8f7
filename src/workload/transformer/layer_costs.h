/* The work of a transformer's parts, for one micro-batch on one rank.
 */
#ifndef SS_WORKLOAD_TRANSFORMER_LAYER_COSTS_H
#define SS_WORKLOAD_TRANSFORMER_LAYER_COSTS_H

#include "workload/transformer/setting.h"

/* The attention or the MLP: a matmul in, what lies between, and a matmul out. */
typedef struct {
    ss_layer_work in, core, out, elementwise;
} ss_half_layer;

bool ss_runs_flash3(const ss_device *device);

ss_half_layer ss_attention_half(const ss_layer_setting *setting, bool has_window);
ss_half_layer ss_mlp_half(const ss_layer_setting *setting);

/* The forward kernels that backward runs again: of the listed modules, or under one word. */
ss_half_layer ss_redone_modules(const ss_layer_setting *setting, const ss_half_layer *half,
                                bool is_attention);
ss_half_layer ss_redone_half(const ss_half_layer *half, ss_redo redo, bool is_attention);

/* An activation function on so many inputs; and expanding so many weights, if they are quantized.
 */
ss_layer_work ss_activation_work(const ss_layer_setting *setting, double elements);
ss_layer_work ss_expanding_work(const ss_layer_setting *setting, double elements);

/* Without the weights' gradient, if the model is frozen. */
ss_layer_work ss_unless_frozen(const ss_layer_setting *setting, ss_layer_work work);

/* A module of multi-token prediction, up to its layer. */
ss_layer_work ss_mtp_work(const ss_layer_setting *setting);

ss_layer_work ss_embedding_work(const ss_layer_setting *setting);

/* With train.loss_chunks above 1, the head includes the loss. */
ss_layer_work ss_head_work(const ss_layer_setting *setting);
ss_layer_work ss_loss_work(const ss_layer_setting *setting);

/* That the host issues for a layer's forward and backward, and for recomputing it. */
double ss_layer_operators(const ss_layer_setting *setting);
double ss_redo_operators(const ss_layer_setting *setting, ss_redo redo);
double ss_module_redo_operators(const ss_layer_setting *setting);

#endif
