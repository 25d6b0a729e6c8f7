/*
 * libFuzzer targets for our own parsers; FUZZ_TARGET names the one to run.
 * Besides not crashing, what a parser accepts must hold what its callers rely on.
 */
#include "cli/options.h"
#include "fit/logs/nccl_log.h"
#include "io/file.h"
#include "io/numeral.h"
#include "io/sheet.h"
#include "io/text.h"
#include "scenario/import/formats.h"
#include "scenario/runs/files.h"
#include "scenario/scenario.h"
#include "scenario/study/grid.h"
#include "workload/reshard/placement.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const ss_origin file_origin = {SS_LAYER_FILE, ""};

static int fuzz_numbers(ss_pool *pool, char *text, ss_error *err)
{
    double value, again;
    for (ss_quantity unit = SS_PLAIN; unit <= SS_FLOPS; unit++)
        if (ss_parse_quantity(&value, text, unit)) {
            assert(ss_parse_number(&again, ss_exact(value).text));
            assert(fabs(again - value) <= 1e-11 * fabs(value));
        }
    const ss_numeral_style styles[] = {
        {.point_is_decimal = true}, {.comma_is_decimal = true}, {.comma_is_grouping = true}};
    for (int i = 0; i < SS_COUNT(styles); i++) {
        const char *plain;
        SS_TRY(ss_numeral_rewrite(&plain, pool, text, styles[i], err));
        if (styles[i].point_is_decimal && ss_parse_number(&value, text))
            assert(ss_parse_number(&again, plain) && again == value);
    }
    return SS_OK;
}

static int fuzz_layouts(ss_pool *pool, char *text, ss_error *err)
{
    ss_space space = {SS_SHAPE(64, 30, 7), SS_SHAPE(2, 4, 3)};
    ss_placement placement, again;
    SS_TRY(ss_placement_parse(&placement, &space, text, err));
    for (int as_pytorch = 0; as_pytorch <= 1; as_pytorch++) {
        const char *written = ss_placement_text(pool, &space, &placement, as_pytorch);
        assert(ss_placement_parse(&again, &space, written, err) == SS_OK);
        assert(ss_placement_equal(&placement, &again));
    }
    return SS_OK;
}

static int fuzz_topology(ss_pool *pool, char *text, ss_error *err)
{
    ss_source source = {.text = ss_trim(text)};
    SS_TRY(ss_import_topology(&source, pool, err));
    const cJSON *platform = source.json;
    int64_t nics = source.nic_columns;
    const cJSON *links = ss_json_get(platform, "links");
    assert(nics >= 0 && cJSON_GetArraySize(links) == ss_json_int(platform, "gpus_per_node", -1));
    SS_JSON_EACH (row, links)
        assert(cJSON_GetArraySize(row) == cJSON_GetArraySize(links));
    return SS_OK;
}

/* A line is one argument. Nothing is resolved, so no file that they name is opened. */
static int fuzz_options(ss_pool *pool, char *text, ss_error *err)
{
    SS_VECTOR(char *) words = {0};
    for (char *word = "simshard"; word != NULL; word = ss_next_line(&text))
        SS_PUSH(pool, words, word);
    ss_arguments args;
    int64_t first, step;
    SS_TRY(ss_arguments_parse(&args, pool, (int)words.count, words.items, err));
    SS_TRY(ss_option_slice(&first, &step, &args, err));
    assert(first >= 0 && first < step);
    ss_grids grids;
    SS_TRY(ss_grids_read(&grids, pool, NULL, "", err));
    for (int64_t i = 0; i < args.values[SS_OPTION_SWEEP].count; i++)
        SS_TRY(ss_grids_add_option(&grids, pool, args.values[SS_OPTION_SWEEP].items[i], err));
    assert(ss_grid_size(&grids.items[0]) >= 1);
    ss_scenario scenario;
    ss_scenario_init(&scenario, pool, NULL);
    for (int64_t i = 0; i < args.values[SS_OPTION_SET].count; i++) {
        ss_setting setting;
        SS_TRY(ss_setting_parse(&setting, pool, args.values[SS_OPTION_SET].items[i], err));
        SS_TRY(ss_scenario_set(&scenario, setting.path, setting.value, file_origin, err));
    }
    return SS_OK;
}

static int fuzz_sheet(ss_pool *pool, char *text, ss_error *err)
{
    ss_sheet sheet;
    const char *cell;
    ss_source tables = {.text = text};
    if (ss_import_tables(&tables, pool, err) == SS_OK)
        assert(tables.json->child != NULL);
    SS_TRY(ss_sheet_parse(&sheet, pool, text, NULL, err));
    assert(sheet.offsets.count > 0 && sheet.offsets.count == sheet.lines.count * sheet.names.count);
    for (int64_t row = 0; row < sheet.lines.count; row++)
        for (int64_t column = 0; column < sheet.names.count; column++)
            SS_TRY(ss_sheet_value(&cell, pool, &sheet, row, column, err));
    return SS_OK;
}

