#include "scenario/runs/config.h"

#include "io/shipped.h"
#include "io/text.h"

#include <fnmatch.h>
#include <math.h>
#include <strings.h>

enum { MOST_FIELDS = 4096, LONGEST_NAME = 200, LONGEST_LIST_LINE = 600 };

#define FAIL(config, ...)                                                 \
    do {                                                                  \
        if ((config)->status == SS_OK)                                    \
            (config)->status = ss_invalid(&(config)->error, __VA_ARGS__); \
    } while (0)

const cJSON *ss_launcher_table(ss_pool *pool, const char *program)
{
    return ss_shipped_json(ss_format(pool, "src/data/launchers/%s.json", program));
}

ss_config_row ss_config_row_of(const cJSON *json)
{
    return (ss_config_row){json->string, ss_json_text(json, "key", json->valuestring),
                           ss_json_text(json, "if", NULL), ss_json_get(json, "values"),
                           ss_json_get(json, "unless")};
}

const char *ss_config_name(const cJSON *table, const char *name)
{
    return ss_json_text(ss_json_get(table, "renamed"), name, name);
}

const cJSON *ss_config_default(const cJSON *table, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(ss_json_get(table, "defaults"), name);
}

ss_config_field *ss_config_find(const ss_config *config, const char *name)
{
    int64_t index = ss_map_find(&config->index_of, ss_hash_text(0, name));
    return index < 0 ? NULL : &config->fields.items[index];
}

static bool is_same(const ss_config *config, const cJSON *a, const cJSON *b)
{
    if (b == NULL)
        return false;
    if (cJSON_IsString(a) && cJSON_IsString(b))
        return strcasecmp(a->valuestring, b->valuestring) == 0;
    return ss_equal(ss_json_print(config->pool, a), ss_json_print(config->pool, b));
}

ss_config_field *ss_config_add(ss_config *config, const char *name, const cJSON *value)
{
    name = ss_config_name(config->table, name);
    ss_config_field *field = ss_config_find(config, name);
    if (field == NULL && config->fields.count == MOST_FIELDS) {
        FAIL(config, "%s: more than the limit of %d settings", config->label, MOST_FIELDS);
        return SS_LAST(config->fields);
    }
    if (field == NULL) {
        ss_map_intern(config->pool, &config->index_of, ss_hash_text(0, name), config->fields.count);
        SS_PUSH(config->pool, config->fields,
                (ss_config_field){.name = ss_format(config->pool, "%s", name)});
        field = SS_LAST(config->fields);
    } else if (field->label == config->label && ss_config_default(config->table, name) != NULL &&
               !is_same(config, field->value, value)) {
        ss_add_once(config->pool, &config->repeated, "%s", name);
    }
    *field = (ss_config_field){.name = field->name, .label = config->label, .value = value};
    return field;
}

/* YAML's "<<" merges a mapping into the one around it, whose own members win. */
static void add_members(ss_config *config, const char *prefix, const cJSON *tree)
{
    if (cJSON_IsObject(ss_json_get(tree, "<<")))
        add_members(config, prefix, ss_json_get(tree, "<<"));
    SS_JSON_EACH (member, tree) {
        const char *name = ss_format(config->pool, "%s%s", prefix, member->string);
        if (strlen(name) > LONGEST_NAME)
            FAIL(config, "%s: the name %.60s... is longer than the limit of %d characters",
                 config->label, name, LONGEST_NAME);
        else if (!cJSON_IsObject(member))
            ss_config_add(config, name, member);
        else if (!ss_equal(member->string, "<<"))
            add_members(config, ss_format(config->pool, "%s.", name), member);
    }
}

void ss_config_add_tree(ss_config *config, const cJSON *tree)
{
    add_members(config, "", tree);
}

static bool is_unset(const cJSON *value)
{
    return value == NULL || cJSON_IsNull(value) ||
           (cJSON_IsString(value) && strcasecmp(value->valuestring, "auto") == 0);
}

static bool is_off(const cJSON *value)
{
    static const char *const words[] = {"", "no", "none", "false", "off", "0", NULL};
    return is_unset(value) || cJSON_IsFalse(value) ||
           (cJSON_IsNumber(value) && value->valuedouble == 0) ||
           (cJSON_IsArray(value) && value->child == NULL) ||
           (cJSON_IsString(value) && ss_find_word(words, value->valuestring) >= 0);
}

