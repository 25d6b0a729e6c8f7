#include "fit/observations.h"

#include <inttypes.h>
#include <math.h>

void ss_omit(ss_observations *all, const char *text)
{
    ss_add_once(all->pool, &all->omissions, "%s", text);
    ss_remark(all, "%s", text);
}

int ss_observations_add(ss_observations *all, ss_scenario *scenario, ss_observation item,
                        ss_error *err)
{
    SS_TRY(ss_scenario_resolve(scenario, err));
    if (scenario->platform_source != NULL && scenario->platform_source->xml != NULL)
        return ss_invalid(err, "%s is SimGrid XML; calibrating needs a machine description",
                          scenario->platform_source->label);
    if (scenario->workload == SS_RESHARD || ss_is(scenario, SS_KEY_COMM_MODEL, "ideal"))
        return ss_invalid(
            err, "only collectives and training steps under comm.model nccl can be fitted");
    if (scenario->workload == SS_COLLECTIVE) {
        SS_TRY(ss_require(scenario, SS_KEY_OP, err));
        SS_TRY(ss_require(scenario, SS_KEY_BYTES, err));
    }
    ss_scenario *copy = SS_NEW(all->pool, ss_scenario, 1);
    ss_scenario_fork(copy, all->pool, scenario);
    item.scenario = scenario;
    item.prepared = SS_NEW(all->pool, ss_plan, 1);
    SS_TRY(ss_point_prepare(item.prepared, copy, SS_NO_BOOST, err));
    SS_PUSH(all->pool, all->items, item);
    return SS_OK;
}

static const char *cell_named(const ss_study *study, int64_t row, const char *name)
{
    int64_t column = ss_index_of(&study->column_names, name);
    return column < 0 ? "" : ss_sheet_cell(&study->points, row, column);
}

static int read_figure(double *out, const ss_study *study, int64_t row, ss_column column,
                       ss_error *err)
{
    static const char *const absent[] = {"", "n/a", "na", "nan", "-", "oom", "null", NULL};
    const char *name = ss_format(study->pool, "measured.%s", ss_columns[column].name), *text;
    *out = NAN;
    if (ss_find_word(absent, cell_named(study, row, name)) >= 0)
        return SS_OK;
    SS_TRY_IN(ss_sheet_value(&text, study->pool, &study->points, row,
                             ss_index_of(&study->column_names, name), err),
              err, "%s", name);
    if (!ss_parse_quantity(out, text, ss_columns[column].unit) || !(*out > 0))
        return ss_invalid(err, "%s: \"%.40s\" is not valid; expected a number above 0", name, text);
    return SS_OK;
}

/* Fails for an algorithm or protocol that the collective cannot use, as a simulation would. */
static int check_comm_keys(const ss_observation *item, ss_error *err)
{
    const ss_plan *plan = item->prepared;
    if (plan->cluster->ranks == 1 || !ss_is(item->scenario, SS_KEY_GROUP, "all"))
        return SS_OK;
    ss_transfer transfer = {.op = (ss_collective)ss_choice(item->scenario, SS_KEY_OP),
                            .bytes = ss_real(item->scenario, SS_KEY_BYTES)};
    SS_TRY(ss_comm_choose(plan->comm, &transfer, (ss_group){0, 1, plan->cluster->ranks}, err));
    return ss_comm_review(plan->comm, plan->scenario, err);
}

