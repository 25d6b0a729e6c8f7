#include "plan/plan.h"

#include <math.h>

const ss_program *ss_program_of(const ss_plan *plan, int part, int64_t rank)
{
    return plan->parts[part].programs.items[plan->parts[part].program_of[rank]];
}

ss_group ss_port_group(const ss_plan *plan, const ss_port *port, int64_t rank)
{
    const ss_channel *channel = &plan->channels.items[port->channel];
    if (channel->is_pair)
        return (ss_group){port->receives ? rank - channel->stride : rank, channel->stride, 2};
    return ss_group_around(rank, channel->stride, channel->count);
}

ss_transfer ss_transfer_of(const ss_plan *plan, int32_t message)
{
    const ss_message *item = &plan->messages.items[message];
    return (ss_transfer){.op = item->op,
                         .bytes = (double)item->bytes,
                         .is_pair = plan->channels.items[item->channel].is_pair};
}

double ss_plan_pace(const ss_plan *plan)
{
    bool straggles = !plan->comm->is_ideal && plan->grad_accum > 0;
    return straggles ? 1 / (1 + plan->device.k->straggle * log2((double)plan->cluster->nodes)) : 1;
}

static void add_axis(ss_plan *plan, const char *name, int64_t size, bool even_if_one)
{
    if (size == 1 && !even_if_one)
        return;
    plan->mesh_names[plan->mesh.dims] = name;
    plan->mesh.extent[plan->mesh.dims++] = size;
}

int ss_plan_set_layout(ss_plan *plan, int64_t shards, ss_error *err)
{
    const ss_scenario *scenario = plan->scenario;
    ss_layout *layout = &plan->layout;
    *layout = (ss_layout){.ranks = plan->cluster->ranks,
                          .shards = shards,
                          .pp = ss_int(scenario, SS_KEY_PP),
                          .cp = ss_int(scenario, SS_KEY_CP),
                          .tp = ss_int(scenario, SS_KEY_TP)};
    SS_TRY(ss_layout_complete(layout, err));
    add_axis(plan, "pp", layout->pp, false);
    add_axis(plan, "replica", layout->replicas, true);
    add_axis(plan, "shard", layout->shards, true);
    add_axis(plan, "cp", layout->cp, false);
    add_axis(plan, "tp", layout->tp, false);
    return SS_OK;
}

int ss_plan_read_layout(ss_plan *plan, ss_error *err)
{
    const ss_scenario *scenario = plan->scenario;
    if (cJSON_IsArray(ss_value(scenario, SS_KEY_N_SHARDS)) ||
        cJSON_IsArray(ss_value(scenario, SS_KEY_SHARD_DIM)))
        return ss_invalid(err,
                          "n_shards and shard_dim take a list only with convolutions; expected "
                          "one number each");
    return ss_plan_set_layout(plan, ss_int(scenario, SS_KEY_N_SHARDS), err);
}

ss_part *ss_plan_add_part(ss_plan *plan, ss_phase phase, double weight)
{
    ss_part *part = &plan->parts[plan->part_count++];
    *part = (ss_part){.program_of = SS_NEW(plan->pool, int32_t, plan->layout.ranks),
                      .phase = phase,
                      .weight = weight};
    return part;
}

cJSON *ss_describe_shard(cJSON *json, const char *name, const ss_shape *shape,
                         const ss_shape *offset)
{
    cJSON *shard = cJSON_CreateObject();
    cJSON_AddItemToArray(cJSON_GetObjectItemCaseSensitive(json, "shards"), shard);
    cJSON_AddStringToObject(shard, "name", name);
    cJSON_AddItemToObject(shard, "shape", ss_shape_to_json(shape));
    cJSON_AddItemToObject(shard, "offset", ss_shape_to_json(offset));
    return shard;
}

int ss_plan_build(ss_plan *plan, ss_error *err)
{
    static ss_workload_planner *const planners[SS_WORKLOAD_COUNT] = {
        [SS_TRANSFORMER] = ss_plan_transformer,
        [SS_TENSORS] = ss_plan_tensors,
        [SS_CONV] = ss_plan_convnet,
        [SS_UNET] = ss_plan_convnet,
        [SS_EMBEDDING] = ss_plan_embeddings,
        [SS_COLLECTIVE] = ss_plan_collective,
        [SS_RESHARD] = ss_plan_resharding};
    plan->variant_count = 1;
    if (plan->scenario->workload != SS_COLLECTIVE)
        SS_TRY(ss_device_check(&plan->device, plan->scenario, err));
    SS_TRY(planners[plan->scenario->workload](plan, err));
    ss_plan_review_keys(plan);
    return SS_OK;
}
