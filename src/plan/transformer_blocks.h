/* A transformer's layer, embedding and head as blocks, with their tensor and context parallelism.
 */
#ifndef SS_PLAN_TRANSFORMER_BLOCKS_H
#define SS_PLAN_TRANSFORMER_BLOCKS_H

#include "model/layer_costs.h"
#include "plan/stage.h"

const ss_block_kind *ss_layer_block(ss_plan *plan, const ss_layer_setting *setting, ss_redo redo,
                                    bool has_window);
const ss_block_kind *ss_embedding_block(ss_plan *plan, const ss_layer_setting *setting);
const ss_block_kind *ss_head_block(ss_plan *plan, const ss_layer_setting *setting);

#endif
