#include "workload/conv/read.h"

#include "io/text.h"
#include "scenario/idle_keys.h"

#include <inttypes.h>

enum { UNET_INPUT_CHANNELS = 3, UNET_FIRST_CHANNELS = 64 };

/* A member that is one value, or one for each extent. Truth values count as 0 and 1. */
static int read_sides(int64_t *sides, const ss_net_builder *b, const cJSON *json, const char *name,
                      const int64_t *fallbacks, ss_error *err)
{
    const cJSON *value = ss_json_get(json, name);
    int extents = b->shape.dims - SS_FIRST_SPATIAL_DIM, count = cJSON_GetArraySize(value);
    if (cJSON_IsArray(value) && count != extents)
        return ss_invalid(err, "%s has %d entries; expected a single value, or %d", name, count,
                          extents);
    for (int i = 0; i < SS_MAX_SPATIAL_DIMS; i++) {
        const cJSON *side = cJSON_IsArray(value) ? cJSON_GetArrayItem(value, i % count) : value;
        sides[i] = cJSON_IsNumber(side) ? (int64_t)side->valuedouble
                   : cJSON_IsBool(side) ? cJSON_IsTrue(side)
                                        : fallbacks[i];
    }
    return SS_OK;
}

/* An upsample has the shape of a transposed convolution whose kernel and stride are its factor. */
static int read_windows(ss_conv_layer *layer, const ss_net_builder *b, const cJSON *json,
                        ss_error *err)
{
    static const int64_t zeros[] = {0, 0, 0}, ones[] = {1, 1, 1}, twos[] = {2, 2, 2};
    int64_t kernel[3], stride[3], padding[3], dilation[3], periodic[3];
    bool upsamples = layer->op == SS_LAYER_UPSAMPLE;
    SS_TRY(read_sides(kernel, b, json, upsamples ? "scale_factor" : "kernel", twos, err));
    SS_TRY(read_sides(stride, b, json, "stride", layer->op == SS_LAYER_CONV ? ones : kernel, err));
    SS_TRY(read_sides(padding, b, json, "padding", zeros, err));
    SS_TRY(read_sides(dilation, b, json, "dilation", ones, err));
    SS_TRY(read_sides(periodic, b, json, "periodic", zeros, err));
    for (int i = 0; i < SS_MAX_SPATIAL_DIMS; i++) {
        ss_conv_window *window = &layer->windows[i];
        *window = (ss_conv_window){kernel[i],
                                   stride[i],
                                   padding[i],
                                   dilation[i],
                                   .is_transposed = ss_json_flag(json, "transposed", upsamples),
                                   .is_same = ss_equal(ss_json_text(json, "padding", ""), "same")};
        if (window->is_same)
            window->padding = ss_same_padding(window);
        layer->is_periodic[i] = periodic[i];
    }
    return SS_OK;
}

static int check_members(const cJSON *json, ss_layer_op op, ss_error *err)
{
    static const char *const members[SS_LAYER_ADD + 1][10] = {
        [SS_LAYER_CONV] = {"out_channels", "kernel", "stride", "padding", "dilation", "groups",
                           "periodic", "transposed", "bias"},
        [SS_LAYER_POOL] = {"kernel", "stride", "padding", "dilation"},
        [SS_LAYER_UPSAMPLE] = {"scale_factor"},
        [SS_LAYER_NORM] = {"groups"}};
    if (op == SS_LAYER_CONV && (!ss_json_get(json, "out_channels") || !ss_json_get(json, "kernel")))
        return ss_invalid(err, "a conv needs out_channels and kernel");
    SS_JSON_EACH (member, json) {
        if (ss_equal(member->string, "op") || cJSON_IsNull(member) ||
            ss_find_word(members[op], member->string) >= 0)
            continue;
        return ss_invalid(err, "%s %s has no %s%s",
                          op == SS_LAYER_ADD || op == SS_LAYER_UPSAMPLE ? "an" : "a",
                          ss_layer_names[op], member->string,
                          op == SS_LAYER_UPSAMPLE ? "; expected scale_factor" : "");
    }
    return SS_OK;
}

