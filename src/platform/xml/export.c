/*
 * A zone per node, joined by explicit routes, so that SimGrid finds exactly the wiring's links.
 * Routes between zones grow with the square of their number, so nodes are put in groups.
 */
#include "platform/xml/export.h"

#include "base/checked.h"
#include "io/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { NODES_PER_GROUP = 32, MOST_ROUTE_LINKS = 4000000 };

typedef struct {
    ss_buffer *out;
    const ss_wiring *wiring;
    ss_routing *routing;
    int64_t gpus, nodes_per_group;
    ss_integers route;
} writer;

/* The shortest text that reads back as the same number. */
static ss_short_text number(double value)
{
    ss_short_text text = ss_exact(value);
    if (strtod(text.text, NULL) != value)
        snprintf(text.text, sizeof text.text, "%.17g", value);
    return text;
}

static void write_link(const writer *w, int64_t link)
{
    ss_wire wire = w->routing->wire(w->routing, link);
    if (wire.bytes_per_s > 0)
        ss_appendf(w->out, "    <link id=\"%s\" bandwidth=\"%sBps\" latency=\"%ss\"/>\n",
                   w->routing->name(w->routing, link), number(wire.bytes_per_s).text,
                   number(wire.latency_s).text);
}

/* Writes the links of w->route, which it empties, and closes the element. */
static void end_route(writer *w, const char *element)
{
    ss_append(w->out, " symmetrical=\"NO\">");
    for (int64_t i = 0; i < w->route.count; i++)
        ss_appendf(w->out, "<link_ctn id=\"%s\"/>",
                   w->routing->name(w->routing, w->route.items[i]));
    ss_appendf(w->out, "%s</%s>\n", w->route.count == 0 ? "<link_ctn id=\"switch\"/>" : "",
               element);
    w->route.count = 0;
}

static void write_routes_from(writer *w, int64_t gpu, int64_t first, int64_t end)
{
    ss_error unused;
    ss_place at = ss_place_of(w->wiring->machine, SS_GPUS, gpu);
    for (int64_t peer = first; peer < end; peer++) {
        if (peer == gpu || at.type->intra_bytes_per_s == 0)
            continue;
        ss_appendf(w->out, "    <route src=\"gpu%" PRId64 "\" dst=\"gpu%" PRId64 "\"", gpu, peer);
        w->routing->route(w->routing, &w->route, gpu, peer, &unused);
        end_route(w, "route");
    }
    for (ss_direction way = SS_OUT; w->wiring->nodes > 1 && way <= SS_IN; way++) {
        ss_appendf(w->out, "    <route %s=\"gpu%" PRId64 "\" %s=\"node%" PRId64 "-gate\"",
                   way == SS_OUT ? "src" : "dst", gpu, way == SS_OUT ? "dst" : "src", at.node);
        ss_wiring_exit(&w->route, w->routing->pool, at, way);
        end_route(w, "route");
    }
}

static void write_node(writer *w, int64_t node)
{
    ss_place at = ss_place_of(w->wiring->machine, SS_NODES, node);
    int64_t first = ss_number_at(at, SS_GPUS, 0),
            end = ss_min(first + at.type->gpus_per_node, w->gpus);
    ss_appendf(w->out, "  <zone id=\"node%" PRId64 "\" routing=\"Full\">\n", node);
    for (int64_t gpu = first; gpu < end; gpu++)
        ss_appendf(w->out, "    <host id=\"gpu%" PRId64 "\" speed=\"%sf\"/>\n", gpu,
                   number(at.type->gpu.flops_per_s).text);
    ss_appendf(w->out, "    <router id=\"node%" PRId64 "-gate\"/>\n", node);
    for (int64_t i = 0; i < at.type->each[SS_WIRES]; i++)
        if (ss_wiring_joins_gpus(w->wiring, ss_number_at(at, SS_WIRES, i)))
            write_link(w, ss_number_at(at, SS_WIRES, i));
    for (int64_t gpu = first; gpu < end; gpu++)
        write_routes_from(w, gpu, first, end);
    ss_append(w->out, "  </zone>\n");
}

/* A group of nodes is entered through its hub. */
static void write_zone_route(writer *w, const char *from_kind, int64_t from, const char *to_kind,
                             int64_t to)
{
    ss_appendf(w->out,
               "  <zoneRoute src=\"%s%" PRId64 "\" dst=\"%s%" PRId64 "\" gw_src=\"%s%" PRId64
               "-gate\" gw_dst=\"%s%" PRId64 "-gate\"",
               from_kind, from, to_kind, to, ss_equal(from_kind, "node") ? "node" : "hub", from,
               ss_equal(to_kind, "node") ? "node" : "hub", to);
    end_route(w, "zoneRoute");
}

