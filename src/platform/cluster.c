#include "platform/cluster.h"

#include "base/checked.h"
#include "io/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

int64_t ss_cluster_node(const ss_cluster *cluster, int64_t rank)
{
    return ss_cluster_place(cluster, rank).node;
}

int ss_cluster_gpu_type(const ss_cluster *cluster, int64_t rank)
{
    return ss_cluster_place(cluster, rank).type->gpu_type;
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

/* In XML it goes by the name that `simshard platform` gives, such as gpu3-pcie-out. */
static bool is_pcie_port(const ss_cluster *cluster, int64_t wire)
{
    if (cluster->wiring != NULL)
        return ss_wiring_is_pcie(cluster->wiring, wire);
    const char *name = cluster->routing->name(cluster->routing, wire);
    return ss_starts_with(name, "gpu") && strstr(name, "-pcie-") != NULL;
}

/* A NIC is the first link past PCIe on the way out of its node, and the last before it going in. */
static int64_t nic_of_route(const ss_cluster *cluster, const ss_integers *wires, ss_direction way)
{
    int64_t end = way == SS_OUT ? 0 : wires->count - 1;
    bool is_behind_pcie = wires->count > 1 && is_pcie_port(cluster, wires->items[end]);
    return !is_behind_pcie ? end : way == SS_OUT ? end + 1 : end - 1;
}

int64_t ss_cluster_link(ss_cluster *cluster, int64_t wire, ss_link_kind kind)
{
    while (cluster->link_plus_one.count <= wire)
        SS_PUSH(cluster->pool, cluster->link_plus_one, 0);
    if (cluster->link_plus_one.items[wire] == 0) {
        if (kind == SS_NETWORK_LINK && is_pcie_port(cluster, wire))
            kind = SS_PCIE_LINK;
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
        ss_cluster_nic_link(cluster, route->items[nic_of_route(cluster, route, way)]);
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

static void scale_speed(ss_cluster *cluster, int64_t rank, double factor)
{
    if (cluster->speeds == NULL) {
        cluster->speeds = SS_NEW(cluster->pool, double, cluster->ranks);
        for (int64_t i = 0; i < cluster->ranks; i++)
            cluster->speeds[i] = 1;
    }
    cluster->speeds[rank] *= factor;
}

static int check_rank(const ss_cluster *cluster, int64_t rank, ss_error *err)
{
    if (rank >= cluster->ranks)
        return ss_invalid(err, "there is no rank %" PRId64 "; expected 0 to %" PRId64, rank,
                          cluster->ranks - 1);
    return SS_OK;
}

/* Finds or adds a slow link, and leaves its index in `out`. */
static ss_slow_link *intern_slow_link(int64_t *out, ss_cluster *cluster, int64_t from, int64_t to)
{
    *out = ss_map_intern(cluster->pool, &cluster->slow_link_index, SS_HASH_OF(from, to),
                         cluster->slow_links.count);
    if (*out == cluster->slow_links.count)
        SS_PUSH(cluster->pool, cluster->slow_links, (ss_slow_link){from, to, 1, -1});
    return &cluster->slow_links.items[*out];
}

static int slow_path(int64_t out[2], ss_cluster *cluster, const int64_t ranks[2], double factor,
                     ss_error *err)
{
    if (ranks[0] == ranks[1])
        return ss_invalid(err, "a link joins two different ranks");
    for (int way = 0; way < 2; way++) {
        SS_TRY(check_rank(cluster, ranks[way], err));
        intern_slow_link(&out[way], cluster, ranks[way], ranks[1 - way])->factor *= factor;
    }
    return SS_OK;
}

static int slow_nic(int64_t out[2], ss_cluster *cluster, int64_t nic, double factor, ss_error *err)
{
    const ss_machine *machine = &cluster->machine;
    ss_place at = ss_place_of(machine, SS_NICS, nic),
             last = ss_cluster_place(cluster, cluster->ranks - 1);
    if (at.node > last.node)
        return ss_invalid(err, "there is no NIC %" PRId64 "; expected 0 to %" PRId64, nic,
                          ss_number_at(last, SS_NICS, last.type->each[SS_NICS] - 1));
    int64_t bundles = ss_bundles(at.type), bundle = at.local * bundles / at.type->each[SS_NICS];
    int64_t gpu = ss_number_at(at, SS_GPUS, ss_ceil_div(bundle * at.type->gpus_per_node, bundles));
    int64_t ends[] = {gpu, at.node == 0 ? at.type->gpus_per_node : 0};
    bool is_used = cluster->nodes > 1 && gpu <= ss_number_at(last, SS_GPUS, last.local);
    for (ss_direction way = SS_OUT; is_used && way <= SS_IN; way++) {
        ss_integers route = {0};
        SS_TRY(cluster->routing->route(cluster->routing, &route, ends[way], ends[1 - way], err));
        int64_t wire = route.items[nic_of_route(cluster, &route, way)];
        ss_slow_link *slow = intern_slow_link(&out[way], cluster, -1, wire);
        slow->factor = fmin(slow->factor, factor);
    }
    return SS_OK;
}

static int slow_part(ss_cluster *cluster, const cJSON *part, ss_error *err)
{
    int64_t gpu = ss_json_int(part, "gpu", -1), nic = ss_json_int(part, "nic", -1);
    const cJSON *link = ss_json_get(part, "link");
    double factor = ss_json_real(part, "factor", 1);
    if ((gpu >= 0) + (nic >= 0) + (link != NULL) != 1)
        return ss_invalid(err, "expected exactly one of gpu, nic and link");
    for (int way = 0; way < 2; way++)
        SS_PUSH(cluster->pool, cluster->slow_links_of_entries, -1);
    int64_t *links = SS_LAST(cluster->slow_links_of_entries) - 1;
    if (link != NULL)
        return slow_path(links, cluster, ss_json_integers(cluster->pool, link).items, factor, err);
    if (nic >= 0)
        return slow_nic(links, cluster, nic, factor, err);
    SS_TRY(check_rank(cluster, gpu, err));
    scale_speed(cluster, gpu, factor);
    return SS_OK;
}

/* Whether traffic crossed the path or NIC of this entry of `slow`. */
static bool is_crossed(const ss_cluster *cluster, int64_t entry, const ss_reals *busy_s)
{
    for (int way = 0; way < 2; way++) {
        int64_t slow = cluster->slow_links_of_entries.items[2 * entry + way];
        int64_t link = slow < 0 ? -1 : cluster->slow_links.items[slow].link;
        if (link >= 0 && link < busy_s->count && busy_s->items[link] > 0)
            return true;
    }
    return false;
}

void ss_note_idle_slow_parts(const ss_cluster *cluster, const ss_scenario *scenario,
                             const ss_reals *link_busy_s, bool computes)
{
    int64_t index = 0, idle = 0, first = 0;
    const char *why = NULL;
    SS_JSON_EACH (part, ss_value(scenario, SS_KEY_SLOW)) {
        bool is_gpu = ss_json_get(part, "gpu") != NULL;
        if (!(is_gpu ? computes : is_crossed(cluster, index, link_busy_s)) && idle++ == 0) {
            first = index;
            why = is_gpu                             ? "no GPU computes"
                  : ss_json_get(part, "nic") != NULL ? "no traffic crosses that NIC"
                                                     : "those two ranks send each other nothing";
        }
        index++;
    }
    if (idle > 0)
        ss_note(scenario,
                ss_format(scenario->pool, "slow.%" PRId64 " has no effect: %s%s", first, why,
                          idle > 1
                              ? ss_format(scenario->pool, " (nor have %" PRId64 " more)", idle - 1)
                              : ""));
}

static int number_parts(ss_machine *machine, ss_scenario *scenario, ss_error *err)
{
    ss_derive(scenario, SS_KEY_RANKS_PER_NODE, (double)machine->types[0].gpus_per_node);
    SS_EACH_NODE_TYPE (type, machine) {
        int64_t gpus = type->each[SS_GPUS] = type->gpus_per_node;
        type->each[SS_NODES] = 1;
        type->each[SS_NICS] = ss_max(type->nics_per_node, ss_bundles(type));
        type->each[SS_RANKS] = ss_given(scenario, SS_KEY_RANKS_PER_NODE)
                                   ? ss_int(scenario, SS_KEY_RANKS_PER_NODE)
                                   : gpus;
        if (type->each[SS_RANKS] > gpus)
            return ss_invalid(
                err, "ranks_per_node: %" PRId64 " is more than the %" PRId64 " GPUs of a node",
                type->each[SS_RANKS], gpus);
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
    if (cluster->ranks > available)
        return ss_invalid(err, "gpus: %" PRId64 " is more than %s %" PRId64, cluster->ranks,
                          hosts == NULL ? "the limit of" : "the XML platform's", available);
    return SS_OK;
}

static bool is_same_gpu(const ss_gpu *a, const ss_gpu *b)
{
    return ss_equal(a->name, b->name) && a->flops_per_s == b->flops_per_s &&
           a->memory_bytes == b->memory_bytes && a->memory_bytes_per_s == b->memory_bytes_per_s;
}

/* Drops the node types that no rank reaches, and sums up the rest. */
static void survey_types(ss_cluster *cluster)
{
    ss_place last = ss_cluster_place(cluster, cluster->ranks - 1);
    cluster->nodes = last.node + 1;
    cluster->machine.type_count = (int)(last.type - cluster->machine.types) + 1;
    SS_EACH_NODE_TYPE (type, &cluster->machine) {
        const ss_node_type *twin = cluster->machine.types;
        while (!is_same_gpu(&twin->gpu, &type->gpu))
            twin++;
        type->gpu_type = twin < type ? twin->gpu_type : cluster->gpu_types++;
        cluster->most_ranks_per_node = ss_max(cluster->most_ranks_per_node, type->each[SS_RANKS]);
        cluster->common_ranks_per_node =
            ss_gcd(cluster->common_ranks_per_node, type->each[SS_RANKS]);
    }
}

int ss_cluster_init(ss_cluster *out, ss_scenario *scenario, ss_machine machine,
                    const ss_hosts *hosts, ss_boost boost, ss_error *err)
{
    *out = (ss_cluster){.pool = scenario->pool, .machine = machine, .boost = boost};
    if (machine.type_count > SS_MAX_NODE_TYPES)
        return ss_invalid(err, "a machine is limited to %d types of node", SS_MAX_NODE_TYPES);
    SS_TRY(number_parts(&out->machine, scenario, err));
    SS_TRY(count_ranks(out, scenario, hosts, err));
    survey_types(out);
    if (hosts == NULL)
        SS_TRY(ss_wiring_new(&out->wiring, &out->machine, out->ranks, scenario, err));
    out->routing = hosts != NULL ? hosts->routing : &out->wiring->routing;
    for (int64_t rank = 0; hosts != NULL && rank < out->ranks; rank++) {
        ss_place at = ss_cluster_place(out, rank);
        scale_speed(out, rank, hosts->speeds[ss_number_at(at, SS_GPUS, at.local)]);
    }
    int index = 0;
    SS_JSON_EACH (part, ss_value(scenario, SS_KEY_SLOW)) {
        SS_TRY_IN(slow_part(out, part, err), err, "slow.%d", index);
        index++;
    }
    return SS_OK;
}
