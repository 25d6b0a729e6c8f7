#include "platform/cluster.h"

#include "base/checked.h"

#include <inttypes.h>
#include <math.h>

int64_t ss_cluster_node(const ss_cluster *cluster, int64_t rank)
{
    return rank / cluster->ranks_per_node;
}

int64_t ss_cluster_gpu(const ss_cluster *cluster, int64_t rank)
{
    return rank + ss_cluster_node(cluster, rank) *
                      (cluster->machine.gpus_per_node - cluster->ranks_per_node);
}

int ss_cluster_gpu_type(const ss_cluster *cluster, int64_t rank)
{
    (void)cluster, (void)rank;
    return 0;
}

double ss_cluster_speed(const ss_cluster *cluster, int64_t rank)
{
    return cluster->boost.compute * (cluster->speeds == NULL ? 1 : cluster->speeds[rank]);
}

int64_t ss_cluster_link(ss_cluster *cluster, int64_t source, ss_link_kind kind)
{
    while (cluster->link_plus_one.count <= source)
        SS_PUSH(cluster->pool, cluster->link_plus_one, 0);
    if (cluster->link_plus_one.items[source] == 0) {
        ss_wire wire = cluster->network->wire(cluster->network, source);
        double rate = wire.bytes_per_s *
                      (kind == SS_NETWORK_LINK ? cluster->boost.network : cluster->boost.intra);
        int64_t slow = ss_map_find(&cluster->slow_nics, ss_hash_int(0, source));
        double factor = slow < 0 ? 1 : cluster->slow_nic_factors.items[slow];
        SS_PUSH(cluster->pool, cluster->links,
                (ss_link){rate * factor, rate, wire.latency_s, (int32_t)source, (uint8_t)kind,
                          wire.is_shared});
        cluster->link_plus_one.items[source] = (int32_t)cluster->links.count;
    }
    return cluster->link_plus_one.items[source] - 1;
}

/* Two GPUs on a switch have no link of their own, so a slow one is an extra link on their route. */
static void add_slow_path(ss_cluster *cluster, int64_t index, ss_link_kind kind)
{
    ss_slow_path *path = &cluster->slow_paths.items[index];
    if (path->link < 0) {
        double rate = INFINITY;
        for (int64_t i = 0; i < cluster->route.count; i++)
            rate = fmin(rate, cluster->links.items[cluster->route.items[i]].nominal_bytes_per_s);
        path->link = cluster->links.count;
        SS_PUSH(
            cluster->pool, cluster->links,
            (ss_link){rate * path->factor, rate, 0, (int32_t)(-1 - index), (uint8_t)kind, true});
    }
    SS_PUSH(cluster->pool, cluster->route, path->link);
}

int ss_cluster_route(ss_cluster *cluster, int64_t from, int64_t to, ss_error *err)
{
    int64_t size = cluster->machine.gpus_per_node;
    int64_t a = ss_cluster_gpu(cluster, from), b = ss_cluster_gpu(cluster, to);
    ss_link_kind kind = a / size != b / size ? SS_NETWORK_LINK
                        : ss_machine_uses_pcie(&cluster->machine, a % size, b % size) ? SS_PCIE_LINK
                                                                                      : SS_NVLINK;
    ss_integers *route = &cluster->route;
    route->count = 0;
    SS_TRY(cluster->network->route(cluster->network, route, a, b, err));
    for (int64_t i = 0; i < route->count; i++)
        route->items[i] = ss_cluster_link(cluster, route->items[i], kind);
    if (cluster->slow_paths.count > 0) {
        int64_t slow = ss_map_find(&cluster->slow_path_index, SS_HASH_OF(from, to));
        if (slow >= 0)
            add_slow_path(cluster, slow, kind);
    }
    return SS_OK;
}

