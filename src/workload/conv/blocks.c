#include "workload/conv/blocks.h"

#include "base/checked.h"

#include <math.h>

static const ss_conv_window *window_of(const ss_conv_layer *layer, int dim)
{
    return &layer->windows[dim - SS_FIRST_SPATIAL_DIM];
}

static bool is_periodic_in(const ss_conv_layer *layer, int dim)
{
    return layer->is_periodic[dim - SS_FIRST_SPATIAL_DIM];
}

static const ss_spatial_cut *end_of_cuts(const ss_conv_shard *shard)
{
    return shard->cuts + (shard->tensor->is_whole ? 0 : shard->cut_count);
}

static int64_t bytes_of(const ss_conv_shard *shard, const ss_shape *shape)
{
    return ss_mul(ss_elements(shape), shard->train->element_bytes);
}

/* Each kernel here is a module's forward or backward, or a copy beside one. */
static void add_kernel(ss_ops *ops, const ss_conv_shard *shard, ss_activity activity, ss_work work)
{
    if (!ss_is_no_work(work))
        ss_ops_add(ops, shard->plan->pool,
                   ss_launched(shard->plan, ss_kernel_op(activity, work),
                               shard->plan->k->module_operators / 2));
}

static void add_copy(ss_ops *ops, const ss_conv_shard *shard, double bytes)
{
    add_kernel(ops, shard, SS_COPY_WORK, ss_copy(&shard->plan->devices, bytes));
}

/* The memory traffic of reading a slab out of its tensor. Short pieces waste transactions. */
static double strided_bytes(const ss_conv_shard *shard, const ss_shape *slab, int dim,
                            bool *is_one_piece)
{
    ss_shape piece = *slab;
    for (int outer = 0; outer < dim; outer++)
        if (outer != SS_CHANNEL_DIM || !shard->net->is_channels_last)
            piece.extent[outer] = 1;
    double piece_bytes = (double)bytes_of(shard, &piece), unit = shard->plan->k->transaction_bytes;
    *is_one_piece = ss_elements(&piece) == ss_elements(slab);
    return piece_bytes == 0
               ? 0
               : (double)bytes_of(shard, slab) * ceil(piece_bytes / unit) * unit / piece_bytes;
}

/* One blocking round with both neighbours. Returns the traffic of putting their slabs in place. */
static double add_round(ss_ops *ops, const ss_conv_shard *shard, const ss_spatial_cut *cut,
                        const ss_shape *slab, bool is_periodic)
{
    ss_plan *plan = shard->plan;
    int64_t bytes = bytes_of(shard, slab);
    bool has_lower = cut->shards > 1 && (is_periodic || !cut->is_first);
    bool has_upper = cut->shards > 1 && (is_periodic || !cut->is_last), is_one_piece;
    double slab_bytes = strided_bytes(shard, slab, cut->dim, &is_one_piece) + (double)bytes;
    add_copy(ops, shard, is_one_piece ? 0 : (has_lower + has_upper) * slab_bytes);
    ss_ops_add(ops, plan->pool,
               ss_halo_op(plan, (ss_axis){cut->stride, cut->shards},
                          is_periodic ? SS_PERIODIC_HALO : SS_OPEN_HALO, bytes));
    return (has_lower + has_upper) * slab_bytes;
}

/* Forward attaches the halos one dimension at a time; backward sheds them in the same order. */
static void add_exchanges(ss_ops *ops, const ss_conv_shard *shard, const ss_conv_layer *layer,
                          ss_shape *shape, bool is_backward)
{
    for (const ss_spatial_cut *cut = shard->cuts; cut < end_of_cuts(shard); cut++) {
        int64_t halo = ss_halo_width(window_of(layer, cut->dim));
        if (halo == 0)
            continue;
        ss_shape slab = *shape;
        slab.extent[cut->dim] = halo;
        double placing_bytes = add_round(ops, shard, cut, &slab, is_periodic_in(layer, cut->dim));
        shape->extent[cut->dim] += is_backward ? -2 * halo : 2 * halo;
        /* Attaching copies the whole tensor; backward adds the slabs in place. */
        add_copy(ops, shard,
                 is_backward ? 2 * placing_bytes
                             : 2 * (double)bytes_of(shard, shape) + placing_bytes);
    }
}