/* Joins zones `first` to `end`, each of which stands for `step` nodes. */
static void join_zones(writer *w, const char *kind, int64_t first, int64_t end, int64_t step)
{
    for (int64_t from = first; from < end; from++)
        for (int64_t to = first; to < end; to++)
            if (from != to) {
                if (w->wiring->kind != NULL)
                    w->wiring->kind->route(w->wiring, &w->route, from * step, to * step);
                write_zone_route(w, kind, from, kind, to);
            }
}

static void write_nodes(writer *w, int64_t first, int64_t end)
{
    for (int64_t node = first; node < end; node++)
        write_node(w, node);
    join_zones(w, "node", first, end, 1);
}

static void write_group(writer *w, int64_t group)
{
    int64_t first = group * w->nodes_per_group;
    int64_t end = ss_min(first + w->nodes_per_group, w->wiring->nodes);
    ss_appendf(w->out,
               " <zone id=\"group%" PRId64 "\" routing=\"Full\">\n  <zone id=\"hub%" PRId64
               "\" routing=\"Full\"><router id=\"hub%" PRId64 "-gate\"/></zone>\n",
               group, group, group);
    write_nodes(w, first, end);
    for (int64_t node = first; node < end; node++) {
        write_zone_route(w, "node", node, "hub", group);
        write_zone_route(w, "hub", group, "node", node);
    }
    ss_append(w->out, " </zone>\n");
}

static void write_trunks(const writer *w)
{
    ss_append(w->out, "  <zone id=\"network\" routing=\"Full\">\n"
                      "    <!-- Stands for a non-blocking switch: a route cannot be empty. -->\n"
                      "    <link id=\"switch\" bandwidth=\"1e30Bps\" latency=\"0s\" "
                      "sharing_policy=\"FATPIPE\"/>\n");
    for (int64_t trunk = 0; trunk < w->wiring->trunks; trunk++)
        write_link(w, trunk);
    ss_append(w->out, "  </zone>\n");
}

static void write_props(ss_buffer *out, const ss_scenario *scenario)
{
    static const char *const in_elements[] = {
        "version", "gpu_flops",   "intra_bandwidth", "intra_latency",    "nic_bandwidth",
        "network", "nic_latency", "nodes_per_leaf",  "oversubscription", NULL};
    SS_JSON_EACH (key, ss_scenario_to_json(scenario, "platform")) {
        /* Choosing rings on a matrix weighs NVLink against PCIe before any route is known. */
        bool is_needed =
            ss_equal(key->string, "intra_bandwidth") && ss_given(scenario, SS_KEY_INTRA_BANDWIDTH);
        if (ss_find_word(in_elements, key->string) >= 0 && !is_needed)
            continue;
        ss_appendf(out, "  <prop id=\"" SS_XML_PROP_PREFIX "%s\" value=\"", key->string);
        ss_append_markup(out, cJSON_IsString(key) ? key->valuestring
                                                  : ss_json_print(scenario->pool, key));
        ss_append(out, "\"/>\n");
    }
}

int ss_platform_xml(ss_buffer *out, const ss_cluster *cluster, const ss_scenario *scenario,
                    ss_error *err)
{
    const ss_network_kind *kind = cluster->wiring->kind;
    SS_TRY_IN(ss_require(scenario, SS_KEY_GPU_FLOPS, err), err, "without platform.gpu");
    int64_t nodes = cluster->nodes;
    bool is_cabled = kind != NULL && kind->cables != NULL;
    writer w = {out, cluster->wiring, cluster->routing, .gpus = cluster->ranks};
    w.nodes_per_group = is_cabled || nodes <= NODES_PER_GROUP ? nodes
                        : kind != NULL ? cluster->machine.network.nodes_per_leaf
                                       : NODES_PER_GROUP;
    int64_t groups = ss_ceil_div(nodes, w.nodes_per_group);
    if (ss_mul(nodes * w.nodes_per_group, is_cabled ? nodes / 4 : 1) + groups * groups +
            w.gpus * cluster->most_ranks_per_node >
        MOST_ROUTE_LINKS)
        return ss_invalid(err,
                          "the XML for %" PRId64 " GPUs would be above the limit of %d links in "
                          "routes; simulate from the description, which needs none",
                          w.gpus, MOST_ROUTE_LINKS);
    ss_append(out, SS_XML_HEADER "<zone id=\"cluster\" routing=\"Full\">\n");
    write_props(out, scenario);
    if (nodes > 1)
        write_trunks(&w);
    if (groups == 1)
        write_nodes(&w, 0, nodes);
    for (int64_t group = 0; groups > 1 && group < groups; group++)
        write_group(&w, group);
    join_zones(&w, "group", 0, groups, w.nodes_per_group);
    ss_append(out, "</zone>\n</platform>\n");
    return SS_OK;
}
