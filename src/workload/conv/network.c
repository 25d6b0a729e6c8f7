#include "workload/conv/network.h"

#include "base/checked.h"
#include "io/text.h"

#include <inttypes.h>

enum { UNET_INPUT_CHANNELS = 3, UNET_FIRST_CHANNELS = 64, LARGEST_EXTENT = 1 << 30 };

static const char *const op_names[] = {"conv", "pool", "norm", "relu", "join", NULL};

typedef struct {
    ss_pool *pool;
    ss_convnet *net;
    ss_shape shape; /* of the whole tensor after the layers so far */
} stack;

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

static void add_params(const stack *s, ss_conv_layer *layer, bool has_bias)
{
    int64_t in = layer->in_channels, out = layer->out_channels;
    ss_shape weight = layer->op == SS_LAYER_NORM        ? SS_SHAPE(out)
                      : layer->windows[0].is_transposed ? SS_SHAPE(in, out / layer->groups)
                                                        : SS_SHAPE(out, in / layer->groups);
    for (int dim = SS_FIRST_SPATIAL_DIM; layer->op == SS_LAYER_CONV && dim < s->shape.dims; dim++)
        weight.extent[weight.dims++] = layer->windows[dim - SS_FIRST_SPATIAL_DIM].kernel;
    ss_params_add(&layer->params, s->pool, "weight", weight);
    if (has_bias)
        ss_params_add(&layer->params, s->pool, "bias", SS_SHAPE(out));
    s->net->parameters = ss_add(s->net->parameters, ss_params_elements(&layer->params));
}

static int add_layer(stack *s, ss_conv_layer layer, bool has_bias, ss_error *err)
{
    ss_shape input = s->shape;
    layer.name = ss_format(s->pool, "layers.%" PRId64, s->net->layers.count);
    layer.in_channels = input.extent[SS_CHANNEL_DIM];
    layer.out_channels = layer.out_channels > 0 ? layer.out_channels : layer.in_channels;
    layer.groups = ss_max(layer.groups, 1);
    if (layer.in_channels % layer.groups != 0 || layer.out_channels % layer.groups != 0)
        return ss_invalid(err,
                          "groups %" PRId64 " must divide the %" PRId64 " input and %" PRId64
                          " output channels",
                          layer.groups, layer.in_channels, layer.out_channels);
    s->shape.extent[SS_CHANNEL_DIM] = layer.out_channels;
    for (int dim = SS_FIRST_SPATIAL_DIM; layer.op <= SS_LAYER_POOL && dim < input.dims; dim++) {
        int64_t extent =
            ss_output_extent(&layer.windows[dim - SS_FIRST_SPATIAL_DIM], input.extent[dim]);
        if (extent < 1 || extent > LARGEST_EXTENT)
            return ss_invalid(
                err, "dimension %d goes from extent %" PRId64 " to %" PRId64 "; expected 1 to 2^30",
                dim, input.extent[dim], extent);
        s->shape.extent[dim] = extent;
    }
    if (layer.op == SS_LAYER_CONV || layer.op == SS_LAYER_NORM)
        add_params(s, &layer, has_bias || layer.op == SS_LAYER_NORM);
    if (layer.op == SS_LAYER_CONV)
        s->net->forward_flops += ss_conv_flops(&layer, &input, &s->shape);
    SS_PUSH(s->pool, s->net->layers, layer);
    return SS_OK;
}

/* A member that is one number, or one for each extent. */
static int read_sides(int64_t *sides, const stack *s, const cJSON *json, const char *name,
                      const int64_t *fallbacks, ss_error *err)
{
    const cJSON *value = ss_json_get(json, name);
    ss_integers given = ss_json_integers(s->pool, value);
    int extents = s->shape.dims - SS_FIRST_SPATIAL_DIM;
    if (cJSON_IsArray(value) && given.count != extents)
        return ss_invalid(err, "%s has %" PRId64 " entries; expected a number, or %d", name,
                          given.count, extents);
    for (int i = 0; i < SS_MAX_SPATIAL_DIMS; i++)
        sides[i] = given.count == 0 ? fallbacks[i] : given.items[i % given.count];
    return SS_OK;
}

static int read_windows(ss_conv_layer *layer, const stack *s, const cJSON *json, ss_error *err)
{
    static const int64_t zeros[] = {0, 0, 0}, ones[] = {1, 1, 1}, twos[] = {2, 2, 2};
    int64_t kernel[3], stride[3], padding[3], dilation[3];
    SS_TRY(read_sides(kernel, s, json, "kernel", twos, err));
    SS_TRY(read_sides(stride, s, json, "stride", layer->op == SS_LAYER_POOL ? kernel : ones, err));
    SS_TRY(read_sides(padding, s, json, "padding", zeros, err));
    SS_TRY(read_sides(dilation, s, json, "dilation", ones, err));
    for (int i = 0; i < SS_MAX_SPATIAL_DIMS; i++)
        layer->windows[i] = (ss_window){kernel[i], stride[i], padding[i], dilation[i],
                                        ss_json_flag(json, "transposed", false)};
    return SS_OK;
}