static int read_layer(ss_net_builder *b, const cJSON *json, ss_error *err)
{
    const char *op = cJSON_IsString(json) ? json->valuestring : ss_json_text(json, "op", "");
    ss_conv_layer layer = {.op = (ss_layer_op)ss_find_word(ss_layer_names, op),
                           .name = ss_format(b->pool, "layers.%" PRId64, b->net->layers.count),
                           .out_channels = ss_json_int(json, "out_channels", 0),
                           .groups = ss_json_int(json, "groups", 0),
                           .has_bias = ss_json_flag(json, "bias", false)};
    layer.is_group_norm = layer.op == SS_LAYER_NORM && layer.groups > 0;
    SS_TRY(check_members(json, layer.op, err));
    SS_TRY(read_windows(&layer, b, json, err));
    return ss_net_add(b, layer, err);
}

static void start_from(ss_net_builder *b, ss_scenario *scenario, ss_shape input)
{
    ss_derive(scenario, SS_KEY_MICRO_BATCH, (double)input.extent[SS_BATCH_DIM]);
    input.extent[SS_BATCH_DIM] = ss_int(scenario, SS_KEY_MICRO_BATCH);
    b->net->input = b->shape = input;
}

static int read_listed(ss_net_builder *b, ss_scenario *scenario, ss_error *err)
{
    SS_TRY(ss_require(scenario, SS_KEY_INPUT, err));
    if (!cJSON_IsArray(ss_value(scenario, SS_KEY_LAYERS)))
        return ss_invalid(err, "model.layers: a conv model needs a list of layers, such as "
                               "[{\"op\": \"conv\", \"out_channels\": 64, \"kernel\": 3}]");
    start_from(b, scenario, ss_shape_from_json(ss_value(scenario, SS_KEY_INPUT)));
    SS_JSON_EACH (layer, ss_value(scenario, SS_KEY_LAYERS))
        SS_TRY_IN(read_layer(b, layer, err), err, "model.layers.%" PRId64, b->net->layers.count);
    return SS_OK;
}

/* The U-Net's saves take no number. */
typedef struct {
    ss_net_builder *builder;
    int64_t numbered;
} unet;

static int add_to_unet(unet *u, ss_conv_layer layer, ss_error *err)
{
    layer.name = ss_format(u->builder->pool, "layers.%" PRId64, u->numbered);
    u->numbered += layer.op != SS_LAYER_SAVE;
    return ss_net_add(u->builder, layer, err);
}

static ss_conv_layer cubic(ss_layer_op op, int64_t channels, int64_t kernel, bool is_transposed)
{
    ss_conv_window window = {kernel, .stride = kernel == 2 ? 2 : 1, .padding = (kernel - 1) / 2,
                             .dilation = 1, .is_transposed = is_transposed};
    return (ss_conv_layer){.op = op,
                           .out_channels = channels,
                           .windows = {window, window, window},
                           .has_bias = kernel < 3}; /* those of a pair have a norm instead */
}

static int add_pair(unet *u, int64_t channels, ss_error *err)
{
    for (int i = 0; i < 2; i++) {
        SS_TRY(add_to_unet(u, cubic(SS_LAYER_CONV, channels, 3, false), err));
        SS_TRY(add_to_unet(u, (ss_conv_layer){.op = SS_LAYER_NORM, .is_group_norm = true}, err));
        SS_TRY(add_to_unet(u, (ss_conv_layer){.op = SS_LAYER_RELU}, err));
    }
    return SS_OK;
}

