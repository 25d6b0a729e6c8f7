#include "sim/fold/host_link.h"

#include <math.h>

int ss_trace_host_copy(ss_footprint *out, ss_cluster *cluster, int64_t rank, ss_stream stream,
                       ss_error *err)
{
    ss_direction way = stream == SS_TO_HOST_STREAM ? SS_OUT : SS_IN;
    SS_TRY_IN(ss_cluster_host_route(cluster, rank, way, err), err, "offloading");
    *out = (ss_footprint){.ranks = 1, .nodes = 1, .ranks_per_node = 1};
    for (int64_t i = 0; i < cluster->route.count; i++) {
        const ss_link *link = &cluster->links.items[cluster->route.items[i]];
        out->shared_s = fmax(out->shared_s, 1 / link->bytes_per_s);
    }
    out->busy_s[SS_PCIE_LINK] = out->shared_s;
    return SS_OK;
}

ss_price ss_host_copy_price(const ss_plan *plan, int64_t rank, double bytes,
                            const ss_footprint *footprint)
{
    const ss_constants *k = ss_device_of_rank(plan, rank)->k;
    double wire_s = bytes * footprint->shared_s;
    if (plan->comm->is_ideal)
        return (ss_price){.wire_s = wire_s};
    return (ss_price){.delay_s = k->host_copy_latency_s,
                      .wire_s = wire_s / k->host_copy_efficiency};
}