static bool is_cut(const ss_conv_shard *shard, int dim)
{
    for (const ss_spatial_cut *cut = shard->cuts; cut < end_of_cuts(shard); cut++)
        if (cut->dim == dim)
            return true;
    return false;
}

static int cut_conv_extent(int64_t *extent, const ss_conv_shard *shard,
                           const ss_conv_window *window, ss_error *err)
{
    SS_TRY(ss_check_shard(window, *extent, err));
    const char *objection = ss_distconv_objection(window, *extent);
    if (objection != NULL)
        ss_plan_note_refusal(shard->plan, objection);
    *extent = ss_shard_output_extent(window, *extent);
    return SS_OK;
}

/* A pool runs on the shard alone, which is right only if no window straddles two. */
static int cut_pool_extent(int64_t *extent, const ss_conv_shard *shard,
                           const ss_conv_window *window, int64_t shards, ss_error *err)
{
    if (shards > 1 && *extent % window->stride != 0)
        return ss_invalid(err, "a shard's extent %lld is not a multiple of the pool's stride %lld",
                          (long long)*extent, (long long)window->stride);
    if (shards > 1 &&
        (window->padding > 0 || window->dilation * (window->kernel - 1) >= window->stride))
        ss_note(shard->plan->scenario, "overlapping pools differ from the unsharded result");
    *extent = ss_output_extent(window, *extent);
    return SS_OK;
}

static int output_shape(ss_shape *out, const ss_conv_shard *shard, const ss_conv_layer *layer,
                        ss_error *err)
{
    *out = shard->tensor->shape;
    out->extent[SS_CHANNEL_DIM] = layer->out_channels;
    for (int dim = SS_FIRST_SPATIAL_DIM; dim < out->dims; dim++)
        if (layer->op == SS_LAYER_GLOBAL_POOL)
            out->extent[dim] = 1;
        else if (layer->op == SS_LAYER_UPSAMPLE || (ss_has_windows(layer) && !is_cut(shard, dim)))
            out->extent[dim] = ss_output_extent(window_of(layer, dim), out->extent[dim]);
    if (layer->op != SS_LAYER_CONV && layer->op != SS_LAYER_POOL)
        return SS_OK;
    for (const ss_spatial_cut *cut = shard->cuts; cut < end_of_cuts(shard); cut++) {
        int64_t *extent = &out->extent[cut->dim];
        const ss_conv_window *window = window_of(layer, cut->dim);
        SS_TRY_IN(layer->op == SS_LAYER_CONV
                      ? cut_conv_extent(extent, shard, window, err)
                      : cut_pool_extent(extent, shard, window, cut->shards, err),
                  err, "dimension %d", cut->dim);
    }
    return SS_OK;
}

typedef struct {
    double flops, bytes, channels;
    ss_dtype dtype;
    bool is_backward;
} convolution;

static double convolution_s(const ss_device *device, const void *kernel)
{
    const convolution *c = kernel;
    const ss_constants *k = device->k;
    /* PyTorch lets fp32 convolutions use TF32, though not matmuls. */
    double peak = c->dtype == SS_FP32 ? device->gpu->flops_per_s * device->gpu->tf32_ratio
                                      : ss_peak_flops_per_s(device, c->dtype);
    double efficiency = (c->is_backward ? k->conv_backward_efficiency : k->conv_efficiency) *
                        c->channels / (c->channels + k->conv_channel_overhead);
    return ss_roofline_s(c->flops / (efficiency * peak), ss_copy_s(device, c->bytes));
}

