/*
 * Member i sends member j the part sent[i] x received[j] / total. On a described machine the sums
 * over pairs are taken node by node, which keeps the cost linear in the members.
 */
#include "comm/traffic.h"

#include <stdlib.h>

enum { MOST_XML_MEMBERS = 1024 };

typedef struct {
    ss_tracer *tracer;
    ss_group group;
    const ss_shares *shares;
    double total;
} exchange;

static double sent_by(const exchange *x, int64_t member)
{
    return x->shares == NULL ? 1 : x->shares->sent[member];
}

/* As a share of the total. */
static double received_by(const exchange *x, int64_t member)
{
    return (x->shares == NULL ? 1 : x->shares->received[member]) / x->total;
}

static int trace_pairs(const exchange *x, ss_run run, ss_error *err)
{
    for (int64_t i = run.first; i < run.first + run.count; i++)
        for (int64_t j = run.first; j < run.first + run.count; j++)
            if (i != j)
                SS_TRY(ss_trace_send(x->tracer, ss_member(x->group, i), ss_member(x->group, j),
                                     sent_by(x, i) * received_by(x, j), err));
    return SS_OK;
}

static void load(const exchange *x, int64_t source, double bytes)
{
    if (bytes > 1e-12)
        ss_trace_load(x->tracer, ss_cluster_link(x->tracer->cluster, source, SS_NETWORK_LINK),
                      bytes);
}

/* What some members send and receive together. */
typedef struct {
    double sent, received;
} totals;

static totals totals_of(const exchange *x, ss_run run)
{
    totals sum = {0, 0};
    for (int64_t i = run.first; i < run.first + run.count; i++)
        sum = (totals){sum.sent + sent_by(x, i), sum.received + received_by(x, i)};
    return sum;
}

static void load_nics(const exchange *x, ss_run run, totals node)
{
    const ss_cluster *cluster = x->tracer->cluster;
    for (int64_t i = run.first; i < run.first + run.count; i++) {
        int64_t gpu = ss_cluster_gpu(cluster, ss_member(x->group, i));
        load(x, ss_wiring_nic(cluster->wiring, gpu, SS_OUT), sent_by(x, i) * (1 - node.received));
        load(x, ss_wiring_nic(cluster->wiring, gpu, SS_IN),
             (x->total - node.sent) * received_by(x, i));
    }
    x->tracer->footprint.inter_node_bytes += node.sent * (1 - node.received);
}

static void load_uplinks(const exchange *x, const totals *nodes, int64_t first, int64_t last)
{
    const ss_wiring *wiring = x->tracer->cluster->wiring;
    int64_t size = wiring->machine->nodes_per_leaf;
    for (int64_t node = first; first / size != last / size && node <= last;) {
        int64_t leaf = node / size;
        totals sum = {0, 0};
        for (; node <= last && node / size == leaf; node++)
            sum = (totals){sum.sent + nodes[node - first].sent,
                           sum.received + nodes[node - first].received};
        load(x, ss_wiring_trunk(wiring, leaf, SS_OUT), sum.sent * (1 - sum.received));
        load(x, ss_wiring_trunk(wiring, leaf, SS_IN), (x->total - sum.sent) * sum.received);
    }
}

/* Walks round the ring one way: a cable carries the last one's load, plus what joins, less what
 * leaves. */
static void load_cables(const exchange *x, ss_pool *scratch, const totals *nodes, int64_t first,
                        int64_t last, ss_direction way)
{
    const ss_wiring *wiring = x->tracer->cluster->wiring;
    int64_t count = wiring->nodes, reach = way == SS_OUT ? count / 2 : (count - 1) / 2;
    totals *before = SS_NEW(scratch, totals, 3 * count + 1); /* running sums over three laps */
    for (int64_t step = 0; step < 3 * count; step++) {
        int64_t node = way == SS_OUT ? step % count : count - 1 - step % count;
        totals here = node >= first && node <= last ? nodes[node - first] : (totals){0, 0};
        before[step + 1] =
            (totals){before[step].sent + here.sent, before[step].received + here.received};
    }
    double bytes = 0;
    for (int64_t step = 0; step < 2 * count; step++) {
        totals here = {before[step + 1].sent - before[step].sent,
                       before[step + 1].received - before[step].received};
        bytes += here.sent * (before[step + 1 + reach].received - before[step + 1].received) -
                 here.received * (before[step].sent - before[step > reach ? step - reach : 0].sent);
        int64_t cable = way == SS_OUT ? step % count : (3 * count - 2 - step) % count;
        if (step >= count)
            load(x, ss_wiring_trunk(wiring, cable, way), bytes);
    }
}

