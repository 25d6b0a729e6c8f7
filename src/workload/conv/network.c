#include "workload/conv/network.h"

#include "base/checked.h"

#include <inttypes.h>

enum { LARGEST_EXTENT = 1 << 30, CONVS_PER_MODULE = 2 };

const char *const ss_layer_names[] = {"conv", "pool", "upsample", "global_pool", "norm", "relu",
                                      "save", "swap", "join",     "add",         NULL};

double ss_conv_flops(const ss_conv_layer *layer, const ss_shape *input, const ss_shape *output)
{
    const ss_shape *swept = layer->windows[0].is_transposed ? input : output;
    double flops = 2 * (double)swept->extent[SS_BATCH_DIM] * (double)layer->in_channels *
                   (double)layer->out_channels / (double)layer->groups;
    for (int dim = SS_FIRST_SPATIAL_DIM; dim < swept->dims; dim++)
        flops *=
            (double)swept->extent[dim] * (double)layer->windows[dim - SS_FIRST_SPATIAL_DIM].kernel;
    return flops;
}

int ss_unmatched_dim(const ss_conv_layer *layer, const ss_shape *a, const ss_shape *b)
{
    int first = layer->op == SS_LAYER_ADD ? SS_CHANNEL_DIM : SS_FIRST_SPATIAL_DIM;
    for (int dim = first; dim < a->dims; dim++)
        if (a->extent[dim] != b->extent[dim])
            return dim;
    return -1;
}

static void add_params(const ss_net_builder *b, ss_conv_layer *layer)
{
    int64_t in = layer->in_channels, out = layer->out_channels;
    ss_shape weight = layer->op == SS_LAYER_NORM        ? SS_SHAPE(out)
                      : layer->windows[0].is_transposed ? SS_SHAPE(in, out / layer->groups)
                                                        : SS_SHAPE(out, in / layer->groups);
    for (int dim = SS_FIRST_SPATIAL_DIM; layer->op == SS_LAYER_CONV && dim < b->shape.dims; dim++)
        weight.extent[weight.dims++] = layer->windows[dim - SS_FIRST_SPATIAL_DIM].kernel;
    ss_params_add(&layer->params, b->pool, "weight", weight);
    if (layer->has_bias || layer->op == SS_LAYER_NORM)
        ss_params_add(&layer->params, b->pool, "bias", SS_SHAPE(out));
    b->net->parameters = ss_add(b->net->parameters, ss_params_elements(&layer->params));
}

static const char *shape_text(ss_pool *pool, const ss_shape *shape)
{
    return ss_json_print(pool, ss_json_own(pool, ss_shape_to_json(shape)));
}

static int merge(ss_net_builder *b, const ss_conv_layer *layer, ss_error *err)
{
    const ss_shape *saved = &b->saved[--b->saved_count].shape;
    bool is_add = layer->op == SS_LAYER_ADD;
    if (ss_unmatched_dim(layer, &b->shape, saved) >= 0)
        return ss_invalid(err, "%s needs equal %s, but the tensor is %s and %s saved %s; %s",
                          ss_layer_names[layer->op], is_add ? "shapes" : "extents",
                          shape_text(b->pool, &b->shape), b->saved[b->saved_count].layer,
                          shape_text(b->pool, saved),
                          is_add ? "to project the saved one, put swap and a conv before the add"
                                 : "check the padding, and that no odd extent is halved");
    b->shape.extent[SS_CHANNEL_DIM] += is_add ? 0 : saved->extent[SS_CHANNEL_DIM];
    if (b->shape.extent[SS_CHANNEL_DIM] > LARGEST_EXTENT)
        return ss_invalid(err, "the join is above the limit of 2^30 channels");
    return SS_OK;
}

static int use_stack(ss_net_builder *b, const ss_conv_layer *layer, ss_error *err)
{
    if (layer->op == SS_LAYER_SAVE && b->saved_count == SS_MAX_SAVED)
        return ss_invalid(err, "more than the limit of %d tensors are saved at once", SS_MAX_SAVED);
    if (layer->op != SS_LAYER_SAVE && b->saved_count == 0)
        return ss_invalid(err, "%s finds no saved tensor; put a save before it",
                          ss_layer_names[layer->op]);
    if (ss_merges(layer))
        return merge(b, layer, err);
    ss_shape current = b->shape;
    if (layer->op == SS_LAYER_SWAP)
        b->shape = b->saved[--b->saved_count].shape;
    b->saved[b->saved_count].shape = current;
    b->saved[b->saved_count++].layer = layer->name;
    return SS_OK;
}

