#include "sim/simgrid/probe.h"

#include "io/file.h"
#include "io/text.h"
#include "platform/xml/hosts.h"
#include "sim/simgrid/probe_server.h"

/* SimGrid takes a bare 400 for bytes per second, and gives a Wi-Fi link the rate 1 or less. */
#define LEAST_BYTES_PER_S 1e4
#define UNLIMITED_BYTES_PER_S 1e30

typedef struct {
    ss_routing routing;
    const char *label;
    ss_child server;
    FILE *log;
    ss_xml_facts facts;
    ss_map route_start, delay_links;
    ss_integers routes; /* each a count and so many links */
} probe;

static void release_probe(void *object)
{
    probe *p = object;
    ss_child_stop(&p->server);
}

/* A latency that belongs to no link, as between Vivaldi coordinates, gets a link of its own. */
static int64_t delay_link(probe *p, double latency_s)
{
    ss_pool *pool = p->routing.pool;
    int64_t link =
        ss_map_intern(pool, &p->delay_links, ss_hash_real(0, latency_s), p->facts.wires.count);
    if (link == p->facts.wires.count) {
        SS_PUSH(pool, p->facts.wires, (ss_wire){UNLIMITED_BYTES_PER_S, latency_s, false});
        SS_PUSH(pool, p->facts.wire_names, "distance");
    }
    return link;
}

static bool ask_route(probe *p, int64_t from, int64_t to)
{
    int64_t ends[] = {from, to};
    ss_route_header header;
    ss_integers *routes = &p->routes;
    if (!ss_child_send(&p->server, ends, sizeof ends) ||
        !ss_child_receive(&p->server, &header, sizeof header) || header.links == 0)
        return false;
    int64_t has_delay = header.extra_latency_s > 0, count = header.links + has_delay;
    SS_PUSH(p->routing.pool, *routes, count);
    routes->items = ss_reserve(p->routing.pool, routes->items, &routes->capacity,
                               routes->count + count, sizeof count);
    int64_t *links = routes->items + routes->count;
    routes->count += count;
    if (!ss_child_receive(&p->server, links + has_delay, (size_t)header.links * sizeof count))
        return false;
    if (has_delay) { /* second, since the first link and the last are taken for the NICs */
        links[0] = links[1];
        links[1] = delay_link(p, header.extra_latency_s);
    }
    return true;
}

static int route(ss_routing *self, ss_integers *links, int64_t from, int64_t to, ss_error *err)
{
    probe *p = (probe *)self;
    uint64_t key = SS_HASH_OF(from, to);
    int64_t start = ss_map_find(&p->route_start, key);
    if (start < 0) {
        start = p->routes.count;
        if (!ask_route(p, from, to))
            return ss_invalid(
                err, "%s: there is no route from host %.80s to host %.80s; add a <route>", p->label,
                p->facts.hosts.items[from].name, p->facts.hosts.items[to].name);
        ss_map_intern(self->pool, &p->route_start, key, start);
    }
    for (int64_t i = 1; i <= p->routes.items[start]; i++) {
        int64_t link = p->routes.items[start + i];
        if (link < 0)
            return ss_invalid(err,
                              "%s: the route from host %.80s has a link that SimGrid does not list",
                              p->label, p->facts.hosts.items[from].name);
        ss_wire found = p->facts.wires.items[link];
        if (!(found.bytes_per_s >= LEAST_BYTES_PER_S) || !(found.latency_s >= 0))
            return ss_invalid(
                err,
                "%s: link %.80s needs one bandwidth of 10kBps or more, with its unit, "
                "and a latency of 0 or more",
                p->label, p->facts.wire_names.items[link]);
        SS_PUSH(self->pool, *links, link);
    }
    return SS_OK;
}

static ss_wire wire(const ss_routing *self, int64_t link)
{
    return ((const probe *)self)->facts.wires.items[link];
}

static const char *name(const ss_routing *self, int64_t link)
{
    return ((const probe *)self)->facts.wire_names.items[link];
}

