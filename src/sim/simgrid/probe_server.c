#include "sim/simgrid/probe_server.h"

#include "base/map.h"
#include "io/json.h"
#include "io/text.h"

#include <simgrid/engine.h>
#include <simgrid/host.h>
#include <simgrid/link.h>
#include <simgrid/version.h>
#include <stdlib.h>
#include <unistd.h>
#include <xbt/dynar.h>
#include <xbt/sysdep.h>

/* Of a sum of latencies, relative to it. */
#define ROUNDING 1e-9

typedef struct {
    ss_pool *pool;
    sg_host_t *hosts;
    ss_map link_numbers;
} server;

static int compare_hosts(const void *a, const void *b)
{
    return ss_natural_compare(sg_host_get_name(*(const sg_host_t *)a),
                              sg_host_get_name(*(const sg_host_t *)b));
}

static void add_item(cJSON *list, const char *name, const double *numbers, int count)
{
    cJSON *item = cJSON_CreateDoubleArray(numbers, count);
    cJSON_InsertItemInArray(item, 0, cJSON_CreateString(name));
    cJSON_AddItemToArray(list, item);
}

/* All cores, in the host's pstate, scaled by its speed profile. */
static double flops_per_s(const_sg_host_t host)
{
    return sg_host_get_speed(host) * sg_host_core_count(host) * sg_host_get_available_speed(host);
}

static const char *inventory(server *s)
{
    cJSON *json = ss_json_own(s->pool, cJSON_CreateObject());
    cJSON *hosts = cJSON_AddArrayToObject(json, "hosts"),
          *links = cJSON_AddArrayToObject(json, "links");
    int64_t host_count = (int64_t)sg_host_count(), link_count = (int64_t)sg_link_count();
    s->hosts = sg_host_list();
    ss_sort((void *)s->hosts, host_count, sizeof(sg_host_t), compare_hosts);
    for (int64_t i = 0; i < host_count; i++)
        add_item(hosts, sg_host_get_name(s->hosts[i]), &(double){flops_per_s(s->hosts[i])}, 1);
    sg_link_t *list = sg_link_list();
    for (int64_t i = 0; i < link_count; i++) {
        double facts[] = {sg_link_get_bandwidth(list[i]), sg_link_get_latency(list[i]),
                          sg_link_is_shared(list[i])};
        add_item(links, sg_link_get_name(list[i]), facts, SS_COUNT(facts));
        ss_map_intern(s->pool, &s->link_numbers, ss_hash(0, (uintptr_t)list[i]), i);
    }
    return ss_json_print(s->pool, json);
}

/* The caller frees the array. */
static const_sg_link_t *route_links(const_sg_host_t from, const_sg_host_t to, int *count)
{
#if SIMGRID_VERSION >= 40000
    return sg_host_get_route_links(from, to, count);
#else
    xbt_dynar_t found = xbt_dynar_new(sizeof(sg_link_t), NULL);
    sg_host_get_route(from, to, found);
    *count = (int)xbt_dynar_length(found);
    const_sg_link_t *links = xbt_new0(const_sg_link_t, (size_t)*count + 1);
    for (int i = 0; i < *count; i++)
        xbt_dynar_get_cpy(found, (unsigned long)i, (void *)&links[i]);
    xbt_dynar_free(&found);
    return links;
#endif
}

static void find_route(ss_buffer *answer, const server *s, const int64_t ends[2])
{
    const_sg_host_t from = s->hosts[ends[0]], to = s->hosts[ends[1]];
    int count = 0;
    const_sg_link_t *links = route_links(from, to, &count);
    double latency_s = sg_host_get_route_latency(from, to), extra_s = latency_s;
    for (int i = 0; i < count; i++)
        extra_s -= sg_link_get_latency(links[i]);
    ss_route_header header = {count, extra_s > latency_s * ROUNDING ? extra_s : 0};
    ss_buffer_clear(answer);
    ss_append_bytes(answer, &header, sizeof header);
    for (int i = 0; i < count; i++) {
        int64_t number = ss_map_find(&s->link_numbers, ss_hash(0, (uintptr_t)links[i]));
        ss_append_bytes(answer, &number, sizeof number);
    }
    free((void *)links);
}

_Noreturn void ss_serve_platform(const ss_child *parent, const ss_engine_setup *setup)
{
    ss_error err;
    server s = {.pool = ss_pool_new()};
    if (ss_engine_start(s.pool, setup, &err) != SS_OK)
        _exit(1);
    simgrid_run(); /* with no actors; Floyd and Dijkstra zones work out their routes only now */
    const char *text = inventory(&s);
    int64_t length = (int64_t)strlen(text), ends[2];
    bool is_connected = ss_child_send(parent, &length, sizeof length) &&
                        ss_child_send(parent, text, (size_t)length);
    ss_buffer answer = ss_buffer_new(s.pool);
    while (is_connected && ss_child_receive(parent, ends, sizeof ends)) {
        find_route(&answer, &s, ends);
        is_connected = ss_child_send(parent, answer.bytes, (size_t)answer.length);
    }
    _exit(0);
}
