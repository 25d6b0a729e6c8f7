#include "platform/xml/props.h"

#include "io/text.h"

#include <inttypes.h>
#include <math.h>

/* A scope lies its depth above the second. All are below the user's layers, as bases are. */
enum { LENT_LAYER = SS_LAYER_DEFAULT + 1, NETWORK_LAYER };

#define SAID_BY_ELEMENTS "no effect, since its hosts, links and routes say that"

void ss_xml_note(const ss_scenario *scenario, const ss_xml_prop *prop, const char *text)
{
    ss_note(scenario,
            ss_format(scenario->pool, "%s %.80s in the XML (line %" PRId64 "): %s",
                      ss_xml_prop_id(scenario->pool, prop->key), prop->value, prop->line, text));
}

/* Where an element has the same prop twice, the first counts. */
static const ss_xml_prop *own_prop(const ss_xml_survey *survey, int64_t scope, ss_key key)
{
    const ss_xml_prop *found = NULL;
    for (int64_t i = scope < 0 ? -1 : survey->scopes.items[scope].last_prop; i >= 0;
         i = survey->props.items[i].earlier)
        found = survey->props.items[i].key == key ? &survey->props.items[i] : found;
    return found;
}

const ss_xml_prop *ss_xml_find_prop(const ss_xml_survey *survey, int64_t scope, ss_key key)
{
    const ss_xml_prop *found = NULL;
    for (; scope >= 0 && found == NULL; scope = survey->scopes.items[scope].parent)
        found = own_prop(survey, scope, key);
    return found;
}

static bool has_tier_links(const ss_xml_facts *facts)
{
    for (int64_t i = 0; i < facts->wire_names.count; i++)
        if (strstr(facts->wire_names.items[i], "tier") != NULL)
            return true;
    return false;
}

/* Beside links that are named for them, tiers tell a result that no measurement backs it. */
static bool is_said_by_elements(const ss_xml_facts *facts, ss_key key)
{
    return key == SS_KEY_NODES || key == SS_KEY_NODES_PER_LEAF || key == SS_KEY_OVERSUBSCRIPTION ||
           (key == SS_KEY_TIERS && !has_tier_links(facts));
}

/* The prop in force of a key that is no node key. The first scope is the outermost. */
static const ss_xml_prop *common_prop(const ss_xml_facts *facts, ss_key key)
{
    const ss_xml_prop *outermost = own_prop(&facts->survey, 0, key);
    return outermost != NULL ? outermost
                             : ss_xml_find_prop(&facts->survey, facts->hosts.items[0].scope, key);
}

/*
 * A file may describe its first host alone. That one lends its props to the hosts that have no such
 * prop, unless an inner simshard.gpus_per_node gives them nodes of their own.
 */
static const ss_xml_prop *lent_prop(const ss_xml_facts *facts, int64_t scope, ss_key key)
{
    const ss_xml_survey *survey = &facts->survey;
    const ss_xml_prop *size = ss_xml_find_prop(survey, scope, SS_KEY_GPUS_PER_NODE);
    int64_t first = facts->hosts.items[0].scope;
    bool is_lent =
        first >= 0 && !survey->scopes.items[first].is_zone && (size == NULL || size->scope == 0);
    return is_lent ? own_prop(survey, first, key) : NULL;
}

static const ss_xml_prop *node_prop(int *layer, const ss_xml_facts *facts, int64_t scope,
                                    ss_key key)
{
    const ss_xml_prop *prop = ss_xml_find_prop(&facts->survey, scope, key);
    *layer =
        prop != NULL ? NETWORK_LAYER + facts->survey.scopes.items[prop->scope].depth : LENT_LAYER;
    return prop != NULL ? prop : lent_prop(facts, scope, key);
}

static int set_key(ss_scenario *keys, const ss_xml_prop *prop, int layer, ss_error *err)
{
    cJSON *value;
    SS_TRY(ss_json_or_text(&value, keys->pool, prop->value, err));
    return ss_scenario_set(keys, ss_keys[prop->key].path, value, (ss_origin){layer, ""}, err);
}

int ss_xml_keys_of(ss_scenario **out, const ss_scenario *scenario, const ss_xml_facts *facts,
                   int64_t scope, ss_error *err)
{
    ss_scenario *keys = *out = ss_node_keys_new(scenario);
    for (ss_key key = 0; key < SS_KEY_COUNT; key++) {
        if (!ss_key_is_in(key, "platform") || (!ss_key_is_hardware(key) && ss_given(scenario, key)))
            continue;
        int layer = NETWORK_LAYER;
        const ss_xml_prop *prop =
            ss_is_node_key(key) ? node_prop(&layer, facts, scope, key) : common_prop(facts, key);
        keys->slots[key] = (ss_slot){0};
        if (prop != NULL && !is_said_by_elements(facts, key))
            SS_TRY_IN(set_key(keys, prop, layer, err), err, "line %" PRId64 ": <prop>", prop->line);
    }
    SS_TRY(ss_scenario_resolve_platform(keys, err));
    for (ss_key key = 0; key < SS_KEY_COUNT; key++)
        if (keys->slots[key].origin.layer == LENT_LAYER)
            ss_xml_note(keys, lent_prop(facts, scope, key),
                        "also taken for the hosts that have none");
    return SS_OK;
}

