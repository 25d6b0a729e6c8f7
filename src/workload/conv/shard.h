/* One rank's part of a sample on its way through the layers, and the tensors that are alive. */
#ifndef SS_WORKLOAD_CONV_SHARD_H
#define SS_WORKLOAD_CONV_SHARD_H

#include "train/block.h"
#include "train/settings.h"
#include "workload/conv/network.h"

/* A cut dimension, as one rank sees it. */
typedef struct {
    int dim;
    int64_t shards, stride; /* neighbours are `stride` ranks away */
    bool is_first, is_last;
} ss_spatial_cut;

/* This rank's part of a layer's output. */
typedef struct {
    ss_shape shape;
    int64_t element_bytes;
    const ss_conv_layer *maker; /* NULL for the network's input */
    bool needs_grad;
    bool is_kept;  /* for backward, already */
    bool is_whole; /* on every shard, as after a global pool */
} ss_activation;

typedef struct {
    ss_plan *plan;
    const ss_train_settings *train;
    const ss_convnet *net;
    ss_spatial_cut cuts[SS_MAX_SPATIAL_DIMS]; /* in the order of their exchanges */
    int cut_count;
    ss_shape input;
    ss_activation *tensor; /* after the layers so far */
    ss_activation *saved[SS_MAX_SAVED];
    int saved_count;
    int64_t passing_bytes; /* of a join, which stay alive until its module returns */
} ss_conv_shard;

int64_t ss_activation_bytes(const ss_activation *tensor);

/* Keeps the tensor for backward. Returns the memory that this adds: none the second time. */
int64_t ss_keep(ss_activation *tensor);

ss_activation *ss_last_saved(const ss_conv_shard *shard);
bool ss_is_saved(const ss_conv_shard *shard, const ss_activation *tensor);

/* Of the saved tensors that nothing else holds. `counted` is left out too, and may be NULL. */
int64_t ss_waiting_bytes(const ss_conv_shard *shard, const ss_activation *counted);

/* In backward, a saved tensor's gradient waits from its join or add back to its save. */
int64_t ss_waiting_gradient_bytes(const ss_conv_shard *shard);

#endif
