/* One layer of a convolutional network on one shard of a sample, with its halo exchanges. */
#ifndef SS_WORKLOAD_CONV_BLOCKS_H
#define SS_WORKLOAD_CONV_BLOCKS_H

#include "train/block.h"
#include "train/settings.h"
#include "workload/conv/network.h"

/* A cut dimension, as one rank sees it. */
typedef struct {
    int dim;
    int64_t shards, stride; /* neighbours are `stride` ranks away */
    bool is_first, is_last;
} ss_spatial_cut;

typedef struct {
    ss_plan *plan;
    const ss_train_settings *train;
    const ss_convnet *net;
    ss_spatial_cut cuts[SS_MAX_SPATIAL_DIMS]; /* in the order of their exchanges */
    int cut_count;
    ss_shape shape;  /* of this rank's part of the tensor so far */
    bool needs_grad; /* whether that tensor does */
    bool is_kept;    /* for backward, already */
    int64_t element_bytes;
    int64_t passing_bytes; /* of a join, which stay alive until its module returns */
} ss_conv_shard;

/* Builds the layer's block, and moves the shard on to its output. */
int ss_conv_block(ss_block_kind *out, ss_conv_shard *shard, const ss_conv_layer *layer,
                  ss_error *err);

#endif
