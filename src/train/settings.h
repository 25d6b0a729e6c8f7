/* The keys that every trained model shares, read once. */
#ifndef SS_TRAIN_SETTINGS_H
#define SS_TRAIN_SETTINGS_H

#include "scenario/scenario.h"

/* These follow the order of their key's words. */
typedef enum { SS_SYNC, SS_NO_SYNC, SS_NO_ALL_REDUCE } ss_accumulate;
typedef enum { SS_NO_OFFLOAD, SS_OFFLOAD_OPTIMIZER, SS_OFFLOAD_ALL } ss_offload;
typedef enum {
    SS_REDO_NONE,
    SS_REDO_FULL,
    SS_REDO_ATTENTION,
    SS_REDO_OP,
    SS_REDO_SAVE_QKV,
    SS_REDO_COUNT
} ss_redo;

typedef enum {
    SS_NORM_MODULE,
    SS_MOE_ACT_MODULE,
    SS_MLA_UP_MODULE,
    SS_MLP_MODULE,
    SS_MOE_MODULE,
    SS_ATTENTION_MODULE
} ss_module_name;
typedef enum { SS_NO_GRAPHS, SS_GRAPH_ATTENTION, SS_GRAPH_ALL } ss_graphs;

typedef struct {
    int64_t seq_len, micro_batch, grad_accum, global_batch;
    bool is_training, is_compiled, clips_gradients;
    bool
        is_autocast; /* weights stay in their stored type, and each matmul casts what it is given */
    bool uses_tf32, gathers_fp8, offloads_activations;
    ss_offload offload;
    ss_dtype stored_dtype, dtype, linear_dtype; /* `dtype` is what is gathered and computed with */
    int64_t element_bytes, reduce_bytes;        /* of `dtype`, and of a gradient as it is reduced */
    ss_graphs graphs;
    ss_accumulate accumulate;
    ss_redo redo;            /* what backward computes again, */
    double redone_share;     /* in this share of the layers */
    unsigned redone_modules; /* or else a bit for each of these, in all layers */
} ss_train_settings;

/* `batch_ranks` ranks each take their own samples. Settles train.grad_accum in the scenario. */
int ss_train_settings_read(ss_train_settings *out, ss_scenario *scenario, int64_t batch_ranks,
                           ss_error *err);

/* The type in which matmuls on such operands run. */
ss_dtype ss_matmul_dtype(const ss_train_settings *settings, ss_dtype operands);

/* What is redone in one layer. A share below 1 is spread evenly over the layers. */
ss_redo ss_redo_of(const ss_train_settings *settings, int64_t layer);

#endif
