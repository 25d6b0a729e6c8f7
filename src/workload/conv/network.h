/* A convolutional network as a list of layers: the user's own, or ScaFFold's U-Net. */
#ifndef SS_WORKLOAD_CONV_NETWORK_H
#define SS_WORKLOAD_CONV_NETWORK_H

#include "scenario/scenario.h"
#include "train/params.h"
#include "workload/conv/halo.h"

/* Tensors are indexed N, C and then up to three extents, whatever their memory order. */
enum { SS_BATCH_DIM, SS_CHANNEL_DIM, SS_FIRST_SPATIAL_DIM, SS_MAX_SPATIAL_DIMS = 3 };

typedef enum {
    SS_LAYER_CONV,
    SS_LAYER_POOL,
    SS_LAYER_NORM,
    SS_LAYER_RELU,
    SS_LAYER_JOIN
} ss_layer_op;

typedef struct {
    ss_layer_op op;
    const char *name;
    int64_t in_channels, out_channels, groups;
    ss_window windows[SS_MAX_SPATIAL_DIMS]; /* of a conv or a pool */
    bool is_periodic, ends_module;
    ss_params params;
} ss_conv_layer;

typedef struct {
    ss_shape input;
    bool input_needs_grad, is_channels_last, has_group_norms;
    SS_VECTOR(ss_conv_layer) layers;
    int64_t parameters;
    double forward_flops; /* of the convolutions, for the whole input */
} ss_convnet;

/* Settles train.micro_batch in the scenario. */
int ss_convnet_read(ss_convnet *out, ss_scenario *scenario, ss_error *err);

double ss_conv_flops(const ss_conv_layer *layer, const ss_shape *input, const ss_shape *output);

#endif
