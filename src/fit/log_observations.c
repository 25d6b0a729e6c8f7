/* The timings of an nccl-tests log as scenarios of one collective each. */
#include "fit/observations.h"

#include "base/checked.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>

/* Below this size, a thread that drives several GPUs times its own launches. */
#define LAUNCH_BOUND_BYTES 0x1p24

static void remark(ss_observations *all, const char *text)
{
    if (!ss_contains(&all->remarks, text))
        SS_PUSH(all->pool, all->remarks, text);
}

static int set(ss_scenario *scenario, const char *path, cJSON *value, int layer, ss_error *err)
{
    return ss_scenario_set(scenario, path, ss_json_own(scenario->pool, value),
                           (ss_origin){layer, ""}, err);
}

/* Without --platform, the log itself tells the GPU and how many a node has. */
static int set_platform(ss_scenario *scenario, const ss_observations *all, const ss_nccl_run *run,
                        int64_t gpus_per_node, ss_error *err)
{
    const char *gpu = ss_gpu_from_device_name(run->device);
    if (all->platform != NULL) {
        SS_TRY(set(scenario, "platform", cJSON_CreateString(all->platform), SS_LAYER_FILE, err));
    } else {
        SS_TRY(set(scenario, "platform.gpus_per_node", cJSON_CreateNumber((double)gpus_per_node),
                   SS_LAYER_FILE, err));
        if (gpu != NULL)
            SS_TRY(set(scenario, "platform.gpu", cJSON_CreateString(gpu), SS_LAYER_FILE, err));
    }
    for (int64_t i = 0; i < all->sets.count; i++) {
        ss_setting setting;
        SS_TRY_IN(ss_setting_parse(&setting, all->pool, all->sets.items[i], err), err, "--set");
        SS_TRY_IN(ss_scenario_set(scenario, setting.path, setting.value,
                                  (ss_origin){SS_LAYER_OPTION, ""}, err),
                  err, "--set");
    }
    return SS_OK;
}

static void compare_gpus(ss_observations *all, const char *label, const ss_nccl_run *run)
{
    const char *logged = ss_gpu_from_device_name(run->device),
               *described = SS_LAST(all->items)->prepared->device.gpu->name;
    /* Parts that differ only after the dash, in their memory, communicate alike. */
    if (logged != NULL && described[0] != '\0' &&
        strncmp(logged, described, strcspn(logged, "-")) != 0)
        remark(all, ss_format(all->pool, "%s was measured on the GPU %s, but the platform has %s",
                              label, logged, described));
}

static int add_timings(ss_observations *all, const ss_scenario *base, const char *label,
                       const ss_nccl_run *run, ss_error *err)
{
    for (const ss_timing *timing = run->timings.items;
         timing < run->timings.items + run->timings.count; timing++) {
        if (timing->bytes == 0)
            continue;
        if (run->gpus_per_thread > 1 && timing->bytes < LAUNCH_BOUND_BYTES * 0.99) {
            remark(all, ss_format(all->pool,
                                  "%s: left out sizes below 16 MiB, where one thread that drives "
                                  "several GPUs times only its own launches",
                                  label));
            continue;
        }
        ss_scenario *scenario = SS_NEW(all->pool, ss_scenario, 1);
        ss_scenario_fork(scenario, all->pool, base);
        SS_TRY(set(scenario, "collective.bytes", cJSON_CreateNumber(timing->bytes), SS_LAYER_POINT,
                   err));
        ss_observation item = {.place = ss_format(all->pool, "%s: %s of %s", label,
                                                  ss_text(base, SS_KEY_OP),
                                                  ss_human(timing->bytes, SS_BYTES).text),
                               .system = "",
                               .contest = "",
                               .measured = {timing->time_s, NAN, NAN, NAN}};
        SS_TRY_IN(ss_observations_add(all, scenario, item, err), err, "%s",
                  all->platform != NULL
                      ? "with this --platform"
                      : "give --platform or --set, since the log does not say all");
        compare_gpus(all, label, run);
    }
    return SS_OK;
}

static int add_run(ss_observations *all, ss_scenario *scenario, const char *label,
                   const ss_nccl_run *run, ss_error *err)
{
    const char *test = run->test != NULL ? run->test : all->op;
    if (test == NULL)
        return ss_invalid(
            err,
            "the log does not name its collective; give it with --op, such as --op all_reduce");
    ss_error unknown;
    if (run->is_split || set(scenario, "collective.op", cJSON_CreateString(test), SS_LAYER_POINT,
                             &unknown) != SS_OK) {
        remark(all, ss_format(all->pool, "%s: left out a run of %.40s%s, which is not simulated",
                              label, test, run->is_split ? " on split communicators" : ""));
        return SS_OK;
    }
    if (ss_ceil_div(run->ranks, run->ranks_per_node) != run->nodes)
        return ss_invalid(err,
                          "the run's %" PRId64 " ranks are spread unevenly over %" PRId64
                          " nodes; expected as many on each",
                          run->ranks, run->nodes);
    SS_TRY(set(scenario, "gpus", cJSON_CreateNumber((double)run->ranks), SS_LAYER_POINT, err));
    SS_TRY(set(scenario, "ranks_per_node", cJSON_CreateNumber((double)run->ranks_per_node),
               SS_LAYER_POINT, err));
    return add_timings(all, scenario, label, run, err);
}

int ss_observations_add_log(ss_observations *all, const char *label, const char *text,
                            ss_error *err)
{
    ss_nccl_runs runs = {0};
    SS_TRY(ss_read_nccl_log(&runs, all->pool, text, err));
    int64_t gpus_per_node = 1, timings = 0;
    for (int64_t i = 0; i < runs.count; i++) {
        gpus_per_node = ss_max(gpus_per_node, runs.items[i].ranks_per_node);
        timings += runs.items[i].timings.count;
    }
    remark(all, ss_format(all->pool, "%s: read %" PRId64 " timings in %" PRId64 " run%s", label,
                          timings, runs.count, runs.count > 1 ? "s" : ""));
    ss_catalog *catalog = ss_catalog_new(all->pool);
    for (const ss_nccl_run *run = runs.items; run < runs.items + runs.count; run++) {
        ss_scenario scenario;
        ss_scenario_init(&scenario, all->pool, catalog);
        SS_TRY(set_platform(&scenario, all, run, gpus_per_node, err));
        SS_TRY_IN(add_run(all, &scenario, label, run, err), err, "line %" PRId64, run->line);
    }
    return SS_OK;
}
