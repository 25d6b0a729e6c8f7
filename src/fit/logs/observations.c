/* The timings of an nccl-tests log as scenarios of one collective each. */
#include "fit/logs/run.h"

#include "io/text.h"

#include <inttypes.h>
#include <math.h>

/* Below this size, a thread that drives several GPUs times its own launches. */
#define LAUNCH_BOUND_BYTES 0x1p24

int ss_log_set(ss_scenario *scenario, const char *path, cJSON *value, ss_error *err)
{
    return ss_scenario_set(scenario, path, ss_json_own(scenario->pool, value),
                           (ss_origin){SS_LAYER_OPTION, ""}, err);
}

static int leave_out(const ss_log_run *log, const char *reason)
{
    const char *test = log->op != NULL ? log->op : log->run->test;
    ss_omit(log->all,
            ss_format(log->all->pool, "%s: line %" PRId64 ": left out a run%s%.40s, since %s",
                      log->label, log->run->line, test != NULL ? " of " : "",
                      test != NULL ? test : "", reason));
    return SS_OK;
}

static int add_timing(ss_log_run *log, ss_timing timing, ss_choices choices, ss_error *err)
{
    ss_observations *all = log->all;
    ss_scenario *scenario = SS_NEW(all->pool, ss_scenario, 1);
    ss_scenario_fork(scenario, all->pool, &log->scenario);
    SS_TRY(ss_log_set(scenario, "collective.bytes", cJSON_CreateNumber(timing.bytes), err));
    ss_observation item = {.place = ss_format(all->pool, "%s: %s of %s", log->label, log->op,
                                              ss_human(timing.bytes, SS_BYTES).text),
                           .system = "",
                           .contest = "",
                           .choices = choices,
                           .measured = {timing.time_s, NAN, NAN, NAN}};
    SS_TRY_IN(ss_observations_add(all, scenario, item, err), err, "%s",
              all->platform != NULL ? "with this --platform"
                                    : "give --platform or --set, since the log does not say all");
    return SS_OK;
}

static int add_timings(ss_log_run *log, ss_error *err)
{
    ss_observations *all = log->all;
    const ss_nccl_run *run = log->run;
    /* A made-up timing gives the plan that the run's settings are judged on. */
    SS_TRY(add_timing(log, (ss_timing){1, 1}, (ss_choices){0}, err));
    const ss_plan *plan = all->items.items[--all->items.count].prepared;
    ss_choices choices;
    const char *flaw;
    SS_TRY(ss_log_find_choices(&choices, &flaw, log, plan, err));
    if (flaw != NULL)
        return leave_out(log, flaw);
    for (const ss_timing *timing = run->timings.items; timing <= SS_LAST(run->timings); timing++)
        if (run->gpus_per_thread > 1 && timing->bytes < LAUNCH_BOUND_BYTES * 0.99)
            ss_omit(all, ss_format(all->pool,
                                   "%s: left out sizes below 16 MiB, where one thread that drives "
                                   "several GPUs times only its own launches",
                                   log->label));
        else if (timing->bytes > 0)
            SS_TRY(add_timing(log, *timing, choices, err));
    return SS_OK;
}

static int add_run(ss_log_run *log, ss_error *err)
{
    const ss_nccl_run *run = log->run;
    if (run->flaw != NULL)
        return leave_out(log, run->flaw);
    if (run->ranks == 1 && run->highest_rank == 0 && log->all->gpus == 0)
        return leave_out(log, "one GPU sends nothing");
    SS_TRY(ss_log_find_collective(log, err));
    ss_error unknown;
    if (ss_log_set(&log->scenario, "collective.op", cJSON_CreateString(log->op), &unknown) != SS_OK)
        return leave_out(log, "that test is not simulated");
    if (log->ranks == 1)
        return leave_out(log, "one GPU sends nothing");
    SS_TRY(ss_log_find_machine(log, err));
    return add_timings(log, err);
}

static void remark_on_runs(ss_observations *all, const char *label, const char *text,
                           const ss_nccl_runs *runs)
{
    int64_t timings = 0, headers = 0;
    for (int64_t i = 0; i < runs->count; i++)
        timings += runs->items[i].timings.count;
    for (const char *at = text; (at = strstr(at, " nThread ")) != NULL; at++)
        headers++;
    ss_remark(all, "%s: read %" PRId64 " timings in %" PRId64 " run%s", label, timings, runs->count,
              runs->count > 1 ? "s" : "");
    if (headers > runs->count)
        ss_remark(all, "%s: %" PRId64 " more began, but printed no timing", label,
                  headers - runs->count);
}

int ss_observations_add_log(ss_observations *all, const char *label, const char *text,
                            ss_error *err)
{
    ss_nccl_runs runs = {0};
    ss_texts left_out = {0};
    SS_TRY(ss_read_nccl_log(&runs, &left_out, all->pool, text, err));
    remark_on_runs(all, label, text, &runs);
    for (int64_t i = 0; i < left_out.count; i++)
        ss_remark(all, "%s: %s", label, left_out.items[i]);
    ss_catalog *catalog = ss_catalog_new(all->pool);
    for (const ss_nccl_run *run = runs.items; run < runs.items + runs.count; run++) {
        ss_log_run log = {.all = all, .label = label, .runs = &runs, .run = run};
        ss_scenario_init(&log.scenario, all->pool, catalog);
        SS_TRY_IN(add_run(&log, err), err, "line %" PRId64, run->line);
    }
    return SS_OK;
}
