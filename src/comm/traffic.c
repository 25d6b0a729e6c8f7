#include "comm/traffic.h"

#include "base/checked.h"

static void raise_to(double *value, double least)
{
    if (*value < least)
        *value = least;
}

ss_run ss_run_at(const ss_cluster *cluster, ss_group group, int64_t position)
{
    if (group.stride >= cluster->ranks_per_node)
        return (ss_run){position, 1};
    int64_t room = cluster->ranks_per_node - ss_member(group, position) % cluster->ranks_per_node;
    return (ss_run){position, ss_min(ss_ceil_div(room, group.stride), group.count - position)};
}

static void note_busy(ss_footprint *footprint, const ss_link *link, double bytes)
{
    raise_to(&footprint->busy_s[link->kind], bytes / link->bytes_per_s);
    raise_to(&footprint->nominal_s[link->kind], bytes / link->nominal_bytes_per_s);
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

int ss_trace_send(ss_tracer *tracer, int64_t from, int64_t to, double bytes, ss_error *err)
{
    ss_cluster *cluster = tracer->cluster;
    ss_footprint *footprint = &tracer->footprint;
    SS_TRY(ss_cluster_route(cluster, from, to, err));
    double latency_s = 0;
    for (int64_t i = 0; i < cluster->route.count; i++) {
        latency_s += cluster->links.items[cluster->route.items[i]].latency_s;
        ss_trace_load(tracer, cluster->route.items[i], bytes);
    }
    bool is_local = ss_cluster_node(cluster, from) == ss_cluster_node(cluster, to);
    raise_to(is_local ? &footprint->local_latency_s : &footprint->network_latency_s, latency_s);
    *(is_local ? &footprint->intra_node_bytes : &footprint->inter_node_bytes) += bytes;
    return SS_OK;
}

static int trace_shift(ss_tracer *tracer, ss_group group, int64_t distance, double bytes,
                       ss_error *err)
{
    for (int64_t i = 0; i < group.count; i++)
        SS_TRY(ss_trace_send(tracer, ss_member(group, i),
                             ss_member(group, (i + distance) % group.count), bytes, err));
    return SS_OK;
}

/* Rounds over doubling distances, each passing on all that a member holds so far. */
static int trace_pat(ss_tracer *tracer, ss_group group, ss_error *err)
{
    for (int64_t distance = 1; distance < group.count; distance *= 2) {
        double pieces = (double)ss_min(distance, group.count - distance);
        SS_TRY(trace_shift(tracer, group, distance, pieces / (double)(group.count - 1), err));
    }
    return SS_OK;
}

static int trace_pattern(ss_tracer *tracer, ss_pattern pattern, ss_group group,
                         const ss_shares *shares, ss_error *err)
{
    switch (pattern) {
    case SS_PATTERN_RING:
    case SS_PATTERN_CHAIN:
        return ss_trace_ring(tracer, group, pattern == SS_PATTERN_RING, err);
    case SS_PATTERN_TREE:
    case SS_PATTERN_NVLS:
        return ss_trace_tree(tracer, group, pattern == SS_PATTERN_NVLS, err);
    case SS_PATTERN_PAT:
        return trace_pat(tracer, group, err);
    case SS_PATTERN_ALL_TO_ALL:
        return ss_trace_all_to_all(tracer, group, shares, err);
    case SS_PATTERN_SHIFT:
        return trace_shift(tracer, group, 1, 1, err);
    default:
        return ss_trace_send(tracer, group.first, ss_member(group, 1), 1, err);
    }
}

static ss_footprint shape_of(const ss_cluster *cluster, ss_group group)
{
    ss_footprint footprint = {.ranks = (double)group.count};
    if (group.stride < 0)
        group = (ss_group){ss_member(group, group.count - 1), -group.stride, group.count};
    for (ss_run run = {0, 0}; run.first + run.count < group.count; footprint.nodes++) {
        run = ss_run_at(cluster, group, run.first + run.count);
        raise_to(&footprint.ranks_per_node, (double)run.count);
    }
    return footprint;
}

static void forget_loads(ss_tracer *tracer)
{
    for (int64_t i = 0; i < tracer->touched.count; i++)
        tracer->loads.items[tracer->touched.items[i]] = 0;
    tracer->touched.count = 0;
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
    forget_loads(tracer);
    tracer->footprint = shape_of(tracer->cluster, group);
    SS_TRY(trace_pattern(tracer, pattern, group, shares, err));
    find_busiest(tracer);
    return SS_OK;
}

int ss_trace_all_groups(double *busy_s, ss_tracer *tracer, ss_pattern pattern, ss_axis axis,
                        ss_error *err)
{
    forget_loads(tracer);
    for (int64_t rank = 0; rank < tracer->cluster->ranks; rank++) {
        ss_group group = ss_group_on(axis, rank);
        if (group.first != rank)
            continue;
        tracer->footprint = shape_of(tracer->cluster, group);
        SS_TRY(trace_pattern(tracer, pattern, group, NULL, err));
    }
    find_busiest(tracer);
    *busy_s = tracer->footprint.shared_s;
    return SS_OK;
}
