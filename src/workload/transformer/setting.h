/* All that the work and the memory of a transformer's parts depend on, for one micro-batch on one
 * rank. */
#ifndef SS_WORKLOAD_TRANSFORMER_SETTING_H
#define SS_WORKLOAD_TRANSFORMER_SETTING_H

#include "cost/work.h"
#include "train/settings.h"
#include "workload/transformer/adapters.h"

/* Both follow the order of their key's words. */
typedef enum { SS_FLASH1, SS_FLASH2, SS_FLASH3, SS_CUDNN } ss_attention_kernel;
typedef enum { SS_FUSE_NOTHING, SS_FUSE_NORMS, SS_FUSE_ALL } ss_fusion;

typedef struct {
    const ss_devices *gpus;
    const ss_constants *k;
    const ss_transformer *model;
    const ss_adapters *adapters; /* NULL unless the model is frozen */
    ss_local_widths local;
    double batch, seq_len, tokens; /* tokens on this rank */
    double tp, outer_split;        /* ranks that split the norms and residuals */
    double element_bytes;
    ss_dtype dtype, linear_dtype; /* of the head and the attention, and of the other matmuls */
    ss_attention_kernel attention;
    ss_fusion fusion;
    bool is_flash, is_compiled, is_autocast, has_loss, fuses_loss, has_dropout, uses_dtensor,
        regathers_inputs;
    bool has_fp32_stream; /* embeddings and norms give fp32, as under autocast with fp32 weights */
    bool stops_early;     /* recomputing ends at the last tensor that backward needs */
    bool masks_window, has_fp32_softmax;
    bool has_experts; /* in this layer; `local.ffn` is then the shared expert's, and may be 0 */
    unsigned redone_modules;
    double loss_chunks;
    double operators;
} ss_layer_setting;

static inline bool ss_redoes(const ss_layer_setting *setting, ss_module_name module)
{
    return (setting->redone_modules >> module & 1) != 0;
}

/* Whether a listed module covers the layer's MLP, or its shared expert. */
static inline bool ss_redoes_mlp(const ss_layer_setting *setting)
{
    return ss_redoes(setting, setting->has_experts ? SS_MOE_MODULE : SS_MLP_MODULE);
}

/* Whether a layer with the sliding window computes all scores, and masks them. */
static inline bool ss_has_mask(const ss_layer_setting *setting, bool has_window)
{
    return has_window && setting->masks_window && setting->is_flash &&
           (double)setting->model->sliding_window < setting->seq_len;
}

/* Backward needs the last matmul's output only if a norm, dropout or an adapter follows it. */
static inline bool ss_may_stop_early(const ss_layer_setting *setting)
{
    return !setting->has_dropout && setting->adapters == NULL &&
           !ss_transformer_parts(setting->model).norms_output;
}

/* The setting of the head and the loss on one chunk of the tokens. */
static inline ss_layer_setting ss_loss_chunk(const ss_layer_setting *setting)
{
    ss_layer_setting chunk = *setting;
    chunk.tokens /= setting->loss_chunks;
    return chunk;
}

static inline double ss_stream_element_bytes(const ss_layer_setting *setting)
{
    return setting->has_fp32_stream && setting->element_bytes < 4 ? 4 : setting->element_bytes;
}

/* Of a token's queries, keys and values together. */
static inline double ss_qkv_width(const ss_layer_setting *setting)
{
    return (double)(2 * (setting->local.query + setting->local.key) - setting->local.output);
}

/* The residual stream, whole. */
static inline double ss_hidden_bytes(const ss_layer_setting *setting)
{
    return setting->tokens * (double)setting->model->hidden * setting->element_bytes;
}

#endif
