#include "scenario/study/grid.h"

#include "base/checked.h"
#include "io/text.h"
#include "scenario/keys.h"

#include <string.h>

int ss_plain_path(const char **out, const char *path, ss_error *err)
{
    int key = ss_key_find(path);
    *out = key >= 0 ? ss_keys[key].path : path;
    if (key < 0 && !ss_is_section(path) && ss_key_reached_by(path) < 0)
        return ss_refuse_unknown_key(path, err);
    return SS_OK;
}

static int split_option(const char **path, char **value, ss_pool *pool, const char *option,
                        ss_error *err)
{
    char *copy = ss_copy_text(pool, option, strlen(option)), *equals = strchr(copy, '=');
    if (equals == NULL)
        return ss_invalid(err, "\"%.80s\" has no \"=\"; expected KEY=VALUE", option);
    *equals = '\0';
    *value = ss_trim(equals + 1);
    return ss_plain_path(path, ss_trim(copy), err);
}

int ss_setting_parse(ss_setting *out, ss_pool *pool, const char *option, ss_error *err)
{
    char *text;
    cJSON *value;
    SS_TRY(split_option(&out->path, &text, pool, option, err));
    SS_TRY_IN(ss_json_or_text(&value, pool, text, err), err, "%s", out->path);
    out->value = value;
    out->folder = "";
    return SS_OK;
}

static int add_listed(ss_sweep_axis *axis, ss_pool *pool, const cJSON *list, ss_error *err)
{
    if (!cJSON_IsArray(list) || list->child == NULL)
        return ss_invalid(err, "%s: %.80s is not valid; expected a list of one or more values",
                          axis->path, ss_json_print(pool, list));
    SS_JSON_EACH (value, list)
        SS_PUSH(pool, axis->values, value);
    return SS_OK;
}

static ss_sweep_axis *find_axis(const ss_grid *grid, const char *path)
{
    for (int64_t i = 0; i < grid->count; i++)
        if (ss_equal(grid->items[i].path, path))
            return &grid->items[i];
    return NULL;
}

static int read_grid(ss_grids *grids, ss_pool *pool, const cJSON *json, const char *folder,
                     ss_error *err)
{
    if (json != NULL && !cJSON_IsObject(json))
        return ss_invalid(err, "%.80s is not valid; expected {KEY: [values]} or a list of those",
                          ss_json_print(pool, json));
    ss_grid grid = {0};
    SS_JSON_EACH (member, json) {
        ss_sweep_axis axis = {.folder = folder};
        SS_TRY(ss_plain_path(&axis.path, member->string, err));
        if (find_axis(&grid, axis.path) != NULL)
            return ss_invalid(err, "duplicate key \"%s\": keep one of them", axis.path);
        SS_TRY(add_listed(&axis, pool, member, err));
        SS_PUSH(pool, grid, axis);
    }
    SS_PUSH(pool, *grids, grid);
    return SS_OK;
}

int ss_grids_read(ss_grids *out, ss_pool *pool, const cJSON *sweep, const char *folder,
                  ss_error *err)
{
    *out = (ss_grids){0};
    if (sweep == NULL || !cJSON_IsArray(sweep) || sweep->child == NULL)
        return read_grid(out, pool, sweep, folder, err);
    SS_JSON_EACH (grid, sweep)
        SS_TRY(read_grid(out, pool, grid, folder, err));
    return SS_OK;
}

/* The next comma outside brackets and double quotes, or the end. */
static char *end_of_value(char *text)
{
    int64_t depth = 0;
    bool in_quotes = false;
    for (; *text != '\0' && (*text != ',' || depth > 0 || in_quotes); text++) {
        if (in_quotes && text[0] == '\\' && text[1] != '\0')
            text++;
        else if (*text == '"')
            in_quotes = !in_quotes;
        else if (!in_quotes)
            depth += (strchr("[{(", *text) != NULL) - (strchr("]})", *text) != NULL);
    }
    return text;
}

static int parse_values(ss_sweep_axis *axis, ss_pool *pool, char *text, ss_error *err)
{
    bool is_one_list = text[0] == '[' && *end_of_value(text) == '\0';
    for (bool is_last = false; !is_last;) {
        char *end = end_of_value(text);
        is_last = *end == '\0';
        *end = '\0';
        text = ss_trim(text);
        if (*text == '\0')
            return ss_invalid(err, "%s: a value is empty; expected KEY=V1,V2,...", axis->path);
        cJSON *value;
        SS_TRY_IN(ss_json_or_text(&value, pool, text, err), err, "%s", axis->path);
        if (is_one_list)
            return add_listed(axis, pool, value, err);
        SS_PUSH(pool, axis->values, value);
        text = end + 1;
    }
    return SS_OK;
}

int ss_grids_add_option(ss_grids *grids, ss_pool *pool, const char *option, ss_error *err)
{
    ss_sweep_axis axis = {.folder = ""};
    char *text;
    SS_TRY(split_option(&axis.path, &text, pool, option, err));
    SS_TRY(parse_values(&axis, pool, text, err));
    for (int64_t i = 0; i < grids->count; i++) {
        ss_sweep_axis *old = find_axis(&grids->items[i], axis.path);
        if (old != NULL)
            *old = axis;
        else
            SS_PUSH(pool, grids->items[i], axis);
    }
    return SS_OK;
}

void ss_grids_remove(ss_grids *grids, const char *path)
{
    for (ss_grid *grid = grids->items; grid < grids->items + grids->count; grid++) {
        int64_t kept = 0;
        for (int64_t i = 0; i < grid->count; i++)
            if (!ss_equal(grid->items[i].path, path))
                grid->items[kept++] = grid->items[i];
        grid->count = kept;
    }
}

int64_t ss_grid_size(const ss_grid *grid)
{
    int64_t size = 1;
    for (int64_t i = 0; i < grid->count; i++)
        size = ss_mul(size, grid->items[i].values.count);
    return size;
}

void ss_grid_point(ss_settings *out, ss_pool *pool, const ss_grid *grid, int64_t index)
{
    int64_t stride = ss_grid_size(grid);
    for (int64_t i = 0; i < grid->count; i++) {
        const ss_sweep_axis *axis = &grid->items[i];
        stride /= axis->values.count;
        const cJSON *value = axis->values.items[index / stride % axis->values.count];
        SS_PUSH(pool, *out, (ss_setting){axis->path, value, axis->folder});
    }
}
