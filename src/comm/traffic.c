#include "comm/traffic.h"

#include "base/checked.h"
#include "platform/rail.h"

#include <math.h>

static void raise_to(double *value, double least)
{
    if (*value < least)
        *value = least;
}

static void note_busy(ss_footprint *footprint, const ss_link *link, double bytes)
{
    raise_to(&footprint->busy_s[link->kind], bytes / link->bytes_per_s);
    raise_to(&footprint->nominal_s[link->kind], bytes / link->nominal_bytes_per_s);
    if (link->is_nic)
        raise_to(&footprint->nic_bytes, bytes * (link->nominal_bytes_per_s / link->bytes_per_s));
}

void ss_trace_load(ss_tracer *tracer, int64_t link, double bytes)
{
    ss_cluster *cluster = tracer->cluster;
    if (!(bytes > 0))
        return;
    if (!cluster->links.items[link].is_shared) {
        note_busy(&tracer->footprint, &cluster->links.items[link], bytes);
        return;
    }
    while (tracer->loads.count <= link)
        SS_PUSH(cluster->pool, tracer->loads, 0);
    if (tracer->loads.items[link] == 0)
        SS_PUSH(cluster->pool, tracer->touched, link);
    tracer->loads.items[link] += bytes;
}

int ss_trace_send(ss_tracer *tracer, int64_t from, int64_t to, double bytes)
{
    ss_cluster *cluster = tracer->cluster;
    ss_footprint *footprint = &tracer->footprint;
    int64_t a = ss_member(tracer->group, from), b = ss_member(tracer->group, to);
    SS_TRY(ss_cluster_route(cluster, a, b, tracer->err));
    ss_place sender = ss_cluster_place(cluster, a), receiver = ss_cluster_place(cluster, b);
    bool is_local = sender.node == receiver.node;
    double latency_s = 0;
    for (int64_t i = 0; i < cluster->route.count; i++) {
        const ss_link *link = &cluster->links.items[cluster->route.items[i]];
        latency_s += link->latency_s;
        if (is_local && i == 0 && link->kind == SS_PCIE_LINK)
            footprint->pcie_peers_s += bytes / link->nominal_bytes_per_s;
        ss_trace_load(tracer, cluster->route.items[i], bytes);
    }
    raise_to(is_local ? &footprint->local_latency_s : &footprint->network_latency_s, latency_s);
    *(is_local ? &footprint->intra_node_bytes : &footprint->inter_node_bytes) += bytes;
    if (!is_local) {
        ss_passage passage = ss_passage_of(&cluster->machine.network, sender, receiver);
        int gates = (passage.exit.local != sender.local) + (passage.entry.local != receiver.local);
        footprint->intra_node_bytes += gates * bytes;
    }
    return SS_OK;
}

static int trace_shift(ss_tracer *tracer, int64_t distance, double bytes)
{
    for (int64_t i = 0; i < tracer->group.count; i++)
        SS_TRY(ss_trace_send(tracer, i, (i + distance) % tracer->group.count, bytes));
    return SS_OK;
}

static int trace_halos(ss_tracer *tracer, bool is_periodic)
{
    for (int64_t i = 0, count = tracer->group.count; i < count - !is_periodic; i++) {
        SS_TRY(ss_trace_send(tracer, i, (i + 1) % count, 1));
        SS_TRY(ss_trace_send(tracer, (i + 1) % count, i, 1));
    }
    return SS_OK;
}

/* The distance doubles in each round, and a member passes on all that it holds so far. */
static int trace_pat(ss_tracer *tracer)
{
    for (int64_t distance = 1, count = tracer->group.count; distance < count; distance *= 2)
        SS_TRY(trace_shift(tracer, distance,
                           (double)ss_min(distance, count - distance) / (double)(count - 1)));
    return SS_OK;
}

/* Returns how many members they hold. */
static int64_t find_runs(ss_tracer *tracer, ss_group group, ss_window window)
{
    int64_t members = 0;
    tracer->group = group;
    tracer->runs.count = 0;
    if (group.stride < 0)
        group = (ss_group){ss_member(group, group.count - 1), -group.stride, group.count};
    for (int64_t first = 0, count = 0; first < group.count;
         first = ss_next_kept(window, group, first + count)) {
        ss_place at = ss_cluster_place(tracer->cluster, ss_member(group, first));
        count = ss_min(ss_ceil_div(at.type->each[SS_RANKS] - at.local, group.stride),
                       group.count - first);
        SS_PUSH(tracer->cluster->pool, tracer->runs, (ss_run){first, count, at});
        members += count;
    }
    return members;
}

/* Each run stands for so many. */
static void start_footprint(ss_tracer *tracer, double repeats)
{
    ss_footprint *footprint = &tracer->footprint;
    *footprint = (ss_footprint){.ranks = (double)tracer->group.count};
    for (const ss_run *run = tracer->runs.items; run <= SS_LAST(tracer->runs); run++) {
        const ss_node_type *type = run->at.type;
        footprint->nodes += repeats;
        footprint->nvlink_nodes += repeats * (type->intra == SS_NVSWITCH || type->intra == SS_MESH);
        footprint->node_types |= UINT64_C(1) << (type - tracer->cluster->machine.types);
        raise_to(&footprint->ranks_per_node, (double)run->count);
    }
}