static int resize(ss_shape *shape, const ss_conv_layer *layer, ss_error *err)
{
    for (int dim = SS_FIRST_SPATIAL_DIM; dim < shape->dims; dim++) {
        const ss_conv_window *window = &layer->windows[dim - SS_FIRST_SPATIAL_DIM];
        int64_t extent = ss_has_windows(layer) ? ss_output_extent(window, shape->extent[dim]) : 1;
        if (extent < 1 || extent > LARGEST_EXTENT)
            return ss_invalid(
                err, "dimension %d goes from extent %" PRId64 " to %" PRId64 "; expected 1 to 2^30",
                dim, shape->extent[dim], extent);
        shape->extent[dim] = extent;
    }
    return SS_OK;
}

int ss_net_add(ss_net_builder *b, ss_conv_layer layer, ss_error *err)
{
    ss_shape input = b->shape;
    if (layer.op >= SS_LAYER_SAVE)
        SS_TRY(use_stack(b, &layer, err));
    if (layer.op == SS_LAYER_CONV)
        b->shape.extent[SS_CHANNEL_DIM] = layer.out_channels;
    layer.in_channels = input.extent[SS_CHANNEL_DIM];
    layer.out_channels = b->shape.extent[SS_CHANNEL_DIM];
    layer.groups = ss_max(layer.groups, 1);
    if (layer.in_channels % layer.groups != 0 || layer.out_channels % layer.groups != 0)
        return ss_invalid(err,
                          "groups %" PRId64 " must divide the %" PRId64 " input and %" PRId64
                          " output channels",
                          layer.groups, layer.in_channels, layer.out_channels);
    if (ss_has_windows(&layer) || layer.op == SS_LAYER_GLOBAL_POOL)
        SS_TRY(resize(&b->shape, &layer, err));
    if (layer.op == SS_LAYER_CONV || layer.op == SS_LAYER_NORM)
        add_params(b, &layer);
    if (layer.op == SS_LAYER_CONV)
        b->net->forward_flops += ss_conv_flops(&layer, &input, &b->shape);
    SS_PUSH(b->pool, b->net->layers, layer);
    return SS_OK;
}

/* Whether the layer forks the network, or takes it to another level. */
static bool opens_module(const ss_conv_layer *layer)
{
    return layer->op == SS_LAYER_SAVE || layer->op == SS_LAYER_POOL ||
           layer->op == SS_LAYER_GLOBAL_POOL || layer->windows[0].is_transposed;
}

/* The add that closes a plain residual block from this save; else the save itself. */
static const ss_conv_layer *end_of_residual(const ss_conv_layer *save, const ss_conv_layer *end)
{
    const ss_conv_layer *layer = save + 1;
    while (layer < end && !ss_merges(layer) && layer->op != SS_LAYER_SAVE &&
           !layer->windows[0].is_transposed)
        layer++;
    return layer < end && layer->op == SS_LAYER_ADD ? layer : save;
}

static void mark_modules(ss_convnet *net)
{
    ss_conv_layer *first = net->layers.items, *end = first + net->layers.count;
    const ss_conv_layer *unbroken_until = first;
    int convs = 0;
    for (ss_conv_layer *layer = first; layer < end; layer++) {
        bool is_conv = layer->op == SS_LAYER_CONV && !opens_module(layer);
        if (layer > unbroken_until && layer[-1].op != SS_LAYER_SAVE &&
            (opens_module(layer) || (is_conv && convs >= CONVS_PER_MODULE))) {
            layer[-1].ends_module = true;
            convs = 0;
        }
        convs += is_conv;
        if (layer->op == SS_LAYER_SAVE)
            unbroken_until = end_of_residual(layer, end);
    }
    end[-1].ends_module = true;
}

int ss_net_finish(ss_net_builder *b, ss_error *err)
{
    if (b->saved_count > 0)
        return ss_invalid(
            err, "model.%s: the tensor saved here is never used; expected a later join or add",
            b->saved[b->saved_count - 1].layer);
    mark_modules(b->net);
    return ss_check_parameter_count(b->net->parameters, err);
}
