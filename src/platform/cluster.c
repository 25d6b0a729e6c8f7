#include "platform/cluster.h"

#include "base/checked.h"
#include "io/text.h"
#include "scenario/idle_keys.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

int64_t ss_cluster_node(const ss_cluster *cluster, int64_t rank)
{
    return ss_cluster_place(cluster, rank).node;
}

int ss_cluster_gpu_type(const ss_cluster *cluster, int64_t rank)
{
    return cluster->gpu_type_of != NULL ? cluster->gpu_type_of[rank]
                                        : ss_cluster_place(cluster, rank).type->gpu_type;
}

double ss_cluster_speed(const ss_cluster *cluster, int64_t rank)
{
    return cluster->boost.compute * (cluster->speeds == NULL ? 1 : cluster->speeds[rank]);
}

int64_t ss_cluster_node_end(const ss_cluster *cluster, int64_t rank)
{
    ss_place at = ss_cluster_place(cluster, rank);
    return ss_min(rank - at.local + at.type->each[SS_RANKS], cluster->ranks);
}

int64_t ss_cluster_typical_start(const ss_cluster *cluster, int64_t first, int64_t last)
{
    ss_place at = ss_cluster_place(cluster, first);
    bool is_one_type = at.type == ss_cluster_place(cluster, last).type;
    return is_one_type ? at.type->first[SS_RANKS] + at.local : first;
}

bool ss_cluster_has_like_groups(const ss_cluster *cluster, int64_t stride, int64_t count)
{
    const ss_node_type *type = cluster->machine.types;
    int64_t span = stride * count, size = type->each[SS_RANKS];
    if (cluster->wiring == NULL || cluster->machine.type_count > 1 || type->intra == SS_LINKS ||
        type->gpus_per_node % ss_bundles(type) != 0)
        return false;
    bool is_aligned = span % size == 0 && (size % stride == 0 || stride % size == 0);
    return cluster->nodes == 1 || size % span == 0 ||
           (is_aligned && cluster->wiring->trunks == 0 && size == type->gpus_per_node);
}

static ss_slow_link *find_slow_link(const ss_cluster *cluster, int64_t from, int64_t to)
{
    int64_t index = cluster->slow_links.count == 0
                        ? -1
                        : ss_map_find(&cluster->slow_link_index, SS_HASH_OF(from, to));
    return index < 0 ? NULL : &cluster->slow_links.items[index];
}

static void add_link(ss_cluster *cluster, int64_t number, ss_wire wire, ss_link_kind kind,
                     ss_slow_link *slow)
{
    if (slow != NULL)
        slow->link = cluster->links.count;
    SS_PUSH(cluster->pool, cluster->links,
            (ss_link){wire.bytes_per_s * (slow != NULL ? slow->factor : 1), wire.bytes_per_s,
                      wire.latency_s, (int32_t)number, (uint8_t)kind, wire.is_shared, false});
}

/*
 * What a wire is, in a route between nodes. In XML it goes by the names that `simshard platform`
 * gives, such as gpu3-pcie-out. Only on rails does such a route cross a node's NVLinks.
 */
static ss_link_kind kind_between_nodes(const ss_cluster *cluster, int64_t wire)
{
    if (cluster->wiring != NULL) {
        ss_wire_role role = ss_wiring_role(cluster->wiring, wire);
        return role == SS_NIC_PORT    ? SS_NETWORK_LINK
               : role == SS_PCIE_PORT ? SS_PCIE_LINK
                                      : SS_NVLINK;
    }
    const char *name = cluster->routing->name(cluster->routing, wire);
    if (ss_starts_with(name, "gpu") && strstr(name, "-pcie-") != NULL)
        return SS_PCIE_LINK;
    return cluster->machine.network.topology == SS_RAIL && strstr(name, "nvlink-") != NULL
               ? SS_NVLINK
               : SS_NETWORK_LINK;
}

int64_t ss_cluster_nic_in(const ss_cluster *cluster, const ss_integers *wires, ss_direction way)
{
    int64_t at = way == SS_OUT ? 0 : wires->count - 1, far_end = wires->count - 1 - at;
    while (at != far_end && kind_between_nodes(cluster, wires->items[at]) != SS_NETWORK_LINK)
        at += way == SS_OUT ? 1 : -1;
    return wires->items[at];
}

bool ss_cluster_crosses_tiers(const ss_cluster *cluster)
{
    const ss_network *network = &cluster->machine.network;
    return network->tiers.count > 0 && cluster->nodes > network->tiers.items[0].nodes;
}

int64_t ss_cluster_link(ss_cluster *cluster, int64_t wire, ss_link_kind kind)
{
    while (cluster->link_plus_one.count <= wire)
        SS_PUSH(cluster->pool, cluster->link_plus_one, 0);
    if (cluster->link_plus_one.items[wire] == 0) {
        if (kind == SS_NETWORK_LINK)
            kind = kind_between_nodes(cluster, wire);
        ss_wire boosted = cluster->routing->wire(cluster->routing, wire);
        boosted.bytes_per_s *=
            kind == SS_NETWORK_LINK ? cluster->boost.network : cluster->boost.intra;
        add_link(cluster, wire, boosted, kind, find_slow_link(cluster, -1, wire));
        cluster->link_plus_one.items[wire] = (int32_t)cluster->links.count;
    }
    return cluster->link_plus_one.items[wire] - 1;
}

