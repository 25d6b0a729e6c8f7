/* The results that follow from the plan alone: layout, memory and whether it fits. */
#include "base/checked.h"
#include "io/text.h"
#include "results/imbalance.h"
#include "results/outcome.h"
#include "workload/table.h"

#include <inttypes.h>
#include <math.h>

/* The largest cluster in the measurements that the constants were fitted to. */
enum { MOST_MEASURED_GPUS = 11616 };

int64_t ss_first_of_most(const double *values, int64_t count)
{
    double most = 0;
    for (int64_t i = 0; i < count; i++)
        most = values[i] > most ? values[i] : most;
    int64_t first = 0;
    while (first + 1 < count && values[first] < most * (1 - 1e-7))
        first++;
    return first;
}

void ss_set_imbalance(ss_outcome *outcome, ss_column first, const double *loads)
{
    ss_imbalance imbalance =
        ss_imbalance_of(loads, outcome->plan->window.count, ss_repeats_of(outcome->plan->window));
    memcpy(&outcome->values[first], imbalance.of, (SS_MAX_OVER_MEAN + 1) * sizeof *imbalance.of);
}

static int64_t nodes_of_first_group(const ss_cluster *cluster, ss_axis axis)
{
    int64_t nodes = 1;
    for (int64_t i = 1; i < axis.count; i++)
        nodes += ss_cluster_node(cluster, i * axis.stride) !=
                 ss_cluster_node(cluster, (i - 1) * axis.stride);
    return nodes;
}

static const char *gpu_names(const ss_plan *plan)
{
    ss_texts names = {0};
    for (int type = 0; type < plan->devices.count; type++)
        if (*plan->devices.of[type].gpu->name != '\0')
            ss_add_once(plan->pool, &names, "%s", plan->devices.of[type].gpu->name);
    return ss_joined(plan->pool, &names, "+");
}

static void set_layout(ss_outcome *outcome, const ss_plan *plan)
{
    double *values = outcome->values;
    values[SS_COLUMN_GPUS] = (double)plan->mesh.ranks;
    values[SS_COLUMN_N_REPLICAS] = (double)ss_axis_named(&plan->mesh, "replica").count;
    values[SS_COLUMN_N_SHARDS] = (double)ss_axis_named(&plan->mesh, "shard").count;
    values[SS_COLUMN_TP] = (double)ss_axis_named(&plan->mesh, "tp").count;
    values[SS_COLUMN_PP] = (double)ss_axis_named(&plan->mesh, "pp").count;
    values[SS_COLUMN_CP] = (double)ss_axis_named(&plan->mesh, "cp").count;
    values[SS_COLUMN_SHARD_NODES] =
        (double)nodes_of_first_group(plan->cluster, ss_axis_named(&plan->mesh, "shard"));
    outcome->texts[SS_COLUMN_GPU] = gpu_names(plan);
    outcome->texts[SS_COLUMN_REFUSAL] = plan->refusal;
    if (plan->grad_accum > 0) {
        values[SS_COLUMN_GLOBAL_BATCH] = (double)plan->global_batch;
        values[SS_COLUMN_GRAD_ACCUM] = (double)plan->grad_accum;
    }
    ss_shape mesh = ss_mesh_shown(&plan->mesh).shape;
    outcome->texts[SS_COLUMN_MESH] =
        ss_json_print(plan->pool, ss_json_own(plan->pool, ss_shape_to_json(&mesh)));
    const cJSON *path = ss_json_get(plan->details, "path"),
                *via = ss_json_get(plan->details, "via");
    outcome->texts[SS_COLUMN_PATH] = path != NULL ? ss_json_print(plan->pool, path) : NULL;
    outcome->texts[SS_COLUMN_VIA] =
        via != NULL && via->child != NULL ? ss_json_print(plan->pool, via) : NULL;
}

/* What the rank's GPU has for live tensors. */
static double room_bytes(const ss_plan *plan, int64_t rank)
{
    const ss_device *device = ss_device_of_rank(plan, rank);
    return device->gpu->memory_bytes - ss_allocator_use_of(device, 0, plan->passing).needed_bytes;
}

