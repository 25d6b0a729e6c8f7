#include "sim/probe.h"

#include "base/file.h"
#include "base/text.h"
#include "sim/probe_server.h"

#include <math.h>

/* An H100's, for hosts that say nothing but their speed. */
#define USUAL_BYTES_PER_FLOP (3350e9 / 989e12)
#define UNLIMITED_BYTES 1e18
/* SimGrid takes a bare 400 for bytes per second, and gives a Wi-Fi link the rate 1 or less. */
#define LEAST_BYTES_PER_S 1e4

typedef struct {
    ss_network network;
    const char *label;
    ss_child server;
    FILE *log;
    ss_texts host_names, link_names;
    SS_VECTOR(ss_wire) wires;
    ss_map route_start;
    ss_integers routes; /* each a count and so many links */
} probe;

static void release_probe(void *object)
{
    probe *p = object;
    ss_child_stop(&p->server);
}

static bool ask_route(probe *p, int64_t from, int64_t to)
{
    int64_t ends[] = {from, to}, count = 0;
    ss_integers *routes = &p->routes;
    if (!ss_child_send(&p->server, ends, sizeof ends) ||
        !ss_child_receive(&p->server, &count, sizeof count))
        return false;
    SS_PUSH(p->network.pool, *routes, count);
    routes->items = ss_reserve(p->network.pool, routes->items, &routes->capacity,
                               routes->count + count, sizeof count);
    routes->count += count;
    return count > 0 && ss_child_receive(&p->server, routes->items + routes->count - count,
                                         (size_t)count * sizeof count);
}

static int route(ss_network *self, ss_integers *links, int64_t from, int64_t to, ss_error *err)
{
    probe *p = (probe *)self;
    uint64_t key = SS_HASH_OF(from, to);
    int64_t start = ss_map_find(&p->route_start, key);
    if (start < 0) {
        start = p->routes.count;
        if (!ask_route(p, from, to))
            return ss_invalid(err,
                              "%s: there is no route from host %.80s to host %.80s; add a <route>",
                              p->label, p->host_names.items[from], p->host_names.items[to]);
        ss_map_intern(self->pool, &p->route_start, key, start);
    }
    for (int64_t i = 1; i <= p->routes.items[start]; i++) {
        int64_t link = p->routes.items[start + i];
        if (link < 0)
            return ss_invalid(err,
                              "%s: the route from host %.80s has a link that SimGrid does not list",
                              p->label, p->host_names.items[from]);
        ss_wire found = p->wires.items[link];
        if (!(found.bytes_per_s >= LEAST_BYTES_PER_S) || !(found.latency_s >= 0))
            return ss_invalid(
                err,
                "%s: link %.80s needs one bandwidth of 10kBps or more, with its unit, "
                "and a latency of 0 or more",
                p->label, p->link_names.items[link]);
        SS_PUSH(self->pool, *links, link);
    }
    return SS_OK;
}

static ss_wire wire(const ss_network *self, int64_t link)
{
    return ((const probe *)self)->wires.items[link];
}

static const char *name(const ss_network *self, int64_t link)
{
    return ((const probe *)self)->link_names.items[link];
}

/* Makes one message of what SimGrid printed before it gave up. */
static int refuse_xml(const probe *p, ss_error *err)
{
    char log[4096] = "";
    rewind(p->log);
    log[fread(log, 1, sizeof log - 1, p->log)] = '\0';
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
    const char *hint = ss_ends_with(reason, "number:") ? " each <link> needs a latency too" : "";
    return ss_invalid(err, "%s: SimGrid cannot load this platform: %s%.300s%s", p->label, where,
                      reason, hint);
}

