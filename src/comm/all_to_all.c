/*
 * Member i sends member j the part sent[i] x received[j] / total. So what one set of members sends
 * another is a product of two sums, and a described machine needs no walk over all pairs.
 */
#include "comm/traffic.h"

enum { MOST_XML_MEMBERS = 1024 };

typedef struct {
    ss_demand demand;
    ss_tracer *tracer;
    const ss_shares *shares;
} exchange;

static ss_totals totals_of(const exchange *x, int64_t member)
{
    return x->shares == NULL ? (ss_totals){1, 1}
                             : (ss_totals){x->shares->sent[member], x->shares->received[member]};
}

static double part_of(const exchange *x, int64_t from, int64_t to)
{
    return totals_of(x, from).sent * totals_of(x, to).received / x->demand.total;
}

static int trace_pairs(const exchange *x, int64_t first, int64_t count)
{
    for (int64_t i = first; i < first + count; i++)
        for (int64_t j = first; j < first + count; j++)
            if (i != j)
                SS_TRY(ss_trace_send(x->tracer, i, j, part_of(x, i, j)));
    return SS_OK;
}

static void load(const ss_demand *demand, int64_t wire, double product)
{
    ss_tracer *tracer = ((const exchange *)demand)->tracer;
    if (product / demand->total > 1e-12)
        ss_trace_load(tracer, ss_cluster_link(tracer->cluster, wire, SS_NETWORK_LINK),
                      product / demand->total);
}

static void load_exit(const exchange *x, ss_place gpu, ss_direction way, double product)
{
    int64_t nic = ss_wiring_port(gpu, SS_NIC_PORT, way);
    ss_cluster_nic_link(x->tracer->cluster, nic);
    load(&x->demand, nic, product);
    if (ss_nics_use_pcie(gpu.type))
        load(&x->demand, ss_wiring_port(gpu, SS_PCIE_PORT, way), product);
}

/* Returns the node's sums. */
static ss_totals load_nics(const exchange *x, ss_run run)
{
    ss_totals node = {0, 0};
    for (int64_t i = run.first; i < run.first + run.count; i++)
        node =
            (ss_totals){node.sent + totals_of(x, i).sent, node.received + totals_of(x, i).received};
    ss_totals others = {x->demand.total - node.sent, x->demand.total - node.received};
    for (int64_t i = run.first; i < run.first + run.count; i++) {
        ss_totals own = totals_of(x, i);
        load_exit(x, run.at, SS_OUT, own.sent * others.received);
        load_exit(x, run.at, SS_IN, others.sent * own.received);
        run.at.local += x->tracer->group.stride;
    }
    x->tracer->footprint.inter_node_bytes += node.sent * others.received / x->demand.total;
    return node;
}

static void load_network(exchange *x, const ss_wiring *wiring)
{
    const ss_run *run = x->tracer->runs.items;
    int64_t first = x->demand.first = run->at.node;
    x->demand.end = SS_LAST(x->tracer->runs)->at.node + 1;
    ss_pool *scratch = ss_pool_new();
    ss_totals *before = SS_NEW(scratch, ss_totals, x->demand.end - first + 1);
    for (int64_t i = 0; first + i < x->demand.end; i++) {
        ss_totals node = run->at.node == first + i ? load_nics(x, *run++) : (ss_totals){0, 0};
        before[i + 1] = (ss_totals){before[i].sent + node.sent, before[i].received + node.received};
    }
    x->demand.before = before;
    if (wiring->kind != NULL)
        wiring->kind->spread(wiring, &x->demand);
    ss_pool_free(scratch);
}

/* Empty messages find the latency: between the NIC with most and the node farthest from it. */
static int trace_latency(ss_tracer *tracer, const ss_wiring *wiring)
{
    const ss_run *runs = tracer->runs.items, *end = runs + tracer->runs.count, *from = runs,
                 *to = runs;
    for (const ss_run *run = runs; run < end; run++)
        from = run->at.type->nic_latency_s > from->at.type->nic_latency_s ? run : from;
    double most_s = -1;
    for (const ss_run *run = runs; run < end; run++) {
        double latency_s = from->at.type->nic_latency_s + run->at.type->nic_latency_s;
        if (wiring->kind != NULL && wiring->kind->cables != NULL)
            latency_s *= (double)wiring->kind->cables(wiring, from->at.node, run->at.node);
        if (run != from && latency_s > most_s) {
            to = run;
            most_s = latency_s;
        }
    }
    SS_TRY(ss_trace_send(tracer, from->first, to->first, 0));
    return ss_trace_send(tracer, to->first, from->first, 0);
}

static int load_slow_paths(const exchange *x, ss_cluster *cluster)
{
    for (int64_t i = 0; i < cluster->slow_links.count; i++) {
        const ss_slow_link *path = &cluster->slow_links.items[i];
        int64_t from = ss_position_in(x->tracer->group, path->from),
                to = ss_position_in(x->tracer->group, path->to);
        if (from < 0 || to < 0 ||
            ss_cluster_node(cluster, path->from) == ss_cluster_node(cluster, path->to))
            continue;
        SS_TRY(ss_cluster_route(cluster, path->from, path->to, x->tracer->err));
        ss_trace_load(x->tracer, path->link, part_of(x, from, to));
    }
    return SS_OK;
}

int ss_trace_all_to_all(ss_tracer *tracer, const ss_shares *shares)
{
    const ss_wiring *wiring = tracer->cluster->wiring;
    exchange x = {{.load = load}, tracer, shares};
    for (int64_t member = 0; member < tracer->group.count; member++)
        x.demand.total += totals_of(&x, member).sent;
    x.demand.total = x.demand.total > 0 ? x.demand.total : 1;
    if (wiring == NULL && tracer->group.count > MOST_XML_MEMBERS)
        return ss_invalid(tracer->err,
                          "an all_to_all on an XML platform is limited to %d ranks, since it needs "
                          "every pair's route; use a machine description",
                          MOST_XML_MEMBERS);
    if (wiring == NULL || tracer->runs.count == 1)
        return trace_pairs(&x, 0, tracer->group.count);
    for (int64_t i = 0; i < tracer->runs.count; i++)
        SS_TRY(trace_pairs(&x, tracer->runs.items[i].first, tracer->runs.items[i].count));
    load_network(&x, wiring);
    SS_TRY(trace_latency(tracer, wiring));
    return load_slow_paths(&x, tracer->cluster);
}