const cJSON *ss_config_value(ss_config *config, const char *name)
{
    ss_config_field *field = ss_config_find(config, name);
    const cJSON *value = config->has_defaults ? ss_config_default(config->table, name) : NULL;
    if (field != NULL) {
        field->is_used = true;
        value = field->is_expansion ? NULL : field->value;
    }
    return is_unset(value) ? NULL : value;
}

static const char *text_of(const ss_config *config, const cJSON *value)
{
    return value == NULL           ? ""
           : cJSON_IsString(value) ? value->valuestring
                                   : ss_json_print(config->pool, value);
}

static const char *label_of(const ss_config *config, const char *name)
{
    return ss_config_has(config, name) ? ss_config_find(config, name)->label : config->label;
}

static const char *shown(const ss_config *config, const char *name)
{
    const ss_config_field *field = ss_config_find(config, name);
    const cJSON *value = field != NULL ? field->value : ss_config_default(config->table, name);
    return ss_format(config->pool, "%.100s = %.60s", name, text_of(config, value));
}

static double refuse_value(ss_config *config, const char *name, const char *expected)
{
    FAIL(config, "%s: %s is not valid; expected %s", label_of(config, name), shown(config, name),
         expected);
    return NAN;
}

double ss_config_number(ss_config *config, const char *name)
{
    const cJSON *value = ss_config_value(config, name);
    double number = NAN;
    if (value != NULL && !ss_parse_number(&number, text_of(config, value)))
        return refuse_value(config, name, "a number");
    return number;
}

double ss_config_count(ss_config *config, const char *name)
{
    double count = ss_config_number(config, name);
    if (!isnan(count) && (count < 1 || count > 1e12 || count != floor(count)))
        return refuse_value(config, name, "a whole number from 1");
    return count;
}

static bool is_expansion(const ss_config *config, const char *name)
{
    return ss_config_has(config, name) && ss_config_find(config, name)->is_expansion;
}

double ss_config_count_or(ss_config *config, const char *name, double fallback)
{
    return ss_config_value(config, name) == NULL && !is_expansion(config, name)
               ? fallback
               : ss_config_count(config, name);
}

bool ss_config_is_on(ss_config *config, const char *name)
{
    static const char *const words[] = {"true", "yes", "on", "1", NULL};
    const cJSON *value = ss_config_value(config, name);
    if (is_off(value))
        return false;
    if (cJSON_IsBool(ss_config_default(config->table, name)) &&
        ss_find_word(words, text_of(config, value)) < 0)
        refuse_value(config, name, "true or false");
    return true;
}

const char *ss_config_text(ss_config *config, const char *name)
{
    return text_of(config, ss_config_value(config, name));
}

bool ss_config_is(ss_config *config, const char *name, const char *word)
{
    return strcasecmp(ss_config_text(config, name), word) == 0;
}

ss_texts ss_config_list(ss_config *config, const char *name)
{
    char *text = ss_format(config->pool, "%s", ss_config_text(config, name));
    for (char *at = text; (at = strpbrk(at, "[](),\"")) != NULL;)
        *at = ' ';
    return ss_split_words(config->pool, text);
}

bool ss_config_has(const ss_config *config, const char *name)
{
    return ss_config_find(config, name) != NULL;
}

void ss_config_pass_over(ss_config *config, const char *pattern)
{
    for (int64_t i = 0; i < config->fields.count; i++)
        config->fields.items[i].is_used |= fnmatch(pattern, config->fields.items[i].name, 0) == 0;
}

void ss_config_lacks(ss_config *config, const char *name)
{
    ss_config_value(config, name);
    if (!is_expansion(config, name))
        ss_add_once(config->pool, &config->run->warnings,
                    "%s: cannot be simulated, and is left out: %s", label_of(config, name),
                    shown(config, name));
}

static void leave_open(ss_config *config, const char *key)
{
    ss_add_once(config->pool, &config->run->open_keys, "%s", key);
}

/* A key that simshard lacks is no loss if it would only have said "as usual". */
static bool says_nothing(const cJSON *value)
{
    return is_off(value) || (cJSON_IsNumber(value) && value->valuedouble == 1);
}

void ss_config_put(ss_config *config, const char *key, const cJSON *value, const char *from)
{
    if (value == NULL) {
        if (is_expansion(config, from))
            leave_open(config, key);
        return;
    }
    int known = ss_key_find(key);
    ss_error why;
    if (known < 0 ? says_nothing(value) : ss_real_run_set(config->run, key, value, &why) == SS_OK)
        return;
    if (known >= 0 && ss_keys[known].type->words == NULL) {
        FAIL(config, "%s: %s: %.600s", label_of(config, from), shown(config, from), why.message);
        return;
    }
    if (known >= 0) /* an earlier file's word must not stand in for this one */
        config->run->scenario.slots[known] = (ss_slot){0};
    ss_config_lacks(config, from);
}

