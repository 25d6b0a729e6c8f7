/*
 * A zone per node, joined by explicit routes, so that SimGrid finds exactly the wiring's links.
 * Routes between zones grow with the square of their number, so nodes are put in groups.
 *
 * Two zones are joined at one gate each, but on rails the way out of a node depends on the
 * receiver. So there all hosts stand in one zone, with a route for each pair.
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
    bool is_mixed, crosses_tiers;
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

static void write_prop(const writer *w, ss_key key, const char *value, const char *indent)
{
    ss_appendf(w->out, "%s<prop id=\"" SS_XML_PROP_PREFIX "%s\" value=\"", indent,
               ss_keys[key].path + sizeof "platform");
    ss_append_markup(w->out, value);
    ss_append(w->out, "\"/>\n");
}

/* Whether hosts, links and routes cannot say it. */
static bool needs_prop(const writer *w, const ss_scenario *keys, ss_key key)
{
    switch (key) {
    case SS_KEY_GPU_FLOPS: /* a slower GPU is another type, where a slower host is a straggler */
        return w->is_mixed;
    case SS_KEY_INTRA_BANDWIDTH: /* rings on a matrix are chosen before any route is known */
        return ss_given(keys, key);
    case SS_KEY_NETWORK:
        return w->wiring->machine->network.topology == SS_RAIL;
    case SS_KEY_TIERS:
        return w->crosses_tiers;
    case SS_KEY_PLATFORM:
    case SS_KEY_PLATFORM_VERSION:
    case SS_KEY_INTRA_LATENCY:
    case SS_KEY_NIC_BANDWIDTH:
    case SS_KEY_NIC_LATENCY:
    case SS_KEY_NODES:
    case SS_KEY_NODES_PER_LEAF:
    case SS_KEY_OVERSUBSCRIPTION:
        return false;
    default:
        return ss_key_is_in(key, "platform");
    }
}

/* Node keys stand on the outermost zone too, unless the nodes are mixed. */
static void write_props(const writer *w, const ss_scenario *keys, bool of_node)
{
    for (ss_key key = 0; key < SS_KEY_COUNT; key++) {
        const cJSON *value = ss_value(keys, key);
        if (value != NULL && needs_prop(w, keys, key) &&
            of_node == (w->is_mixed && ss_is_node_key(key)))
            write_prop(w, key,
                       cJSON_IsString(value) ? value->valuestring
                                             : ss_json_print(keys->pool, value),
                       of_node ? "    " : "  ");
    }
}

static void write_node_props(const writer *w, const ss_node_type *type)
{
    write_prop(w, SS_KEY_PLATFORM_DESCRIPTION,
               ss_format(w->routing->pool, "node type %d", (int)(type - w->wiring->machine->types)),
               "    ");
    write_props(w, type->keys, true);
}

static void write_host(const writer *w, int64_t gpu, bool has_props)
{
    const ss_node_type *type = ss_place_of(w->wiring->machine, SS_GPUS, gpu).type;
    ss_appendf(w->out, "    <host id=\"gpu%" PRId64 "\" speed=\"%sf\"%s>\n", gpu,
               number(type->gpu.flops_per_s).text, has_props ? "" : "/");
    if (has_props) {
        write_node_props(w, type);
        ss_append(w->out, "    </host>\n");
    }
}

static void write_node_links(const writer *w, int64_t node)
{
    ss_place at = ss_place_of(w->wiring->machine, SS_NODES, node);
    for (int64_t i = 0; i < at.type->each[SS_WIRES]; i++)
        if (ss_wiring_joins_gpus(w->wiring, ss_number_at(at, SS_WIRES, i)))
            write_link(w, ss_number_at(at, SS_WIRES, i));
}

static void write_route(writer *w, int64_t from, int64_t to)
{
    ss_error unused;
    ss_appendf(w->out, "    <route src=\"gpu%" PRId64 "\" dst=\"gpu%" PRId64 "\"", from, to);
    w->routing->route(w->routing, &w->route, from, to, &unused);
    end_route(w, "route");
}

