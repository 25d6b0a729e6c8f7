#include "sweep/point.h"

#include "base/child.h"
#include "sim/simgrid/probe.h"
#include "workload/table.h"

static int check_rates(const ss_node_type *type, ss_error *err)
{
    static const ss_key rates[] = {SS_KEY_GPU_FLOPS, SS_KEY_GPU_MEMORY,
                                   SS_KEY_GPU_MEMORY_BANDWIDTH};
    for (int i = 0; i < SS_COUNT(rates); i++)
        SS_TRY_IN(ss_require(type->keys, rates[i], err), err, "without platform.gpu");
    return SS_OK;
}

static int set_up_devices(ss_plan *plan, ss_error *err)
{
    const ss_cluster *cluster = plan->cluster;
    if (cluster->gpu_types > SS_MAX_GPU_TYPES)
        return ss_invalid(err,
                          "the ranks are on %d types of GPU, and a run is limited to %d; GPUs are "
                          "of one type if their name, peak, memory and its rate are equal",
                          cluster->gpu_types, SS_MAX_GPU_TYPES);
    /* A description of one type has its rates checked when a plan is built. */
    SS_EACH_NODE_TYPE (type, &cluster->machine)
        if (type->label != NULL && !ss_workload_of(plan->scenario)->holds_no_tensors)
            SS_TRY(ss_blame_node(type, check_rates(type, err), err));
    ss_constants *k = SS_NEW(plan->pool, ss_constants, cluster->gpu_types);
    plan->k = k;
    plan->devices.count = cluster->gpu_types;
    for (int type = 0; type < cluster->gpu_types; type++) {
        ss_machine alone = {.types = &(ss_node_type){.gpu = *cluster->gpus.items[type]},
                            .type_count = 1,
                            .network = cluster->machine.network};
        ss_constants_for(&k[type], plan->scenario, &alone);
        plan->devices.of[type] = (ss_device){cluster->gpus.items[type], &k[type]};
    }
    return SS_OK;
}

int ss_point_prepare_on(ss_plan *out, ss_scenario *scenario, ss_machine machine,
                        const ss_hosts *hosts, ss_boost boost, ss_error *err)
{
    ss_pool *pool = scenario->pool;
    ss_cluster *cluster = SS_NEW(pool, ss_cluster, 1);
    *out = (ss_plan){
        .pool = pool, .scenario = scenario, .cluster = cluster, .comm = SS_NEW(pool, ss_comm, 1)};
    SS_TRY(ss_cluster_init(cluster, scenario, machine, hosts, boost, err));
    if (hosts != NULL || machine.types->label != NULL)
        SS_TRY(ss_scenario_adopt_gpu(scenario, machine.types->gpu.name, err));
    SS_TRY(set_up_devices(out, err));
    return ss_comm_init(out->comm, scenario, cluster, out->k, err);
}

int ss_point_prepare(ss_plan *out, ss_scenario *scenario, ss_boost boost, ss_error *err)
{
    *out = (ss_plan){0};
    if (scenario->platform_source != NULL && scenario->platform_source->xml != NULL) {
        ss_hosts hosts;
        SS_TRY(ss_probe_platform(&hosts, scenario, err));
        return ss_point_prepare_on(out, scenario, hosts.machine, &hosts, boost, err);
    }
    ss_machine machine;
    SS_TRY(ss_machine_read(&machine, scenario, err));
    return ss_point_prepare_on(out, scenario, machine, NULL, boost, err);
}

static int build_variant(ss_plan *out, ss_scenario *scenario, ss_boost boost, int variant,
                         ss_error *err)
{
    SS_TRY(ss_point_prepare(out, scenario, boost, err));
    out->variant = variant;
    return ss_plan_build(out, err);
}

typedef struct {
    const ss_scenario *scenario;
    ss_boost boost;
} trial;

typedef struct {
    double misses_fit, time_s; /* the first is 1 if memory does not suffice */
} score;

static int score_variant(ss_buffer *answer, const void *context, int64_t variant, ss_error *err)
{
    const trial *t = context;
    ss_scenario scenario;
    ss_scenario_fork(&scenario, answer->pool, t->scenario);
    ss_plan plan;
    ss_outcome outcome;
    SS_TRY(build_variant(&plan, &scenario, t->boost, (int)variant, err));
    ss_outcome_from_plan(&outcome, &plan);
    SS_TRY(ss_outcome_simulate(&outcome, (ss_sim_options){0}, err));
    score result = {!outcome.fits, outcome.values[SS_COLUMN_TIME]};
    ss_append_bytes(answer, &result, sizeof result);
    return SS_OK;
}

/* A variant that is impossible just drops out; if all are, the first one's reason stands. */
static int best_variant(int *out, const trial *t, int count, ss_error *err)
{
    ss_buffer answer = ss_buffer_new(t->scenario->pool);
    score best = {2, 0}, result;
    *out = 0;
    for (int variant = 0; variant < count; variant++) {
        int status = ss_child_call(&answer, score_variant, t, variant, err);
        if (status == SS_EFAILED)
            return status;
        if (status != SS_OK)
            continue;
        memcpy(&result, answer.bytes, sizeof result);
        if (result.misses_fit < best.misses_fit ||
            (result.misses_fit == best.misses_fit && result.time_s < best.time_s * (1 - 1e-9))) {
            best = result;
            *out = variant;
        }
    }
    return SS_OK;
}

int ss_point_plan(ss_plan *out, ss_scenario *scenario, ss_point_options options, ss_error *err)
{
    ss_scenario untouched;
    ss_scenario_fork(&untouched, scenario->pool, scenario);
    int status = build_variant(out, scenario, options.boost, 0, err), variant;
    if (out->variant_count > 1) {
        SS_TRY(
            best_variant(&variant, &(trial){&untouched, options.boost}, out->variant_count, err));
        *scenario = untouched;
        status = build_variant(out, scenario, options.boost, variant, err);
    }
    if (status == SS_OK && options.sim.keeps_everything)
        out->window = out->comm->tracer.window = ss_whole_window(out->mesh.ranks);
    return status;
}

int ss_point_run(ss_outcome *out, ss_scenario *scenario, ss_point_options options, ss_error *err)
{
    ss_plan *plan = SS_NEW(scenario->pool, ss_plan, 1);
    SS_TRY(ss_point_plan(plan, scenario, options, err));
    ss_outcome_from_plan(out, plan);
    return ss_outcome_simulate(out, options.sim, err);
}