static int start_server(const cJSON **inventory, probe *p, const ss_source *source, ss_error *err)
{
    ss_pool *pool = p->network.pool;
    SS_TRY(ss_unnamed_file(&p->log, pool, err));
    ss_pool_adopt(pool, p, release_probe);
    SS_TRY(ss_child_fork(&p->server, err));
    if (p->server.pid == 0)
        ss_serve_platform(&p->server,
                          &(ss_engine_setup){source->xml, source->folder, 1e-9, p->log});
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

static int read_hosts(ss_hosts *out, double *fastest, probe *p, const cJSON *inventory,
                      ss_error *err)
{
    ss_pool *pool = p->network.pool;
    ss_reals speeds = {0};
    SS_JSON_EACH (host, ss_json_get(inventory, "hosts")) {
        if (!(number_at(host, 1) > 0))
            return ss_invalid(err, "%s: host %.80s needs a speed above 0", p->label,
                              host->child->valuestring);
        SS_PUSH(pool, p->host_names, host->child->valuestring);
        SS_PUSH(pool, speeds, number_at(host, 1));
        *fastest = fmax(*fastest, number_at(host, 1));
    }
    if (speeds.count == 0)
        return ss_invalid(err, "%s: the platform has no <host>; each one is a GPU", p->label);
    for (int64_t i = 0; i < speeds.count; i++)
        speeds.items[i] /= *fastest;
    SS_JSON_EACH (link, ss_json_get(inventory, "links")) {
        SS_PUSH(pool, p->link_names, link->child->valuestring);
        SS_PUSH(pool, p->wires,
                (ss_wire){number_at(link, 1), number_at(link, 2), number_at(link, 3) != 0});
    }
    *out = (ss_hosts){&p->network, speeds.count, speeds.items};
    return SS_OK;
}

static void assume_the_rest(ss_scenario *scenario)
{
    if (ss_value(scenario, SS_KEY_LINKS) == NULL)
        ss_derive(scenario, SS_KEY_GPUS_PER_NODE, 1);
    if (scenario->workload == SS_COLLECTIVE)
        return;
    if (ss_value(scenario, SS_KEY_GPU_MEMORY_BANDWIDTH) == NULL) {
        ss_derive(scenario, SS_KEY_GPU_MEMORY_BANDWIDTH,
                  USUAL_BYTES_PER_FLOP * ss_real(scenario, SS_KEY_GPU_FLOPS));
        ss_note(scenario,
                "the XML has no prop simshard.gpu, so memory is as fast per FLOP as an H100's");
    }
    if (ss_value(scenario, SS_KEY_GPU_MEMORY) == NULL) {
        ss_derive(scenario, SS_KEY_GPU_MEMORY, UNLIMITED_BYTES);
        ss_note(scenario, "the XML gives no memory size, so everything fits");
    }
}

static int apply_props(ss_scenario *scenario, const cJSON *props, double flops_per_s, ss_error *err)
{
    ss_origin origin = {SS_LAYER_FILE, ""};
    ss_slot base = scenario->slots[SS_KEY_PLATFORM];
    const ss_source *source = scenario->platform_source;
    scenario->slots[SS_KEY_PLATFORM] = (ss_slot){0};
    scenario->platform_source = NULL;
    SS_JSON_EACH (prop, props) {
        cJSON *value;
        SS_TRY(ss_json_or_text(&value, scenario->pool, prop->valuestring, err));
        SS_TRY(ss_scenario_set(scenario, prop->string, value, origin, err));
    }
    scenario->slots[SS_KEY_GPU_FLOPS] =
        (ss_slot){ss_json_own(scenario->pool, cJSON_CreateNumber(flops_per_s)), origin};
    SS_TRY(ss_scenario_resolve_platform(scenario, err));
    scenario->slots[SS_KEY_PLATFORM] = base;
    scenario->platform_source = source;
    assume_the_rest(scenario);
    return SS_OK;
}

int ss_probe_platform(ss_hosts *out, ss_scenario *scenario, ss_error *err)
{
    probe *p = SS_NEW(scenario->pool, probe, 1);
    p->network = (ss_network){route, wire, name, scenario->pool};
    p->label = scenario->platform_source->label;
    const cJSON *inventory = NULL;
    double fastest = 0;
    SS_TRY(start_server(&inventory, p, scenario->platform_source, err));
    SS_TRY(read_hosts(out, &fastest, p, inventory, err));
    SS_TRY_IN(apply_props(scenario, ss_json_get(inventory, "props"), fastest, err), err,
              "%s: <prop>", p->label);
    return SS_OK;
}
