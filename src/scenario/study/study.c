#include "scenario/study/study.h"

#include "base/checked.h"
#include "io/file.h"

#include <inttypes.h>
#include <string.h>

bool ss_is_copied_column(const char *name)
{
    return ss_starts_with(name, "note.") || ss_starts_with(name, "measured.");
}

static bool is_points_column(const char *name)
{
    ss_error ignored;
    return ss_is_copied_column(name) || ss_plain_path(&name, name, &ignored) == SS_OK;
}

static int read_scenario(ss_study *study, const char *name, ss_error *err)
{
    const ss_source *source = &(ss_source){.label = "", .folder = ""};
    if (name != NULL)
        SS_TRY(ss_catalog_load(&source, study->base.catalog, SS_SCENARIO_FILE, name, "", err));
    if (ss_json_get(source->json, "n_shards") && ss_json_get(source->json, "num_shards"))
        return ss_invalid(err, "%s: n_shards and num_shards are one key: keep one", source->label);
    ss_origin origin = {SS_LAYER_FILE, source->folder};
    SS_JSON_EACH (member, source->json)
        if (!ss_equal(member->string, "sweep") && !ss_equal(member->string, "$schema"))
            SS_TRY_IN(ss_scenario_set(&study->base, member->string, member, origin, err), err, "%s",
                      source->label);
    SS_TRY_IN(ss_grids_read(&study->grids, study->pool, ss_json_get(source->json, "sweep"),
                            source->folder, err),
              err, "%s: sweep", source->label);
    return SS_OK;
}

static int set_sweep(ss_study *study, const char *text, ss_error *err)
{
    cJSON *sweep;
    SS_TRY(ss_json_or_text(&sweep, study->pool, text, err));
    return ss_grids_read(&study->grids, study->pool, cJSON_IsNull(sweep) ? NULL : sweep, "", err);
}

/* An option may well replace an axis of the scenario. One that replaces another is a mistake. */
static void warn_of_lost_sweeps(ss_study *study, const ss_texts *sweeps)
{
    ss_texts swept = {0};
    for (int64_t i = 0; i < sweeps->count; i++) {
        ss_setting axis;
        ss_error unused;
        ss_setting_parse(&axis, study->pool, sweeps->items[i], &unused);
        if (ss_contains(&swept, axis.path))
            ss_study_warn(study, "only the last --sweep of %.80s counts", axis.path);
        SS_PUSH(study->pool, swept, axis.path);
    }
    for (int64_t i = 0; i < study->options.count; i++)
        if (ss_contains(&swept, study->options.items[i].path))
            ss_study_warn(study, "--sweep of %.80s is ignored, since --set fixes that key",
                          study->options.items[i].path);
}

static int read_options(ss_study *study, const ss_study_input *input, ss_error *err)
{
    ss_pool *pool = study->pool;
    for (int64_t i = 0; i < input->sets.count; i++)
        if (ss_starts_with(input->sets.items[i], "sweep="))
            SS_TRY_IN(set_sweep(study, input->sets.items[i] + strlen("sweep="), err), err,
                      "--set: sweep");
    for (int64_t i = 0; i < input->sweeps.count; i++)
        SS_TRY_IN(ss_grids_add_option(&study->grids, pool, input->sweeps.items[i], err), err,
                  "--sweep");
    for (int64_t i = 0; i < input->sets.count; i++) {
        if (ss_starts_with(input->sets.items[i], "sweep="))
            continue;
        ss_setting setting;
        SS_TRY_IN(ss_setting_parse(&setting, pool, input->sets.items[i], err), err, "--set");
        SS_PUSH(pool, study->options, setting);
        ss_grids_remove(&study->grids, setting.path);
    }
    warn_of_lost_sweeps(study, &input->sweeps);
    return SS_OK;
}

static int count_grids(ss_study *study, ss_error *err)
{
    for (int64_t i = 0; i < study->grids.count; i++) {
        const ss_grid *grid = &study->grids.items[i];
        SS_PUSH(study->pool, study->grid_starts, study->count);
        study->count = ss_add(study->count, ss_grid_size(grid));
        for (int64_t axis = 0; axis < grid->count; axis++)
            ss_add_once(study->pool, &study->varied, "%s", grid->items[axis].path);
    }
    if (study->count > SS_MAX_POINTS)
        return ss_invalid(err, "the sweep has more than the limit of %" PRId64 " points",
                          SS_MAX_POINTS);
    return SS_OK;
}

static int name_columns(ss_study *study, ss_error *err)
{
    for (int64_t i = 0; i < study->points.names.count; i++) {
        const char *written = study->points.names.items[i];
        const char *name = ss_sheet_plain_name(study->pool, written);
        if (ss_starts_with(name, "note."))
            name = ss_format(study->pool, "note.%s", strchr(written, '.') + 1);
        if (!ss_is_copied_column(name)) {
            SS_TRY(ss_plain_path(&name, name, err));
            if (ss_contains(&study->varied, name))
                return ss_invalid(err, "duplicate column \"%s\": keep one of them", name);
            SS_PUSH(study->pool, study->varied, name);
        }
        SS_PUSH(study->pool, study->column_names, name);
    }
    return SS_OK;
}

