/* A framework is nothing but the keys that its preset sets, and each key acts or says why not. */
#include "textbook.h"

#include "io/shipped.h"
#include "io/text.h"

/* Every key of any preset. All but two get the first value that a preset gives them. */
static const char *pinned_keys(const cJSON *presets, const char *dp)
{
    ss_buffer out = ss_buffer_new(pool);
    ss_appendf(&out, "'train.dp': '%s', 'train.compile': false, ", dp);
    SS_JSON_EACH (preset, presets)
        SS_JSON_EACH (part, preset)
            SS_JSON_EACH (key, part)
                if (cJSON_IsObject(part) && !ss_equal(part->string, "lacks") &&
                    strstr(out.bytes, TEXT("'%s'", key->string)) == NULL)
                    ss_appendf(&out, "'%s': %s, ", key->string, ss_json_print(pool, key));
    return out.bytes;
}

TEST(with_the_keys_of_all_presets_pinned_the_framework_changes_nothing)
{
    const cJSON *presets = ss_json_get(ss_shipped_json("src/data/defaults.json"), "frameworks");
    const char *const kinds[] = {"fsdp2", "ddp", "zero1"};
    CHECK(cJSON_GetArraySize(presets) > 1);
    for (int i = 0; i < SS_COUNT(kinds); i++) {
        const char *start = TEXT(LLAMA "'platform': 'dgx-h100', 'gpus': 16, 'tp': 2, 'pp': 2, "
                                       "'n_shards': %d, 'train.grad_accum': 3, %s",
                                 i == 0 ? 2 : 1, pinned_keys(presets, kinds[i]));
        results plain = simulate(start);
        SS_JSON_EACH (preset, presets) {
            results run = simulate(TEXT("%s'train.framework': '%s'", start, preset->string));
            CHECK_EQUAL(VALUE(run, TIME), VALUE(plain, TIME));
            CHECK_EQUAL(VALUE(run, PEAK_HBM), VALUE(plain, PEAK_HBM));
            CHECK_EQUAL(VALUE(run, RESERVED_HBM), VALUE(plain, RESERVED_HBM));
        }
    }
}

TEST(a_key_that_cannot_act_says_what_it_needs)
{
    const char *volume = "'model': {'type': 'conv', 'input': [1, 4, 8, 8], 'layers': ['norm']}, ";
    const struct {
        const char *model, *members;
        ss_key key;
        bool acts;
    } uses[] = {
        {LLAMA, "'train.dp': 'zero1'", SS_KEY_OVERLAP_PARAM_GATHER, true},
        {LLAMA, "'train.dp': 'zero1', 'gpus': 1", SS_KEY_OVERLAP_PARAM_GATHER, false},
        {LLAMA, "'train.dp': 'zero1', 'forward_only': true", SS_KEY_OVERLAP_PARAM_GATHER, false},
        {LLAMA, "'tp': 2, 'train.compile': true", SS_KEY_DTENSOR, false},
        {LLAMA, "'tp': 2, 'train.compile': true, 'train.fused_loss': false", SS_KEY_DTENSOR, true},
        {LLAMA, "'train.param_dtype': 'fp32'", SS_KEY_TF32, true},
        {LLAMA, "'optimizer.name': 'muon'", SS_KEY_TF32, true},
        {LLAMA, "'optimizer.name': 'muon', 'train.dtype': 'bf16'", SS_KEY_TF32, false},
        {volume, "'train.param_dtype': 'fp32'", SS_KEY_TF32, false}};
    for (int i = 0; i < SS_COUNT(uses); i++) {
        const ss_plan *plan = plan_of(TEXT(COMPUTE_BOUND "%s%s", uses[i].model, uses[i].members));
        CHECK_EQUAL(plan->scenario->needs[uses[i].key] == NULL, uses[i].acts);
    }
}