static int fuzz_json(ss_pool *pool, char *text, ss_error *err)
{
    cJSON *json;
    SS_TRY(ss_json_parse(&json, pool, text, err));
    /* Blanking comments and commas must leave plain JSON as it is. */
    cJSON *plain = cJSON_ParseWithOpts(text, NULL, true);
    if (plain != NULL)
        assert(ss_equal(ss_json_print(pool, ss_json_own(pool, plain)), ss_json_print(pool, json)));
    if (!cJSON_IsObject(json))
        return SS_OK;
    if (ss_is_hugging_face(json))
        return ss_import_hugging_face(&(ss_source){.json = json}, pool, err);
    ss_grids grids;
    SS_TRY(ss_grids_read(&grids, pool, ss_json_get(json, "sweep"), "", err));
    ss_scenario scenario;
    ss_scenario_init(&scenario, pool, NULL);
    SS_JSON_EACH (member, json)
        SS_TRY(ss_scenario_set(&scenario, member->string, member, file_origin, err));
    return SS_OK;
}

static int fuzz_nccl_log(ss_pool *pool, char *text, ss_error *err)
{
    ss_nccl_runs runs = {0};
    if (ss_is_nccl_log(text))
        SS_TRY(ss_read_nccl_log(&runs, &(ss_texts){0}, pool, text, err));
    for (int64_t i = 0; i < runs.count; i++) {
        const ss_nccl_run *run = &runs.items[i];
        assert(run->timings.count > 0 && run->nodes <= run->ranks);
        for (const ss_timing *timing = run->timings.items; timing <= SS_LAST(run->timings);
             timing++)
            assert(timing->bytes >= 0 && timing->time_s > 0 && isfinite(timing->time_s));
    }
    return SS_OK;
}

/* Whatever keys come out, a scenario must accept them. */
static int fuzz_run_file(ss_pool *pool, const char *label, const char *text, ss_error *err)
{
    ss_run_file file = {label, text};
    ss_real_run run;
    ss_real_run_init(&run, pool);
    SS_TRY(ss_real_run_read(&run, &(ss_run_files){&file, 1, 1}, err));
    SS_TRY(ss_real_run_settle(&run, &(ss_texts){0}, err));
    assert(run.measured.time_s >= 0 && isfinite(run.measured.time_s));
    assert(run.measured.reserved_bytes >= 0 && isfinite(run.measured.reserved_bytes));
    ss_scenario scenario;
    ss_scenario_init(&scenario, pool, NULL);
    const cJSON *keys = ss_real_run_keys(&run);
    SS_JSON_EACH (key, keys)
        assert(ss_scenario_set(&scenario, key->string, key, file_origin, err) == SS_OK);
    return SS_OK;
}

// NOLINTNEXTLINE(readability-non-const-parameter): other targets write to their text
static int fuzz_toml(ss_pool *pool, char *text, ss_error *err)
{
    return fuzz_run_file(pool, "run.toml", text, err);
}

// NOLINTNEXTLINE(readability-non-const-parameter): other targets write to their text
static int fuzz_yaml(ss_pool *pool, char *text, ss_error *err)
{
    return fuzz_run_file(pool, "run.yaml", text, err);
}

/* Logs, flags and DeepSpeed's JSON, which are known by their contents. */
// NOLINTNEXTLINE(readability-non-const-parameter): other targets write to their text
static int fuzz_runs(ss_pool *pool, char *text, ss_error *err)
{
    return fuzz_run_file(pool, "run", text, err);
}

static const struct target {
    const char *name; /* also that of its folder of seeds */
    int (*run)(ss_pool *pool, char *text, ss_error *err);
} targets[] = {{"numbers", fuzz_numbers},   {"layouts", fuzz_layouts}, {"topology", fuzz_topology},
               {"options", fuzz_options},   {"sheet", fuzz_sheet},     {"json", fuzz_json},
               {"nccl_log", fuzz_nccl_log}, {"toml", fuzz_toml},       {"yaml", fuzz_yaml},
               {"runs", fuzz_runs}};

static const struct target *chosen_target(void)
{
    const char *name = getenv("FUZZ_TARGET");
    for (int i = 0; name != NULL && i < SS_COUNT(targets); i++)
        if (ss_equal(name, targets[i].name))
            return &targets[i];
    fputs("FUZZ_TARGET must name a folder of tests/fuzz/corpus\n", stderr);
    _Exit(SS_EINVALID);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    ss_pool *pool = ss_pool_new();
    ss_error err = {""};
    char *text, *raw = ss_copy_text(pool, (const char *)bytes, length);
    int status = ss_decode_text(&text, pool, raw, (int64_t)length, &err);
    if (status == SS_OK) {
        assert(ss_equal(text, ss_valid_utf8(pool, text)));
        status = chosen_target()->run(pool, text, &err);
    }
    assert(status == SS_OK || (status == SS_EINVALID && err.message[0] != '\0'));
    ss_pool_free(pool);
    return 0;
}
