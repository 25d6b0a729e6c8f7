#include "scenario/scenario.h"

#include "io/text.h"

#include <string.h>

void ss_scenario_init(ss_scenario *scenario, ss_pool *pool, ss_catalog *catalog)
{
    *scenario = (ss_scenario){.pool = pool,
                              .catalog = catalog,
                              .notes = SS_NEW(pool, ss_texts, 1),
                              .needs = SS_NEW(pool, const char *, SS_KEY_COUNT)};
}

void ss_scenario_fork(ss_scenario *out, ss_pool *pool, const ss_scenario *scenario)
{
    *out = *scenario;
    out->pool = pool;
    out->notes = SS_NEW(pool, ss_texts, 1);
    out->needs = SS_NEW(pool, const char *, SS_KEY_COUNT);
    memset(&out->edits, 0, sizeof out->edits);
    memset(&out->displaced, 0, sizeof out->displaced);
    for (int64_t i = 0; i < scenario->edits.count; i++)
        SS_PUSH(pool, out->edits, scenario->edits.items[i]);
}

/* The user's layers come lowest first; bases and defaults only fill what is left. */
static bool takes_layer(const ss_slot *slot, int layer)
{
    if (layer == SS_LAYER_DEFAULT)
        return slot->value == NULL;
    return slot->origin.layer == 0 || layer >= slot->origin.layer;
}

static int set_key(ss_scenario *scenario, ss_key key, const cJSON *value, ss_origin origin,
                   ss_error *err)
{
    const ss_key_info *info = &ss_keys[key];
    const cJSON *plain = NULL;
    if (!cJSON_IsNull(value))
        SS_TRY(ss_type_check(&plain, scenario->pool, info->type, value, info->path, err));
    if (takes_layer(&scenario->slots[key], origin.layer))
        scenario->slots[key] = (ss_slot){plain, origin};
    return SS_OK;
}

static void forget_lower_layers(ss_scenario *scenario, const char *section, int layer)
{
    for (ss_key key = 0; key < SS_KEY_COUNT; key++)
        if (ss_key_is_in(key, section) && scenario->slots[key].origin.layer < layer)
            scenario->slots[key] = (ss_slot){0};
    int64_t kept = 0;
    for (int64_t i = 0; i < scenario->edits.count; i++) {
        ss_edit edit = scenario->edits.items[i];
        if (!ss_key_is_in(edit.key, section) || edit.layer >= layer)
            scenario->edits.items[kept++] = edit;
    }
    scenario->edits.count = kept;
}

static int set_section(ss_scenario *scenario, const char *section, const cJSON *value,
                       ss_origin origin, ss_error *err)
{
    int base = ss_key_find(ss_format(scenario->pool, "%s.base", section));
    /* A platform or model stands for a whole thing, so it replaces the one below it. */
    if (origin.layer > 0 && (base >= 0 || cJSON_IsNull(value)))
        forget_lower_layers(scenario, section, origin.layer);
    if (base >= 0 && cJSON_IsString(value))
        return set_key(scenario, (ss_key)base, value, origin, err);
    if (!cJSON_IsObject(value) && !cJSON_IsNull(value))
        return ss_invalid(err, "%s: %.80s is not valid; expected %san object of %s.* keys", section,
                          ss_json_print(scenario->pool, value),
                          base >= 0 ? "a name, a file or " : "", section);
    SS_JSON_EACH (member, value) {
        const char *path = ss_format(scenario->pool, "%s.%s", section, member->string);
        SS_TRY(ss_scenario_set(scenario, path, member, origin, err));
    }
    return SS_OK;
}

int ss_scenario_set(ss_scenario *scenario, const char *path, const cJSON *value, ss_origin origin,
                    ss_error *err)
{
    int key = ss_key_find(path);
    if (key >= 0)
        return set_key(scenario, (ss_key)key, value, origin, err);
    if (ss_is_section(path))
        return set_section(scenario, path, value, origin, err);
    key = ss_key_reached_by(path);
    if (key < 0)
        return ss_refuse_unknown_key(path, err);
    SS_PUSH(scenario->pool, scenario->edits, (ss_edit){(ss_key)key, path, value, origin.layer});
    return SS_OK;
}

/* A section that is nothing but its base is shown as that name. */
static const cJSON *section_value(const ss_scenario *scenario, const char *section)
{
    const cJSON *base = NULL;
    int base_key = ss_key_find(ss_format(scenario->pool, "%s.base", section));
    cJSON *object = ss_json_own(scenario->pool, cJSON_CreateObject());
    for (ss_key key = 0; key < SS_KEY_COUNT; key++) {
        const ss_slot *slot = &scenario->slots[key];
        if (!ss_key_is_in(key, section) || slot->value == NULL || slot->origin.layer < 0)
            continue;
        cJSON_AddItemToObject(object, ss_keys[key].path + strlen(section) + 1,
                              cJSON_Duplicate(slot->value, true));
        if ((int)key == base_key)
            base = slot->value;
    }
    return base != NULL ? base : object->child != NULL ? object : NULL;
}

const cJSON *ss_scenario_value_at(const ss_scenario *scenario, const char *path)
{
    int key = ss_key_find(path);
    if (key >= 0)
        return scenario->slots[key].value;
    key = ss_key_reached_by(path);
    if (key < 0)
        return section_value(scenario, path);
    const cJSON *value = scenario->slots[key].value;
    for (path += strlen(ss_keys[key].path) + 1; value != NULL && *path != '\0';)
        value = ss_json_step(value, &path);
    return value;
}

