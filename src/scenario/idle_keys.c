#include "scenario/idle_keys.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

void ss_keys_need(const ss_scenario *scenario, bool is_met, const char *need, const ss_key *keys,
                  int count)
{
    for (int i = 0; !is_met && i < count; i++)
        if (scenario->needs[keys[i]] == NULL)
            scenario->needs[keys[i]] = need;
}

/* A description of a machine serves runs of any size, so only a change to it asks for something. */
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

void ss_append_key_uses(ss_buffer *out, const ss_scenario *scenario)
{
    unsigned choices = ss_scenario_choices(scenario);
    for (ss_key key = 0; key < SS_KEY_COUNT; key++) {
        const char *need = scenario->needs[key];
        if (is_users(scenario, key) && ss_key_is_used(key, choices) &&
            (need == NULL || !has_default_value(scenario, key)))
            ss_appendf(out, "%d %s\n", (int)key, need != NULL ? need : "");
    }
}

void ss_idle_keys_add(ss_idle_keys *idle, const char *uses)
{
    while (*uses != '\0') {
        char *need;
        long key = strtol(uses, &need, 10);
        size_t length = strcspn(++need, "\n");
        idle->has_acted[key] |= length == 0;
        if (length > 0 && idle->need[key] == NULL)
            idle->need[key] = ss_copy_text(idle->pool, need, length);
        uses = need + length + 1;
    }
}

ss_texts ss_idle_key_warnings(const ss_idle_keys *idle)
{
    ss_texts warnings = {0};
    for (ss_key key = 0; key < SS_KEY_COUNT; key++)
        if (idle->need[key] != NULL && !idle->has_acted[key])
            SS_PUSH(idle->pool, warnings,
                    ss_format(idle->pool, "%s has no effect here: it acts only with %s",
                              ss_keys[key].path, idle->need[key]));
    return warnings;
}
