/* All that the work and the memory of a transformer's parts depend on, for one micro-batch on one
 * rank. */
#ifndef SS_WORKLOAD_TRANSFORMER_SETTING_H
#define SS_WORKLOAD_TRANSFORMER_SETTING_H

#include "cost/work.h"
#include "train/settings.h"
#include "workload/transformer/model.h"

/* Both follow the order of their key's words. */
typedef enum { SS_FLASH1, SS_FLASH2, SS_FLASH3, SS_CUDNN } ss_attention_kernel;
typedef enum { SS_FUSE_NOTHING, SS_FUSE_NORMS, SS_FUSE_ALL } ss_fusion;

typedef struct {
    const ss_devices *gpus;
    const ss_constants *k;
    const ss_transformer *model;
    ss_local_widths local;
    double batch, seq_len, tokens; /* tokens on this rank */
    double tp, outer_split;        /* ranks that split the norms and residuals */
    double element_bytes;
    ss_dtype dtype, linear_dtype; /* of the head and the attention, and of the other matmuls */
    ss_attention_kernel attention;
    ss_fusion fusion;
    bool is_flash, is_compiled, is_autocast, has_loss, fuses_loss, has_dropout, uses_dtensor,
        regathers_inputs;
    double operators;
} ss_layer_setting;

/* Under autocast, embeddings and norms give fp32, and so the residual stream stays in it. */
static inline double ss_stream_element_bytes(const ss_layer_setting *setting)
{
    return setting->is_autocast && setting->element_bytes < 4 ? 4 : setting->element_bytes;
}

/* The residual stream, whole. */
static inline double ss_hidden_bytes(const ss_layer_setting *setting)
{
    return setting->tokens * (double)setting->model->hidden * setting->element_bytes;
}

#endif