static int add_row(ss_observations *all, const ss_study *study, int64_t row, const char *place,
                   ss_error *err)
{
    const char *status = cell_named(study, row, "measured.status"),
               *system = cell_named(study, row, "note.system");
    ss_observation item = {.place = place,
                           .system =
                               system[0] != '\0' ? system : cell_named(study, row, "note.family"),
                           .contest = cell_named(study, row, "note.group"),
                           .measured.fullness = ss_equal(status, "oom")  ? INFINITY
                                                : ss_equal(status, "ok") ? 0
                                                                         : NAN};
    SS_TRY(read_figure(&item.measured.time_s, study, row, SS_COLUMN_TIME, err));
    SS_TRY(read_figure(&item.measured.live_bytes, study, row, SS_COLUMN_PEAK_HBM, err));
    SS_TRY(read_figure(&item.measured.reserved_bytes, study, row, SS_COLUMN_RESERVED_HBM, err));
    ss_scenario *scenario = SS_NEW(all->pool, ss_scenario, 1);
    SS_TRY(ss_study_point_keys(scenario, all->pool, study, row, err));
    for (ss_key key = 0; all->platform != NULL && key < SS_KEY_COUNT; key++)
        if (ss_key_is_in(key, "platform") && scenario->slots[key].origin.layer == SS_LAYER_POINT)
            scenario->slots[key] = (ss_slot){0};
    SS_TRY(ss_observations_add(all, scenario, item, err));
    ss_error unusable;
    if (scenario->workload == SS_COLLECTIVE &&
        check_comm_keys(SS_LAST(all->items), &unusable) != SS_OK)
        ss_remark(all, "warning: %s: some rows are fitted without a key: %s", study->points_label,
                  unusable.message);
    return SS_OK;
}

static bool is_filled(const ss_sheet *sheet, int64_t column)
{
    for (int64_t row = 0; row < sheet->lines.count; row++)
        if (ss_sheet_cell(sheet, row, column)[0] != '\0')
            return true;
    return false;
}

static void remark_on_points(ss_observations *all, const ss_study *study)
{
    for (int64_t i = 0; i < study->warnings.count; i++)
        ss_remark(all, "warning: %s", study->warnings.items[i]);
    for (int64_t i = 0; i < study->column_names.count; i++) {
        const char *name = study->column_names.items[i];
        if (!is_filled(&study->points, i))
            continue;
        if (ss_starts_with(name, "measured.") && !ss_equal(name, "measured.time_s"))
            ss_remark(all, "%s: left out the column %.60s; only measured.time_s is fitted",
                      study->points_label, name);
        else if (ss_index_of(&study->column_names, name) != i && ss_equal(name, "measured.time_s"))
            ss_remark(all, "%s: left out a second column measured.time_s", study->points_label);
    }
}

ss_texts ss_observations_sets(const ss_observations *all)
{
    ss_texts sets = {0};
    if (all->platform != NULL)
        SS_PUSH(all->pool, sets, ss_format(all->pool, "platform=%s", all->platform));
    for (int64_t i = 0; i < all->sets.count; i++)
        SS_PUSH(all->pool, sets, all->sets.items[i]);
    return sets;
}

static int add_points(ss_observations *all, const char *path, const char *text, ss_error *err)
{
    ss_study *study = SS_NEW(all->pool, ss_study, 1);
    ss_study_input input = {.points = path, .points_text = text, .sets = ss_observations_sets(all)};
    SS_TRY(ss_study_load(study, all->pool, &input, err));
    if (!all->needs_no_time && ss_index_of(&study->column_names, "measured.time_s") < 0)
        return ss_invalid(err, "%s: expected a column measured.time_s, or the output of nccl-tests",
                          study->points_label);
    remark_on_points(all, study);
    for (int64_t row = 0; row < study->count; row++) {
        const char *place = ss_format(all->pool, "%s: line %" PRId64, study->points_label,
                                      study->points.lines.items[row]);
        SS_TRY_IN(add_row(all, study, row, place, err), err, "%s", place);
    }
    return SS_OK;
}

static bool mentions_measurements(ss_pool *pool, const char *text)
{
    return strstr(ss_sheet_plain_name(pool, ss_copy_text(pool, text, strnlen(text, 1 << 16))),
                  "measured.") != NULL;
}

int ss_observations_read(ss_observations *all, const char *path, const char *text, ss_error *err)
{
    bool is_points = mentions_measurements(all->pool, text);
    if (!is_points && !ss_is_nccl_log(text))
        return ss_invalid(err,
                          "%s: expected the output of nccl-tests, or a points file with a column "
                          "measured.time_s, or a torchtitan or Megatron log",
                          ss_file_label(path));
    if (is_points)
        return add_points(all, path, text, err);
    SS_TRY_IN(ss_observations_add_log(all, ss_file_label(path), text, err), err, "%s",
              ss_file_label(path));
    return SS_OK;
}