static int trace_relay(ss_tracer *tracer, const ss_shares *shares)
{
    ss_group all = tracer->group;
    int64_t width = shares->relay_width, runs = all.count / width;
    for (int64_t first = 0; first < all.count; first += width) {
        find_runs(tracer, (ss_group){ss_member(all, first), all.stride, width}, tracer->window);
        SS_TRY(ss_trace_all_to_all(
            tracer, &(ss_shares){.sent = shares->sent + first, shares->received + first}));
    }
    for (int64_t place = 0; runs > 1 && place < width; place++) {
        find_runs(tracer, (ss_group){ss_member(all, place), all.stride * width, runs},
                  tracer->window);
        SS_TRY(ss_trace_all_to_all(
            tracer, &(ss_shares){.sent = shares->sent_across, shares->received_across}));
    }
    /* For its latency, a member has only so many peers. */
    tracer->footprint.ranks = fmax(tracer->footprint.ranks_per_node, (double)(width + runs - 1));
    return SS_OK;
}

static int trace_runs(ss_tracer *tracer, ss_pattern pattern, const ss_shares *shares)
{
    switch (pattern) {
    case SS_PATTERN_RING:
    case SS_PATTERN_CHAIN:
        return ss_trace_ring(tracer, pattern == SS_PATTERN_RING);
    case SS_PATTERN_TREE:
    case SS_PATTERN_NVLS:
        return ss_trace_tree(tracer, pattern == SS_PATTERN_NVLS);
    case SS_PATTERN_PAT:
        /* Without links between NICs, it loads each as a ring does. */
        return tracer->cluster->is_uniform ? ss_trace_ring(tracer, true) : trace_pat(tracer);
    case SS_PATTERN_ALL_TO_ALL:
        return shares != NULL && shares->relay_width > 0 ? trace_relay(tracer, shares)
                                                         : ss_trace_all_to_all(tracer, shares);
    case SS_PATTERN_HALO:
    case SS_PATTERN_PERIODIC_HALO:
        return trace_halos(tracer, pattern == SS_PATTERN_PERIODIC_HALO);
    case SS_PATTERN_SHIFT:
        return trace_shift(tracer, 1, 1);
    default:
        return ss_trace_send(tracer, 0, 1, 1);
    }
}

static int trace_pattern(ss_tracer *tracer, ss_pattern pattern, ss_group group,
                         const ss_shares *shares, ss_error *err)
{
    tracer->err = err;
    double repeats = (double)group.count / (double)find_runs(tracer, group, tracer->window);
    bool is_tree = pattern == SS_PATTERN_TREE || pattern == SS_PATTERN_NVLS;
    if (is_tree && repeats > 1 && repeats * (double)tracer->runs.count < SS_EVEN_TREE_NODES) {
        find_runs(tracer, group, ss_whole_window(tracer->cluster->ranks)); /* its nodes differ */
        repeats = 1;
    }
    start_footprint(tracer, repeats);
    SS_TRY(trace_runs(tracer, pattern, shares));
    tracer->footprint.pcie_peers_s *= repeats;
    tracer->footprint.intra_node_bytes *= repeats;
    tracer->footprint.inter_node_bytes *= repeats;
    return SS_OK;
}

static void forget_loads(ss_tracer *tracer)
{
    while (tracer->touched.count > 0)
        tracer->loads.items[tracer->touched.items[--tracer->touched.count]] = 0;
}

static void find_busiest(ss_tracer *tracer)
{
    for (int64_t i = 0; i < tracer->touched.count; i++) {
        const ss_link *link = &tracer->cluster->links.items[tracer->touched.items[i]];
        double bytes = tracer->loads.items[tracer->touched.items[i]];
        note_busy(&tracer->footprint, link, bytes);
        raise_to(&tracer->footprint.shared_s, bytes / link->bytes_per_s);
    }
}

int ss_trace(ss_tracer *tracer, ss_pattern pattern, ss_group group, const ss_shares *shares,
             ss_error *err)
{
    bool has_copies = tracer->cluster->is_uniform && shares == NULL;
    forget_loads(tracer);
    if (has_copies && ss_recall_trace(tracer, pattern, group))
        return SS_OK;
    SS_TRY(trace_pattern(tracer, pattern, group, shares, err));
    find_busiest(tracer);
    if (has_copies)
        ss_remember_trace(tracer, pattern, group);
    return SS_OK;
}

int ss_trace_all_groups(double *busy_s, ss_tracer *tracer, ss_pattern pattern, ss_axis axis,
                        ss_error *err)
{
    forget_loads(tracer);
    for (int64_t rank = 0; rank < tracer->cluster->ranks; rank++)
        if (ss_index_on(axis, rank) == 0)
            SS_TRY(trace_pattern(tracer, pattern, ss_group_on(axis, rank), NULL, err));
    find_busiest(tracer);
    *busy_s = tracer->footprint.shared_s;
    return SS_OK;
}
