/*
 * What PyTorch's pipelines do with FSDP's weights, as actions among a rank's own.
 *
 * Backward neither frees weights nor reduces gradients. A stage's gradients are all reduced after
 * its last backward. Plain GPipe and 1F1B leave gathering to the first forward. The others look
 * ahead to the next three stages in the list, free any other, and gather those whole. So a rank
 * with stages 0 and 2 runs
 *
 *     0UNSHARD 2UNSHARD 0F0 2F0 2B0 2REDUCE_GRAD 2RESHARD 0B0 0REDUCE_GRAD 0RESHARD
 *
 * and one with more than three stages gathers each of them again and again.
 */
#ifndef SS_TRAIN_PIPELINE_SHARDING_H
#define SS_TRAIN_PIPELINE_SHARDING_H

#include "train/pipeline/pipeline.h"

ss_actions ss_with_sharding(ss_pool *pool, const ss_pipeline *pipeline, const ss_actions *passes);

#endif
