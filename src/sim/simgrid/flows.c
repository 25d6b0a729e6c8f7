/*
 * Each flow has a host whose route to itself lists the flow's links. The actor that runs a transfer
 * moves there and mails itself, so a flow needs no actors of its own.
 */
#include "sim/simgrid/flows.h"

#include "platform/xml/export.h"
#include "sim/simgrid/engine.h"

#include <inttypes.h>
#include <math.h>
#include <simgrid/actor.h>
#include <simgrid/comm.h>
#include <simgrid/host.h>
#include <simgrid/mailbox.h>
#include <stdlib.h>

/* A zone's routing table is square. */
enum { FLOWS_PER_ZONE = 64 };

/* Far enough above the rounding of the clock, which SimGrid needs in order to see an event end. */
#define RELATIVE_PRECISION 1e-13

typedef struct ss_flow_site {
    sg_host_t host;
    sg_mailbox_t mailbox;
} site;

static void write_links(ss_buffer *xml, const ss_folded *folded, int part, double scale)
{
    for (int64_t link = 0; link < folded->link_bytes_per_s.count; link++)
        ss_appendf(xml, "<link id=\"l%d.%" PRId64 "\" bandwidth=\"%.17gBps\" latency=\"0s\"/>\n",
                   part, link, folded->link_bytes_per_s.items[link] * scale);
    /* A private link caps each flow at its uncontended rate, however its weights were rounded. */
    for (int64_t flow = 0; flow < folded->flows.count; flow++)
        ss_appendf(xml,
                   "<link id=\"p%d.%" PRId64 "\" bandwidth=\"%.17gBps\" latency=\"0s\" "
                   "sharing_policy=\"FATPIPE\"/>\n",
                   part, flow, fmax(1, folded->flows.items[flow].bytes_per_s) * scale);
}

static void write_route(ss_buffer *xml, const ss_flow_class *class, int part, int64_t flow,
                        int64_t host)
{
    ss_appendf(xml,
               "<route src=\"%" PRId64 "\" dst=\"%" PRId64
               "\" symmetrical=\"NO\"><link_ctn id=\"p%d.%" PRId64 "\"/>",
               host, host, part, flow);
    for (int64_t i = 0; i < class->route.count; i++)
        for (int32_t times = 0; times < class->route.items[i].times; times++)
            ss_appendf(xml, "<link_ctn id=\"l%d.%d\"/>", part, class->route.items[i].link);
    ss_append(xml, "</route>\n");
}

static void write_flows(ss_buffer *xml, const ss_folded *folded, int part, int64_t first_host)
{
    for (int64_t start = 0; start < folded->flows.count; start += FLOWS_PER_ZONE) {
        int64_t end = start + FLOWS_PER_ZONE < folded->flows.count ? start + FLOWS_PER_ZONE
                                                                   : folded->flows.count;
        ss_appendf(xml, "<zone id=\"z%" PRId64 "\" routing=\"Full\">\n", first_host + start);
        for (int64_t flow = start; flow < end; flow++)
            ss_appendf(xml, "<host id=\"%" PRId64 "\" speed=\"1f\"/>\n", first_host + flow);
        for (int64_t flow = start; flow < end; flow++)
            write_route(xml, &folded->flows.items[flow], part, flow, first_host + flow);
        ss_append(xml, "</zone>\n");
    }
}

/* A power of two that makes the largest flow about 2^60 of SimGrid's bytes. */
static double scale_for(const ss_folded *parts, int part_count)
{
    double largest = 1;
    for (const ss_folded *folded = parts; folded < parts + part_count; folded++)
        for (int64_t i = 0; i < folded->prices.count; i++) {
            const ss_priced *price = &folded->prices.items[i];
            largest = fmax(largest, price->wire_s * folded->flows.items[price->flow].bytes_per_s);
        }
    return exp2(60 - ceil(log2(largest)));
}

static void find_hosts(ss_flows *flows, ss_pool *pool, int64_t count)
{
    flows->sites = SS_NEW(pool, site, count + 1);
    sg_host_t *all = sg_host_list();
    for (int64_t i = 0; i <= count; i++) {
        long number = strtol(sg_host_get_name(all[i]), NULL, 10);
        flows->sites[number] = (site){all[i], sg_mailbox_by_name(sg_host_get_name(all[i]))};
    }
    free((void *)all);
    flows->home = flows->sites[count].host;
}

int ss_flows_start(ss_flows *out, ss_pool *pool, const ss_folded *parts, int part_count,
                   double longest_s, ss_error *err)
{
    *out = (ss_flows){.byte_scale = scale_for(parts, part_count),
                      .precision_s = fmax(longest_s, 1e-12) * RELATIVE_PRECISION};
    ss_buffer xml = ss_buffer_new(pool);
    int64_t count = 0;
    ss_append(&xml, SS_XML_HEADER
              "<zone id=\"run\" routing=\"Full\">\n<zone id=\"links\" routing=\"Full\">\n");
    for (int part = 0; part < part_count; part++) {
        write_links(&xml, &parts[part], part, out->byte_scale);
        out->first_flow[part] = count;
        count += parts[part].flows.count;
    }
    ss_appendf(&xml, "<host id=\"%" PRId64 "\" speed=\"1f\"/>\n</zone>\n", count);
    for (int part = 0; part < part_count; part++)
        write_flows(&xml, &parts[part], part, out->first_flow[part]);
    ss_append(&xml, "</zone>\n</platform>\n");
    SS_TRY(ss_engine_start(
        pool, &(ss_engine_setup){.xml = xml.bytes, .precision_s = out->precision_s}, err));
    find_hosts(out, pool, count);
    return SS_OK;
}

void ss_flow_run(const ss_flows *flows, int part, int32_t flow, double bytes)
{
    int64_t index = flows->first_flow[part] + flow;
    sg_mailbox_t mailbox = flows->sites[index].mailbox;
    if (sg_host_self() != flows->sites[index].host)
        sg_actor_set_host(sg_actor_self(), flows->sites[index].host);
    sg_comm_detach(sg_mailbox_put_init(mailbox, mailbox, lround(bytes * flows->byte_scale)), NULL);
    sg_mailbox_get(mailbox);
}
