/*
 * Each route belongs to a host, and leads to that host itself. The actor that runs a transfer moves
 * there and mails itself, so a flow needs no actors of its own.
 */
#include "sim/simgrid/flows.h"

#include "base/checked.h"
#include "base/child.h"
#include "platform/xml/export.h"
#include "sim/simgrid/engine.h"

#include <inttypes.h>
#include <math.h>
#include <simgrid/actor.h>
#include <simgrid/comm.h>
#include <simgrid/host.h>
#include <simgrid/link.h>
#include <simgrid/mailbox.h>
#include <stdlib.h>

/* A zone's routing table is square. */
enum { ROUTES_PER_ZONE = 64 };

/* The longest time has so many ticks, and an engine's clock has room for thousands of those. */
#define TICKS 0x1p40

typedef struct {
    sg_host_t host;
    sg_mailbox_t mailbox;
} site;

/* What this process's engine has loaded. The last site is the home. */
static struct {
    uint64_t routes_hash;
    int64_t routes;
    site *sites;
    sg_link_t *links; /* those of the network, and then one for each route */
} loaded;

static uint64_t hash_routes(const ss_flow_network *network)
{
    uint64_t hash = ss_hash_int(0, network->link_bytes_per_s.count);
    for (int64_t route = 0; route < network->routes.count; route++) {
        const ss_crossings *crossings = &network->routes.items[route].crossings;
        hash = ss_hash_words(ss_hash_int(hash, crossings->count), crossings->items,
                             (size_t)crossings->count * sizeof *crossings->items);
    }
    return hash;
}

/* A private link caps each flow at its uncontended rate, however its weights were rounded. */
static void write_route(ss_buffer *xml, const ss_flow_network *network, int64_t route)
{
    const ss_crossings *crossings = &network->routes.items[route].crossings;
    ss_appendf(xml,
               "<route src=\"%" PRId64 "\" dst=\"%" PRId64
               "\" symmetrical=\"NO\"><link_ctn id=\"%" PRId64 "\"/>",
               route, route, network->link_bytes_per_s.count + route);
    for (int64_t i = 0; i < crossings->count; i++)
        for (int32_t times = 0; times < crossings->items[i].times; times++)
            ss_appendf(xml, "<link_ctn id=\"%d\"/>", crossings->items[i].link);
    ss_append(xml, "</route>\n");
}

static const char *platform_of(ss_pool *pool, const ss_flow_network *network)
{
    int64_t links = network->link_bytes_per_s.count, routes = network->routes.count;
    ss_buffer xml = ss_buffer_new(pool);
    ss_append(&xml, SS_XML_HEADER
              "<zone id=\"run\" routing=\"Full\">\n<zone id=\"links\" routing=\"Full\">\n");
    for (int64_t link = 0; link < links + routes; link++)
        ss_appendf(&xml, "<link id=\"%" PRId64 "\" bandwidth=\"1Bps\" latency=\"0s\"%s/>\n", link,
                   link < links ? "" : " sharing_policy=\"FATPIPE\"");
    ss_appendf(&xml, "<host id=\"%" PRId64 "\" speed=\"1f\"/>\n</zone>\n", routes);
    for (int64_t start = 0; start < routes; start += ROUTES_PER_ZONE) {
        int64_t end = ss_min(routes, start + ROUTES_PER_ZONE);
        ss_appendf(&xml, "<zone id=\"z%" PRId64 "\" routing=\"Full\">\n", start);
        for (int64_t route = start; route < end; route++)
            ss_appendf(&xml, "<host id=\"%" PRId64 "\" speed=\"1f\"/>\n", route);
        for (int64_t route = start; route < end; route++)
            write_route(&xml, network, route);
        ss_append(&xml, "</zone>\n");
    }
    ss_append(&xml, "</zone>\n</platform>\n");
    return xml.bytes;
}

/* What it finds lasts as long as the engine, and so has a pool that is never freed. */
static void find_parts(const ss_flow_network *network)
{
    static ss_pool *pool;
    pool = ss_pool_new();
    int64_t links = network->link_bytes_per_s.count + network->routes.count;
    loaded.routes_hash = hash_routes(network);
    loaded.routes = network->routes.count;
    loaded.sites = SS_NEW(pool, site, loaded.routes + 1);
    loaded.links = SS_NEW(pool, sg_link_t, links);
    sg_host_t *hosts = sg_host_list();
    for (int64_t i = 0; i <= loaded.routes; i++) {
        const char *name = sg_host_get_name(hosts[i]);
        loaded.sites[strtol(name, NULL, 10)] = (site){hosts[i], sg_mailbox_by_name(name)};
    }
    free((void *)hosts);
    for (int64_t link = 0; link < links; link++)
        loaded.links[link] = sg_link_by_name(ss_format(pool, "%" PRId64, link));
}

int ss_flows_start(ss_flows *out, const ss_flow_network *network, double longest_s, ss_error *err)
{
    /* Powers of two, so that scaling rounds nothing. The largest flow has about 2^60 bytes. */
    *out = (ss_flows){network, exp2(ceil(log2(fmax(longest_s, 1e-12)))) / TICKS,
                      exp2(60 - ceil(log2(fmax(network->largest_bytes, 1)))),
                      .has_own_engine = !ss_engine_has_started()};
    if (!out->has_own_engine)
        return SS_OK;
    ss_pool *scratch = ss_pool_new();
    int status = ss_engine_start(
        scratch, &(ss_engine_setup){.xml = platform_of(scratch, network), .precision_s = 0.25},
        err);
    ss_pool_free(scratch);
    if (status == SS_OK)
        find_parts(network);
    return status;
}

void ss_want_new_platform(void)
{
    if (loaded.sites != NULL)
        ss_child_start_over();
}

void *ss_home_host(void)
{
    return loaded.sites[loaded.routes].host;
}

/* Each call lets other actors run. One that comes here meanwhile helps, so as not to send early. */
static void set_rates(ss_flows *flows)
{
    const ss_flow_network *network = flows->network;
    int64_t links = network->link_bytes_per_s.count;
    if (flows->rates_set == 0 && hash_routes(network) != loaded.routes_hash)
        ss_child_start_over();
    while (flows->rates_set < links + network->routes.count) {
        int64_t link = flows->rates_set++;
        double bytes_per_s = link < links ? network->link_bytes_per_s.items[link]
                                          : network->routes.items[link - links].bytes_per_s;
        sg_link_set_bandwidth(loaded.links[link], bytes_per_s * flows->byte_scale * flows->tick_s);
    }
}

void ss_flow_run(ss_flows *flows, int64_t route, double bytes)
{
    set_rates(flows);
    const site *own = &loaded.sites[route];
    if (sg_host_self() != own->host)
        sg_actor_set_host(sg_actor_self(), own->host);
    sg_comm_detach(
        sg_mailbox_put_init(own->mailbox, own->mailbox, lround(bytes * flows->byte_scale)), NULL);
    sg_mailbox_get(own->mailbox);
}
