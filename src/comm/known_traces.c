/*
 * On a uniform cluster, a group that lies some whole nodes further on loads the same wires of those
 * nodes. So each shape of group is traced once, and the others get a moved copy.
 */
#include "comm/traffic.h"

typedef struct {
    ss_link link; /* its wire counts from the first of the group's first node */
    double bytes;
} known_load;

typedef struct ss_known_trace {
    ss_footprint footprint;
    known_load *loads;
    int64_t count;
} known_trace;

/* In a window, a group's place in its block decides which members are kept. */
static uint64_t shape_of(const ss_tracer *tracer, ss_pattern pattern, ss_group group)
{
    ss_window window = tracer->window;
    int64_t period =
        window.kept < window.block ? window.block : tracer->cluster->most_ranks_per_node;
    return SS_HASH_OF(pattern, group.first % period, group.stride, group.count, window.kept,
                      window.block);
}

static int64_t first_wire_of(const ss_tracer *tracer, ss_group group)
{
    return ss_number_at(ss_cluster_place(tracer->cluster, group.first), SS_WIRES, 0);
}

bool ss_recall_trace(ss_tracer *tracer, ss_pattern pattern, ss_group group)
{
    int64_t index = ss_map_find(&tracer->known_index, shape_of(tracer, pattern, group));
    if (index < 0)
        return false;
    const known_trace *known = tracer->known.items[index];
    ss_cluster *cluster = tracer->cluster;
    int64_t first_wire = first_wire_of(tracer, group);
    for (const known_load *load = known->loads; load < known->loads + known->count; load++) {
        int64_t wire = first_wire + load->link.wire;
        int64_t link = load->link.is_nic ? ss_cluster_nic_link(cluster, wire)
                                         : ss_cluster_link(cluster, wire, load->link.kind);
        ss_trace_load(tracer, link, load->bytes);
    }
    tracer->footprint = known->footprint;
    return true;
}

void ss_remember_trace(ss_tracer *tracer, ss_pattern pattern, ss_group group)
{
    ss_pool *pool = tracer->cluster->pool;
    known_trace *known = SS_NEW(pool, known_trace, 1);
    *known = (known_trace){tracer->footprint, SS_NEW(pool, known_load, tracer->touched.count),
                           tracer->touched.count};
    int64_t first_wire = first_wire_of(tracer, group);
    for (int64_t i = 0; i < known->count; i++) {
        int64_t link = tracer->touched.items[i];
        known->loads[i] =
            (known_load){tracer->cluster->links.items[link], tracer->loads.items[link]};
        known->loads[i].link.wire -= (int32_t)first_wire;
    }
    ss_map_intern(pool, &tracer->known_index, shape_of(tracer, pattern, group),
                  tracer->known.count);
    SS_PUSH(pool, tracer->known, known);
}