void ss_config_put_number(ss_config *config, const char *key, double value, const char *from)
{
    if (!isnan(value))
        ss_config_put(config, key, ss_json_own(config->pool, cJSON_CreateNumber(value)), from);
    else if (config->has_expansions)
        leave_open(config, key);
}

void ss_config_put_word(ss_config *config, const char *key, const char *word, const char *from)
{
    ss_config_put(config, key,
                  word == NULL ? NULL : ss_json_own(config->pool, cJSON_CreateString(word)), from);
}

void ss_config_put_flag(ss_config *config, const char *key, bool flag, const char *from)
{
    const cJSON *value = ss_json_own(config->pool, cJSON_CreateBool(flag));
    ss_config_put(config, key, is_expansion(config, from) ? NULL : value, from);
}

void ss_config_put_sharding(ss_config *config, const char *dp, double shards, double replicas,
                            const char *from)
{
    ss_config_put_word(config, "train.dp", dp, from);
    config->run->scenario.slots[SS_KEY_N_SHARDS] = (ss_slot){0};
    config->run->replicas = isnan(shards) && !isnan(replicas) ? replicas : 0;
    if (config->run->replicas == 0)
        ss_config_put_number(config, "n_shards", shards, from);
}

static void put_row(ss_config *config, ss_config_row row)
{
    const cJSON *value = ss_config_value(config, row.field);
    if (row.condition != NULL && !ss_config_is_on(config, row.condition) &&
        !is_expansion(config, row.condition))
        return;
    if (cJSON_Compare(value, row.neutral, true))
        return;
    if (value == NULL || row.values == NULL) {
        ss_config_put(config, row.key, value, row.field);
        return;
    }
    const cJSON *ours = cJSON_GetObjectItem(row.values, text_of(config, value));
    if (ours == NULL)
        ss_config_lacks(config, row.field);
    else if (!cJSON_IsNull(ours))
        ss_config_put(config, row.key, ours, row.field);
}

void ss_config_put_rows(ss_config *config)
{
    SS_JSON_EACH (row, ss_json_get(config->table, "keys"))
        put_row(config, ss_config_row_of(row));
}

static bool is_harmless(const ss_config *config, const char *name)
{
    SS_JSON_EACH (pattern, ss_json_get(config->table, "harmless"))
        if (fnmatch(pattern->valuestring, name, 0) == 0)
            return true;
    return false;
}

static void warn_of_all(const ss_config *config, const char *what, const ss_texts *names)
{
    ss_buffer line = ss_buffer_new(config->pool);
    for (int64_t i = 0; i < names->count; i++) {
        ss_separate(&line, ", ");
        ss_append(&line, shown(config, names->items[i]));
        const char *label = label_of(config, names->items[i]);
        if (i + 1 == names->count || line.length > LONGEST_LIST_LINE ||
            label != label_of(config, names->items[i + 1])) {
            ss_real_run_warn(config->run, "%s: %s: %s", label, what, line.bytes);
            ss_buffer_clear(&line);
        }
    }
}

void ss_config_report(ss_config *config)
{
    ss_texts lacking = {0}, unknown = {0}, expanded = {0};
    for (int64_t i = 0; i < config->fields.count; i++) {
        const ss_config_field *field = &config->fields.items[i];
        const cJSON *usual = ss_config_default(config->table, field->name);
        if (usual == NULL && (field->is_dumped || is_harmless(config, field->name)))
            continue;
        if (field->is_expansion)
            SS_PUSH(config->pool, expanded, field->name);
        else if (field->is_used || is_unset(field->value) || is_same(config, field->value, usual) ||
                 (is_off(field->value) && is_off(usual)))
            continue;
        else if (usual != NULL)
            SS_PUSH(config->pool, lacking, field->name);
        else
            SS_PUSH(config->pool, unknown, field->name);
    }
    warn_of_all(config, "cannot be simulated, and is left out", &lacking);
    warn_of_all(config, "not known to simshard, and left out", &unknown);
    warn_of_all(config, "given several values, of which the last counts", &config->repeated);
    warn_of_all(config,
                "scripts are not run, so $ expansions are unknown; use --set, or import the run's "
                "log with its dump of the arguments",
                &expanded);
}