int64_t ss_cluster_nic_link(ss_cluster *cluster, int64_t wire)
{
    int64_t link = ss_cluster_link(cluster, wire, SS_NETWORK_LINK);
    cluster->links.items[link].is_nic = true;
    return link;
}

int ss_cluster_route(ss_cluster *cluster, int64_t from, int64_t to, ss_error *err)
{
    ss_place a = ss_cluster_place(cluster, from), b = ss_cluster_place(cluster, to);
    ss_link_kind kind = a.node != b.node                         ? SS_NETWORK_LINK
                        : ss_uses_pcie(a.type, a.local, b.local) ? SS_PCIE_LINK
                                                                 : SS_NVLINK;
    ss_integers *route = &cluster->route;
    route->count = 0;
    SS_TRY(cluster->routing->route(cluster->routing, route, ss_number_at(a, SS_GPUS, a.local),
                                   ss_number_at(b, SS_GPUS, b.local), err));
    for (ss_direction way = SS_OUT; kind == SS_NETWORK_LINK && route->count > 0 && way <= SS_IN;
         way++)
        ss_cluster_nic_link(cluster, ss_cluster_nic_in(cluster, route, way));
    for (int64_t i = 0; i < route->count; i++)
        route->items[i] = ss_cluster_link(cluster, route->items[i], kind);
    /* Two GPUs on a switch have no link of their own, so a slow path is one more link. */
    ss_slow_link *slow = find_slow_link(cluster, from, to);
    if (slow != NULL && slow->link < 0) {
        double rate = INFINITY;
        for (int64_t i = 0; i < route->count; i++)
            rate = fmin(rate, cluster->links.items[route->items[i]].nominal_bytes_per_s);
        add_link(cluster, -1 - (slow - cluster->slow_links.items), (ss_wire){rate, 0, true}, kind,
                 slow);
    }
    if (slow != NULL)
        SS_PUSH(cluster->pool, *route, slow->link);
    return SS_OK;
}

int ss_cluster_host_route(ss_cluster *cluster, int64_t rank, ss_direction way, ss_error *err)
{
    ss_place gpu = ss_cluster_place(cluster, rank);
    if (cluster->wiring == NULL || gpu.type->host_bytes_per_s == 0)
        return ss_invalid(err, "host memory needs a description with platform.host_bandwidth");
    cluster->route.count = 0;
    SS_PUSH(cluster->pool, cluster->route,
            ss_cluster_link(cluster, ss_wiring_port(gpu, SS_PCIE_PORT, way), SS_PCIE_LINK));
    return SS_OK;
}

const char *ss_cluster_link_name(const ss_cluster *cluster, int64_t link)
{
    int64_t wire = cluster->links.items[link].wire;
    if (wire >= 0)
        return cluster->routing->name(cluster->routing, wire);
    const ss_slow_link *path = &cluster->slow_links.items[-1 - wire];
    return ss_format(cluster->pool, "link %" PRId64 "-%" PRId64, path->from, path->to);
}

static int number_parts(ss_machine *machine, ss_scenario *scenario, ss_error *err)
{
    int64_t most_gpus = 0;
    SS_EACH_NODE_TYPE (type, machine)
        most_gpus = ss_max(most_gpus, type->gpus_per_node);
    ss_derive(scenario, SS_KEY_RANKS_PER_NODE, (double)most_gpus);
    int64_t ranks = ss_int(scenario, SS_KEY_RANKS_PER_NODE);
    if (ranks > most_gpus)
        return ss_invalid(
            err, "ranks_per_node: %" PRId64 " is more than the %" PRId64 " GPUs of %s", ranks,
            most_gpus, machine->type_count > 1 ? "the largest node" : "a node");
    SS_EACH_NODE_TYPE (type, machine) {
        type->each[SS_NODES] = 1;
        type->each[SS_RANKS] = ss_min(ranks, type->gpus_per_node);
        type->each[SS_GPUS] = type->gpus_per_node;
        type->each[SS_NICS] = ss_max(type->nics_per_node, ss_bundles(type));
    }
    for (ss_numbered what = SS_NODES; what <= SS_NICS; what++)
        ss_machine_number(machine, what, 0);
    return SS_OK;
}

