/* Samples cut along their spatial dimensions, as DistConv cuts them; weights stay whole. */
#include "base/checked.h"
#include "scenario/idle_keys.h"
#include "workload/conv/modules.h"
#include "workload/conv/read.h"
#include "workload/search_axes.h"

#include <inttypes.h>

static int check_dim(const ss_conv_shard *whole, int64_t dim, ss_error *err)
{
    static const char *const spatial[] = {"2 (W)", "2 (H) or 3 (W)", "2 (D), 3 (H) or 4 (W)"};
    int dims = whole->net->input.dims;
    if (dim < SS_FIRST_SPATIAL_DIM || dim >= dims)
        return ss_invalid(err,
                          "shard_dim %" PRId64
                          " is not a spatial dimension: tensors are indexed N, "
                          "C, D, H, W from 0, where N is the batch and C the channels; this input "
                          "can be cut along %s",
                          dim, spatial[dims - SS_FIRST_SPATIAL_DIM - 1]);
    for (int i = 0; i < whole->cut_count; i++)
        if (whole->cuts[i].dim == dim)
            return ss_invalid(err, "shard_dim lists dimension %" PRId64 " twice", dim);
    return SS_OK;
}

static int read_cuts(ss_conv_shard *whole, ss_plan *plan, ss_error *err)
{
    ss_integers counts = ss_json_integers(plan->pool, ss_value(plan->scenario, SS_KEY_N_SHARDS));
    ss_integers dims = ss_json_integers(plan->pool, ss_value(plan->scenario, SS_KEY_SHARD_DIM));
    int64_t shards = 1;
    for (int64_t i = 0; i < dims.count; i++) {
        SS_TRY(check_dim(whole, dims.items[i], err));
        whole->cuts[whole->cut_count++].dim = (int)dims.items[i];
    }
    if (counts.count != dims.count)
        return ss_invalid(err,
                          "n_shards has %" PRId64 " entries and shard_dim %" PRId64
                          "; expected one "
                          "count for each dimension",
                          counts.count, dims.count);
    for (int64_t i = counts.count - 1; i >= 0; i--) {
        whole->cuts[i].shards = counts.items[i];
        whole->cuts[i].stride = shards;
        shards = ss_mul(shards, counts.items[i]);
    }
    SS_KEYS_NEED(plan->scenario, shards > 1, "n_shards above 1", SS_KEY_CHANNELS_LAST);
    return SS_OK;
}

/* The axes have DistConv's labels. */
static int set_mesh(ss_plan *plan, const ss_conv_shard *whole, ss_error *err)
{
    ss_mesh mesh = {.count = 1, .axes = {{.name = "replica", .label = "ddp"}}};
    for (const ss_spatial_cut *cut = whole->cuts; cut < whole->cuts + whole->cut_count; cut++)
        mesh.axes[mesh.count++] = (ss_mesh_axis){
            .name = "shard", .size = cut->shards, .label = ss_format(plan->pool, "dc%d", cut->dim)};
    return ss_plan_set_mesh(plan, mesh, err);
}

/* A rank's view of the input. `offset` may be NULL. */
static ss_conv_shard shard_at(const ss_conv_shard *whole, int64_t rank, ss_shape *offset)
{
    ss_conv_shard shard = *whole;
    for (ss_spatial_cut *cut = shard.cuts; cut < shard.cuts + shard.cut_count; cut++) {
        int64_t index = rank / cut->stride % cut->shards;
        ss_span span = ss_cut(whole->input.extent[cut->dim], cut->shards, index);
        cut->is_first = index == 0;
        cut->is_last = index == cut->shards - 1;
        shard.input.extent[cut->dim] = span.length;
        if (offset != NULL)
            offset->extent[cut->dim] = span.start;
    }
    return shard;
}