static int read_points(ss_study *study, const ss_study_input *input, ss_error *err)
{
    if (input->sweeps.count > 0)
        return ss_invalid(err, "--points takes the place of a sweep; leave out --sweep");
    for (int64_t i = 0; i < input->sets.count; i++)
        if (ss_starts_with(input->sets.items[i], "sweep="))
            ss_study_warn(study, "--set sweep is ignored, since --points takes its place");
    char *text = NULL;
    if (input->points_text == NULL)
        SS_TRY(ss_read_text(&text, study->pool, input->points, err));
    study->points_label = ss_file_label(input->points);
    study->points_folder = ss_folder_of(study->pool, input->points);
    SS_TRY_IN(ss_sheet_parse(&study->points, study->pool, text ? text : input->points_text,
                             is_points_column, err),
              err, "%s", study->points_label);
    for (int64_t i = 0; i < study->points.warnings.count; i++)
        ss_study_warn(study, "%s: %s", study->points_label, study->points.warnings.items[i]);
    SS_TRY_IN(name_columns(study, err), err, "%s: header", study->points_label);
    study->count = study->points.lines.count;
    return SS_OK;
}

static int row_settings(ss_settings *out, ss_pool *pool, const ss_study *study, int64_t row,
                        ss_error *err)
{
    for (int64_t column = 0; column < study->column_names.count; column++) {
        const char *path = study->column_names.items[column], *cell;
        if (ss_is_copied_column(path) || ss_sheet_cell(&study->points, row, column)[0] == '\0')
            continue;
        cJSON *value;
        SS_TRY_IN(ss_sheet_value(&cell, pool, &study->points, row, column, err), err, "%s", path);
        SS_TRY_IN(ss_json_or_text(&value, pool, cell, err), err, "%s", path);
        SS_PUSH(pool, *out, (ss_setting){path, value, study->points_folder});
    }
    return SS_OK;
}

static int point_settings(ss_settings *out, ss_pool *pool, const ss_study *study, int64_t index,
                          ss_error *err)
{
    if (study->points_label != NULL)
        return row_settings(out, pool, study, index, err);
    int64_t low = 0, high = study->grids.count;
    while (high - low > 1) {
        int64_t middle = (low + high) / 2;
        *(study->grid_starts.items[middle] <= index ? &low : &high) = middle;
    }
    ss_grid_point(out, pool, &study->grids.items[low], index - study->grid_starts.items[low]);
    return SS_OK;
}

/* Sections go first, so that `model` never wipes out a `model.layers` that stands before it. */
static int apply(ss_scenario *scenario, const ss_settings *settings, bool sections, int layer,
                 ss_error *err)
{
    for (int64_t i = 0; i < settings->count; i++) {
        const ss_setting *setting = &settings->items[i];
        if (ss_is_section(setting->path) == sections)
            SS_TRY(ss_scenario_set(scenario, setting->path, setting->value,
                                   (ss_origin){layer, setting->folder}, err));
    }
    return SS_OK;
}

int ss_study_point_keys(ss_scenario *out, ss_pool *pool, const ss_study *study, int64_t index,
                        ss_error *err)
{
    ss_scenario_fork(out, pool, &study->base);
    ss_settings settings = {0};
    SS_TRY(point_settings(&settings, pool, study, index, err));
    SS_TRY(apply(out, &settings, true, SS_LAYER_POINT, err));
    SS_TRY_IN(apply(out, &study->options, true, SS_LAYER_OPTION, err), err, "--set");
    SS_TRY(apply(out, &settings, false, SS_LAYER_POINT, err));
    SS_TRY_IN(apply(out, &study->options, false, SS_LAYER_OPTION, err), err, "--set");
    return SS_OK;
}

int ss_study_point(ss_scenario *out, ss_pool *pool, const ss_study *study, int64_t index,
                   ss_error *err)
{
    SS_TRY(ss_study_point_keys(out, pool, study, index, err));
    return ss_scenario_resolve(out, err);
}

int ss_study_read(ss_study *out, ss_pool *pool, const ss_study_input *input, ss_error *err)
{
    *out = (ss_study){.pool = pool};
    ss_scenario_init(&out->base, pool, ss_catalog_new(pool));
    SS_TRY(read_scenario(out, input->scenario, err));
    SS_TRY(read_options(out, input, err));
    return input->points != NULL ? read_points(out, input, err) : count_grids(out, err);
}

int ss_apply_sets(ss_scenario *scenario, const char *platform, const ss_texts *sets, ss_error *err)
{
    if (platform != NULL)
        SS_TRY(ss_scenario_set(scenario, "platform",
                               ss_json_own(scenario->pool, cJSON_CreateString(platform)),
                               (ss_origin){SS_LAYER_FILE, ""}, err));
    for (int64_t i = 0; i < sets->count; i++) {
        ss_setting setting;
        SS_TRY_IN(ss_setting_parse(&setting, scenario->pool, sets->items[i], err), err, "--set");
        SS_TRY_IN(ss_scenario_set(scenario, setting.path, setting.value,
                                  (ss_origin){SS_LAYER_OPTION, ""}, err),
                  err, "--set");
    }
    return SS_OK;
}
