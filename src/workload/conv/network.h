/*
 * A convolutional network as a list of layers, each of which works on the tensor before it.
 *
 * Branches use a stack. `save` pushes the tensor; `join` and `add` pop one and combine the two; and
 * `swap` exchanges the tensor with the top of the stack, so that layers can work on a shortcut:
 *
 *     save, pool, conv, upsample, join      one level of a U-Net
 *     save, conv, conv, swap, conv, add     a residual block with a projection
 *
 * Layers fall into modules, as a programmer would group them: a level of a U-Net, a residual block,
 * or else two convolutions with their norms and activations. A module is recomputed as a whole.
 */
#ifndef SS_WORKLOAD_CONV_NETWORK_H
#define SS_WORKLOAD_CONV_NETWORK_H

#include "scenario/scenario.h"
#include "train/params.h"
#include "workload/conv/halo.h"

/* Tensors are indexed N, C and then up to three extents, whatever their memory order. */
enum { SS_BATCH_DIM, SS_CHANNEL_DIM, SS_FIRST_SPATIAL_DIM, SS_MAX_SPATIAL_DIMS = 3 };

enum { SS_MAX_SAVED = 64 };

/* Follows the order of ss_layer_names. */
typedef enum {
    SS_LAYER_CONV,
    SS_LAYER_POOL,
    SS_LAYER_UPSAMPLE,
    SS_LAYER_GLOBAL_POOL,
    SS_LAYER_NORM,
    SS_LAYER_RELU,
    SS_LAYER_SAVE,
    SS_LAYER_SWAP,
    SS_LAYER_JOIN,
    SS_LAYER_ADD
} ss_layer_op;

extern const char *const ss_layer_names[];

typedef struct {
    ss_layer_op op;
    const char *name;
    int64_t in_channels, out_channels, groups;
    ss_conv_window windows[SS_MAX_SPATIAL_DIMS]; /* of a conv, a pool or an upsample */
    bool is_periodic[SS_MAX_SPATIAL_DIMS];
    bool has_bias, is_group_norm, ends_module;
    ss_params params;
} ss_conv_layer;

typedef struct {
    ss_shape input;
    bool input_needs_grad, is_channels_last;
    SS_VECTOR(ss_conv_layer) layers;
    int64_t parameters;
    double forward_flops; /* of the convolutions, for the whole input */
} ss_convnet;

typedef struct {
    ss_pool *pool;
    ss_convnet *net;
    ss_shape shape; /* of the whole tensor after the layers so far */
    struct {
        ss_shape shape;
        const char *layer;
    } saved[SS_MAX_SAVED];
    int saved_count;
} ss_net_builder;

/* Works out the layer's shapes and parameters. Channels and groups may be left 0. */
int ss_net_add(ss_net_builder *builder, ss_conv_layer layer, ss_error *err);

/* Refuses a tensor that is still saved, and marks the modules. */
int ss_net_finish(ss_net_builder *builder, ss_error *err);

static inline bool ss_has_windows(const ss_conv_layer *layer)
{
    return layer->op <= SS_LAYER_UPSAMPLE;
}

static inline bool ss_merges(const ss_conv_layer *layer)
{
    return layer->op == SS_LAYER_JOIN || layer->op == SS_LAYER_ADD;
}

/* The first dimension in which a join's or an add's two tensors do not match, or -1. */
int ss_unmatched_dim(const ss_conv_layer *layer, const ss_shape *a, const ss_shape *b);

double ss_conv_flops(const ss_conv_layer *layer, const ss_shape *input, const ss_shape *output);

#endif