const char *ss_cluster_link_name(const ss_cluster *cluster, int64_t link)
{
    int64_t source = cluster->links.items[link].source;
    if (source >= 0)
        return cluster->network->name(cluster->network, source);
    const ss_slow_path *path = &cluster->slow_paths.items[-1 - source];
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

static int slow_link(ss_slow_links *out, ss_cluster *cluster, const cJSON *ends, double factor,
                     ss_error *err)
{
    ss_integers ranks = ss_json_integers(cluster->pool, ends);
    if (ranks.items[0] == ranks.items[1])
        return ss_invalid(err, "a link joins two different ranks");
    for (int end = 0; end < 2; end++) {
        int64_t from = ranks.items[end], to = ranks.items[1 - end];
        SS_TRY(check_rank(cluster, from, err));
        int64_t index = ss_map_intern(cluster->pool, &cluster->slow_path_index,
                                      SS_HASH_OF(from, to), cluster->slow_paths.count);
        if (index == cluster->slow_paths.count)
            SS_PUSH(cluster->pool, cluster->slow_paths, (ss_slow_path){from, to, 1, -1});
        cluster->slow_paths.items[index].factor *= factor;
        out->sources[out->count++] = -1 - index;
    }
    return SS_OK;
}

/* A NIC is the first link on the way out of its node, and the last on the way in. */
static int slow_nic(ss_slow_links *out, ss_cluster *cluster, int64_t nic, double factor,
                    ss_error *err)
{
    const ss_machine *machine = &cluster->machine;
    int64_t size = machine->gpus_per_node, bundles = ss_machine_bundles(machine);
    int64_t nics = ss_max(machine->nics_per_node, bundles), node = nic / nics;
    if (node >= cluster->nodes)
        return ss_invalid(err, "there is no NIC %" PRId64 "; expected 0 to %" PRId64, nic,
                          cluster->nodes * nics - 1);
    int64_t gpu = node * size + ss_ceil_div(nic % nics * bundles / nics * size, bundles);
    int64_t ends[] = {gpu, node == 0 ? size : 0};
    bool is_used = cluster->nodes > 1 && gpu <= ss_cluster_gpu(cluster, cluster->ranks - 1);
    for (int way = 0; is_used && way < 2; way++) {
        ss_integers route = {0};
        SS_TRY(cluster->network->route(cluster->network, &route, ends[way], ends[1 - way], err));
        int64_t source = route.items[way == 0 ? 0 : route.count - 1];
        out->sources[out->count++] = source;
        ss_reals *factors = &cluster->slow_nic_factors;
        int64_t index = ss_map_intern(cluster->pool, &cluster->slow_nics, ss_hash_int(0, source),
                                      factors->count);
        if (index == factors->count)
            SS_PUSH(cluster->pool, *factors, 1);
        factors->items[index] = fmin(factors->items[index], factor);
    }
    return SS_OK;
}

static int slow_part(ss_slow_links *out, ss_cluster *cluster, const cJSON *part, ss_error *err)
{
    int64_t gpu = ss_json_int(part, "gpu", -1), nic = ss_json_int(part, "nic", -1);
    const cJSON *link = ss_json_get(part, "link");
    double factor = ss_json_real(part, "factor", 1);
    if ((gpu >= 0) + (nic >= 0) + (link != NULL) != 1)
        return ss_invalid(err, "expected exactly one of gpu, nic and link");
    if (link != NULL)
        return slow_link(out, cluster, link, factor, err);
    if (nic >= 0)
        return slow_nic(out, cluster, nic, factor, err);
    SS_TRY(check_rank(cluster, gpu, err));
    scale_speed(cluster, gpu, factor);
    return SS_OK;
}

/* Whether a link of this `slow` entry, a path's or a NIC's, is among those that are busy. */
static bool is_crossed(const ss_cluster *cluster, const ss_slow_links *part, const ss_reals *busy_s)
{
    for (int way = 0; way < part->count; way++) {
        int64_t source = part->sources[way];
        int64_t link = source < 0 ? cluster->slow_paths.items[-1 - source].link
                       : source < cluster->link_plus_one.count
                           ? cluster->link_plus_one.items[source] - 1
                           : -1;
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
        if (!(is_gpu ? computes : is_crossed(cluster, &cluster->slow_links[index], link_busy_s)) &&
            idle++ == 0) {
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

static int place_ranks(ss_cluster *cluster, ss_scenario *scenario, const ss_hosts *hosts,
                       ss_error *err)
{
    int64_t size = cluster->machine.gpus_per_node;
    ss_derive(scenario, SS_KEY_RANKS_PER_NODE, (double)size);
    int64_t per_node = cluster->ranks_per_node = ss_int(scenario, SS_KEY_RANKS_PER_NODE);
    if (per_node > size)
        return ss_invalid(err,
                          "ranks_per_node: %" PRId64 " is more than the %" PRId64 " GPUs of a node",
                          per_node, size);
    int64_t available = hosts == NULL
                            ? SS_MAX_GPUS
                            : hosts->gpus / size * per_node + ss_min(hosts->gpus % size, per_node);
    int64_t by_default = hosts == NULL ? per_node : available;
    if (ss_value(scenario, SS_KEY_MESH) != NULL) {
        by_default = 1;
        SS_JSON_EACH (axis, ss_value(scenario, SS_KEY_MESH))
            by_default = ss_mul(by_default, (int64_t)axis->valuedouble);
    }
    if (ss_value(scenario, SS_KEY_GPUS) == NULL)
        ss_derive(scenario, SS_KEY_GPUS, (double)by_default);
    cluster->ranks = ss_int(scenario, SS_KEY_GPUS);
    cluster->nodes = ss_ceil_div(cluster->ranks, per_node);
    if (cluster->ranks > available)
        return ss_invalid(err, "gpus: %" PRId64 " is more than %s %" PRId64, cluster->ranks,
                          hosts == NULL ? "the limit of" : "the XML platform's", available);
    return SS_OK;
}

int ss_cluster_init(ss_cluster *out, ss_scenario *scenario, const ss_hosts *hosts, ss_boost boost,
                    ss_error *err)
{
    *out = (ss_cluster){.pool = scenario->pool, .boost = boost};
    SS_TRY(ss_machine_read(&out->machine, scenario, err));
    SS_TRY(place_ranks(out, scenario, hosts, err));
    if (hosts == NULL) {
        ss_wiring *wiring;
        SS_TRY(ss_wiring_new(&wiring, scenario, &out->machine, out->nodes,
                             ss_min(out->ranks, out->ranks_per_node), err));
        out->wiring = wiring;
        out->network = &wiring->network;
    } else {
        out->network = hosts->network;
        for (int64_t rank = 0; rank < out->ranks; rank++)
            scale_speed(out, rank, hosts->speeds[ss_cluster_gpu(out, rank)]);
    }
    int index = 0;
    out->slow_links =
        SS_NEW(out->pool, ss_slow_links, cJSON_GetArraySize(ss_value(scenario, SS_KEY_SLOW)));
    SS_JSON_EACH (part, ss_value(scenario, SS_KEY_SLOW)) {
        SS_TRY_IN(slow_part(&out->slow_links[index], out, part, err), err, "slow.%d", index);
        index++;
    }
    return SS_OK;
}
