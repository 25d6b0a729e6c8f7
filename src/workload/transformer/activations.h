/*
 * The tensors that a transformer keeps for backward, counted one by one as PyTorch keeps them.
 *
 * An eager Llama layer keeps, per token and in 16 bits: the inputs of its two norms (2h each), of
 * its matmuls (4h + 2f), attention's q, k, v, output and row sums (4q + 4k + 4a), and the gate, the
 * up projection and the activation (6f). For Llama-3 8B that is 168,064 bytes.
 */
#ifndef SS_WORKLOAD_TRANSFORMER_ACTIVATIONS_H
#define SS_WORKLOAD_TRANSFORMER_ACTIVATIONS_H

#include "program/allocator.h"
#include "workload/transformer/setting.h"

typedef struct {
    double kept_bytes; /* from forward until backward */
    double forward_scratch_bytes, backward_scratch_bytes;
} ss_activations;

ss_activations ss_layer_activations(const ss_layer_setting *setting, ss_redo redo, bool has_window);

/* With train.loss_chunks above 1, the head includes the loss. */
ss_activations ss_head_activations(const ss_layer_setting *setting);
ss_activations ss_loss_activations(const ss_layer_setting *setting);

ss_passing_blocks ss_passing_activations(const ss_layer_setting *setting);

#endif
