#include "scenario/schema.h"

#include "io/text.h"
#include "scenario/keys.h"
#include "scenario/spellings.h"

#include <string.h>

#define NUMBER_WITH_UNIT "^[0-9.]+([eE][-+]?[0-9]+)? *[^0-9 ]+$"

static cJSON *of_type(const char *name)
{
    cJSON *schema = cJSON_CreateObject();
    cJSON_AddStringToObject(schema, "type", name);
    return schema;
}

static cJSON *object_with(const char *name, cJSON *value)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToObject(object, name, value);
    return object;
}

static cJSON *closed_object(cJSON *properties)
{
    cJSON *schema = of_type("object");
    cJSON_AddItemToObject(schema, "properties", properties);
    cJSON_AddFalseToObject(schema, "additionalProperties");
    return schema;
}

static cJSON *list_of(cJSON *item, int min_items)
{
    cJSON *schema = of_type("array");
    cJSON_AddItemToObject(schema, "items", item);
    ss_json_add_int(schema, "minItems", min_items);
    return schema;
}

static cJSON *reference(ss_pool *pool, const char *path)
{
    return object_with("$ref", cJSON_CreateString(ss_format(pool, "#/definitions/%s", path)));
}

static cJSON *words_form(ss_pool *pool, const ss_type *type)
{
    cJSON *words = cJSON_CreateArray();
    for (const char *const *word = type->words; *word != NULL; word++)
        cJSON_AddItemToArray(words, cJSON_CreateString(*word));
    ss_texts others = ss_other_spellings(pool, type->words);
    for (int64_t i = 0; i < others.count; i++) {
        cJSON_AddItemToArray(words, cJSON_CreateString(others.items[i]));
        if (type == ss_keys[SS_KEY_DTYPE].type)
            cJSON_AddItemToArray(words,
                                 cJSON_CreateString(ss_format(pool, "torch.%s", others.items[i])));
    }
    return object_with("enum", words);
}

static void add_number_forms(cJSON *forms, const ss_type *type)
{
    cJSON *number = of_type(type->whole ? "integer" : "number");
    cJSON_AddNumberToObject(number, "minimum", type->min);
    cJSON_AddNumberToObject(number, "maximum", type->max);
    cJSON_AddItemToArray(forms, number);
    if (type->unit == SS_PLAIN)
        return;
    cJSON *text = of_type("string");
    cJSON_AddStringToObject(text, "pattern", NUMBER_WITH_UNIT);
    cJSON_AddItemToArray(forms, text);
}

static cJSON *type_schema(ss_pool *pool, const ss_type *type, bool takes_null);

static cJSON *fields_form(ss_pool *pool, const ss_field *fields)
{
    cJSON *properties = cJSON_CreateObject(), *schema = closed_object(properties);
    cJSON *required = cJSON_AddArrayToObject(schema, "required");
    for (const ss_field *field = fields; field->name != NULL; field++) {
        cJSON_AddItemToObject(properties, field->name,
                              type_schema(pool, field->type, !field->is_required));
        if (field->is_required)
            cJSON_AddItemToArray(required, cJSON_CreateString(field->name));
    }
    return schema;
}

static cJSON *type_schema(ss_pool *pool, const ss_type *type, bool takes_null)
{
    cJSON *forms = cJSON_CreateArray();
    if (type->flag)
        cJSON_AddItemToArray(forms, of_type("boolean"));
    if (type->text)
        cJSON_AddItemToArray(forms, of_type("string"));
    if (type->words != NULL)
        cJSON_AddItemToArray(forms, words_form(pool, type));
    if (type->whole || type->real)
        add_number_forms(forms, type);
    if (type->items != NULL) {
        cJSON *list = list_of(type_schema(pool, type->items, false), type->min_items);
        ss_json_add_int(list, "maxItems", type->max_items);
        cJSON_AddItemToArray(forms, list);
    }
    if (type->fields != NULL)
        cJSON_AddItemToArray(forms, fields_form(pool, type->fields));
    if (takes_null)
        cJSON_AddItemToArray(forms, of_type("null"));
    return object_with("anyOf", forms);
}

static cJSON *key_schema(ss_pool *pool, const ss_key_info *key)
{
    cJSON *schema = type_schema(pool, key->type, true);
    cJSON_AddStringToObject(schema, "description", key->help);
    if (key->default_json != NULL)
        cJSON_AddItemToObject(schema, "default", cJSON_Parse(key->default_json));
    return schema;
}