static void add_conv(ss_block_kind *kind, const ss_conv_shard *shard, const ss_conv_layer *layer,
                     const ss_shape *output)
{
    ss_plan *plan = shard->plan;
    ss_activation *input = shard->tensor;
    ss_shape padded = input->shape;
    for (int dim = SS_FIRST_SPATIAL_DIM; dim < padded.dims; dim++)
        if (is_periodic_in(layer, dim) && !is_cut(shard, dim))
            padded.extent[dim] += 2 * window_of(layer, dim)->padding;
    if (ss_elements(&padded) > ss_elements(&input->shape))
        add_copy(&kind->forward, shard, 2 * (double)bytes_of(shard, &padded));
    add_exchanges(&kind->forward, shard, layer, &padded, false);

    convolution kernel = {.flops = ss_conv_flops(layer, &input->shape, output),
                          .bytes =
                              (double)bytes_of(shard, &padded) + (double)bytes_of(shard, output),
                          .channels = (double)layer->out_channels / (double)layer->groups,
                          .dtype = shard->train->dtype};
    add_kernel(&kind->forward, shard, SS_FORWARD_WORK,
               ss_work_of(&plan->devices, convolution_s, &kernel));
    kernel.is_backward = true;
    add_kernel(
        &kind->backward, shard, SS_BACKWARD_WORK,
        ss_work_times(1 + input->needs_grad, ss_work_of(&plan->devices, convolution_s, &kernel)));
    bool is_copy = input->element_bytes != shard->train->element_bytes ||
                   ss_elements(&padded) != ss_elements(&input->shape);
    kind->saved_bytes = is_copy ? bytes_of(shard, &padded) : ss_keep(input);
    if (input->needs_grad)
        add_exchanges(&kind->backward, shard, layer, &padded, true);
}

/* Autocast runs a group norm in fp32, and what follows stays in it until the next convolution. */
static int64_t output_element_bytes(const ss_conv_shard *shard, const ss_conv_layer *layer)
{
    const ss_train_settings *train = shard->train;
    if (ss_merges(layer))
        return ss_max(shard->tensor->element_bytes, ss_last_saved(shard)->element_bytes);
    if (layer->op != SS_LAYER_CONV && layer->op != SS_LAYER_NORM)
        return shard->tensor->element_bytes;
    bool widens = layer->is_group_norm && train->is_autocast && !train->is_compiled;
    return ss_max(train->element_bytes, widens * ss_dtype_bytes(SS_FP32));
}

/* A norm keeps its input, a ReLU its output, and a pool its input and where each maximum was. */
static int64_t kept_bytes(const ss_conv_shard *shard, const ss_conv_layer *layer,
                          ss_activation *output)
{
    ss_activation *input = shard->tensor;
    if (layer->op == SS_LAYER_POOL)
        return ss_add(ss_keep(input), ss_mul(ss_elements(&output->shape), sizeof(int64_t)));
    if (layer->op == SS_LAYER_NORM)
        return output->element_bytes == input->element_bytes ? ss_keep(input)
                                                             : ss_activation_bytes(output);
    bool follows_relu = input->maker != NULL && input->maker->op == SS_LAYER_RELU;
    bool overwrites_kept = follows_relu && input->is_kept && !ss_is_saved(shard, input);
    return layer->op == SS_LAYER_RELU && !overwrites_kept ? ss_keep(output) : 0;
}

typedef struct {
    double forward_bytes, backward_bytes;
} traffic;

/* Compiling fuses an activation away, and leaves of an add only the reading of one more tensor. */
static traffic traffic_of(const ss_conv_shard *shard, const ss_conv_layer *layer,
                          const ss_shape *output)
{
    const ss_constants *k = shard->plan->k;
    double in_bytes = (double)bytes_of(shard, &shard->tensor->shape),
           out_bytes = (double)bytes_of(shard, output), bytes = in_bytes + out_bytes;
    bool is_compiled = shard->train->is_compiled, needs_grad = shard->tensor->needs_grad;
    switch (layer->op) {
    case SS_LAYER_NORM:
        bytes = in_bytes * (layer->is_group_norm && !is_compiled ? k->stock_group_norm_passes
                                                                 : k->norm_passes);
        return (traffic){bytes, 2 * bytes};
    case SS_LAYER_JOIN:
        return (traffic){2 * out_bytes, 0};
    case SS_LAYER_ADD: /* backward adds up the gradients of the two branches */
        bytes = (is_compiled ? 1 : 3) * out_bytes;
        return (traffic){bytes, (needs_grad && ss_last_saved(shard)->needs_grad) * bytes};
    case SS_LAYER_UPSAMPLE:
    case SS_LAYER_GLOBAL_POOL:
        return (traffic){bytes, needs_grad * bytes};
    default:
        bytes = is_compiled && layer->op == SS_LAYER_RELU ? 0 : bytes;
        return (traffic){bytes, needs_grad * 2 * bytes};
    }
}

