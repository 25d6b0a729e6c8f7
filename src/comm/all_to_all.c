/*
 * Member i sends member j the part sent[i] x received[j] / total. So what one set of members sends
 * another is a product of two sums, and a described machine needs no walk over all pairs.
 *
 * Rails carry one such exchange each, to the members that are reached on that rail. Which those are
 * depends on how many rails the sender is on, so nodes that differ in that are taken in turn.
 */
#include "comm/traffic.h"
#include "platform/rail.h"

enum { MOST_XML_MEMBERS = 1024 };

typedef struct {
    ss_demand demand;
    ss_tracer *tracer;
    const ss_shares *shares;
    double total;
    int64_t rails; /* only the nodes on so many rails send; 0 if the network has none */
} exchange;

static ss_totals totals_of(const exchange *x, int64_t member)
{
    return x->shares == NULL ? (ss_totals){1, 1}
                             : (ss_totals){x->shares->sent[member], x->shares->received[member]};
}

static double part_of(const exchange *x, int64_t from, int64_t to)
{
    return totals_of(x, from).sent * totals_of(x, to).received / x->total;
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
    const exchange *x = (const exchange *)demand;
    if (product / x->total > 1e-12)
        ss_trace_load(x->tracer, ss_cluster_link(x->tracer->cluster, wire, SS_NETWORK_LINK),
                      product / x->total);
}

static void load_exit(const exchange *x, ss_place gpu, ss_direction way, double product)
{
    int64_t nic = ss_wiring_port(gpu, SS_NIC_PORT, way);
    ss_cluster_nic_link(x->tracer->cluster, nic);
    load(&x->demand, nic, product);
    if (ss_nics_use_pcie(gpu.type))
        load(&x->demand, ss_wiring_port(gpu, SS_PCIE_PORT, way), product);
}

/* Loads the way from a GPU out to the exchange's rail, or in from there. */
static void load_way(const exchange *x, ss_place gpu, ss_direction way, double product)
{
    ss_cluster *cluster = x->tracer->cluster;
    ss_place gate = x->rails > 0 ? ss_rail_gate(gpu, x->demand.rail) : gpu;
    load_exit(x, gate, way, product);
    if (gate.local == gpu.local)
        return;
    ss_integers *wires = &cluster->route;
    wires->count = 0;
    ss_wiring_inside(wires, cluster->pool, way == SS_OUT ? gpu : gate, way == SS_OUT ? gate : gpu);
    for (int64_t i = 0; i < wires->count; i++)
        load(&x->demand, wires->items[i], product);
    x->tracer->footprint.intra_node_bytes += product / x->total;
}

static ss_place place_in(const exchange *x, ss_run run, int64_t member)
{
    run.at.local += member * x->tracer->group.stride;
    return run.at;
}

/* What a member of a run sends and receives on the exchange's rail. */
static ss_totals on_rail(const exchange *x, ss_run run, int64_t member)
{
    ss_totals own = totals_of(x, run.first + member);
    if (x->rails == 0)
        return own;
    return (ss_totals){
        ss_bundles(run.at.type) == x->rails ? own.sent : 0,
        ss_rail_to(place_in(x, run, member), x->rails) == x->demand.rail ? own.received : 0};
}

static ss_totals plus(ss_totals a, ss_totals b)
{
    return (ss_totals){a.sent + b.sent, a.received + b.received};
}

static ss_totals sum_of(const exchange *x, ss_run run)
{
    ss_totals node = {0, 0};
    for (int64_t member = 0; member < run.count; member++)
        node = plus(node, on_rail(x, run, member));
    return node;
}

static void load_nics(const exchange *x, ss_run run)
{
    ss_totals node = sum_of(x, run);
    ss_totals others = {x->demand.all.sent - node.sent, x->demand.all.received - node.received};
    for (int64_t member = 0; member < run.count; member++) {
        ss_totals own = on_rail(x, run, member);
        if (x->rails == 0 || own.sent > 0)
            load_way(x, place_in(x, run, member), SS_OUT, own.sent * others.received);
        if (x->rails == 0 || own.received > 0)
            load_way(x, place_in(x, run, member), SS_IN, others.sent * own.received);
    }
    x->tracer->footprint.inter_node_bytes += node.sent * others.received / x->total;
}

