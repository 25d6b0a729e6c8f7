/* One layer of a convolutional network on one shard of a sample, with its halo exchanges. */
#ifndef SS_WORKLOAD_CONV_BLOCKS_H
#define SS_WORKLOAD_CONV_BLOCKS_H

#include "workload/conv/shard.h"

/* Builds the block of any layer but a save or a swap, and moves the shard on to its output. */
int ss_conv_block(ss_block_kind *out, ss_conv_shard *shard, const ss_conv_layer *layer,
                  ss_error *err);

#endif