static cJSON *section_of(ss_pool *pool, cJSON *root, const char *path, size_t length)
{
    const char *name = ss_copy_text(pool, path, length);
    cJSON *section = cJSON_GetObjectItemCaseSensitive(root, name);
    return section != NULL ? section : cJSON_AddObjectToObject(root, name);
}

bool ss_is_node_key(ss_key key)
{
    if (!ss_key_is_in(key, "platform"))
        return false;
    const ss_field *field = ss_keys[SS_KEY_NODES].type->items->fields;
    while (field->name != NULL && !ss_equal(field->name, ss_keys[key].path + sizeof "platform"))
        field++;
    return field->name != NULL;
}

static bool is_in_force(const ss_scenario *scenario, ss_key key)
{
    /* An XML file cannot be spelled out as keys; any other base has been. */
    const ss_source *source = scenario->platform_source;
    if (source != NULL && source->xml != NULL && ss_key_is_hardware(key))
        return key == SS_KEY_PLATFORM;
    /* Written out, one GPU's defaults would hold for the entries with another GPU too. */
    if (ss_value(scenario, SS_KEY_NODES) != NULL && ss_is_node_key(key) && !ss_given(scenario, key))
        return false;
    return key != SS_KEY_PLATFORM && key != SS_KEY_MODEL && scenario->slots[key].value != NULL &&
           (ss_keys[key].serves & SS_SERVES_WORKLOAD(scenario->workload)) != 0 &&
           ss_key_is_used(key, ss_scenario_choices(scenario));
}

cJSON *ss_scenario_to_json(const ss_scenario *scenario, const char *section)
{
    cJSON *root = ss_json_own(scenario->pool, cJSON_CreateObject());
    for (ss_key key = 0; key < SS_KEY_COUNT; key++) {
        if (!is_in_force(scenario, key) || (section != NULL && !ss_key_is_in(key, section)))
            continue;
        const char *path = ss_keys[key].path, *dot = strchr(path, '.');
        cJSON *parent = dot == NULL || section != NULL
                            ? root
                            : section_of(scenario->pool, root, path, (size_t)(dot - path));
        cJSON_AddItemToObject(parent, dot == NULL ? path : dot + 1,
                              cJSON_Duplicate(scenario->slots[key].value, true));
    }
    return root;
}

unsigned ss_scenario_choices(const ss_scenario *scenario)
{
    int dp = ss_choice(scenario, SS_KEY_DP), optimizer = ss_choice(scenario, SS_KEY_OPTIMIZER);
    return (dp < 0 ? 0 : SS_SERVES_DP(dp)) | (optimizer < 0 ? 0 : SS_SERVES_OPTIMIZER(optimizer));
}

const cJSON *ss_value(const ss_scenario *scenario, ss_key key)
{
    return scenario->slots[key].value;
}

double ss_real(const ss_scenario *scenario, ss_key key)
{
    const cJSON *value = ss_value(scenario, key);
    return cJSON_IsNumber(value) ? value->valuedouble : 0;
}

int64_t ss_int(const ss_scenario *scenario, ss_key key)
{
    return (int64_t)ss_real(scenario, key);
}

bool ss_flag(const ss_scenario *scenario, ss_key key)
{
    return cJSON_IsTrue(ss_value(scenario, key));
}

const char *ss_text(const ss_scenario *scenario, ss_key key)
{
    return cJSON_GetStringValue(ss_value(scenario, key));
}

int ss_choice(const ss_scenario *scenario, ss_key key)
{
    const char *word = ss_text(scenario, key);
    return word == NULL ? -1 : ss_find_word(ss_keys[key].type->words, word);
}

bool ss_is(const ss_scenario *scenario, ss_key key, const char *word)
{
    const char *text = ss_text(scenario, key);
    return text != NULL && ss_equal(text, word);
}

int64_t ss_bytes_per_element(const ss_scenario *scenario, ss_key dtype_key)
{
    return ss_dtype_bytes((ss_dtype)ss_choice(scenario, dtype_key));
}

bool ss_given(const ss_scenario *scenario, ss_key key)
{
    return scenario->slots[key].value != NULL &&
           scenario->slots[key].origin.layer != SS_LAYER_DEFAULT;
}

void ss_derive(ss_scenario *scenario, ss_key key, double value)
{
    if (!ss_given(scenario, key))
        scenario->slots[key] = (ss_slot){ss_json_own(scenario->pool, cJSON_CreateNumber(value)),
                                         {SS_LAYER_DEFAULT, ""}};
}

void ss_note(const ss_scenario *scenario, const char *text)
{
    ss_add_once(scenario->pool, scenario->notes, "%s", text);
}

int ss_require(const ss_scenario *scenario, ss_key key, ss_error *err)
{
    if (ss_value(scenario, key) != NULL)
        return SS_OK;
    ss_buffer expected = ss_buffer_new(scenario->pool);
    ss_type_describe(&expected, ss_keys[key].type);
    return ss_invalid(err, "%s is needed but not given; expected %s", ss_keys[key].path,
                      expected.bytes);
}