static void load_network(exchange *x, const ss_wiring *wiring)
{
    const ss_run *runs = x->tracer->runs.items, *run = runs;
    int64_t first = x->demand.first = run->at.node;
    x->demand.end = SS_LAST(x->tracer->runs)->at.node + 1;
    ss_pool *scratch = ss_pool_new();
    ss_totals *before = SS_NEW(scratch, ss_totals, x->demand.end - first + 1);
    for (int64_t i = 0; first + i < x->demand.end; i++)
        before[i + 1] = run->at.node == first + i ? plus(before[i], sum_of(x, *run++)) : before[i];
    x->demand.before = before;
    x->demand.all = x->rails > 0 ? before[x->demand.end - first] : (ss_totals){x->total, x->total};
    for (int64_t i = 0; i < x->tracer->runs.count; i++)
        load_nics(x, runs[i]);
    if (wiring->kind != NULL)
        wiring->kind->spread(wiring, &x->demand);
    ss_pool_free(scratch);
}

static void load_rails(exchange *x, const ss_wiring *wiring)
{
    bool is_done[SS_MAX_GPUS_PER_NODE + 1] = {0};
    for (int64_t i = 0; i < x->tracer->runs.count; i++) {
        x->rails = ss_bundles(x->tracer->runs.items[i].at.type);
        for (x->demand.rail = 0; !is_done[x->rails] && x->demand.rail < x->rails; x->demand.rail++)
            load_network(x, wiring);
        is_done[x->rails] = true;
    }
}

typedef SS_VECTOR(ss_run) run_list;

/* Two runs of each shape stand for all. Without rails, a run's first member stands for the rest. */
static run_list sample_runs(const ss_tracer *tracer, ss_pool *pool)
{
    bool has_rails = tracer->cluster->machine.network.topology == SS_RAIL;
    run_list sample = {0};
    for (int64_t i = 0; i < tracer->runs.count; i++) {
        ss_run run = tracer->runs.items[i];
        run.count = has_rails ? run.count : 1;
        int alike = 0;
        for (int64_t j = 0; j < sample.count; j++)
            alike += sample.items[j].at.type == run.at.type && sample.items[j].count == run.count &&
                     (!has_rails || sample.items[j].at.local == run.at.local);
        if (alike < 2)
            SS_PUSH(pool, sample, run);
    }
    return sample;
}

static int greet(ss_tracer *tracer, const ss_run *from, const ss_run *to)
{
    for (int64_t i = 0; from != to && i < from->count * to->count; i++)
        SS_TRY(ss_trace_send(tracer, from->first + i / to->count, to->first + i % to->count, 0));
    return SS_OK;
}

/* Empty messages find the latency. Behind switches it depends only on a route's two ends. */
static int trace_latency(ss_tracer *tracer)
{
    ss_pool *scratch = ss_pool_new();
    run_list sample = sample_runs(tracer, scratch);
    int status = SS_OK;
    for (int64_t i = 0; status == SS_OK && i < sample.count * sample.count; i++)
        status = greet(tracer, &sample.items[i / sample.count], &sample.items[i % sample.count]);
    ss_pool_free(scratch);
    return status;
}

/* With cables, they go between the NIC with most latency and the node farthest from it. */
static int trace_cabled_latency(ss_tracer *tracer, const ss_wiring *wiring)
{
    const ss_run *runs = tracer->runs.items, *end = runs + tracer->runs.count, *from = runs,
                 *to = runs;
    for (const ss_run *run = runs; run < end; run++)
        from = run->at.type->nic_latency_s > from->at.type->nic_latency_s ? run : from;
    double most_s = -1;
    for (const ss_run *run = runs; run < end; run++) {
        double latency_s = (from->at.type->nic_latency_s + run->at.type->nic_latency_s) *
                           (double)wiring->kind->cables(wiring, from->at.node, run->at.node);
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
    exchange x = {.demand.load = load, .tracer = tracer, .shares = shares};
    for (int64_t member = 0; member < tracer->group.count; member++)
        x.total += totals_of(&x, member).sent;
    x.total = x.total > 0 ? x.total : 1;
    if (wiring == NULL && tracer->group.count > MOST_XML_MEMBERS)
        return ss_invalid(tracer->err,
                          "an all_to_all on an XML platform is limited to %d ranks, since it needs "
                          "every pair's route; use a machine description",
                          MOST_XML_MEMBERS);
    if (wiring == NULL || tracer->runs.count == 1)
        return trace_pairs(&x, 0, tracer->group.count);
    for (int64_t i = 0; i < tracer->runs.count; i++)
        SS_TRY(trace_pairs(&x, tracer->runs.items[i].first, tracer->runs.items[i].count));
    (wiring->machine->network.topology == SS_RAIL ? load_rails : load_network)(&x, wiring);
    bool is_cabled = wiring->kind != NULL && wiring->kind->cables != NULL;
    SS_TRY(is_cabled ? trace_cabled_latency(tracer, wiring) : trace_latency(tracer));
    return load_slow_paths(&x, tracer->cluster);
}