/* NULL if the prop acts, or has the value of the one that does. */
static const char *why_idle(const ss_scenario *scenario, const ss_xml_facts *facts,
                            const ss_xml_prop *prop, const bool *has_hosts)
{
    if (prop->scope < 0 || !has_hosts[prop->scope])
        return "no effect, since it covers no host";
    if (prop->key == SS_KEY_PLATFORM_DESCRIPTION)
        return NULL;
    bool is_node_key = ss_is_node_key(prop->key);
    const ss_xml_prop *used = is_node_key ? own_prop(&facts->survey, prop->scope, prop->key)
                                          : common_prop(facts, prop->key);
    if (used == NULL)
        return "no effect, since it is the whole platform's; put it on the outermost zone";
    if (!ss_equal(used->value, prop->value))
        return ss_format(scenario->pool,
                         "no effect, since %s hosts have the %.80s of line %" PRId64,
                         is_node_key ? "its" : "all", used->value, used->line);
    bool is_idle_network = prop->key == SS_KEY_NETWORK && !ss_is(scenario, SS_KEY_NETWORK, "rail");
    return is_idle_network || is_said_by_elements(facts, prop->key) ? SAID_BY_ELEMENTS : NULL;
}

void ss_xml_note_idle_props(const ss_scenario *scenario, const ss_xml_facts *facts)
{
    const ss_xml_survey *survey = &facts->survey;
    bool *has_hosts = SS_NEW(scenario->pool, bool, survey->scopes.count);
    for (int64_t i = 0; i < facts->hosts.count; i++)
        for (int64_t scope = facts->hosts.items[i].scope; scope >= 0 && !has_hosts[scope];
             scope = survey->scopes.items[scope].parent)
            has_hosts[scope] = true;
    bool is_noted[SS_KEY_COUNT] = {0};
    for (int64_t i = 0; i < survey->props.count; i++) {
        const ss_xml_prop *prop = &survey->props.items[i];
        const char *reason =
            is_noted[prop->key] ? NULL : why_idle(scenario, facts, prop, has_hosts);
        if (reason != NULL)
            ss_xml_note(scenario, prop, reason);
        is_noted[prop->key] |= reason != NULL;
    }
}

static bool is_near(double a, double b)
{
    return fabs(a / b - 1) < 1e-9;
}

/* `simshard platform` writes this prop beside links that agree with it, which needs no warning. */
static bool is_intra_bandwidth_used(const ss_scenario *keys, const ss_xml_facts *facts)
{
    double rate = ss_real(keys, SS_KEY_INTRA_BANDWIDTH);
    double peers = fmax(ss_real(keys, SS_KEY_GPUS_PER_NODE) - 1, 1);
    for (int64_t i = 0; i < facts->wires.count; i++)
        if (is_near(rate, facts->wires.items[i].bytes_per_s) ||
            is_near(rate / peers, facts->wires.items[i].bytes_per_s))
            return true;
    return ss_is(keys, SS_KEY_INTRA, "links") || ss_is(keys, SS_KEY_INTRA, "cube_mesh");
}

void ss_xml_note_overruled_props(const ss_scenario *keys, const ss_xml_facts *facts, int64_t scope,
                                 double flops_per_s)
{
    static const ss_key of_elements[] = {SS_KEY_GPU_FLOPS, SS_KEY_INTRA_BANDWIDTH,
                                         SS_KEY_INTRA_LATENCY, SS_KEY_NIC_BANDWIDTH,
                                         SS_KEY_NIC_LATENCY};
    for (int i = 0; i < SS_COUNT(of_elements); i++) {
        ss_key key = of_elements[i];
        const ss_xml_prop *prop = ss_xml_find_prop(&facts->survey, scope, key);
        if (prop == NULL || !ss_given(keys, key) ||
            (key == SS_KEY_GPU_FLOPS && is_near(ss_real(keys, key), flops_per_s)) ||
            (key == SS_KEY_INTRA_BANDWIDTH && is_intra_bandwidth_used(keys, facts)))
            continue;
        ss_xml_note(keys, prop, SAID_BY_ELEMENTS);
    }
}
