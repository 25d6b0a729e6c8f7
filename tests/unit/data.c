/* The data files and the tables in the code must cover each other. */
#include "scenarios.h"

#include "io/shipped.h"
#include "io/text.h"

#include <math.h>
#include <string.h>

static bool is_word_of(ss_key key, const char *word)
{
    return ss_find_word(ss_keys[key].type->words, word) >= 0;
}

static void check_same_names(ss_key key, const cJSON *entries)
{
    for (const char *const *word = ss_keys[key].type->words; *word != NULL; word++) {
        in_case("%s", *word);
        CHECK(ss_json_get(entries, *word) != NULL);
    }
    SS_JSON_EACH (entry, entries) {
        in_case("%s", entry->string);
        CHECK(is_word_of(key, entry->string));
    }
}

TEST(every_gpu_and_framework_has_its_entry)
{
    check_same_names(SS_KEY_GPU, ss_shipped_json("src/data/gpus.json"));
    check_same_names(SS_KEY_FRAMEWORK,
                     ss_json_get(ss_shipped_json("src/data/defaults.json"), "frameworks"));
}

static void check_trains_with_each(ss_key key)
{
    for (const char *const *word = ss_keys[key].type->words; *word != NULL; word++) {
        results run = simulate(TEXT("'platform': 'dgx-h100', 'gpus': 16, 'model': 'gpt2', 'train': "
                                    "{'seq_len': 1024}, '%s': '%s'",
                                    ss_keys[key].path, *word));
        CHECK(VALUE(run, MFU) > 0 && VALUE(run, MFU) < 1);
    }
}

TEST(every_gpu_fabric_and_framework_trains)
{
    check_trains_with_each(SS_KEY_GPU);
    check_trains_with_each(SS_KEY_FABRIC);
    check_trains_with_each(SS_KEY_FRAMEWORK);
}

TEST(a_gpu_without_measurements_says_so)
{
    SS_JSON_EACH (gpu, ss_shipped_json("src/data/gpus.json")) {
        results run = simulate(TEXT("'platform.gpu': '%s', 'model': 'gpt2'", gpu->string));
        bool is_measured = strstr(ss_json_text(gpu, "measured", ""), "training") != NULL;
        CHECK_EQUAL(strstr(CELL(run, MESSAGE), "no measurement backs") == NULL, is_measured);
    }
}

static results on_one(const char *gpu, const char *dtype)
{
    return simulate(TEXT("'platform.gpu': '%s', 'gpus': 1, 'model': 'gpt2', 'train': "
                         "{'seq_len': 1024, 'micro_batch': 8, 'param_dtype': '%s'}",
                         gpu, dtype));
}

/* Without tensor cores a V100 has 15.7 of its 125 TFLOP/s. */
TEST(bf16_on_a_v100_runs_without_tensor_cores)
{
    results half = on_one("v100", "fp16"), brain = on_one("v100-16gb", "bf16");
    CHECK(VALUE(half, MFU) > 15.7 / 125 && VALUE(brain, MFU) < 15.7 / 125);
    CHECK_CONTAINS(CELL(brain, MESSAGE), "bf16");
    CHECK(strstr(CELL(half, MESSAGE), "bf16") == NULL);
    CHECK(strstr(CELL(on_one("a10", "bf16"), MESSAGE), "bf16") == NULL);
}

/* In an all_gather on two GPUs, each sends half of the buffer. */
TEST(bridged_cards_and_twin_dies_have_the_rate_of_their_links)
{
    static const struct {
        const char *platform;
        double bytes_per_s;
    } pairs[] = {{"'gpu': 'h100-nvl'", 64e9},
                 {"'gpu': 'h100-nvl', 'links': [['X', 'NV12'], ['NV12', 'X']]", 300e9},
                 {"'gpu': 'rtx3090', 'links': [['X', 'NV4'], ['NV4', 'X']]", 56e9},
                 {"'gpu': 'mi250x'", 200e9}};
    for (int i = 0; i < SS_COUNT(pairs); i++) {
        results run =
            simulate(TEXT("'platform': {%s}, 'gpus': 2, 'comm.model': 'ideal', 'collective': "
                          "{'op': 'all_gather', 'bytes': 2e10}",
                          pairs[i].platform));
        CHECK(fabs(VALUE(run, TIME) * pairs[i].bytes_per_s / 1e10 - 1) < 1e-3);
    }
}

static const cJSON *described_constants(const char *set)
{
    return ss_json_get(ss_shipped_json(TEXT("src/data/constants/%s.json", set)), "constants");
}

TEST(every_constant_has_a_meaning_and_a_default)
{
    static const struct {
        const char *set, *name;
    } constants[] = {
#define CONSTANT(set, name) {#set, #name},
#include "cost/constants.def"
#undef CONSTANT
    };
    for (int i = 0; i < SS_COUNT(constants); i++) {
        const cJSON *described = described_constants(constants[i].set),
                    *entry = ss_json_get(described, constants[i].name);
        int in_set = 0;
        for (int other = 0; other < SS_COUNT(constants); other++)
            in_set += ss_equal(constants[other].set, constants[i].set);
        in_case("%s", constants[i].name);
        CHECK_EQUAL(cJSON_GetArraySize(described), in_set);
        CHECK(ss_json_get(entry, "meaning") != NULL);
        CHECK(ss_json_get(ss_json_get(entry, "prior"), "default") != NULL);
    }
}

static bool is_scope(const char *scope)
{
    SS_JSON_EACH (gpu, ss_shipped_json("src/data/gpus.json"))
        if (ss_equal(gpu->string, scope) || ss_equal(ss_json_text(gpu, "generation", ""), scope))
            return true;
    return ss_equal(scope, "default") || is_word_of(SS_KEY_FABRIC, scope);
}

static bool is_knob(const char *name)
{
    const ss_field *field = ss_keys[SS_KEY_CALIBRATION].type->fields;
    while (field->name != NULL && !ss_equal(field->name, name))
        field++;
    return field->name != NULL;
}

/* A misspelt name here would be ignored without a word. */
TEST(constants_name_only_scopes_and_knobs_that_exist)
{
    const ss_constant_table *table = ss_constants_table();
    for (const ss_constant_value *item = table->items; item < table->items + table->count; item++) {
        in_case("%s for %s", item->name, item->scope);
        CHECK(is_scope(item->scope));
        CHECK(*item->knob == '\0' || is_knob(item->knob));
    }
}

TEST(every_default_is_a_value_that_its_key_takes)
{
    for (const ss_key_info *key = ss_keys; key < ss_keys + SS_KEY_COUNT; key++) {
        const cJSON *plain;
        if (key->default_json != NULL)
            REQUIRE_OK(ss_type_check(&plain, pool, key->type, json_of(key->default_json), key->path,
                                     &error));
    }
}