static void set_rank_memory(ss_outcome *outcome, const ss_plan *plan)
{
    double *hbm = outcome->kept.hbm_bytes = SS_NEW(plan->pool, double, plan->window.count);
    double *ddr = outcome->kept.ddr_bytes = SS_NEW(plan->pool, double, plan->window.count);
    double fullest_bytes = 0, fullest_room_bytes = 0;
    for (int64_t index = 0; index < plan->window.count; index++) {
        int64_t rank = ss_kept_rank(plan->window, index);
        double room = room_bytes(plan, rank);
        hbm[index] = (double)ss_peak_memory(plan, rank).total;
        ddr[index] = (double)ss_program_of(plan, 0, rank)->ddr_bytes;
        if (index == 0 || hbm[index] - fullest_bytes > room - fullest_room_bytes) {
            outcome->fullest_rank = rank;
            fullest_bytes = hbm[index];
            fullest_room_bytes = room;
        }
    }
    ss_set_imbalance(outcome, SS_COLUMN_HBM_TOTAL_VARIATION, hbm);
    ss_set_imbalance(outcome, SS_COLUMN_DDR_TOTAL_VARIATION, ddr);
}

static void set_peaks(ss_outcome *outcome, const ss_plan *plan)
{
    const ss_device *device = ss_device_of_rank(plan, outcome->fullest_rank);

    double *values = outcome->values,
           live = outcome->kept.hbm_bytes[ss_figures_index(outcome, outcome->fullest_rank)];
    ss_memory peak = ss_peak_memory(plan, outcome->fullest_rank);
    for (int kind = 0; kind < SS_MEMORY_KINDS; kind++)
        values[SS_COLUMN_PARAM + kind] = (double)peak.of[kind];
    values[SS_COLUMN_PEAK_HBM] = live;
    values[SS_COLUMN_PEAK_DDR] = 0;
    for (int64_t index = 0; index < plan->window.count; index++)
        values[SS_COLUMN_PEAK_DDR] =
            fmax(values[SS_COLUMN_PEAK_DDR], outcome->kept.ddr_bytes[index]);
    ss_allocator_use use = ss_allocator_use_of(device, live, plan->passing);
    values[SS_COLUMN_RESERVED_HBM] = use.reserved_bytes;
    outcome->needed_bytes = use.needed_bytes;
    outcome->capacity_bytes = device->gpu->memory_bytes;
    values[SS_COLUMN_HBM_NEEDED] = outcome->needed_bytes;
    if (outcome->capacity_bytes < 1e18) /* else the platform does not say */
        values[SS_COLUMN_HBM_CAPACITY] = outcome->capacity_bytes;
    values[SS_COLUMN_HBM_FREE] = values[SS_COLUMN_HBM_CAPACITY] - outcome->needed_bytes;
}

static const char *shortfall(const ss_plan *plan, const char *where, int64_t which, double needed,
                             double capacity)
{
    return ss_format(plan->pool, "%s %" PRId64 " needs %s of its %s: %s too much%s%s", where, which,
                     ss_human(needed, SS_BYTES).text, ss_human(capacity, SS_BYTES).text,
                     ss_human(needed - capacity, SS_BYTES).text, plan->misfit != NULL ? "; " : "",
                     plan->misfit != NULL ? plan->misfit : "");
}

/* Why the plan does not fit, or NULL. */
static const char *find_shortfall(const ss_outcome *outcome, const ss_plan *plan)
{
    const ss_cluster *cluster = plan->cluster;
    if (outcome->needed_bytes > outcome->capacity_bytes)
        return shortfall(plan, "with its context and NCCL's buffers, GPU", outcome->fullest_rank,
                         outcome->needed_bytes, outcome->capacity_bytes);
    for (int64_t rank = 0; outcome->values[SS_COLUMN_PEAK_DDR] > 0 && rank < cluster->ranks;) {
        ss_place at = ss_cluster_place(cluster, rank);
        double capacity = at.type->host_memory_bytes;
        double needed = 0;
        for (int64_t end = ss_cluster_node_end(cluster, rank); rank < end; rank++)
            needed += outcome->kept.ddr_bytes[ss_figures_index(outcome, rank)];
        if (capacity > 0 && needed > capacity)
            return shortfall(plan, "in host memory, node", at.node, needed, capacity);
    }
    return NULL;
}

void ss_outcome_from_plan(ss_outcome *out, const ss_plan *plan)
{
    *out = (ss_outcome){.plan = plan, .fits = true};
    for (int column = 0; column < SS_COLUMN_COUNT; column++)
        out->values[column] = NAN;
    set_layout(out, plan);
    set_rank_memory(out, plan);
    if (ss_workload_of(plan->scenario)->holds_no_tensors)
        return;
    set_peaks(out, plan);
    out->texts[SS_COLUMN_MESSAGE] = find_shortfall(out, plan);
    out->fits = out->texts[SS_COLUMN_MESSAGE] == NULL;
}

bool ss_is_formula(const ss_plan *plan)
{
    return plan->comm->is_ideal && plan->grad_accum == 0;
}

