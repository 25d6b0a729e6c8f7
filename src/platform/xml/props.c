#include "platform/xml/props.h"

#include "io/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

/* An H100's, for hosts that say nothing but their speed. */
#define USUAL_BYTES_PER_FLOP (3350e9 / 989e12)
#define UNLIMITED_BYTES 1e18

static const ss_origin origin = {SS_LAYER_FILE, ""};

static void assume_the_rest(ss_scenario *scenario)
{
    if (ss_value(scenario, SS_KEY_LINKS) == NULL)
        ss_derive(scenario, SS_KEY_GPUS_PER_NODE, 1);
    if (scenario->workload == SS_COLLECTIVE)
        return;
    if (ss_value(scenario, SS_KEY_GPU_MEMORY_BANDWIDTH) == NULL) {
        ss_derive(scenario, SS_KEY_GPU_MEMORY_BANDWIDTH,
                  USUAL_BYTES_PER_FLOP * ss_real(scenario, SS_KEY_GPU_FLOPS));
        ss_note(scenario,
                "the XML has no prop simshard.gpu, so memory is as fast per FLOP as an H100's");
    }
    if (ss_value(scenario, SS_KEY_GPU_MEMORY) == NULL) {
        ss_derive(scenario, SS_KEY_GPU_MEMORY, UNLIMITED_BYTES);
        ss_note(scenario, "the XML gives no memory size, so everything fits");
    }
}

static int set_key(ss_scenario *scenario, ss_key key, const char *text, ss_error *err)
{
    cJSON *value;
    SS_TRY(ss_json_or_text(&value, scenario->pool, text, err));
    return ss_scenario_set(scenario, ss_keys[key].path, value, origin, err);
}

/* Expat turns the line ends and tabs of an attribute into spaces, and SimGrid does not. */
static bool is_same_value(const char *a, const char *b)
{
    for (; *a != '\0'; a++, b++)
        if (*a != *b && !(isspace((unsigned char)*a) && isspace((unsigned char)*b)))
            return false;
    return *b == '\0';
}

/* The prop that sets each key. Where an element has the same one twice, the first counts. */
static void choose_props(const ss_xml_prop *chosen[SS_KEY_COUNT], ss_pool *pool,
                         const ss_xml_survey *survey, const cJSON *first_host_props)
{
    for (int64_t i = 0; i < survey->props.count; i++) {
        const ss_xml_prop *prop = &survey->props.items[i], *rival = chosen[prop->key];
        if (rival != NULL && (rival->is_outermost || !prop->is_outermost))
            continue;
        const char *value = ss_json_text(first_host_props, ss_xml_prop_id(pool, prop->key), NULL);
        if (prop->is_outermost ||
            (prop->is_on_hosts && value != NULL && is_same_value(value, prop->value)))
            chosen[prop->key] = prop;
    }
}

/* Warns once for each key that some prop would give another value than the one in force. */
static void note_unused_props(const ss_scenario *scenario, const ss_xml_survey *survey,
                              const ss_xml_prop *const chosen[SS_KEY_COUNT])
{
    bool is_noted[SS_KEY_COUNT] = {0};
    for (int64_t i = 0; i < survey->props.count; i++) {
        const ss_xml_prop *prop = &survey->props.items[i], *used = chosen[prop->key];
        if (is_noted[prop->key] || (used != NULL && ss_equal(used->value, prop->value)))
            continue;
        is_noted[prop->key] = true;
        const char *reason =
            used == NULL ? "props count only on the outermost zone or the first host"
                         : ss_format(scenario->pool, "all hosts have the %.80s of line %" PRId64,
                                     used->value, used->line);
        ss_note(scenario, ss_format(scenario->pool,
                                    "%s %.80s in the XML (line %" PRId64 "): no effect, since %s",
                                    ss_xml_prop_id(scenario->pool, prop->key), prop->value,
                                    prop->line, reason));
    }
}

/* `simshard platform` writes this prop beside links that agree with it, which needs no warning. */
static bool is_intra_bandwidth_used(const ss_scenario *scenario, const ss_xml_facts *facts)
{
    double rate = ss_real(scenario, SS_KEY_INTRA_BANDWIDTH);
    double peers = fmax(ss_real(scenario, SS_KEY_GPUS_PER_NODE) - 1, 1);
    for (int64_t i = 0; i < facts->wire_count; i++) {
        double share = rate / facts->wires[i].bytes_per_s;
        if (fabs(share - 1) < 1e-9 || fabs(share / peers - 1) < 1e-9)
            return true;
    }
    return ss_is(scenario, SS_KEY_INTRA, "links") || ss_is(scenario, SS_KEY_INTRA, "cube_mesh");
}

static void note_props_of_elements(const ss_scenario *scenario, const ss_xml_facts *facts,
                                   const ss_xml_prop *const chosen[SS_KEY_COUNT])
{
    static const ss_key keys[] = {
        SS_KEY_GPU_FLOPS,   SS_KEY_INTRA_BANDWIDTH, SS_KEY_INTRA_LATENCY,  SS_KEY_NIC_BANDWIDTH,
        SS_KEY_NIC_LATENCY, SS_KEY_NETWORK,         SS_KEY_NODES_PER_LEAF, SS_KEY_OVERSUBSCRIPTION};
    for (int i = 0; i < SS_COUNT(keys); i++)
        if (chosen[keys[i]] != NULL &&
            !(keys[i] == SS_KEY_INTRA_BANDWIDTH && is_intra_bandwidth_used(scenario, facts)))
            ss_note(scenario,
                    ss_format(scenario->pool,
                              "%s in the XML (line %" PRId64
                              "): no effect, since its hosts, links and routes say that",
                              ss_xml_prop_id(scenario->pool, keys[i]), chosen[keys[i]]->line));
}

int ss_xml_apply_props(ss_scenario *scenario, const ss_xml_survey *survey,
                       const ss_xml_facts *facts, ss_error *err)
{
    const ss_xml_prop *chosen[SS_KEY_COUNT] = {0};
    choose_props(chosen, scenario->pool, survey, facts->first_host_props);
    ss_slot base = scenario->slots[SS_KEY_PLATFORM];
    const ss_source *source = scenario->platform_source;
    scenario->slots[SS_KEY_PLATFORM] = (ss_slot){0};
    scenario->platform_source = NULL;
    for (ss_key key = 0; key < SS_KEY_COUNT; key++)
        if (chosen[key] != NULL)
            SS_TRY_IN(set_key(scenario, key, chosen[key]->value, err), err,
                      "line %" PRId64 ": <prop>", chosen[key]->line);
    scenario->slots[SS_KEY_GPU_FLOPS] =
        (ss_slot){ss_json_own(scenario->pool, cJSON_CreateNumber(facts->flops_per_s)), origin};
    SS_TRY(ss_scenario_resolve_platform(scenario, err));
    scenario->slots[SS_KEY_PLATFORM] = base;
    scenario->platform_source = source;
    note_unused_props(scenario, survey, chosen);
    note_props_of_elements(scenario, facts, chosen);
    assume_the_rest(scenario);
    return SS_OK;
}
