#include "platform/xml/hosts.h"

#include "io/text.h"

#include <inttypes.h>
#include <math.h>

/* An H100's, for hosts that say nothing but their speed. */
#define USUAL_BYTES_PER_FLOP (3350e9 / 989e12)
#define UNLIMITED_BYTES 1e18

enum { MOST_KINDS = 1024 };

typedef struct {
    int64_t scope; /* of its first host */
    ss_scenario *keys;
    double fastest_flops_per_s, peak_flops_per_s;
    ss_node_type type;
} kind;

typedef struct {
    ss_scenario *scenario;
    const ss_xml_facts *facts;
    SS_VECTOR(kind) kinds;
    int64_t *kind_of; /* per host */
} reader;

/* Of each scope: its node keys and those around it, and a description that stands beside them. */
static uint64_t *hash_scopes(ss_pool *pool, const ss_xml_survey *survey)
{
    uint64_t *hashes = SS_NEW(pool, uint64_t, survey->scopes.count);
    for (int64_t at = 0; at < survey->scopes.count; at++) {
        const ss_xml_scope *scope = &survey->scopes.items[at];
        uint64_t outer = scope->parent < 0 ? 0 : hashes[scope->parent];
        uint64_t own = ss_hash_int(outer, scope->depth);
        bool has_node_key = false;
        for (int64_t i = scope->last_prop; i >= 0; i = survey->props.items[i].earlier) {
            const ss_xml_prop *prop = &survey->props.items[i];
            own = ss_hash_text(ss_hash(own, prop->key), prop->value);
            has_node_key = has_node_key || ss_is_node_key(prop->key);
        }
        hashes[at] = has_node_key ? own : outer;
    }
    return hashes;
}

static int sort_hosts(reader *r, ss_error *err)
{
    ss_pool *pool = r->scenario->pool;
    const uint64_t *hashes = hash_scopes(pool, &r->facts->survey);
    ss_map kind_index = {0};
    r->kinds.items = ss_reserve(pool, NULL, &r->kinds.capacity, 1, sizeof(kind));
    r->kind_of = SS_NEW(pool, int64_t, r->facts->hosts.count);
    for (int64_t i = 0; i < r->facts->hosts.count; i++) {
        const ss_xml_host *host = &r->facts->hosts.items[i];
        uint64_t key = ss_hash(0, host->scope < 0 ? 0 : hashes[host->scope]);
        int64_t index = r->kind_of[i] = ss_map_intern(pool, &kind_index, key, r->kinds.count);
        if (index == MOST_KINDS)
            return ss_invalid(err,
                              "the hosts have more than the limit of %d different sets of props",
                              MOST_KINDS);
        if (index == r->kinds.count) {
            kind added = {.scope = host->scope};
            SS_TRY(ss_xml_keys_of(&added.keys, r->scenario, r->facts, host->scope, err));
            SS_PUSH(pool, r->kinds, added);
        }
        kind *own = &r->kinds.items[index];
        own->fastest_flops_per_s = fmax(own->fastest_flops_per_s, host->flops_per_s);
    }
    return SS_OK;
}

static bool has_same_value(const kind *a, const kind *b, ss_key key)
{
    const cJSON *one = ss_value(a->keys, key), *other = ss_value(b->keys, key);
    return one == other || cJSON_Compare(one, other, true);
}

/* Among hosts whose props give them equal rates, the fastest has the peak and the rest are slow. */
static double peak_of(const reader *r, const kind *own)
{
    double peak = 0;
    for (const kind *other = r->kinds.items; other < r->kinds.items + r->kinds.count; other++)
        if (has_same_value(own, other, SS_KEY_GPU) &&
            has_same_value(own, other, SS_KEY_GPU_FLOPS) &&
            has_same_value(own, other, SS_KEY_GPU_MEMORY_BANDWIDTH))
            peak = fmax(peak, other->fastest_flops_per_s);
    return peak;
}

static void assume_the_rest(ss_scenario *keys, bool is_only_kind)
{
    if (ss_value(keys, SS_KEY_LINKS) == NULL)
        ss_derive(keys, SS_KEY_GPUS_PER_NODE, 1);
    if (keys->workload == SS_COLLECTIVE)
        return;
    if (ss_value(keys, SS_KEY_GPU_MEMORY_BANDWIDTH) == NULL) {
        ss_derive(keys, SS_KEY_GPU_MEMORY_BANDWIDTH,
                  USUAL_BYTES_PER_FLOP * ss_real(keys, SS_KEY_GPU_FLOPS));
        ss_note(keys,
                ss_format(keys->pool,
                          "%s no prop simshard.gpu, so memory is as fast per FLOP as an H100's",
                          is_only_kind ? "the XML has" : "some hosts have"));
    }
    if (ss_value(keys, SS_KEY_GPU_MEMORY) == NULL) {
        ss_derive(keys, SS_KEY_GPU_MEMORY, UNLIMITED_BYTES);
        ss_note(keys, is_only_kind ? "the XML gives no memory size, so everything fits"
                                   : "some hosts have no memory size, so everything fits on them");
    }
}