static void write_routes_from(writer *w, int64_t gpu, int64_t first, int64_t end)
{
    ss_place at = ss_place_of(w->wiring->machine, SS_GPUS, gpu);
    for (int64_t peer = first; peer < end; peer++)
        if (peer != gpu && at.type->intra_bytes_per_s > 0)
            write_route(w, gpu, peer);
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
    if (w->is_mixed)
        write_node_props(w, at.type);
    for (int64_t gpu = first; gpu < end; gpu++)
        write_host(w, gpu, false);
    ss_appendf(w->out, "    <router id=\"node%" PRId64 "-gate\"/>\n", node);
    write_node_links(w, node);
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
                    w->wiring->kind->route(w->wiring, &w->route, from * step, to * step, 0);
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

static int check_size(const writer *w, int64_t route_links, ss_error *err)
{
    if (route_links > MOST_ROUTE_LINKS)
        return ss_invalid(err,
                          "the XML for %" PRId64 " GPUs would be above the limit of %d links in "
                          "routes; simulate from the description, which needs none",
                          w->gpus, MOST_ROUTE_LINKS);
    return SS_OK;
}

static int write_zones(writer *w, int64_t most_gpus_per_node, ss_error *err)
{
    const ss_network_kind *kind = w->wiring->kind;
    int64_t nodes = w->wiring->nodes;
    bool is_cabled = kind != NULL && kind->cables != NULL;
    w->nodes_per_group = is_cabled || nodes <= NODES_PER_GROUP ? nodes
                         : kind != NULL ? w->wiring->machine->network.nodes_per_leaf
                                        : NODES_PER_GROUP;
    int64_t groups = ss_ceil_div(nodes, w->nodes_per_group);
    SS_TRY(check_size(w,
                      ss_mul(nodes * w->nodes_per_group, is_cabled ? nodes / 4 : 1) +
                          groups * groups * ss_max(1, w->wiring->levels.count) +
                          w->gpus * most_gpus_per_node,
                      err));
    if (nodes > 1)
        write_trunks(w);
    if (groups == 1)
        write_nodes(w, 0, nodes);
    for (int64_t group = 0; groups > 1 && group < groups; group++)
        write_group(w, group);
    join_zones(w, "group", 0, groups, w->nodes_per_group);
    return SS_OK;
}

static int write_rails(writer *w, ss_error *err)
{
    int64_t links_per_route = 6 + 2 * w->wiring->levels.count;
    SS_TRY(check_size(w, w->gpus * w->gpus * links_per_route, err));
    for (int64_t gpu = 0; gpu < w->gpus; gpu++)
        write_host(w, gpu, w->is_mixed);
    for (int64_t trunk = 0; trunk < w->wiring->trunks; trunk++)
        write_link(w, trunk);
    for (int64_t node = 0; node < w->wiring->nodes; node++)
        write_node_links(w, node);
    for (int64_t from = 0; from < w->gpus; from++)
        for (int64_t to = 0; to < w->gpus; to++)
            if (from != to)
                write_route(w, from, to);
    return SS_OK;
}

static int check_speed(const ss_node_type *type, ss_error *err)
{
    SS_TRY_IN(ss_require(type->keys, SS_KEY_GPU_FLOPS, err), err, "without platform.gpu");
    return SS_OK;
}

int ss_platform_xml(ss_buffer *out, const ss_cluster *cluster, const ss_scenario *scenario,
                    ss_error *err)
{
    const ss_machine *machine = &cluster->machine;
    SS_EACH_NODE_TYPE (type, machine)
        SS_TRY(ss_blame_node(type, check_speed(type, err), err));
    writer w = {out,
                cluster->wiring,
                cluster->routing,
                .gpus = cluster->ranks,
                .is_mixed = machine->type_count > 1,
                .crosses_tiers = ss_cluster_crosses_tiers(cluster)};
    ss_append(out, SS_XML_HEADER "<zone id=\"cluster\" routing=\"Full\">\n");
    write_props(&w, w.is_mixed ? scenario : machine->types->keys, false);
    bool has_rails = machine->network.topology == SS_RAIL && cluster->nodes > 1;
    SS_TRY(has_rails ? write_rails(&w, err) : write_zones(&w, cluster->most_ranks_per_node, err));
    ss_append(out, "</zone>\n</platform>\n");
    return SS_OK;
}
