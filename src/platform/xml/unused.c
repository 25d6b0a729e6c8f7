#include "platform/xml/unused.h"

#include "io/text.h"
#include "platform/xml/export.h"
#include "platform/xml/size.h"

#include <inttypes.h>

enum { MOST_NAMES = 8 };

static bool is_outside_vivaldi(const ss_xml_element *element)
{
    return !ss_xml_routes_by(element->parent, "Vivaldi") &&
           !(element->depth > 1 && ss_xml_routes_by(element->parent->parent, "Vivaldi"));
}

static bool is_outside_cluster_zone(const ss_xml_element *element)
{
    return !ss_xml_routes_by(element->parent, "Cluster");
}

static bool has_topology(const ss_xml_element *element)
{
    return !ss_xml_is_flat(element);
}

static bool has_lost_policy(const ss_xml_element *element)
{
    const char *policy = ss_xml_attribute(element, "sharing_policy");
    return ss_equal(policy, ss_xml_is(element, "link") ? "WIFI" : "FATPIPE");
}

#define AT_TIME_0 "a profile's value at time 0 holds for the whole run"
#define IN_CLUSTER_ZONE "no effect outside a zone with the routing Cluster"
#define NO_BACKBONE "no effect, since only a FLAT cluster has a backbone"
#define NO_LOOPBACK "no effect, since a GPU sends nothing to itself"
#define NO_TRACES "not simulated, so these profiles have no effect"

/* A missing element, attribute or condition stands for any. */
static const struct {
    const char *element, *attribute;
    bool (*applies)(const ss_xml_element *element);
    const char *reason;
} rules[] = {
    {NULL, "speed_file", NULL, AT_TIME_0},
    {NULL, "availability_file", NULL, AT_TIME_0},
    {NULL, "bandwidth_file", NULL, AT_TIME_0},
    {NULL, "latency_file", NULL, AT_TIME_0},
    {NULL, "state_file", NULL, "this profile is not simulated, so every host and link stays on"},
    {"trace", NULL, NULL, NO_TRACES},
    {"trace_connect", NULL, NULL, NO_TRACES},
    {"disk", NULL, NULL, "storage is not simulated"},
    {"random", NULL, NULL, "no effect"},
    {NULL, "coordinates", is_outside_vivaldi, "no effect outside a zone with the routing Vivaldi"},
    {"peer", "lat", NULL, "no effect, since a peer's latency is its third coordinate"},
    {"link", "sharing_policy", has_lost_policy, "WIFI is simulated as SHARED"},
    {"cluster", "sharing_policy", has_lost_policy,
     "SimGrid makes a cluster's FATPIPE links SHARED"},
    {"cluster", "loopback_bw", NULL, NO_LOOPBACK},
    {"cluster", "loopback_lat", NULL, NO_LOOPBACK},
    {"cluster", "bb_bw", has_topology, NO_BACKBONE},
    {"cluster", "bb_lat", has_topology, NO_BACKBONE},
    {"cluster", "topo_parameters", ss_xml_is_flat, "no effect without a topology other than FLAT"},
    {"cluster", "radical", ss_xml_has_spare_hosts,
     "hosts beyond those of topo_parameters are left out"},
    {"cabinet", NULL, is_outside_cluster_zone, IN_CLUSTER_ZONE},
    {"backbone", NULL, is_outside_cluster_zone, IN_CLUSTER_ZONE},
    {"host_link", NULL, is_outside_cluster_zone, IN_CLUSTER_ZONE},
};

static void record(ss_xml_unused *unused, const char *reason, const char *name, int64_t line)
{
    int64_t index = 0;
    while (index < unused->findings.count &&
           !ss_equal(unused->findings.items[index].reason, reason))
        index++;
    if (index == unused->findings.count)
        SS_PUSH(unused->pool, unused->findings, (ss_xml_finding){reason, {0}, line});
    ss_texts *names = &unused->findings.items[index].names;
    if (names->count <= MOST_NAMES && !ss_contains(names, name))
        SS_PUSH(unused->pool, *names, ss_format(unused->pool, "%s", name));
}

void ss_xml_unused_add(ss_xml_unused *unused, const ss_xml_element *element)
{
    if (ss_xml_is(element, "prop"))
        record(unused,
               ss_xml_is(element->parent, "config")
                   ? "settings in <config> have no effect"
                   : "a prop has no effect unless its id starts with \"" SS_XML_PROP_PREFIX "\"",
               ss_xml_attribute(element, "id"), element->line);
    for (int i = 0; i < SS_COUNT(rules); i++) {
        const char *attribute = rules[i].attribute;
        if ((rules[i].element == NULL || ss_xml_is(element, rules[i].element)) &&
            (attribute == NULL || *ss_xml_attribute(element, attribute) != '\0') &&
            (rules[i].applies == NULL || rules[i].applies(element)))
            record(unused, rules[i].reason, attribute != NULL ? attribute : element->name,
                   element->line);
    }
}

ss_texts ss_xml_unused_notes(const ss_xml_unused *unused)
{
    ss_texts notes = {0};
    for (int64_t i = 0; i < unused->findings.count; i++) {
        const ss_xml_finding *finding = &unused->findings.items[i];
        ss_buffer names = ss_buffer_new(unused->pool);
        for (int64_t name = 0; name < finding->names.count; name++) {
            ss_separate(&names, ", ");
            ss_appendf(&names, "%.80s", name < MOST_NAMES ? finding->names.items[name] : "...");
        }
        SS_PUSH(unused->pool, notes,
                ss_format(unused->pool, "%s in the XML (line %" PRId64 "): %s", names.bytes,
                          finding->first_line, finding->reason));
    }
    return notes;
}