/* The channels of each level, from the top. */
static int read_unet_widths(ss_integers *out, const ss_scenario *scenario, ss_error *err)
{
    const cJSON *channels = ss_value(scenario, SS_KEY_CHANNELS);
    bool has_levels = ss_given(scenario, SS_KEY_LEVELS), is_listed = cJSON_IsArray(channels);
    int64_t scale = ss_int(scenario, SS_KEY_PROBLEM_SCALE);
    *out = ss_json_integers(scenario->pool, channels);
    int64_t levels = has_levels  ? ss_int(scenario, SS_KEY_LEVELS)
                     : is_listed ? out->count - 1
                                 : scale - ss_int(scenario, SS_KEY_BOTTLENECK_SCALE);
    if (levels < 0)
        return ss_invalid(err, "model.bottleneck_scale must be at most problem_scale, %" PRId64,
                          scale);
    if (is_listed && out->count != levels + 1)
        return ss_invalid(err,
                          "model.channels has %" PRId64 " entries; expected %" PRId64
                          ", for the top and the model.levels below it",
                          out->count, levels + 1);
    SS_KEYS_NEED(scenario, !has_levels && !is_listed, "no model.levels or list of model.channels",
                 SS_KEY_BOTTLENECK_SCALE);
    SS_KEYS_NEED(scenario, !(has_levels || is_listed) || !ss_given(scenario, SS_KEY_INPUT),
                 "no model.input", SS_KEY_PROBLEM_SCALE);
    while (out->count <= levels) {
        int64_t width = out->count == 0 ? UNET_FIRST_CHANNELS : 2 * *SS_LAST(*out);
        SS_PUSH(scenario->pool, *out, width);
    }
    return SS_OK;
}

static int read_unet_input(ss_shape *out, const ss_scenario *scenario, int64_t levels,
                           ss_error *err)
{
    int64_t side = INT64_C(1) << ss_int(scenario, SS_KEY_PROBLEM_SCALE), step = INT64_C(1)
                                                                                << levels;
    *out = ss_given(scenario, SS_KEY_INPUT) ? ss_shape_from_json(ss_value(scenario, SS_KEY_INPUT))
                                            : SS_SHAPE(1, UNET_INPUT_CHANNELS, side, side, side);
    if (out->dims != SS_FIRST_SPATIAL_DIM + SS_MAX_SPATIAL_DIMS)
        return ss_invalid(err,
                          "model.input has %d entries; a unet3d needs N, C, D, H and W, such as "
                          "[1, 4, 240, 240, 160]",
                          out->dims);
    for (int dim = SS_FIRST_SPATIAL_DIM; dim < out->dims; dim++)
        if (out->extent[dim] % step != 0)
            return ss_invalid(err,
                              "the input's extent %" PRId64 " cannot be halved %" PRId64
                              " times; pad it to a multiple of %" PRId64 ", or lower model.levels",
                              out->extent[dim], levels, step);
    return SS_OK;
}

static int build_unet(ss_net_builder *b, ss_scenario *scenario, ss_error *err)
{
    ss_integers widths;
    ss_shape input;
    SS_TRY(read_unet_widths(&widths, scenario, err));
    SS_TRY(read_unet_input(&input, scenario, widths.count - 1, err));
    start_from(b, scenario, input);
    unet *u = &(unet){b, 0};
    SS_TRY(add_pair(u, widths.items[0], err));
    for (int64_t level = 1; level < widths.count; level++) {
        SS_TRY(add_to_unet(u, (ss_conv_layer){.op = SS_LAYER_SAVE}, err));
        SS_TRY(add_to_unet(u, cubic(SS_LAYER_POOL, 0, 2, false), err));
        SS_TRY(add_pair(u, widths.items[level], err));
    }
    for (int64_t level = widths.count - 2; level >= 0; level--) {
        SS_TRY(add_to_unet(u, cubic(SS_LAYER_CONV, widths.items[level], 2, true), err));
        SS_TRY(add_to_unet(u, (ss_conv_layer){.op = SS_LAYER_JOIN}, err));
        SS_TRY(add_pair(u, widths.items[level], err));
    }
    return add_to_unet(u, cubic(SS_LAYER_CONV, ss_int(scenario, SS_KEY_CLASSES), 1, false), err);
}

int ss_convnet_read(ss_convnet *out, ss_scenario *scenario, ss_error *err)
{
    *out = (ss_convnet){.input_needs_grad = ss_flag(scenario, SS_KEY_INPUT_GRAD),
                        .is_channels_last = ss_flag(scenario, SS_KEY_CHANNELS_LAST)};
    ss_net_builder builder = {.pool = scenario->pool, .net = out};
    SS_TRY(scenario->workload == SS_UNET ? build_unet(&builder, scenario, err)
                                         : read_listed(&builder, scenario, err));
    return ss_net_finish(&builder, err);
}
