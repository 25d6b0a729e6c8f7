#include "cli/commands.h"

#include "cli/output.h"
#include "fit/logs/device_name.h"
#include "io/file.h"
#include "io/shipped.h"
#include "io/text.h"
#include "platform/xml/scan.h"
#include "scenario/study/study.h"
#include "sweep/cores.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

void ss_say(const char *format, ...)
{
    char line[2 * sizeof(ss_error)];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    ss_make_printable(line);
    fprintf(stderr, "simshard: %s\n", line);
}

void ss_warn(const ss_texts *warnings)
{
    for (int64_t i = 0; i < warnings->count; i++)
        ss_say("warning: %s", warnings->items[i]);
}

/* The profiles and traces of the XML platforms, from the catalog's source `first` on. */
static ss_texts profiles_from(const ss_study *study, int64_t first)
{
    ss_texts paths = {0};
    for (int64_t i = first; i < study->base.catalog->sources.count; i++) {
        ss_texts named = ss_xml_named_files(study->pool, study->base.catalog->sources.items[i]);
        for (int64_t n = 0; n < named.count; n++)
            ss_add_once(study->pool, &paths, "%s", named.items[n]);
    }
    return paths;
}

/* A file that cannot be read is reported by the points that need it. */
static void hash_files(ss_study *study, const ss_texts *paths)
{
    for (int64_t i = 0; i < paths->count; i++) {
        struct stat facts;
        char *text;
        ss_error unused;
        if (stat(paths->items[i], &facts) == 0 && S_ISREG(facts.st_mode) &&
            ss_read_text(&text, study->pool, paths->items[i], &unused) == SS_OK)
            study->hash = ss_hash_text(study->hash, text);
    }
}

/* Adds every other file that the run reads, or would read if no option overrode its name. */
static void add_inputs(ss_texts *paths, const ss_study *study, const ss_study_input *input)
{
    ss_catalog *catalog = study->base.catalog;
    int64_t in_use = catalog->sources.count;
    ss_load_named_files(paths, study, input->scenario);
    ss_texts profiles = profiles_from(study, in_use);
    for (int64_t i = 0; i < profiles.count; i++)
        SS_PUSH(study->pool, *paths, profiles.items[i]);
    for (int64_t i = 0; i < catalog->sources.count; i++)
        if (catalog->sources.items[i]->path != NULL)
            SS_PUSH(study->pool, *paths, catalog->sources.items[i]->path);
    if (input->points != NULL)
        SS_PUSH(study->pool, *paths, input->points);
}

int ss_load_study(ss_study *out, const ss_arguments *args, ss_error *err)
{
    ss_study_input input = {.scenario = args->operands.count > 0 ? args->operands.items[0] : NULL,
                            .points = ss_option_text(args, SS_OPTION_POINTS),
                            .sets = args->values[SS_OPTION_SET],
                            .sweeps = args->values[SS_OPTION_SWEEP]};
    if (input.scenario == NULL && input.points == NULL &&
        input.sets.count + input.sweeps.count == 0)
        return ss_invalid(err, "nothing to simulate; try `simshard hsdp`, or `simshard --help`");
    if (input.scenario != NULL && input.points != NULL && ss_equal(input.scenario, "-") &&
        ss_equal(input.points, "-"))
        return ss_invalid(err, "the scenario and --points cannot both be standard input");
    SS_TRY(ss_study_load(out, args->pool, &input, err));
    ss_texts inputs = profiles_from(out, 0);
    hash_files(out, &inputs);
    add_inputs(&inputs, out, &input);
    SS_TRY(ss_check_outputs(args, &inputs, err));
    ss_warn(&out->warnings);
    return SS_OK;
}

int ss_chosen_point(int64_t *out, const ss_arguments *args, const ss_study *study,
                    const char *asker, ss_error *err)
{
    *out = 0;
    if (study->count > 1 && !ss_has_option(args, SS_OPTION_POINT))
        return ss_invalid(err,
                          "%s shows one point, but this sweep has %" PRId64
                          "; choose one with --point 0 "
                          "to %" PRId64 ", or fix the swept keys with --set",
                          asker, study->count, study->count - 1);
    return ss_option_int(out, args, SS_OPTION_POINT, 0, study->count - 1, err);
}

int ss_chosen_workers(int *out, const ss_arguments *args, ss_error *err)
{
    int64_t workers = ss_default_workers();
    SS_TRY(ss_option_int(&workers, args, SS_OPTION_JOBS, 1, SS_MAX_WORKERS, err));
    *out = (int)workers;
    return SS_OK;
}

