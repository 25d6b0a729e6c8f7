/* A transformer's layer, embedding and head as blocks, with their tensor and context parallelism.
 */
#ifndef SS_WORKLOAD_TRANSFORMER_BLOCKS_H
#define SS_WORKLOAD_TRANSFORMER_BLOCKS_H

#include "train/block.h"
#include "workload/transformer/layer_costs.h"

typedef struct {
    ss_plan *plan;
    ss_layer_setting layer;
    ss_axis tp, cp;
    bool overlaps_tp, splits_backward, graphs_attention;
    bool head_has_weight; /* of its own, or as a copy of the embedding on another stage */
    bool has_own_loss;    /* the model computes it, inside the wrapper */
} ss_block_maker;

const ss_block_kind *ss_layer_block(const ss_block_maker *maker, ss_redo redo, bool has_window);
const ss_block_kind *ss_embedding_block(const ss_block_maker *maker);
const ss_block_kind *ss_head_block(const ss_block_maker *maker);

const ss_block_kind *ss_loss_block(const ss_block_maker *maker);

#endif
