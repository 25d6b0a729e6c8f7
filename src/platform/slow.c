/* The parts of a cluster that run below their speed. */
#include "platform/cluster.h"
#include "platform/rail.h"

#include <inttypes.h>
#include <math.h>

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

/* Finds a rank of the node `to` that the node `from` reaches on this rail. Both become GPUs. */
static bool meet_on_rail(int64_t gpus[2], const ss_cluster *cluster, ss_place from, ss_place to,
                         int64_t rail)
{
    int64_t first = ss_number_at(to, SS_RANKS, 0);
    for (to.local = 0; first + to.local < ss_cluster_node_end(cluster, first); to.local++)
        if (ss_rail_to(to, ss_bundles(from.type)) == rail) {
            gpus[0] = ss_number_at(from, SS_GPUS, 0);
            gpus[1] = ss_number_at(to, SS_GPUS, to.local);
            return true;
        }
    return false;
}

/* Finds a sender and a receiver whose route crosses this bundle of a node's NICs, if there are any.
 */
static bool find_users(int64_t gpus[2], const ss_cluster *cluster, ss_place at, int64_t bundle,
                       ss_direction way)
{
    if (cluster->machine.network.topology != SS_RAIL) {
        ss_place last = ss_cluster_place(cluster, cluster->ranks - 1);
        gpus[way] = ss_number_at(at, SS_GPUS, ss_first_gpu_of(at.type, bundle));
        gpus[1 - way] = at.node == 0 ? at.type->gpus_per_node : 0;
        return cluster->nodes > 1 && gpus[way] <= ss_number_at(last, SS_GPUS, last.local);
    }
    SS_EACH_NODE_TYPE (type, &cluster->machine) {
        int64_t node = type->first[SS_NODES] + (type->first[SS_NODES] == at.node);
        ss_place peer = ss_place_of(&cluster->machine, SS_NODES, node);
        if (node < cluster->nodes && meet_on_rail(gpus, cluster, way == SS_OUT ? at : peer,
                                                  way == SS_OUT ? peer : at, bundle))
            return true;
    }
    return false;
}

static int slow_nic(int64_t out[2], ss_cluster *cluster, int64_t nic, double factor, ss_error *err)
{
    const ss_machine *machine = &cluster->machine;
    ss_place at = ss_place_of(machine, SS_NICS, nic),
             last = ss_cluster_place(cluster, cluster->ranks - 1);
    if (at.node > last.node)
        return ss_invalid(err, "there is no NIC %" PRId64 "; expected 0 to %" PRId64, nic,
                          ss_number_at(last, SS_NICS, last.type->each[SS_NICS] - 1));
    int64_t bundle = at.local * ss_bundles(at.type) / at.type->each[SS_NICS], ends[2];
    for (ss_direction way = SS_OUT; way <= SS_IN; way++) {
        if (!find_users(ends, cluster, at, bundle, way))
            continue;
        ss_integers route = {0};
        SS_TRY(cluster->routing->route(cluster->routing, &route, ends[0], ends[1], err));
        int64_t wire = ss_cluster_nic_in(cluster, &route, way);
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

int ss_cluster_slow_down(ss_cluster *cluster, const ss_scenario *scenario, const ss_hosts *hosts,
                         ss_error *err)
{
    for (int64_t rank = 0; hosts != NULL && rank < cluster->ranks; rank++) {
        ss_place at = ss_cluster_place(cluster, rank);
        scale_speed(cluster, rank, hosts->speeds[ss_number_at(at, SS_GPUS, at.local)]);
    }
    int index = 0;
    SS_JSON_EACH (part, ss_value(scenario, SS_KEY_SLOW)) {
        SS_TRY_IN(slow_part(cluster, part, err), err, "slow.%d", index);
        index++;
    }
    return SS_OK;
}