/* A section with a base may be that name alone. */
static cJSON *section_schema(ss_pool *pool, const char *section)
{
    cJSON *properties = cJSON_CreateObject(), *schema = closed_object(properties);
    for (ss_key key = 0; key < SS_KEY_COUNT; key++)
        if (ss_key_is_in(key, section))
            cJSON_AddItemToObject(properties, ss_keys[key].path + strlen(section) + 1,
                                  reference(pool, ss_keys[key].path));
    static const char *const types[] = {"object", "null", "string"};
    int count = ss_json_get(properties, "base") != NULL ? 3 : 2;
    cJSON_ReplaceItemInObject(schema, "type", cJSON_CreateStringArray(types, count));
    return schema;
}

/* One for each path that can be set or swept: every key and every section. */
static cJSON *path_definitions(ss_pool *pool)
{
    cJSON *definitions = cJSON_CreateObject();
    for (const ss_key_info *key = ss_keys; key < ss_keys + SS_KEY_COUNT; key++) {
        const char *section = ss_copy_text(pool, key->path, strcspn(key->path, "."));
        if (!ss_equal(section, key->path) && ss_json_get(definitions, section) == NULL)
            cJSON_AddItemToObject(definitions, section, section_schema(pool, section));
        cJSON_AddItemToObject(definitions, key->path, key_schema(pool, key));
    }
    cJSON_AddItemToObject(definitions, "num_shards", reference(pool, "n_shards"));
    return definitions;
}

/* Paths such as slow.0.factor, which reach into a list or an object. */
static const char *inner_path_pattern(ss_pool *pool)
{
    ss_buffer paths = ss_buffer_new(pool);
    for (const ss_key_info *key = ss_keys; key < ss_keys + SS_KEY_COUNT; key++)
        if (key->type->items != NULL || key->type->fields != NULL) {
            ss_separate(&paths, "|");
            ss_append(&paths, key->path);
        }
    return ss_format(pool, "^(%s)[.]", paths.bytes);
}

/* An object that gives each path a value or, in a grid, a list of values. */
static cJSON *settings_schema(ss_pool *pool, const cJSON *definitions, bool is_grid)
{
    cJSON *properties = cJSON_CreateObject(), *schema = closed_object(properties);
    SS_JSON_EACH (definition, definitions) {
        cJSON *value = reference(pool, definition->string);
        cJSON_AddItemToObject(properties, definition->string, is_grid ? list_of(value, 1) : value);
    }
    cJSON *anything = cJSON_CreateObject();
    cJSON_AddItemToObject(
        schema, "patternProperties",
        object_with(inner_path_pattern(pool), is_grid ? list_of(anything, 1) : anything));
    return schema;
}

static cJSON *sweep_schema(ss_pool *pool)
{
    cJSON *forms = cJSON_CreateArray(), *schema = object_with("anyOf", forms);
    cJSON_AddItemToArray(forms, reference(pool, "grid"));
    cJSON_AddItemToArray(forms, list_of(reference(pool, "grid"), 1));
    cJSON_AddItemToArray(forms, of_type("null"));
    cJSON_AddStringToObject(schema, "description", SS_SWEEP_HELP);
    return schema;
}

/* Matches a file with two workloads. Having none is fine: a sweep or a points file may add one. */
static cJSON *two_workloads(void)
{
    static const char *const sections[] = {"model", SS_JOBS(SS_VARIANT_WORD)};
    cJSON *forms = cJSON_CreateArray();
    for (int i = 0; i < SS_COUNT(sections); i++)
        for (int j = i + 1; j < SS_COUNT(sections); j++) {
            const char *const pair[] = {sections[i], sections[j]};
            cJSON_AddItemToArray(forms, object_with("required", cJSON_CreateStringArray(pair, 2)));
        }
    return object_with("anyOf", forms);
}

const cJSON *ss_scenario_schema(ss_pool *pool)
{
    cJSON *definitions = path_definitions(pool);
    cJSON *schema = ss_json_own(pool, settings_schema(pool, definitions, false));
    cJSON *properties = cJSON_GetObjectItemCaseSensitive(schema, "properties");
    cJSON_AddItemToObject(properties, "sweep", sweep_schema(pool));
    cJSON_AddItemToObject(properties, "$schema", of_type("string"));
    cJSON_AddItemToObject(schema, "not", two_workloads());
    cJSON_AddItemToObject(definitions, "grid", settings_schema(pool, definitions, true));
    cJSON_AddItemToObject(schema, "definitions", definitions);
    cJSON_AddStringToObject(schema, "title", "simshard scenario");
    cJSON_AddStringToObject(schema, "$schema", "http://json-schema.org/draft-07/schema#");
    return schema;
}
