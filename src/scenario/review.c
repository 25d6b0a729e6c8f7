/*
 * Checking a study before anything runs. Every row of a points file is resolved, and of a grid each
 * value of each axis once, which costs the sum of their lengths and not the product. On the way,
 * this finds keys that have no effect, and hashes the input.
 */
#include "scenario/study/study.h"

#include "scenario/study/input_hash.h"

#include <inttypes.h>

typedef struct {
    ss_study *study;
    bool given[SS_KEY_COUNT]; /* by some point */
    unsigned choices;         /* the points' train.dp and optimizers */
} reviewer;

static bool lies_within(const char *path, const char *outer)
{
    return ss_equal(path, outer) || ss_path_is_under(path, outer);
}

/* Whether an option gives a value to the path, to a list that holds it, or to a section's base. */
static bool overrides(const ss_setting *option, const char *path)
{
    if (!ss_is_section(option->path))
        return lies_within(path, option->path) ||
               (ss_ends_with(option->path, ".base") && lies_within(option->path, path));
    if (!lies_within(path, option->path))
        return false;
    const char *member = path + strlen(option->path);
    if (*member == '\0' || ss_equal(member, ".base"))
        return true;
    member++;
    return cJSON_IsObject(option->value) && ss_json_step(option->value, &member) != NULL;
}

static void warn_of_overridden_axes(ss_study *study)
{
    for (int64_t i = 0; i < study->options.count; i++)
        for (int64_t axis = 0; axis < study->varied.count; axis++)
            if (overrides(&study->options.items[i], study->varied.items[axis]))
                ss_study_warn(study, "%.80s does not vary, since --set %.80s wins over it",
                              study->varied.items[axis], study->options.items[i].path);
}

static void warn_of_displaced(ss_study *study, const ss_displaced *lost)
{
    const char *key = ss_keys[lost->key].path, *winner = ss_keys[lost->winner].path;
    if (lost->layer == SS_LAYER_POINT)
        ss_study_warn(study,
                      "%s does not vary, since --set %s replaces it; give "
                      "%s in the scenario, or sweep it too",
                      key, winner, winner);
    else if (lost->winner == SS_KEY_GPU)
        ss_study_warn(study,
                      "the scenario's %s is ignored, since setting %s gives "
                      "it anew; --set it too",
                      key, winner);
}

static int review_point(reviewer *r, int64_t index, ss_error *err)
{
    ss_study *study = r->study;
    ss_pool *scratch = ss_pool_new();
    ss_scenario scenario;
    int status = ss_study_point(&scenario, scratch, study, index, err);
    if (status == SS_OK) {
        r->choices |= ss_scenario_choices(&scenario);
        for (ss_key key = 0; key < SS_KEY_COUNT; key++)
            r->given[key] |= ss_given(&scenario, key);
        for (int64_t i = 0; i < scenario.displaced.count; i++)
            warn_of_displaced(study, &scenario.displaced.items[i]);
        ss_warn_of_printed_tensors(study, &scenario);
        study->hash = ss_hash_point(ss_hash_int(study->hash, index), &scenario, &study->varied);
    }
    ss_pool_free(scratch);
    return status;
}

/*
 * One axis may hide what another's files hold, as platform.gpu does a machine's gpu_memory. So the
 * hash also takes each value beside the other axes' last values. Such a point may be impossible.
 */
static void hash_from_the_end(reviewer *r, int64_t last, int64_t stride, int64_t count)
{
    ss_error unused;
    for (int64_t value = 0; value < count; value++)
        review_point(r, last - value * stride, &unused);
}

static int review_grid(reviewer *r, int64_t grid_index, ss_error *err)
{
    const ss_grid *grid = &r->study->grids.items[grid_index];
    int64_t start = r->study->grid_starts.items[grid_index], stride = ss_grid_size(grid);
    SS_TRY(review_point(r, start, err));
    for (int64_t axis = 0; axis < grid->count; axis++) {
        stride /= grid->items[axis].values.count;
        for (int64_t value = 1; value < grid->items[axis].values.count; value++)
            SS_TRY(review_point(r, start + value * stride, err));
        if (grid->count > 1)
            hash_from_the_end(r, start + ss_grid_size(grid) - 1, stride,
                              grid->items[axis].values.count);
    }
    return SS_OK;
}

static void review_files(ss_study *study)
{
    ss_catalog *catalog = study->base.catalog;
    for (int64_t i = 0; i < catalog->sources.count; i++) {
        const ss_source *source = catalog->sources.items[i];
        for (int64_t w = 0; w < source->warnings.count; w++)
            ss_study_warn(study, "%s", source->warnings.items[w]);
    }
}

int ss_study_load(ss_study *out, ss_pool *pool, const ss_study_input *input, ss_error *err)
{
    SS_TRY(ss_study_read(out, pool, input, err));
    warn_of_overridden_axes(out);
    reviewer r = {.study = out};
    for (int64_t row = 0; out->points_label != NULL && row < out->count; row++)
        SS_TRY_IN(review_point(&r, row, err), err, "%s: line %" PRId64, out->points_label,
                  out->points.lines.items[row]);
    for (int64_t grid = 0; grid < out->grid_starts.count; grid++)
        SS_TRY(review_grid(&r, grid, err));
    for (ss_key key = 0; key < SS_KEY_COUNT; key++)
        if (r.given[key] && !ss_key_is_used(key, r.choices))
            ss_study_warn(out, "%s is ignored: no point's train.dp and optimizer use it",
                          ss_keys[key].path);
    review_files(out);
    return SS_OK;
}
