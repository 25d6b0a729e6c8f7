#include "scenario/study/input_hash.h"

#include "io/text.h"

static uint64_t hash_json(const cJSON *json)
{
    if (json == NULL || cJSON_IsNull(json))
        return 0;
    if (cJSON_IsString(json))
        return ss_hash_text(1, json->valuestring);
    if (cJSON_IsNumber(json))
        return ss_hash_real(2, json->valuedouble);
    uint64_t hash = ss_hash_int(3, cJSON_IsTrue(json));
    SS_JSON_EACH (item, json) {
        if (cJSON_IsArray(json))
            hash = ss_hash(hash, hash_json(item));
        else if (!cJSON_IsNull(item)) /* a sum, since the order of members means nothing */
            hash += ss_hash_text(hash_json(item), item->string);
    }
    return hash;
}

/* Defaults are left out, so that a later version with more keys gives the same hash. */
static uint64_t hash_given_keys(const ss_scenario *scenario)
{
    uint64_t sum = 0;
    for (ss_key key = 0; key < SS_KEY_COUNT; key++) {
        const char *path = ss_keys[key].path;
        if (ss_given(scenario, key) && !ss_ends_with(path, ".base") &&
            !ss_ends_with(path, "description") && !ss_ends_with(path, "version"))
            sum += ss_hash_text(hash_json(ss_value(scenario, key)), path);
    }
    return sum;
}

uint64_t ss_hash_point(uint64_t hash, const ss_scenario *scenario, const ss_texts *varied)
{
    hash = ss_hash(hash, hash_given_keys(scenario));
    for (int64_t i = 0; i < varied->count; i++)
        hash = ss_hash(ss_hash_text(hash, varied->items[i]),
                       hash_json(ss_scenario_value_at(scenario, varied->items[i])));
    const ss_source *platform = scenario->platform_source;
    return platform != NULL && platform->xml != NULL ? ss_hash_text(hash, platform->xml) : hash;
}
