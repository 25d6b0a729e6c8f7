/* A transformer's layer, embedding and head as blocks, with their tensor and context parallelism.
 */
#ifndef SS_WORKLOAD_TRANSFORMER_BLOCKS_H
#define SS_WORKLOAD_TRANSFORMER_BLOCKS_H

#include "workload/transformer/experts/layout.h"
#include "workload/transformer/layer_costs.h"

typedef struct {
    ss_plan *plan;
    ss_layer_setting layer;
    ss_axis tp, cp;
    bool overlaps_tp, splits_backward, graphs_attention;
    bool head_has_weight; /* of its own, or as a copy of the embedding on another stage */
    bool has_own_loss;    /* the model computes it, inside the wrapper */
    const ss_expert_layout *experts; /* or NULL */
    int64_t ep_member;               /* the rank's place in its ep group */
} ss_block_maker;

/* All that tells one of a rank's layers from another. */
typedef struct {
    ss_redo redo;
    bool has_window, has_experts;
} ss_layer_variant;

const ss_block_kind *ss_layer_block(const ss_block_maker *maker, ss_layer_variant variant);
const ss_block_kind *ss_embedding_block(const ss_block_maker *maker);

/* A module of multi-token prediction, up to its layer. It then goes through the head again. */
const ss_block_kind *ss_mtp_block(const ss_block_maker *maker, bool copies_embedding);
const ss_block_kind *ss_head_block(const ss_block_maker *maker, bool is_again);
const ss_block_kind *ss_loss_block(const ss_block_maker *maker, bool is_in_model);

#endif
