#include "links.h"

#include "io/text.h"

const char *route_text(const ss_cluster *cluster)
{
    ss_buffer text = ss_buffer_new(pool);
    for (int64_t i = 0; i < cluster->route.count; i++) {
        ss_separate(&text, ", ");
        ss_appendf(&text, "%s %g", ss_cluster_link_name(cluster, cluster->route.items[i]),
                   cluster->links.items[cluster->route.items[i]].bytes_per_s / 1e9);
    }
    return text.bytes;
}

const char *route_of(const ss_plan *plan, int64_t from, int64_t to)
{
    REQUIRE_OK(ss_cluster_route(plan->cluster, from, to, &error));
    return route_text(plan->cluster);
}

const ss_tracer *trace(const ss_plan *plan, ss_pattern pattern, ss_group group)
{
    REQUIRE_OK(ss_trace(&plan->comm->tracer, pattern, group, NULL, &error));
    return &plan->comm->tracer;
}

double load_on(const ss_tracer *tracer, const char *name)
{
    for (int64_t link = 0; link < tracer->loads.count; link++)
        if (ss_equal(ss_cluster_link_name(tracer->cluster, link), name))
            return tracer->loads.items[link];
    return 0;
}