static const char *kind_of_job(const ss_plan *plan)
{
    return plan->grad_accum > 0 ? "training" : "collectives";
}

static bool is_measured(const ss_plan *plan, const ss_gpu *gpu)
{
    return strstr(ss_json_text(ss_gpu_facts(gpu->name), "measured", ""), kind_of_job(plan)) != NULL;
}

static bool is_on_ethernet(const ss_cluster *cluster)
{
    return cluster->nodes > 1 && ss_equal(cluster->machine.network.fabric, "ethernet");
}

static bool is_on_rails(const ss_cluster *cluster)
{
    return cluster->nodes > 1 && cluster->machine.network.topology == SS_RAIL;
}

static bool is_mixed(const ss_cluster *cluster)
{
    return cluster->machine.type_count > 1 || cluster->gpu_types > 1;
}

/* A rack is one node, of several hosts that share an NVLink domain. Only training steps were
 * measured on several. */
static bool spans_racks(const ss_cluster *cluster)
{
    SS_EACH_NODE_TYPE (type, &cluster->machine)
        if (type->gpus_per_node >
            ss_json_int(ss_gpu_facts(type->gpu.name), "gpus_per_host", SS_MAX_GPUS_PER_NODE))
            return cluster->nodes > 1;
    return false;
}

ss_unmeasured ss_unmeasured_in(const ss_plan *plan)
{
    const ss_cluster *cluster = plan->cluster;
    ss_unmeasured unmeasured = {.workload = ss_workload_of(plan->scenario)->unmeasured,
                                .fabric = is_on_ethernet(cluster) || is_on_rails(cluster) ||
                                          ss_cluster_crosses_tiers(cluster) || is_mixed(cluster),
                                .doublings =
                                    fmax(0, log2((double)plan->mesh.ranks / MOST_MEASURED_GPUS))};
    for (int type = 0; type < plan->devices.count; type++)
        unmeasured.gpu |= !is_measured(plan, plan->devices.of[type].gpu);
    return unmeasured;
}

/* The first of these that no measurement backs: the workload, its scale, the fabric, the GPUs. */
static const char *unmeasured_part(const ss_plan *plan)
{
    ss_unmeasured unmeasured = ss_unmeasured_in(plan);
    if (unmeasured.workload != NULL)
        return unmeasured.workload;
    if (unmeasured.doublings > 0)
        return "more than about 12,000 GPUs";
    if (is_on_ethernet(plan->cluster))
        return "the fabric ethernet";
    ss_texts gpus = {0};
    for (int type = 0; type < plan->devices.count; type++) {
        const ss_gpu *gpu = plan->devices.of[type].gpu;
        if (*gpu->name != '\0' && !is_measured(plan, gpu))
            ss_add_once(plan->pool, &gpus, "%s", gpu->name);
    }
    return gpus.count == 0 ? NULL
                           : ss_format(plan->pool, "%s on the GPU %s", kind_of_job(plan),
                                       ss_joined(plan->pool, &gpus, " or "));
}

static void note_unmeasured(const ss_plan *plan)
{
    const ss_cluster *cluster = plan->cluster;
    const char *parts[] = {
        unmeasured_part(plan), is_mixed(cluster) ? "unequal nodes or GPUs" : NULL,
        is_on_rails(cluster) ? "the model of rails" : NULL,
        ss_cluster_crosses_tiers(cluster) ? "tiers above the leaves" : NULL,
        spans_racks(cluster) && plan->grad_accum == 0 ? "collectives between racks" : NULL};
    ss_texts all = {0};
    for (int i = 0; i < SS_COUNT(parts); i++)
        if (parts[i] != NULL)
            SS_PUSH(plan->pool, all, parts[i]);
    if (all.count > 0 && !ss_is_formula(plan))
        ss_note(plan->scenario, ss_format(plan->pool, "no measurement backs %s",
                                          ss_joined(plan->pool, &all, ", nor ")));
}

void ss_outcome_conclude(ss_outcome *outcome)
{
    const ss_plan *plan = outcome->plan;
    ss_buffer message = ss_buffer_new(plan->pool);
    ss_append(&message, outcome->fits ? "" : outcome->texts[SS_COLUMN_MESSAGE]);
    note_unmeasured(plan);
    for (int64_t i = 0; i < plan->scenario->notes->count; i++) {
        ss_separate(&message, "; ");
        ss_append(&message, plan->scenario->notes->items[i]);
    }
    outcome->texts[SS_COLUMN_STATUS] = outcome->fits ? "ok" : "oom";
    outcome->texts[SS_COLUMN_MESSAGE] = message.bytes;
}
