/* From the keys that the user set to a scenario with every key in force. */
#include "scenario/scenario.h"

#include "io/shipped.h"
#include "io/text.h"

#include <string.h>

static const ss_origin default_origin = {SS_LAYER_DEFAULT, ""};

static int load_bases(const ss_source **last, ss_scenario *scenario, ss_key base_key,
                      ss_file_kind kind, ss_error *err)
{
    const char *section = kind == SS_PLATFORM_FILE ? "platform" : "model";
    ss_slot named = scenario->slots[base_key];
    for (int depth = 0; scenario->slots[base_key].value != NULL; depth++) {
        if (depth == SS_MAX_BASES)
            return ss_invalid(err,
                              "%s.base: more than the limit of %d files deep; is one its own "
                              "base?",
                              section, SS_MAX_BASES);
        ss_slot base = scenario->slots[base_key];
        SS_TRY_IN(ss_catalog_load(last, scenario->catalog, kind, base.value->valuestring,
                                  base.origin.folder, err),
                  err, "%s", section);
        scenario->slots[base_key] = (ss_slot){0};
        ss_origin origin = {SS_LAYER_BASE - depth, (*last)->folder};
        if ((*last)->json != NULL)
            SS_TRY_IN(ss_scenario_set(scenario, section, (*last)->json, origin, err), err, "%s",
                      (*last)->label);
    }
    scenario->slots[base_key] = named;
    return SS_OK;
}

static int load_tables(ss_scenario *scenario, ss_error *err)
{
    ss_slot slot = scenario->slots[SS_KEY_TABLES];
    if (!cJSON_IsString(slot.value))
        return SS_OK;
    const ss_source *source;
    SS_TRY(ss_catalog_load(&source, scenario->catalog, SS_TABLES_FILE, slot.value->valuestring,
                           slot.origin.folder, err));
    return ss_scenario_set(scenario, "model.tables", source->json, slot.origin, err);
}

static int apply_edit(ss_scenario *scenario, const ss_edit *edit, ss_error *err)
{
    const ss_key_info *info = &ss_keys[edit->key];
    ss_slot *slot = &scenario->slots[edit->key];
    cJSON *whole = slot->value != NULL          ? ss_json_copy(scenario->pool, slot->value)
                   : info->type->fields != NULL ? ss_json_own(scenario->pool, cJSON_CreateObject())
                                                : NULL;
    const char *path = edit->path + strlen(info->path) + 1;
    cJSON *parent = whole;
    while (parent != NULL && strchr(path, '.') != NULL)
        parent = ss_json_step(parent, &path);
    const char *name = path;
    cJSON *old = ss_json_step(parent, &path);
    if (cJSON_IsObject(parent)) {
        cJSON_DeleteItemFromObjectCaseSensitive(parent, name);
        cJSON_AddItemToObject(parent, name, cJSON_Duplicate(edit->value, true));
    } else if (old == NULL) {
        return ss_invalid(err, "%.120s: %s has no such item; items count from 0", edit->path,
                          info->path);
    } else if (cJSON_IsNull(edit->value)) {
        cJSON_Delete(cJSON_DetachItemViaPointer(parent, old));
    } else {
        cJSON_ReplaceItemViaPointer(parent, old, cJSON_Duplicate(edit->value, true));
    }
    slot->origin.layer = edit->layer;
    return ss_type_check(&slot->value, scenario->pool, info->type, whole, info->path, err);
}

static int apply_edits(ss_scenario *scenario, bool of_platform, ss_error *err)
{
    for (int64_t i = 0; i < scenario->edits.count; i++) {
        const ss_edit *edit = &scenario->edits.items[i];
        int layer = scenario->slots[edit->key].origin.layer;
        if (ss_key_is_in(edit->key, "platform") == of_platform &&
            (layer == 0 || edit->layer >= layer))
            SS_TRY(apply_edit(scenario, edit, err));
    }
    return SS_OK;
}

static int fill(ss_scenario *scenario, const cJSON *defaults, ss_error *err)
{
    SS_JSON_EACH (member, defaults)
        SS_TRY(ss_scenario_set(scenario, member->string, member, default_origin, err));
    return SS_OK;
}

static void fill_from_table(ss_scenario *scenario, bool of_platform)
{
    for (ss_key key = 0; key < SS_KEY_COUNT; key++) {
        const char *text = ss_keys[key].default_json;
        if (text != NULL && ss_value(scenario, key) == NULL &&
            ss_key_is_in(key, "platform") == of_platform)
            scenario->slots[key] =
                (ss_slot){ss_json_own(scenario->pool, cJSON_Parse(text)), default_origin};
    }
}

static int layer_of(const ss_scenario *scenario, ss_key key)
{
    return ss_value(scenario, key) == NULL ? SS_LAYER_DEFAULT : scenario->slots[key].origin.layer;
}

static void drop_if_below(ss_scenario *scenario, ss_key key, ss_key other)
{
    int layer = layer_of(scenario, key);
    if (layer >= layer_of(scenario, other))
        return;
    if (layer >= SS_LAYER_FILE)
        SS_PUSH(scenario->pool, scenario->displaced, (ss_displaced){key, other, layer});
    scenario->slots[key] = (ss_slot){0};
}

