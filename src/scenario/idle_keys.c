#include "scenario/idle_keys.h"

#include "io/text.h"

#include <string.h>

void ss_keys_need(const ss_scenario *scenario, bool is_met, const char *need, const ss_key *keys,
                  int count)
{
    for (int i = 0; !is_met && i < count; i++)
        if (scenario->needs[keys[i]] == NULL)
            scenario->needs[keys[i]] = need;
}

/* A platform file serves runs of any size, so only its keys from a point or --set count. */
static bool is_users(const ss_scenario *scenario, ss_key key)
{
    int lowest = ss_key_is_in(key, "platform") ? SS_LAYER_POINT : SS_LAYER_FILE;
    return ss_given(scenario, key) && scenario->slots[key].origin.layer >= lowest;
}

static bool has_default_value(const ss_scenario *scenario, ss_key key)
{
    return ss_keys[key].default_json != NULL &&
           ss_equal(ss_json_print(scenario->pool, ss_value(scenario, key)),
                    ss_keys[key].default_json);
}

void ss_append_key_use(ss_buffer *out, const char *path, const char *need)
{
    ss_appendf(out, "%s %s\n", path, need != NULL ? need : "");
}

void ss_append_key_uses(ss_buffer *out, const ss_scenario *scenario)
{
    unsigned choices = ss_scenario_choices(scenario);
    for (ss_key key = 0; key < SS_KEY_COUNT; key++) {
        const char *need = scenario->needs[key];
        if (is_users(scenario, key) && ss_key_is_used(key, choices) &&
            (need == NULL || !has_default_value(scenario, key)))
            ss_append_key_use(out, ss_keys[key].path, need);
    }
}

static void add_use(ss_idle_keys *idle, const char *path, const char *need)
{
    int64_t i = 0;
    while (i < idle->uses.count && !ss_equal(idle->uses.items[i].path, path))
        i++;
    if (i == idle->uses.count)
        SS_PUSH(idle->pool, idle->uses,
                (ss_key_use){ss_format(idle->pool, "%s", path), ss_format(idle->pool, "%s", need)});
    if (*need == '\0')
        idle->uses.items[i].need = NULL;
}

void ss_idle_keys_add(ss_idle_keys *idle, const char *uses)
{
    ss_pool *scratch = ss_pool_new();
    char *rest = ss_copy_text(scratch, uses, strlen(uses));
    for (char *line; (line = ss_next_line(&rest)) != NULL;) {
        const char *path = strsep(&line, " ");
        if (line != NULL)
            add_use(idle, path, line);
    }
    ss_pool_free(scratch);
}

ss_texts ss_idle_key_warnings(const ss_idle_keys *idle)
{
    ss_texts warnings = {0};
    for (int64_t i = 0; i < idle->uses.count; i++)
        if (idle->uses.items[i].need != NULL)
            SS_PUSH(idle->pool, warnings,
                    ss_format(idle->pool, "%s has no effect here: it acts only with %s",
                              idle->uses.items[i].path, idle->uses.items[i].need));
    return warnings;
}