static int read_kinds(const reader *r, ss_error *err)
{
    for (kind *own = r->kinds.items; own < r->kinds.items + r->kinds.count; own++)
        own->peak_flops_per_s = peak_of(r, own);
    for (int64_t host = 0, done = 0; done < r->kinds.count; host++) {
        if (r->kind_of[host] != done)
            continue;
        kind *own = &r->kinds.items[done++];
        ss_xml_note_overruled_props(own->keys, r->facts, own->scope, own->peak_flops_per_s);
        own->keys->slots[SS_KEY_GPU_FLOPS] = (ss_slot){0};
        ss_derive(own->keys, SS_KEY_GPU_FLOPS, own->peak_flops_per_s);
        assume_the_rest(own->keys, r->kinds.count == 1);
        SS_TRY_IN(ss_node_type_read(&own->type, own->keys, err), err, "host %.80s",
                  r->facts->hosts.items[host].name);
    }
    return SS_OK;
}

static const kind *kind_of(const reader *r, int64_t host)
{
    return &r->kinds.items[r->kind_of[host]];
}

/* `is_noted` keeps the warnings to one for each key. */
static int check_member(const reader *r, int64_t first, int64_t host, bool *is_noted, ss_error *err)
{
    static const ss_key of_whole_node[] = {SS_KEY_HOST_MEMORY, SS_KEY_HOST_BANDWIDTH, SS_KEY_INTRA,
                                           SS_KEY_LINKS, SS_KEY_NICS_PER_NODE};
    const ss_xml_host *hosts = r->facts->hosts.items;
    const kind *node = kind_of(r, first), *own = kind_of(r, host);
    if (own->type.gpus_per_node != node->type.gpus_per_node)
        return ss_invalid(
            err,
            "host %.80s has simshard.gpus_per_node %" PRId64 ", but lies in the node of %" PRId64
            " that starts at host %.80s; hosts fill nodes in the order of their names",
            hosts[host].name, own->type.gpus_per_node, node->type.gpus_per_node, hosts[first].name);
    for (int i = 0; own != node && i < SS_COUNT(of_whole_node); i++) {
        ss_key key = of_whole_node[i];
        const ss_xml_prop *prop = ss_xml_find_prop(&r->facts->survey, hosts[host].scope, key);
        if (prop == NULL || is_noted[key] || !ss_given(own->keys, key) ||
            has_same_value(own, node, key))
            continue;
        is_noted[key] = true;
        ss_xml_note(r->scenario, prop,
                    ss_format(r->scenario->pool,
                              "no effect on host %.80s, since its node has the value of host %.80s",
                              hosts[host].name, hosts[first].name));
    }
    return SS_OK;
}

static const char *description_of(const reader *r, const kind *own)
{
    const ss_xml_prop *prop =
        ss_xml_find_prop(&r->facts->survey, own->scope, SS_KEY_PLATFORM_DESCRIPTION);
    return prop != NULL ? prop->value : "";
}

/* A description tells apart nodes that differ only in their links. */
static bool is_same_type(const reader *r, const kind *a, const kind *b)
{
    return a == b || (ss_is_same_node(&a->type, &b->type) &&
                      ss_equal(description_of(r, a), description_of(r, b)));
}

static int form_nodes(ss_machine *machine, const reader *r, ss_error *err)
{
    int64_t hosts = r->facts->hosts.count;
    bool is_noted[SS_KEY_COUNT] = {0};
    const kind *before = NULL;
    for (int64_t first = 0; first < hosts; first += before->type.gpus_per_node) {
        const kind *node = kind_of(r, first);
        for (int64_t host = first; host < first + node->type.gpus_per_node && host < hosts; host++)
            SS_TRY(check_member(r, first, host, is_noted, err));
        if (before == NULL || !is_same_type(r, before, node)) {
            if (machine->type_count == SS_MAX_NODE_TYPES)
                return ss_invalid(err,
                                  "host %.80s: a machine is limited to %d types of node; name the "
                                  "hosts so that equal nodes are side by side",
                                  r->facts->hosts.items[first].name, SS_MAX_NODE_TYPES);
            machine->types[machine->type_count++] = node->type;
        }
        machine->types[machine->type_count - 1].count++;
        before = node;
    }
    return SS_OK;
}

int ss_xml_read_hosts(ss_hosts *out, ss_scenario *scenario, const ss_xml_facts *facts,
                      ss_error *err)
{
    reader r = {.scenario = scenario, .facts = facts};
    SS_TRY(sort_hosts(&r, err));
    SS_TRY(read_kinds(&r, err));
    for (ss_key key = 0; key < SS_KEY_COUNT; key++)
        if (key != SS_KEY_PLATFORM && ss_key_is_in(key, "platform"))
            scenario->slots[key] = kind_of(&r, 0)->keys->slots[key];
    ss_xml_note_idle_props(scenario, facts);

    int64_t count = facts->hosts.count;
    double *speeds = SS_NEW(scenario->pool, double, count);
    *out = (ss_hosts){.machine = {.types = SS_NEW(scenario->pool, ss_node_type, SS_MAX_NODE_TYPES),
                                  .network = ss_network_read(scenario)},
                      .gpus = count,
                      .gpu_of = SS_NEW(scenario->pool, const ss_gpu *, count),
                      .speeds = speeds};
    for (int64_t host = 0; host < count; host++) {
        out->gpu_of[host] = &kind_of(&r, host)->type.gpu;
        speeds[host] = facts->hosts.items[host].flops_per_s / out->gpu_of[host]->flops_per_s;
    }
    return form_nodes(&out->machine, &r, err);
}