static int fill_from_gpu(ss_scenario *scenario, ss_error *err)
{
    static const ss_key renewed[] = {SS_KEY_GPU_FLOPS,      SS_KEY_GPU_MEMORY,
                                     SS_KEY_HOST_BANDWIDTH, SS_KEY_GPU_MEMORY_BANDWIDTH,
                                     SS_KEY_INTRA_LATENCY,  SS_KEY_INTRA_BANDWIDTH};
    const char *name = ss_text(scenario, SS_KEY_GPU);
    if (name == NULL)
        return SS_OK;
    for (int i = 0; i < SS_COUNT(renewed); i++)
        drop_if_below(scenario, renewed[i], SS_KEY_GPU);
    const cJSON *gpu = ss_json_get(ss_shipped_json("src/data/gpus.json"), name);
    return ss_scenario_set(scenario, "platform", ss_json_get(gpu, "platform"), default_origin, err);
}

static int refuse_keys_on_xml(const ss_scenario *scenario, ss_error *err)
{
    for (ss_key key = 0; key < SS_KEY_COUNT; key++)
        if (key != SS_KEY_PLATFORM && ss_key_is_hardware(key) && ss_given(scenario, key))
            return ss_invalid(err,
                              "%s cannot be set on the XML platform %s; edit the file, or use "
                              "a machine description",
                              ss_keys[key].path, scenario->platform_source->label);
    return SS_OK;
}

int ss_scenario_resolve_platform(ss_scenario *scenario, ss_error *err)
{
    SS_TRY(
        load_bases(&scenario->platform_source, scenario, SS_KEY_PLATFORM, SS_PLATFORM_FILE, err));
    SS_TRY(apply_edits(scenario, true, err));
    if (scenario->platform_source != NULL && scenario->platform_source->xml != NULL)
        return refuse_keys_on_xml(scenario, err);
    /* A matrix and a named wiring each replace the other. */
    if (!ss_is(scenario, SS_KEY_INTRA, "links")) {
        drop_if_below(scenario, SS_KEY_LINKS, SS_KEY_INTRA);
        drop_if_below(scenario, SS_KEY_INTRA, SS_KEY_LINKS);
    }
    drop_if_below(scenario, SS_KEY_GPUS_PER_NODE, SS_KEY_LINKS);
    if (ss_value(scenario, SS_KEY_LINKS) != NULL) {
        const cJSON *word = ss_json_own(scenario->pool, cJSON_CreateString("links"));
        SS_TRY(ss_scenario_set(scenario, "platform.intra", word, default_origin, err));
    }
    SS_TRY(fill_from_gpu(scenario, err));
    fill_from_table(scenario, true);
    return SS_OK;
}

static bool has_section(const ss_scenario *scenario, const char *section)
{
    for (ss_key key = 0; key < SS_KEY_COUNT; key++)
        if (ss_given(scenario, key) && ss_key_is_in(key, section))
            return true;
    return false;
}

static int find_workload(ss_scenario *scenario, ss_error *err)
{
    ss_buffer all = ss_buffer_new(scenario->pool), found = ss_buffer_new(scenario->pool);
    int count = 0;
    for (ss_workload workload = 0; workload < SS_WORKLOAD_COUNT; workload++) {
        const char *section = ss_is_model(workload) ? "model" : ss_workload_names[workload];
        if (workload > 0 && ss_is_model(workload))
            continue; /* all models share one section */
        ss_appendf(&all, "%s%s",
                   workload == 0                      ? ""
                   : workload + 1 < SS_WORKLOAD_COUNT ? ", "
                                                      : " and ",
                   section);
        if (has_section(scenario, section)) {
            ss_appendf(&found, " %s", section);
            scenario->workload = workload;
            count++;
        }
    }
    if (count != 1)
        return ss_invalid(err, "a scenario has exactly one of %s; this one has %s%s", all.bytes,
                          count == 0 ? "none" : "keys of:", found.bytes);
    if (!ss_is_model(scenario->workload))
        return SS_OK;
    SS_TRY(ss_require(scenario, SS_KEY_MODEL_TYPE, err));
    scenario->workload = (ss_workload)ss_choice(scenario, SS_KEY_MODEL_TYPE);
    return SS_OK;
}

/* A top-level key at its default, such as tp 1, is allowed with any workload. */
static bool says_nothing(const ss_scenario *scenario, ss_key key)
{
    return strchr(ss_keys[key].path, '.') == NULL &&
           ss_equal(ss_json_print(scenario->pool, ss_value(scenario, key)),
                    ss_keys[key].default_json);
}

