#include "program/plan.h"

#include "base/checked.h"

#include <math.h>
#include <stdlib.h>

const ss_program *ss_program_of(const ss_plan *plan, int part, int64_t rank)
{
    return plan->parts[part].programs.items[plan->parts[part].program_of[rank]];
}

ss_group ss_port_group(const ss_plan *plan, const ss_port *port, int64_t rank)
{
    const ss_channel *channel = &plan->channels.items[port->channel];
    if (channel->is_pair)
        return (ss_group){port->receives ? rank - channel->axis.stride : rank, channel->axis.stride,
                          2};
    return ss_group_on(channel->axis, rank);
}

ss_transfer ss_transfer_of(const ss_plan *plan, int32_t message)
{
    const ss_message *item = &plan->messages.items[message];
    return (ss_transfer){.op = item->op,
                         .bytes = (double)item->bytes,
                         .is_pair = plan->channels.items[item->channel].is_pair,
                         .halo = item->halo,
                         .relay = item->relay};
}

/* The most ranks that lie between two which communicate. */
static int64_t widest_span(const ss_plan *plan)
{
    int64_t widest = 1;
    for (const ss_channel *channel = plan->channels.items;
         channel < plan->channels.items + plan->channels.count; channel++)
        widest = ss_max(widest, llabs(channel->axis.stride) * channel->axis.count);
    return ss_min(widest, plan->cluster->ranks);
}

double ss_plan_pace(const ss_plan *plan)
{
    bool straggles = !plan->comm->is_ideal && plan->grad_accum > 0;
    double nodes = (double)(ss_cluster_node(plan->cluster, widest_span(plan) - 1) + 1);
    return straggles ? 1 / (1 + plan->k->straggle * log2(nodes)) : 1;
}

/* Each ending starts with what the passes have left. */
ss_memory ss_peak_memory(const ss_plan *plan, int64_t rank)
{
    const ss_memory_use *passes = &plan->parts[0].memory.items[plan->parts[0].program_of[rank]];
    ss_memory peak = passes->peak;
    for (const ss_part *part = plan->parts + 1; part < plan->parts + plan->part_count; part++) {
        const ss_memory *more = &part->memory.items[part->program_of[rank]].peak;
        if (passes->end.total + more->total > peak.total)
            peak = ss_memory_add(passes->end, 1, *more);
    }
    return ss_memory_add(peak, 1,
                         ss_lasting_memory(ss_program_of(plan, plan->part_count > 1, rank)));
}

ss_rank_gpu ss_gpu_of_rank(const ss_plan *plan, int64_t rank)
{
    return (ss_rank_gpu){ss_cluster_gpu_type(plan->cluster, rank),
                         ss_cluster_speed(plan->cluster, rank) * ss_plan_pace(plan)};
}

const ss_device *ss_device_of_rank(const ss_plan *plan, int64_t rank)
{
    return &plan->devices.of[ss_cluster_gpu_type(plan->cluster, rank)];
}

int ss_plan_set_mesh(ss_plan *plan, ss_mesh mesh, ss_error *err)
{
    plan->mesh = mesh;
    plan->mesh.ranks = plan->cluster->ranks;
    plan->window = ss_whole_window(plan->mesh.ranks);
    return ss_mesh_complete(&plan->mesh, plan->pool, err);
}

int ss_plan_read_shards(int64_t *out, const ss_plan *plan, ss_error *err)
{
    const ss_scenario *scenario = plan->scenario;
    *out = ss_int(scenario, SS_KEY_N_SHARDS);
    if (cJSON_IsArray(ss_value(scenario, SS_KEY_N_SHARDS)) ||
        cJSON_IsArray(ss_value(scenario, SS_KEY_SHARD_DIM)))
        return ss_invalid(err,
                          "n_shards and shard_dim take a list only with convolutions; expected "
                          "one number each");
    return SS_OK;
}

int ss_plan_set_plain_mesh(ss_plan *plan, ss_error *err)
{
    ss_mesh mesh = {.count = 2, .axes = {{.name = "replica"}, {.name = "shard"}}};
    SS_TRY(ss_plan_read_shards(&mesh.axes[1].size, plan, err));
    return ss_plan_set_mesh(plan, mesh, err);
}

void ss_plan_note_refusal(ss_plan *plan, const char *why)
{
    ss_note(plan->scenario, why);
    plan->refusal = why;
}

void ss_plan_note_unmeasured(ss_plan *plan, const char *feature, double share)
{
    ss_note(plan->scenario, ss_format(plan->pool, "no measurement backs %s", feature));
    plan->unmeasured_share = fmax(plan->unmeasured_share, share);
}

ss_part *ss_plan_add_part(ss_plan *plan, ss_phase phase, double weight)
{
    ss_part *part = &plan->parts[plan->part_count++];
    *part = (ss_part){.program_of = SS_NEW(plan->pool, int32_t, plan->mesh.ranks),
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