/* Makes one message of what SimGrid printed before it gave up. */
static int refuse_xml(const probe *p, ss_error *err)
{
    char log[4096] = "";
    rewind(p->log);
    log[fread(log, 1, sizeof log - 1, p->log)] = '\0';
    if (strstr(log, "bad_alloc") != NULL)
        return ss_failed(err, "%s: this computer has too little memory for SimGrid to load it",
                         p->label);
    char *reason = strstr(log, "/dev/fd/"), *rest = log;
    const char *where = "";
    if (reason != NULL && strchr(reason, ':') != NULL) {
        reason = strchr(reason, ':') + 1;
        where = "line ";
    } else {
        reason = ss_next_line(&rest);
        while (reason != NULL && strstr(reason, "] ") != NULL)
            reason = strstr(reason, "] ") + 2;
    }
    if (reason == NULL)
        return ss_invalid(err, "%s: SimGrid cannot load this platform", p->label);
    reason[strcspn(reason, "\n")] = '\0';
    if (ss_starts_with(reason, "Uncaught exception") && strstr(reason, ": ") != NULL)
        reason = strstr(reason, ": ") + 2;
    const char *hint = ss_ends_with(reason, "number:")  ? " each <link> needs a latency too"
                       : ss_ends_with(reason, " twice") ? "; each profile needs a file of its own"
                                                        : "";
    return ss_invalid(err, "%s: SimGrid cannot load this platform: %s%.300s%s", p->label, where,
                      reason, hint);
}

static int start_server(const cJSON **inventory, probe *p, const char *xml, const char *folder,
                        ss_error *err)
{
    ss_pool *pool = p->routing.pool;
    SS_TRY(ss_unnamed_file(&p->log, pool, err));
    ss_pool_adopt(pool, p, release_probe);
    if (ss_engine_has_started()) /* the server needs one of its own */
        ss_child_start_over();
    SS_TRY(ss_child_fork(&p->server, err));
    if (p->server.pid == 0)
        ss_serve_platform(&p->server, &(ss_engine_setup){xml, folder, 1e-9, p->log});
    int64_t length = 0;
    if (!ss_child_receive(&p->server, &length, sizeof length))
        return refuse_xml(p, err);
    char *text = SS_NEW(pool, char, length + 1);
    if (!ss_child_receive(&p->server, text, (size_t)length))
        return refuse_xml(p, err);
    *inventory = ss_json_own(pool, cJSON_Parse(text));
    return SS_OK;
}

static double number_at(const cJSON *item, int index)
{
    return cJSON_GetNumberValue(cJSON_GetArrayItem(item, index));
}

static int read_inventory(probe *p, const cJSON *inventory, ss_error *err)
{
    ss_pool *pool = p->routing.pool;
    SS_JSON_EACH (host, ss_json_get(inventory, "hosts")) {
        const char *id = host->child->valuestring;
        if (!(number_at(host, 1) > 0))
            return ss_invalid(err, "%s: host %.80s needs a speed above 0", p->label, id);
        SS_PUSH(pool, p->facts.hosts,
                (ss_xml_host){id, ss_xml_scope_of(&p->facts.survey, id), number_at(host, 1)});
    }
    if (p->facts.hosts.count == 0)
        return ss_invalid(err, "%s: the platform has no <host>; each one is a GPU", p->label);
    SS_JSON_EACH (link, ss_json_get(inventory, "links")) {
        SS_PUSH(pool, p->facts.wire_names, link->child->valuestring);
        SS_PUSH(pool, p->facts.wires,
                (ss_wire){number_at(link, 1), number_at(link, 2), number_at(link, 3) != 0});
    }
    return SS_OK;
}

int ss_probe_platform(ss_hosts *out, ss_scenario *scenario, ss_error *err)
{
    const ss_source *source = scenario->platform_source;
    probe *p = SS_NEW(scenario->pool, probe, 1);
    p->routing = (ss_routing){route, wire, name, scenario->pool};
    p->label = source->label;
    ss_xml_survey *survey = &p->facts.survey;
    SS_TRY(ss_xml_scan(survey, scenario->pool, source, err));
    for (int64_t i = 0; i < survey->notes.count; i++)
        ss_note(scenario, survey->notes.items[i]);
    const cJSON *inventory = NULL;
    SS_TRY(start_server(&inventory, p, survey->loadable, source->folder, err));
    SS_TRY(read_inventory(p, inventory, err));
    SS_TRY_IN(ss_xml_read_hosts(out, scenario, &p->facts, err), err, "%s", p->label);
    out->routing = &p->routing;
    return SS_OK;
}
