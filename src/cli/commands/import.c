/* simshard import: the scenario that a real run's files describe. */
#include "cli/commands.h"
#include "cli/output.h"
#include "io/csv.h"
#include "sweep/point.h"

static int read_files(ss_run_files *files, const ss_arguments *args, ss_error *err)
{
    for (int64_t i = 0; i < args->operands.count; i++) {
        ss_run_file file;
        SS_TRY(ss_read_run_file(&file, args->pool, args->operands.items[i], err));
        SS_PUSH(args->pool, *files, file);
    }
    return SS_OK;
}

/* Planning finds whatever else stands between these keys and a result. */
static void say_what_is_needed(const ss_real_run *run)
{
    ss_scenario scenario;
    ss_plan plan;
    ss_error why;
    const char *needs = ss_listed_needs(run);
    ss_scenario_fork(&scenario, run->pool, &run->scenario);
    if (needs != NULL)
        ss_say("still needed: %s; give them with --set", needs);
    else if (ss_scenario_resolve(&scenario, &why) != SS_OK ||
             ss_point_plan(&plan, &scenario, SS_PLAIN_RUN, &why) != SS_OK)
        ss_say("warning: the scenario cannot run as it stands: %s", why.message);
    else
        ss_compare_with_log(run, &scenario, (double)plan.parameters);
}

/* A section that has only its base is written as that name. */
static void append_scenario(ss_buffer *out, const cJSON *keys)
{
    cJSON *root = ss_json_own(out->pool, cJSON_CreateObject());
    SS_JSON_EACH (key, keys) {
        const char *dot = strchr(key->string, '.');
        bool is_nested = dot != NULL && ss_key_find(key->string) >= 0;
        const char *name = is_nested
                               ? ss_copy_text(out->pool, key->string, (size_t)(dot - key->string))
                               : key->string;
        bool is_alone = is_nested && ss_equal(dot, ".base") &&
                        (key->next == NULL || !ss_path_is_under(key->next->string, name));
        cJSON *section = cJSON_GetObjectItemCaseSensitive(root, name);
        if (section == NULL && (!is_nested || is_alone))
            cJSON_AddItemToObject(root, name, cJSON_Duplicate(key, true));
        else if (is_nested)
            cJSON_AddItemToObject(section != NULL ? section : cJSON_AddObjectToObject(root, name),
                                  dot + 1, cJSON_Duplicate(key, true));
    }
    ss_json_append_pretty(out, root);
}

static int append_points(ss_buffer *out, const ss_real_run *run, ss_error *err)
{
    const ss_run_measures *measured = &run->measured;
    const struct {
        const char *name;
        double value;
    } figures[] = {{"measured.time_s", measured->time_s},
                   {"measured.peak_hbm_bytes", measured->peak_bytes},
                   {"measured.reserved_hbm_bytes", measured->reserved_bytes}};
    if (measured->time_s + measured->peak_bytes + measured->reserved_bytes <= 0)
        return ss_invalid(
            err, "--measured needs a torchtitan or Megatron log with a step after the first");
    cJSON *keys = ss_real_run_keys(run);
    for (int i = 0; i < SS_COUNT(figures); i++)
        if (figures[i].value > 0)
            cJSON_AddStringToObject(keys, figures[i].name, ss_exact(figures[i].value).text);
    ss_texts names = {0}, cells = {0};
    SS_JSON_EACH (key, keys) {
        SS_PUSH(run->pool, names, key->string);
        SS_PUSH(run->pool, cells,
                cJSON_IsString(key) ? key->valuestring : ss_json_print(run->pool, key));
    }
    ss_csv_append_row(out, names.items, names.count);
    ss_csv_append_row(out, cells.items, cells.count);
    return SS_OK;
}

int ss_command_import(const ss_arguments *args, ss_error *err)
{
    ss_run_files files = {0};
    ss_real_run run;
    ss_buffer text = ss_buffer_new(args->pool);
    bool wants_points = ss_has_option(args, SS_OPTION_MEASURED);
    SS_TRY(read_files(&files, args, err));
    SS_TRY(ss_load_run(&run, args->pool, &files, &args->values[SS_OPTION_SET], err));
    if (wants_points)
        SS_TRY(append_points(&text, &run, err));
    else
        append_scenario(&text, ss_real_run_keys(&run));
    ss_warn(&run.warnings);
    if (wants_points)
        ss_warn(&run.doubts_of_time);
    if (wants_points && run.measured.time_s <= 0)
        ss_say("warning: %s: %s", run.measured.label, ss_why_no_time(&run));
    say_what_is_needed(&run);
    return ss_print(&text, err);
}