ss_texts ss_platform_sets(const ss_arguments *args)
{
    ss_texts sets = {0};
    for (int64_t i = 0; i < args->values[SS_OPTION_SET].count; i++) {
        const char *option = args->values[SS_OPTION_SET].items[i];
        bool has_section = ss_starts_with(option, "platform");
        SS_PUSH(args->pool, sets,
                has_section ? option : ss_format(args->pool, "platform.%s", option));
    }
    return sets;
}

int ss_load_platform(ss_scenario *out, const ss_arguments *args, const char *name, ss_error *err)
{
    ss_scenario_init(out, args->pool, ss_catalog_new(args->pool));
    out->workload = SS_COLLECTIVE;
    ss_texts sets = ss_platform_sets(args);
    SS_TRY(ss_apply_sets(out, name, &sets, err));
    SS_TRY(ss_scenario_resolve_platform(out, err));
    for (int64_t i = 0; i < out->catalog->sources.count; i++)
        ss_warn(&out->catalog->sources.items[i]->warnings);
    return SS_OK;
}

/* What drivers report is a few percent off the catalogue. */
static bool has_capacity(const cJSON *keys, double bytes)
{
    double known_bytes;
    return ss_parse_quantity(&known_bytes, ss_json_text(keys, "gpu_memory", ""), SS_BYTES) &&
           fabs(known_bytes / bytes - 1) < 0.07;
}

/* A bare "H100" with 95 GiB is the variant of that name that has so much. */
static ss_named_device logged_device(const ss_real_run *run)
{
    if (run->measured.device_name == NULL)
        return (ss_named_device){0};
    ss_named_device device = ss_read_device_name(run->pool, run->measured.device_name);
    SS_JSON_EACH (gpu, ss_shipped_json("src/data/gpus.json")) {
        if (device.gpu == NULL || !ss_starts_with(gpu->string, device.gpu) ||
            !has_capacity(ss_json_get(gpu, "platform"), run->measured.device_bytes))
            continue;
        if (ss_equal(gpu->string, device.gpu))
            break;
        if (gpu->string[strlen(device.gpu)] == '-') {
            cJSON *keys = ss_json_own(run->pool, cJSON_CreateObject());
            cJSON_AddStringToObject(keys, "gpu", gpu->string);
            return (ss_named_device){gpu->string, keys, device.is_exact};
        }
    }
    return device;
}

int ss_load_run(ss_real_run *out, ss_pool *pool, const ss_run_files *files, const ss_texts *sets,
                ss_error *err)
{
    ss_real_run_init(out, pool);
    SS_TRY(ss_real_run_read(out, files, err));
    const ss_run_measures *measured = &out->measured;
    ss_named_device device = logged_device(out);
    if (device.gpu != NULL)
        SS_TRY_IN(ss_real_run_set(out, "platform", device.keys, err), err, "%s", measured->label);
    if (measured->device_name != NULL && !device.is_exact)
        ss_real_run_warn(out, "%s: simshard has no GPU \"%.80s\"%s%s", measured->label,
                         measured->device_name, device.gpu != NULL ? ", and takes " : "",
                         device.gpu != NULL ? device.gpu : "");
    return ss_real_run_settle(out, sets, err);
}

const char *ss_listed_needs(const ss_real_run *run)
{
    ss_texts needs = ss_real_run_needs(run);
    return needs.count > 0 ? ss_joined(run->pool, &needs, ", ") : NULL;
}

const char *ss_why_no_time(const ss_real_run *run)
{
    return run->measured.tokens_per_gpu_s > 0
               ? "its tps gives a step time only with gpus, train.global_batch and train.seq_len"
               : "it has no step time after the first step";
}

void ss_compare_with_log(const ss_real_run *run, const ss_scenario *scenario, double parameters)
{
    const ss_run_measures *measured = &run->measured;
    const char *logged = logged_device(run).gpu, *gpu = ss_text(scenario, SS_KEY_GPU);
    if (logged != NULL && gpu != NULL && !ss_equal(logged, gpu))
        ss_say("warning: %s: it ran on %s, but platform.gpu is %s", measured->label, logged, gpu);
    if (measured->parameters > 0 && parameters > 0 &&
        fabs(parameters / measured->parameters - 1) > 0.005)
        ss_say("warning: %s: its model has %.0f parameters, but the scenario's has %.0f",
               measured->label, measured->parameters, parameters);
}