static int check_members(const cJSON *json, ss_layer_op op, ss_error *err)
{
    static const char *const of_pool[] = {"kernel", "stride", "padding", "dilation", NULL};
    if (op == SS_LAYER_CONV && (!ss_json_get(json, "out_channels") || !ss_json_get(json, "kernel")))
        return ss_invalid(err, "a conv needs out_channels and kernel");
    SS_JSON_EACH (member, json)
        if (op != SS_LAYER_CONV && !ss_equal(member->string, "op") && !cJSON_IsNull(member) &&
            (op != SS_LAYER_POOL || ss_find_word(of_pool, member->string) < 0))
            return ss_invalid(err, "a %s has no %s", op_names[op], member->string);
    return SS_OK;
}

static int read_layer(stack *s, const cJSON *json, ss_error *err)
{
    const char *op = cJSON_IsString(json) ? json->valuestring : ss_json_text(json, "op", "");
    ss_conv_layer layer = {.op = (ss_layer_op)ss_find_word(op_names, op),
                           .out_channels = ss_json_int(json, "out_channels", 0),
                           .groups = ss_json_int(json, "groups", 1),
                           .is_periodic = ss_json_flag(json, "periodic", false)};
    SS_TRY(check_members(json, layer.op, err));
    SS_TRY(read_windows(&layer, s, json, err));
    return add_layer(s, layer, ss_json_flag(json, "bias", false), err);
}

static int read_listed(stack *s, ss_scenario *scenario, ss_error *err)
{
    SS_TRY(ss_require(scenario, SS_KEY_INPUT, err));
    if (!cJSON_IsArray(ss_value(scenario, SS_KEY_LAYERS)))
        return ss_invalid(err, "model.layers: a conv model needs a list of layers, such as "
                               "[{\"op\": \"conv\", \"out_channels\": 64, \"kernel\": 3}]");
    s->shape = ss_shape_from_json(ss_value(scenario, SS_KEY_INPUT));
    ss_derive(scenario, SS_KEY_MICRO_BATCH, (double)s->shape.extent[SS_BATCH_DIM]);
    s->shape.extent[SS_BATCH_DIM] = ss_int(scenario, SS_KEY_MICRO_BATCH);
    s->net->input = s->shape;
    SS_JSON_EACH (layer, ss_value(scenario, SS_KEY_LAYERS))
        SS_TRY_IN(read_layer(s, layer, err), err, "model.layers.%" PRId64, s->net->layers.count);
    return SS_OK;
}

static ss_conv_layer cubic(ss_layer_op op, int64_t channels, ss_window window)
{
    return (ss_conv_layer){.op = op, .out_channels = channels, .windows = {window, window, window}};
}

static int add_pair(stack *s, int64_t channels, ss_error *err)
{
    for (int i = 0; i < 2; i++) {
        SS_TRY(add_layer(s, cubic(SS_LAYER_CONV, channels, (ss_window){3, 1, 1, 1, false}), false,
                         err));
        SS_TRY(add_layer(s, (ss_conv_layer){.op = SS_LAYER_NORM}, false, err));
        SS_TRY(
            add_layer(s, (ss_conv_layer){.op = SS_LAYER_RELU, .ends_module = i == 1}, false, err));
    }
    return SS_OK;
}

static int build_unet(stack *s, const ss_scenario *scenario, ss_error *err)
{
    int64_t scale = ss_int(scenario, SS_KEY_PROBLEM_SCALE), side = INT64_C(1) << scale;
    int64_t levels = scale - ss_int(scenario, SS_KEY_BOTTLENECK_SCALE),
            channels = UNET_FIRST_CHANNELS;
    if (levels < 0)
        return ss_invalid(err, "model.bottleneck_scale must be at most problem_scale, %" PRId64,
                          scale);
    s->net->input = s->shape =
        SS_SHAPE(ss_int(scenario, SS_KEY_MICRO_BATCH), UNET_INPUT_CHANNELS, side, side, side);
    SS_TRY(add_pair(s, channels, err));
    for (int64_t level = 0; level < levels; level++) {
        channels *= 2;
        SS_TRY(add_layer(s, cubic(SS_LAYER_POOL, 0, (ss_window){2, 2, 0, 1, false}), false, err));
        SS_TRY(add_pair(s, channels, err));
    }
    for (int64_t level = 0; level < levels; level++) {
        channels /= 2;
        SS_TRY(
            add_layer(s, cubic(SS_LAYER_CONV, channels, (ss_window){2, 2, 0, 1, true}), true, err));
        SS_TRY(add_layer(s, (ss_conv_layer){.op = SS_LAYER_JOIN, .out_channels = 2 * channels},
                         false, err));
        SS_TRY(add_pair(s, channels, err));
    }
    int64_t classes = ss_int(scenario, SS_KEY_CLASSES);
    return add_layer(s, cubic(SS_LAYER_CONV, classes, (ss_window){1, 1, 0, 1, false}), true, err);
}

int ss_convnet_read(ss_convnet *out, ss_scenario *scenario, ss_error *err)
{
    *out = (ss_convnet){.input_needs_grad = ss_flag(scenario, SS_KEY_INPUT_GRAD),
                        .is_channels_last = ss_flag(scenario, SS_KEY_CHANNELS_LAST),
                        .has_group_norms = scenario->workload == SS_UNET};
    stack s = {.pool = scenario->pool, .net = out};
    SS_TRY(scenario->workload == SS_UNET ? build_unet(&s, scenario, err)
                                         : read_listed(&s, scenario, err));
    return ss_check_parameter_count(out->parameters, err);
}