static int load_slow_paths(const exchange *x, ss_error *err)
{
    ss_cluster *cluster = x->tracer->cluster;
    for (int64_t i = 0; i < cluster->slow_paths.count; i++) {
        ss_slow_path path = cluster->slow_paths.items[i];
        lldiv_t from = lldiv(path.from - x->group.first, x->group.stride);
        lldiv_t to = lldiv(path.to - x->group.first, x->group.stride);
        if (from.rem != 0 || to.rem != 0 || from.quot < 0 || to.quot < 0 ||
            from.quot >= x->group.count || to.quot >= x->group.count ||
            ss_cluster_node(cluster, path.from) == ss_cluster_node(cluster, path.to))
            continue;
        SS_TRY(ss_cluster_route(cluster, path.from, path.to, err));
        ss_trace_load(x->tracer, *SS_LAST(cluster->route),
                      sent_by(x, from.quot) * received_by(x, to.quot));
    }
    return SS_OK;
}

static int trace_by_node(const exchange *x, ss_pool *scratch, ss_error *err)
{
    const ss_cluster *cluster = x->tracer->cluster;
    int64_t first = ss_cluster_node(cluster, x->group.first), farthest = 0, most_hops = 0;
    int64_t last = ss_cluster_node(cluster, ss_member(x->group, x->group.count - 1));
    totals *nodes = SS_NEW(scratch, totals, last - first + 1);
    for (ss_run run = {0, 0}; run.first + run.count < x->group.count;) {
        run = ss_run_at(cluster, x->group, run.first + run.count);
        int64_t offset = ss_cluster_node(cluster, ss_member(x->group, run.first)) - first;
        int64_t hops = 2 * offset <= cluster->nodes ? offset : cluster->nodes - offset;
        nodes[offset] = totals_of(x, run);
        SS_TRY(trace_pairs(x, run, err));
        load_nics(x, run, nodes[offset]);
        farthest = hops > most_hops ? run.first : farthest;
        most_hops = hops > most_hops ? hops : most_hops;
    }
    if (cluster->machine.network == SS_FAT_TREE)
        load_uplinks(x, nodes, first, last);
    for (ss_direction way = SS_OUT; cluster->machine.network == SS_NODE_RING && way <= SS_IN; way++)
        load_cables(x, scratch, nodes, first, last, way);
    /* An empty message to the farthest node, for its latency. */
    SS_TRY(ss_trace_send(x->tracer, x->group.first, ss_member(x->group, farthest), 0, err));
    return load_slow_paths(x, err);
}

int ss_trace_all_to_all(ss_tracer *tracer, ss_group group, const ss_shares *shares, ss_error *err)
{
    exchange x = {tracer, group, shares, 0};
    for (int64_t member = 0; member < group.count; member++)
        x.total += sent_by(&x, member);
    x.total = x.total > 0 ? x.total : 1;
    if (tracer->cluster->wiring == NULL && group.count > MOST_XML_MEMBERS)
        return ss_invalid(err,
                          "an all_to_all on an XML platform is limited to %d ranks, since it needs "
                          "every pair's route; use a machine description",
                          MOST_XML_MEMBERS);
    if (tracer->cluster->wiring == NULL || tracer->footprint.nodes == 1)
        return trace_pairs(&x, (ss_run){0, group.count}, err);
    ss_pool *scratch = ss_pool_new();
    int status = trace_by_node(&x, scratch, err);
    ss_pool_free(scratch);
    return status;
}