static int count_ranks(ss_cluster *cluster, ss_scenario *scenario, const ss_hosts *hosts,
                       ss_error *err)
{
    const ss_node_type *last = &cluster->machine.types[cluster->machine.type_count - 1];
    bool is_open = hosts == NULL && last->count == 0;
    int64_t gpus = hosts != NULL
                       ? hosts->gpus
                       : last->first[SS_GPUS] + ss_max(last->count, 1) * last->gpus_per_node;
    ss_place end = ss_place_of(&cluster->machine, SS_GPUS, gpus);
    int64_t by_default = ss_number_at(end, SS_RANKS, ss_min(end.local, end.type->each[SS_RANKS]));
    int64_t available = is_open ? SS_MAX_GPUS : by_default;
    if (ss_value(scenario, SS_KEY_MESH) != NULL)
        by_default = 1;
    SS_JSON_EACH (axis, ss_value(scenario, SS_KEY_MESH))
        by_default = ss_mul(by_default, (int64_t)axis->valuedouble);
    if (ss_value(scenario, SS_KEY_GPUS) == NULL)
        ss_derive(scenario, SS_KEY_GPUS, (double)by_default);
    cluster->ranks = ss_int(scenario, SS_KEY_GPUS);
    if (cluster->ranks <= ss_min(available, SS_MAX_GPUS))
        return SS_OK;
    if (hosts == NULL && available < SS_MAX_GPUS)
        return ss_invalid(err,
                          "gpus: %" PRId64 " is more than the %" PRId64
                          " that platform.nodes has room "
                          "for; leave out its last count to have as many nodes as are needed",
                          cluster->ranks, available);
    return ss_invalid(err, "gpus: %" PRId64 " is more than %s %" PRId64, cluster->ranks,
                      hosts == NULL ? "the limit of" : "the XML platform's",
                      ss_min(available, SS_MAX_GPUS));
}

static int intern_gpu(ss_cluster *cluster, const ss_gpu *gpu)
{
    int type = 0;
    while (type < cluster->gpu_types && !ss_is_same_gpu(cluster->gpus.items[type], gpu))
        type++;
    if (type == cluster->gpu_types) {
        SS_PUSH(cluster->pool, cluster->gpus, gpu);
        cluster->gpu_types++;
    }
    return type;
}

/* Drops the node types that no rank reaches, and sums up the rest. */
static void survey_types(ss_cluster *cluster)
{
    ss_machine *machine = &cluster->machine;
    ss_place last = ss_cluster_place(cluster, cluster->ranks - 1);
    int reached = (int)(last.type - machine->types) + 1;
    cluster->nodes = last.node + 1;
    machine->idle_types = machine->type_count - reached;
    machine->type_count = reached;
    SS_EACH_NODE_TYPE (type, machine) {
        type->gpu_type = intern_gpu(cluster, &type->gpu);
        cluster->most_ranks_per_node = ss_max(cluster->most_ranks_per_node, type->each[SS_RANKS]);
        cluster->common_ranks_per_node =
            ss_gcd(cluster->common_ranks_per_node, type->each[SS_RANKS]);
    }
}

static void survey_hosts(ss_cluster *cluster, const ss_hosts *hosts)
{
    cluster->gpu_type_of = SS_NEW(cluster->pool, int, cluster->ranks);
    for (int64_t rank = 0; rank < cluster->ranks; rank++) {
        ss_place at = ss_cluster_place(cluster, rank);
        cluster->gpu_type_of[rank] =
            intern_gpu(cluster, hosts->gpu_of[ss_number_at(at, SS_GPUS, at.local)]);
    }
}

/* A platform file serves runs of any size, so only the scenario's own list of nodes gets a note. */
static void review_reach(const ss_cluster *cluster, const ss_scenario *scenario)
{
    const ss_machine *machine = &cluster->machine;
    SS_KEYS_NEED(scenario, ss_cluster_crosses_tiers(cluster),
                 "more nodes than one switch of a tier holds, on a fat_tree or rail", SS_KEY_TIERS);
    if (machine->idle_types > 0 && scenario->slots[SS_KEY_NODES].origin.layer >= SS_LAYER_FILE)
        ss_note(scenario, ss_format(cluster->pool, "the ranks end before %s",
                                    machine->types[machine->type_count].label));
}

int ss_cluster_init(ss_cluster *out, ss_scenario *scenario, ss_machine machine,
                    const ss_hosts *hosts, ss_boost boost, ss_error *err)
{
    *out = (ss_cluster){.pool = scenario->pool, .machine = machine, .boost = boost};
    SS_TRY(number_parts(&out->machine, scenario, err));
    SS_TRY(count_ranks(out, scenario, hosts, err));
    survey_types(out);
    if (hosts != NULL)
        survey_hosts(out, hosts);
    else
        SS_TRY(ss_wiring_new(&out->wiring, &out->machine, out->ranks, scenario, err));
    out->routing = hosts != NULL ? hosts->routing : &out->wiring->routing;
    out->is_uniform = hosts == NULL && out->machine.type_count == 1 && out->wiring->trunks == 0 &&
                      out->ranks % out->machine.types->each[SS_RANKS] == 0 &&
                      cJSON_GetArraySize(ss_value(scenario, SS_KEY_SLOW)) == 0;
    review_reach(out, scenario);
    return ss_cluster_slow_down(out, scenario, hosts, err);
}
