#include "sim/probe_server.h"

#include "base/text.h"
#include "platform/xml.h"

#include <simgrid/engine.h>
#include <simgrid/host.h>
#include <simgrid/link.h>
#include <simgrid/zone.h>
#include <unistd.h>
#include <xbt/dynar.h>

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

/* On the outermost zone, or else on the first host. */
static void add_props(cJSON *props, const server *s)
{
    for (ss_key key = 0; key < SS_KEY_COUNT; key++) {
        if (key == SS_KEY_PLATFORM || !ss_key_is_in(key, "platform"))
            continue;
        const char *id =
            ss_format(s->pool, SS_XML_PROP_PREFIX "%s", ss_keys[key].path + sizeof "platform");
        const char *value = sg_zone_get_property_value(sg_zone_get_root(), id);
        if (value == NULL)
            value = sg_host_get_property_value(s->hosts[0], id);
        if (value != NULL)
            cJSON_AddStringToObject(props, ss_keys[key].path, value);
    }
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
        add_item(hosts, sg_host_get_name(s->hosts[i]),
                 &(double){sg_host_get_speed(s->hosts[i]) * sg_host_core_count(s->hosts[i])}, 1);
    sg_link_t *list = sg_link_list();
    for (int64_t i = 0; i < link_count; i++) {
        double facts[] = {sg_link_get_bandwidth(list[i]), sg_link_get_latency(list[i]),
                          sg_link_is_shared(list[i])};
        add_item(links, sg_link_get_name(list[i]), facts, SS_COUNT(facts));
        ss_map_intern(s->pool, &s->link_numbers, ss_hash(0, (uintptr_t)list[i]), i);
    }
    if (host_count > 0)
        add_props(cJSON_AddObjectToObject(json, "props"), s);
    return ss_json_print(s->pool, json);
}

static void find_route(ss_integers *answer, server *s, const int64_t ends[2])
{
    xbt_dynar_t links = xbt_dynar_new(sizeof(sg_link_t), NULL);
    sg_host_get_route(s->hosts[ends[0]], s->hosts[ends[1]], links);
    answer->count = 0;
    SS_PUSH(s->pool, *answer, (int64_t)xbt_dynar_length(links));
    for (unsigned long i = 0; i < xbt_dynar_length(links); i++) {
        sg_link_t link;
        xbt_dynar_get_cpy(links, i, (void *)&link);
        SS_PUSH(s->pool, *answer, ss_map_find(&s->link_numbers, ss_hash(0, (uintptr_t)link)));
    }
    xbt_dynar_free(&links);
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
    ss_integers answer = {0};
    while (is_connected && ss_child_receive(parent, ends, sizeof ends)) {
        find_route(&answer, &s, ends);
        is_connected =
            ss_child_send(parent, answer.items, (size_t)answer.count * sizeof *answer.items);
    }
    _exit(0);
}
