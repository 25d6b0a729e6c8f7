/*
 * The routed experts' part of a layer's block. Forward is:
 *
 *     router, sort | counts | host waits | to experts | grouped matmuls | from experts | sum
 *
 * The sizes of the exchanges depend on the router, so the host must see the counts before it can
 * issue them, and loses its lead over the GPU. Backward mirrors this, and reuses the counts.
 */
#ifndef SS_WORKLOAD_TRANSFORMER_EXPERTS_ROUTED_H
#define SS_WORKLOAD_TRANSFORMER_EXPERTS_ROUTED_H

#include "workload/transformer/experts/costs.h"

/* For the ranks that are this member of their ep group. */
ss_routed ss_routed_on(ss_plan *plan, const ss_layer_setting *layer, const ss_expert_layout *layout,
                       int64_t member);

ss_routed_redo ss_routed_redo_of(const ss_layer_setting *layer, ss_redo redo);

/* Each appends to the block's operations. */
void ss_add_routed_forward(ss_block_kind *kind, const ss_routed *routed);
void ss_add_routed_redo(ss_block_kind *kind, const ss_routed *routed);
void ss_add_routed_backward(ss_block_kind *kind, const ss_routed *routed);

/* Adds the parameters, and the activations to those that the block has. */
void ss_add_routed_tensors(ss_block_kind *kind, const ss_routed *routed);

#endif
