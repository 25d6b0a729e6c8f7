/* The settings of the report's point: the user's own in sight, and all others a click away. */
#include "report/html/html.h"

#include "io/text.h"

/* Users write "platform" for platform.base. */
static const char *name_of(ss_pool *pool, const char *path)
{
    return ss_ends_with(path, ".base") ? ss_copy_text(pool, path, strlen(path) - strlen(".base"))
                                       : path;
}

static const char *text_of(ss_pool *pool, ss_key key, const cJSON *value)
{
    ss_quantity unit = ss_keys[key].type->unit;
    if (cJSON_IsString(value))
        return value->valuestring;
    if (!cJSON_IsNumber(value))
        return ss_json_print(pool, value);
    if (key == SS_KEY_NIC_BANDWIDTH)
        return ss_format(pool, "%.4g Gb/s", 8 * value->valuedouble / 1e9); /* as NICs are sold */
    ss_short_text number =
        unit == SS_PLAIN ? ss_exact(value->valuedouble) : ss_human(value->valuedouble, unit);
    return ss_format(pool, "%s", number.text);
}

/* Whether ss_scenario_to_json, which leaves out what the workload does not use, kept the key. */
static bool is_used(ss_pool *pool, const cJSON *used, const char *path)
{
    const char *dot = strchr(path, '.');
    if (dot == NULL)
        return ss_json_get(used, path) != NULL;
    const cJSON *section = ss_json_get(used, ss_copy_text(pool, path, (size_t)(dot - path)));
    return ss_json_get(section, dot + 1) != NULL;
}

static void append_settings(ss_buffer *out, const ss_scenario *scenario, bool wants_own)
{
    const cJSON *used = ss_scenario_to_json(scenario, NULL);
    ss_append(out, "<dl class=\"settings\">");
    for (ss_key key = 0; key < SS_KEY_COUNT; key++) {
        const ss_slot *slot = &scenario->slots[key];
        bool is_own = slot->origin.layer >= SS_LAYER_FILE;
        if (slot->value == NULL || key == SS_KEY_DESCRIPTION || is_own != wants_own ||
            !(is_own || is_used(out->pool, used, ss_keys[key].path)))
            continue;
        ss_append(out, slot->origin.layer == SS_LAYER_POINT ? "<div class=\"swept\">" : "<div>");
        ss_append_element(out, "dt", "", name_of(out->pool, ss_keys[key].path));
        ss_append_element(out, "dd", "", text_of(out->pool, key, slot->value));
        ss_append(out, "</div>");
    }
    ss_append(out, "</dl>\n");
}

void ss_append_html_settings(ss_buffer *out, const ss_scenario *scenario)
{
    append_settings(out, scenario, true);
    ss_append(out, "<details><summary>Settings from the platform, the model and the defaults"
                   "</summary>\n");
    append_settings(out, scenario, false);
    ss_append(out, "</details>\n");
}
