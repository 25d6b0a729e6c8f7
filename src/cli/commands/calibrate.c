/* simshard calibrate: a machine description fitted to measurements. */
#include "fit/calibrate.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "io/text.h"

#include <math.h>

typedef struct {
    ss_observations *all;
    ss_texts job_sets;    /* those of --set that are about a training log's job */
    ss_run_files configs; /* they describe the logs that follow them */
    bool are_configs_used, has_training_log;
} reader;

/* Keys are the platform's, but for those that say how a log was run. */
static void sort_sets(reader *r, const ss_arguments *args)
{
    ss_texts sets = ss_platform_sets(args);
    for (int64_t i = 0; i < sets.count; i++) {
        const char *typed = args->values[SS_OPTION_SET].items[i];
        const char *name = ss_copy_text(args->pool, typed, strcspn(typed, "="));
        bool is_job =
            !ss_starts_with(name, "platform") &&
            ss_key_find(ss_format(args->pool, "platform.%s", name)) < 0 &&
            (ss_key_find(name) >= 0 || ss_is_section(name) || ss_starts_with(name, "train."));
        if (ss_starts_with(name, "comm.") || ss_equal(name, "ranks_per_node"))
            SS_PUSH(args->pool, r->all->sets, typed);
        else if (is_job)
            SS_PUSH(args->pool, r->job_sets, typed);
        else
            SS_PUSH(args->pool, r->all->sets, sets.items[i]);
    }
}

static ss_texts sets_for_log(const reader *r)
{
    ss_texts sets = ss_observations_sets(r->all);
    for (int64_t i = 0; i < r->job_sets.count; i++)
        SS_PUSH(r->all->pool, sets, r->job_sets.items[i]);
    return sets;
}

/* A default in place of what the job really did would be fitted as a trait of the machine. */
static int check_is_known(ss_real_run *run, ss_error *err)
{
    if (run->recomputes_selectively && ss_value(&run->scenario, SS_KEY_RECOMPUTE) == NULL) {
        SS_TRY(ss_real_run_set(run, "train.recompute",
                               ss_json_own(run->pool, cJSON_CreateString("op")), err));
        ss_real_run_warn(
            run,
            "%s: selective checkpointing is taken for train.recompute op; put the run's "
            "TOML file before the log if it was not",
            run->measured.label);
    }
    const char *needs = ss_listed_needs(run);
    if (needs != NULL)
        return ss_invalid(err,
                          "the log does not give %s; put the run's configuration before it, or use "
                          "--set and --platform",
                          needs);
    return run->measured.time_s > 0 ? SS_OK : ss_invalid(err, "%s", ss_why_no_time(run));
}

static double or_nan(double figure)
{
    return figure > 0 ? figure : NAN;
}

/* Memory is not fitted, but a gap shows that the keys describe another job. */
static void compare_memory(const ss_observation *item, ss_plan *plan)
{
    ss_outcome outcome;
    ss_outcome_from_plan(&outcome, plan);
    double logged = item->measured.reserved_bytes, ours = outcome.values[SS_COLUMN_RESERVED_HBM];
    if (fabs(ours / logged - 1) > 0.2)
        ss_say(
            "warning: %s: it reserved %s, but simshard predicts %s; memory is not calibrated, so "
            "check the job's keys",
            item->place, ss_human(logged, SS_BYTES).text, ss_human(ours, SS_BYTES).text);
}

static int add_training_log(reader *r, ss_run_file log, ss_error *err)
{
    ss_pool *pool = r->all->pool;
    ss_real_run *run = SS_NEW(pool, ss_real_run, 1);
    ss_texts sets = sets_for_log(r);
    SS_PUSH(pool, r->configs, log);
    SS_TRY(ss_load_run(run, pool, &r->configs, &sets, err));
    r->configs.count--;
    r->are_configs_used = r->has_training_log = true;
    SS_TRY_IN(check_is_known(run, err), err, "%s", log.label);
    ss_observation item = {.place = log.label,
                           .system = "",
                           .contest = "",
                           .measured = {.time_s = run->measured.time_s,
                                        .live_bytes = or_nan(run->measured.peak_bytes),
                                        .reserved_bytes = or_nan(run->measured.reserved_bytes),
                                        .fullness = NAN}};
    SS_TRY_IN(ss_observations_add(r->all, &run->scenario, item, err), err, "%s", log.label);
    ss_scenario copy;
    ss_plan plan;
    ss_scenario_fork(&copy, pool, &run->scenario);
    SS_TRY_IN(ss_point_plan(&plan, &copy, SS_PLAIN_RUN, err), err, "%s", log.label);
    ss_warn(&run->warnings);
    ss_warn(&run->doubts_of_time);
    compare_memory(&item, &plan);
    ss_compare_with_log(run, &copy, (double)plan.parameters);
    return SS_OK;
}

static int add_file(reader *r, const char *path, ss_error *err)
{
    ss_run_file file;
    SS_TRY(ss_read_run_file(&file, r->all->pool, path, err));
    ss_run_file_kind kind = ss_kind_of_run_file(file);
    bool is_points = strcasestr(file.text, "measured.time_s") != NULL;
    if (is_points && r->configs.count > 0 && !r->are_configs_used)
        return ss_invalid(err,
                          "%s: configurations describe only a training log after them; give a "
                          "points file's keys as its columns",
                          file.label);
    if (kind.name == NULL || is_points)
        return ss_observations_read(r->all, path, file.text, err);
    if (kind.is_log)
        return add_training_log(r, file, err);
    if (r->are_configs_used)
        r->configs.count = 0;
    r->are_configs_used = false;
    SS_PUSH(r->all->pool, r->configs, file);
    return SS_OK;
}

static int add_files(ss_observations *all, const ss_arguments *args, ss_error *err)
{
    reader r = {.all = all};
    sort_sets(&r, args);
    for (int64_t i = 0; i < args->operands.count; i++)
        SS_TRY(add_file(&r, args->operands.items[i], err));
    if (r.configs.count > 0 && !r.are_configs_used)
        return ss_invalid(err,
                          "%s: a configuration has no measurements; put the run's log after it",
                          SS_LAST(r.configs)->label);
    if (r.job_sets.count > 0 && !r.has_training_log)
        return ss_invalid(
            err, "--set %.80s: only the job of a training log takes this key, and there is none",
            r.job_sets.items[0]);
    return SS_OK;
}

int ss_command_calibrate(const ss_arguments *args, ss_error *err)
{
    ss_observations all = {.pool = args->pool,
                           .platform = ss_option_text(args, SS_OPTION_PLATFORM)};
    int workers;
    SS_TRY(ss_chosen_workers(&workers, args, err));
    SS_TRY(ss_option_int(&all.gpus, args, SS_OPTION_GPUS, 1, SS_MAX_GPUS, err));
    const cJSON *checked = NULL, *description;
    const char *op = ss_option_text(args, SS_OPTION_OP);
    if (op != NULL)
        SS_TRY(ss_type_check(&checked, args->pool, ss_keys[SS_KEY_OP].type,
                             ss_json_own(args->pool, cJSON_CreateString(op)), "--op", err));
    all.op = cJSON_GetStringValue(checked);
    SS_TRY(add_files(&all, args, err));
    SS_TRY(ss_calibrate(&description, &all, workers, err));
    for (int64_t i = 0; i < all.remarks.count; i++)
        ss_say("%s", all.remarks.items[i]);
    ss_buffer text = ss_buffer_new(args->pool);
    ss_json_append_pretty(&text, description);
    return ss_print(&text, err);
}