/* All layers but convolutions only move memory. */
static void add_elementwise(ss_block_kind *kind, const ss_conv_shard *shard,
                            const ss_conv_layer *layer, ss_activation *output)
{
    ss_plan *plan = shard->plan;
    traffic moved = traffic_of(shard, layer, &output->shape);
    add_kernel(&kind->forward, shard, SS_FORWARD_WORK,
               ss_copy(&plan->devices, moved.forward_bytes));
    add_kernel(&kind->backward, shard, SS_BACKWARD_WORK,
               ss_copy(&plan->devices, moved.backward_bytes));
    kind->saved_bytes = moved.backward_bytes > 0 ? kept_bytes(shard, layer, output) : 0;
    if (output->is_whole && !shard->tensor->is_whole) /* the shards add up their sums */
        ss_ops_add(&kind->forward, plan->pool,
                   ss_collective_op(plan, SS_COMPUTE_STREAM, ss_axis_named(&plan->mesh, "shard"),
                                    SS_ALL_REDUCE, ss_activation_bytes(output)));
}

static int output_of(ss_activation *out, const ss_conv_shard *shard, const ss_conv_layer *layer,
                     ss_error *err)
{
    const ss_activation *input = shard->tensor;
    const ss_activation *other = ss_merges(layer) ? ss_last_saved(shard) : input;
    int dim = ss_unmatched_dim(layer, &input->shape, &other->shape);
    if (dim >= 0)
        return ss_invalid(err,
                          "dimension %d: the two tensors are cut differently, into shards of %lld "
                          "and %lld; cut another dimension, or use fewer shards",
                          dim, (long long)input->shape.extent[dim],
                          (long long)other->shape.extent[dim]);
    *out = (ss_activation){.element_bytes = output_element_bytes(shard, layer),
                           .maker = layer,
                           .needs_grad =
                               input->needs_grad || other->needs_grad || layer->params.count > 0,
                           .is_whole = input->is_whole || layer->op == SS_LAYER_GLOBAL_POOL};
    return output_shape(&out->shape, shard, layer, err);
}

int ss_conv_block(ss_block_kind *out, ss_conv_shard *shard, const ss_conv_layer *layer,
                  ss_error *err)
{
    ss_activation *input = shard->tensor, *output = SS_NEW(shard->plan->pool, ss_activation, 1);
    SS_TRY(output_of(output, shard, layer, err));
    bool was_kept = input->is_kept;
    *out = (ss_block_kind){.params = layer->params};
    if (layer->op == SS_LAYER_CONV)
        add_conv(out, shard, layer, &output->shape);
    else
        add_elementwise(out, shard, layer, output);

    int64_t output_bytes = ss_activation_bytes(output);
    int64_t both_bytes = ss_add(ss_activation_bytes(input), output_bytes);
    if (layer->op == SS_LAYER_JOIN)
        shard->passing_bytes = both_bytes;
    bool is_in_place = layer->op == SS_LAYER_RELU || layer->op == SS_LAYER_JOIN;
    out->forward_scratch_bytes =
        ss_add(ss_add(shard->passing_bytes, is_in_place ? 0 : output_bytes),
               ss_waiting_bytes(shard, input->is_kept && !was_kept ? input : NULL));
    shard->saved_count -= ss_merges(layer);
    out->backward_scratch_bytes = ss_add(both_bytes, ss_waiting_gradient_bytes(shard));
    shard->tensor = output;
    return SS_OK;
}