static int refuse_foreign_keys(const ss_scenario *scenario, ss_error *err)
{
    for (ss_key key = 0; key < SS_KEY_COUNT; key++) {
        unsigned serves = ss_keys[key].serves;
        if (!ss_given(scenario, key) || (serves & SS_SERVES_WORKLOAD(scenario->workload)) != 0 ||
            says_nothing(scenario, key))
            continue;
        ss_buffer users = ss_buffer_new(scenario->pool);
        for (ss_workload workload = 0; workload < SS_WORKLOAD_COUNT; workload++)
            if ((serves & SS_SERVES_WORKLOAD(workload)) != 0)
                ss_appendf(&users, " %s", ss_workload_names[workload]);
        return ss_invalid(err, "%s does not apply to a scenario of the kind %s; it is a key of:%s",
                          ss_keys[key].path, ss_workload_names[scenario->workload], users.bytes);
    }
    return SS_OK;
}

static const cJSON *framework_of(const ss_scenario *scenario)
{
    const char *name = ss_text(scenario, SS_KEY_FRAMEWORK);
    return ss_json_get(ss_json_get(ss_shipped_json("src/data/defaults.json"), "frameworks"),
                       name != NULL ? name : "pytorch");
}

bool ss_framework_lacks(const ss_scenario *scenario, ss_key key, int word)
{
    const cJSON *lacks = ss_json_get(framework_of(scenario), "lacks");
    return ss_json_lists(ss_json_get(lacks, ss_keys[key].path), ss_keys[key].type->words[word]);
}

static int fill_defaults(ss_scenario *scenario, const char *gpu, ss_error *err)
{
    const cJSON *all = ss_shipped_json("src/data/defaults.json");
    const cJSON *framework = framework_of(scenario);
    bool is_pipeline = ss_int(scenario, SS_KEY_PP) > 1;
    SS_TRY(fill(scenario,
                ss_json_get(ss_json_get(all, "workloads"), ss_workload_names[scenario->workload]),
                err));
    if (is_pipeline)
        SS_TRY(fill(scenario, ss_json_get(framework, "with_pipeline"), err));
    SS_TRY(fill(scenario, ss_json_get(framework, "always"), err));
    const char *dp = ss_text(scenario, SS_KEY_DP);
    SS_TRY(fill(scenario, ss_json_get(ss_json_get(all, "dp"), dp != NULL ? dp : ""), err));
    if (is_pipeline)
        SS_TRY(fill(scenario, ss_json_get(all, "with_pipeline"), err));
    if (ss_flag(scenario, SS_KEY_COMPILE))
        SS_TRY(fill(scenario, ss_json_get(all, "with_compile"), err));
    const cJSON *facts = ss_json_get(ss_shipped_json("src/data/gpus.json"), gpu != NULL ? gpu : "");
    SS_TRY(fill(scenario,
                ss_json_get(ss_json_get(all, "generations"), ss_json_text(facts, "generation", "")),
                err));

    fill_from_table(scenario, false);
    return SS_OK;
}

int ss_scenario_adopt_gpu(ss_scenario *scenario, const char *gpu, ss_error *err)
{
    if (!ss_given(scenario, SS_KEY_ATTENTION))
        scenario->slots[SS_KEY_ATTENTION] = (ss_slot){0};
    return fill_defaults(scenario, gpu, err);
}

/* A convolution cuts its samples before it has a mesh, which is what settles a -1 for the others.
 */
static int settle_spatial_shards(ss_scenario *scenario, ss_error *err)
{
    bool convolves = scenario->workload == SS_CONV || scenario->workload == SS_UNET;
    if (!convolves || ss_int(scenario, SS_KEY_N_SHARDS) != -1)
        return SS_OK;
    SS_TRY_IN(ss_require(scenario, SS_KEY_GPUS, err), err, "with convolutions and n_shards -1");
    scenario->slots[SS_KEY_N_SHARDS].value = ss_value(scenario, SS_KEY_GPUS);
    return SS_OK;
}

int ss_scenario_resolve(ss_scenario *scenario, ss_error *err)
{
    const ss_source *model_source;
    SS_TRY(load_bases(&model_source, scenario, SS_KEY_MODEL, SS_MODEL_FILE, err));
    SS_TRY(load_tables(scenario, err));
    SS_TRY(apply_edits(scenario, false, err));
    SS_TRY(find_workload(scenario, err));
    if (!has_section(scenario, "platform"))
        return ss_invalid(err, "platform is needed but not given; expected a name such as "
                               "\"dgx-h100\" (see `simshard list platforms`), a file or an object");
    SS_TRY(ss_scenario_resolve_platform(scenario, err));
    SS_TRY(refuse_foreign_keys(scenario, err));
    for (ss_key length = SS_KEY_RUN_TOKENS; length <= SS_KEY_RUN_STEPS; length++)
        for (ss_key other = SS_KEY_RUN_TOKENS; other <= SS_KEY_RUN_STEPS; other++)
            drop_if_below(scenario, length, other);
    drop_if_below(scenario, SS_KEY_GRAD_ACCUM, SS_KEY_GLOBAL_BATCH);
    drop_if_below(scenario, SS_KEY_GLOBAL_BATCH, SS_KEY_GRAD_ACCUM);
    SS_TRY(settle_spatial_shards(scenario, err));
    return fill_defaults(scenario, ss_text(scenario, SS_KEY_GPU), err);
}