static uint64_t kind_of(const ss_conv_shard *shard)
{
    uint64_t hash = ss_hash_ints(shard->input.extent, shard->input.dims);
    for (int i = 0; i < shard->cut_count; i++)
        hash = ss_hash_int(hash, 2 * shard->cuts[i].is_first + shard->cuts[i].is_last);
    return hash;
}

/* Shards of one shape, with the same neighbours, share a model. */
static int add_models(ss_training *training, const ss_conv_shard *whole, ss_error *err)
{
    ss_plan *plan = training->plan;
    int64_t shards = ss_axis_named(&plan->mesh, "shard").count;
    ss_map model_of_kind = {0};
    for (int64_t rank = 0; rank < shards; rank++) {
        ss_conv_shard shard = shard_at(whole, rank, NULL);
        int64_t model =
            ss_map_intern(plan->pool, &model_of_kind, kind_of(&shard), training->models.count);
        if (model == training->models.count)
            SS_TRY(ss_add_conv_modules(ss_training_add_model(training), &shard, err));
        for (int64_t copy = rank; copy < plan->mesh.ranks; copy += shards)
            training->model_of[copy] = (int32_t)model;
    }
    return SS_OK;
}

static void describe(cJSON *json, ss_pool *pool, const ss_plan *plan, int64_t rank)
{
    const ss_conv_shard *whole = ((const ss_training *)plan->state)->own;
    ss_shape offset = {.dims = whole->input.dims};
    ss_conv_shard shard = shard_at(whole, rank, &offset);
    cJSON *input = cJSON_AddObjectToObject(json, "input");
    cJSON_AddItemToObject(input, "shape", ss_shape_to_json(&shard.input));
    cJSON_AddItemToObject(input, "offset", ss_shape_to_json(&offset));
    ss_describe_training(json, pool, plan, rank);
}

static int plan_convnet(ss_plan *plan, ss_error *err)
{
    ss_convnet *net = SS_NEW(plan->pool, ss_convnet, 1);
    SS_TRY(ss_convnet_read(net, plan->scenario, err));
    ss_conv_shard *whole = SS_NEW(plan->pool, ss_conv_shard, 1);
    *whole = (ss_conv_shard){.plan = plan, .net = net, .input = net->input};
    SS_TRY(read_cuts(whole, plan, err));
    SS_TRY(set_mesh(plan, whole, err));
    ss_training *training;
    ss_training_ranks ranks = {{.ranks = {1, plan->mesh.ranks}},
                               ss_axis_named(&plan->mesh, "replica").count};
    SS_TRY(ss_training_new(&training, plan, ranks, err));
    training->own = whole;
    whole->train = &training->settings;
    if (training->settings.redo != SS_REDO_NONE && training->settings.redo != SS_REDO_FULL)
        return ss_invalid(
            err, "train.recompute %s needs a transformer; expected none, full or a fraction",
            ss_text(plan->scenario, SS_KEY_RECOMPUTE));
    plan->parameters = net->parameters;
    SS_TRY(add_models(training, whole, err));
    cJSON *details = ss_json_own(plan->pool, cJSON_CreateObject());
    cJSON_AddNumberToObject(details, "forward_flops", net->forward_flops);
    plan->details = details;
    return ss_training_finish(training, net->forward_flops, err);
}

/* Ranks may share a sample, so any part of the global batch will do. */
static ss_integers micro_batches(ss_pool *pool, const ss_search_place *place)
{
    return ss_divisors_of(pool, place->global_batch);
}

static const ss_search_axis search_axes[] = {
    {.key = SS_KEY_MICRO_BATCH, .values = micro_batches},
    {.key = SS_KEY_RECOMPUTE, .values = ss_none_or_full, .is_word = true},
    {0}};

#define CONVNET                                                                 \
    {                                                                           \
        .plan = plan_convnet, .describe = describe, .search_axes = search_axes, \
        .unmeasured = "convolutions and halos",                                 \
        .why_uneven = "it has the largest shard or the most to copy"            \
    }
const ss_workload_kind ss_workload_conv = CONVNET, ss_workload_unet3d = CONVNET;
