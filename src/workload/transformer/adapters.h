/*
 * LoRA: the model is frozen, and beside some of a layer's matrices two thin ones are trained.
 *
 * An adapter of rank r on an [out, in] matrix is A [r, in] and B [out, r]. With r = 16 on Llama-3
 * 8B's queries and values, that is 16 x (4096 + 4096) + 16 x (4096 + 1024) parameters a layer.
 * Tensor parallelism cuts the one of the two that lies on its matrix's cut side.
 */
#ifndef SS_WORKLOAD_TRANSFORMER_ADAPTERS_H
#define SS_WORKLOAD_TRANSFORMER_ADAPTERS_H

#include "train/step.h"
#include "workload/transformer/parameters.h"

typedef struct {
    int64_t rank;
    ss_matrices adapted;      /* on one tp rank */
    int count_in[SS_MATMULS]; /* of those, by matmul */
    ss_storage storage;
    int64_t layer_parameters; /* over all tp ranks */

    /* Frozen matrices that are expanded for each use. */
    ss_matrices quantized;
    double quantized_bytes; /* per element */
} ss_adapters;

/* With train.lora_rank, freezes the training's usual weights. Otherwise *out is NULL. */
int ss_adapters_read(const ss_adapters **out, ss_training *training, const ss_transformer *model,
                     ss_error *err);

/* Those of a layer with experts, whose MLP is the shared one. NULL stays NULL. */
const ss_adapters *ss_adapters_beside_experts(ss_pool *pool, const ss_adapters *adapters,
                                              const ss_transformer *model, int64_t tp);

/* Appends one layer's. */
void ss_add_adapter_params(ss_params *params, ss_pool *pool, const ss_adapters *adapters);

/* Has the tp ranks sum the gradients of the halves that each holds whole. */
void ss_close_adapters(ss_local_model *model, const ss_training *training,
                       const ss_adapters *adapters);

#endif
