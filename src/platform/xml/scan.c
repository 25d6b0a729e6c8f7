#include "platform/xml/scan.h"

#include "io/text.h"
#include "platform/xml/export.h"
#include "platform/xml/size.h"
#include "platform/xml/unused.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

typedef struct {
    ss_pool *pool;
    ss_xml_survey *survey;
    const char *folder;
    const char *prop_ids[SS_KEY_COUNT];
    ss_xml_size size;
    ss_xml_unused unused;
    int64_t outermost_zones, second_zone_line;
} scanner;

const char *ss_xml_prop_id(ss_pool *pool, ss_key key)
{
    if (key == SS_KEY_PLATFORM || !ss_key_is_in(key, "platform"))
        return NULL;
    return ss_format(pool, SS_XML_PROP_PREFIX "%s", ss_keys[key].path + sizeof "platform");
}

/* Whether the id's first word is ours, or a slip for it. */
static bool is_meant_for_us(ss_pool *pool, const char *id)
{
    id += strspn(id, " ");
    int distance = 3;
    return ss_starts_with(id, "simshard") ||
           ss_is_nearer(&distance, ss_copy_text(pool, id, strcspn(id, ".:/_- ")), "simshard");
}

static int refuse_prop(const scanner *s, const char *id, ss_error *err)
{
    const char *name = id + strcspn(id, ".:/_-"), *likely = NULL;
    name += *name != '\0';
    name += ss_starts_with(name, "platform.") ? sizeof "platform" : 0;
    int scenario_key = ss_key_find(name), distance = INT_MAX;
    if (scenario_key >= 0 && !ss_key_is_in((ss_key)scenario_key, "platform"))
        return ss_invalid(err, "unknown prop \"%s\"; set %s in the scenario", id, name);
    for (ss_key key = 0; key < SS_KEY_COUNT; key++)
        if (s->prop_ids[key] != NULL &&
            ss_is_nearer(&distance, name, s->prop_ids[key] + strlen(SS_XML_PROP_PREFIX)))
            likely = s->prop_ids[key];
    if (likely != NULL)
        return ss_invalid(err, "unknown prop \"%.120s\"; did you mean \"%s\"?", id, likely);
    return ss_invalid(err,
                      "unknown prop \"%.120s\"; expected " SS_XML_PROP_PREFIX
                      "KEY, for a platform.KEY that `simshard list keys` shows",
                      id);
}

int64_t ss_xml_scope_of(const ss_xml_survey *survey, const char *host)
{
    return ss_map_find(&survey->scope_of_host, ss_hash_text(0, host));
}

static int64_t scope_around(const ss_xml_element *element)
{
    return element->depth > 1 ? element->parent->scope : -1;
}

static void add_host(const scanner *s, const char *name, int64_t scope)
{
    ss_map_intern(s->pool, &s->survey->scope_of_host, ss_hash_text(0, name), scope);
}

/* SimGrid's C API does not tell a host's zone, so a cluster's hosts are known by their names. */
static void add_numbered_hosts(const scanner *s, const ss_xml_element *cluster, int64_t count)
{
    ss_buffer name = ss_buffer_new(ss_pool_new());
    ss_integers numbers = ss_xml_radical(name.pool, cluster, count);
    for (int64_t i = 0; i < numbers.count; i++) {
        ss_buffer_clear(&name);
        ss_appendf(&name, "%s%" PRId64 "%s", ss_xml_attribute(cluster, "prefix"), numbers.items[i],
                   ss_xml_attribute(cluster, "suffix"));
        add_host(s, name.bytes, cluster->scope);
    }
    ss_pool_free(name.pool);
}

/* `hosts` is how many the element itself makes. */
static void open_scope(const scanner *s, ss_xml_element *element, int64_t hosts)
{
    bool is_zone = element->routing[0] != '\0';
    if (!is_zone && hosts == 0)
        return;
    element->scope = s->survey->scopes.count;
    SS_PUSH(s->pool, s->survey->scopes,
            (ss_xml_scope){scope_around(element), -1, element->depth, is_zone});
    if (*ss_xml_attribute(element, "radical") != '\0')
        add_numbered_hosts(s, element, hosts);
    else if (!is_zone)
        add_host(s, ss_xml_attribute(element, "id"), element->scope);
}

static void add_prop(const scanner *s, const ss_xml_element *element, ss_key key)
{
    ss_xml_survey *survey = s->survey;
    ss_xml_prop prop = {key, ss_format(s->pool, "%s", ss_xml_attribute(element, "value")),
                        element->line, scope_around(element), -1};
    if (prop.scope >= 0) {
        prop.earlier = survey->scopes.items[prop.scope].last_prop;
        survey->scopes.items[prop.scope].last_prop = survey->props.count;
    }
    SS_PUSH(s->pool, survey->props, prop);
}

static int read_prop(scanner *s, const ss_xml_element *prop, ss_error *err)
{
    const char *id = ss_xml_attribute(prop, "id");
    for (ss_key key = 0; key < SS_KEY_COUNT; key++)
        if (s->prop_ids[key] != NULL && ss_equal(id, s->prop_ids[key])) {
            add_prop(s, prop, key);
            return SS_OK;
        }
    if (is_meant_for_us(s->pool, id))
        return refuse_prop(s, id, err);
    ss_xml_unused_add(&s->unused, prop);
    return SS_OK;
}

static void list_files(scanner *s, const ss_xml_element *element)
{
    for (const char **at = element->attributes; *at != NULL; at += 2)
        if ((ss_equal(at[0], "file") || ss_ends_with(at[0], "_file")) && at[1][0] != '\0')
            SS_PUSH(s->pool, s->survey->files,
                    ss_format(s->pool, "%s%s", at[1][0] == '/' ? "" : s->folder, at[1]));
}

static int visit(void *context, ss_xml_element *element, ss_error *err)
{
    static const char *const dropped[] = {"config", "trace", "trace_connect", NULL};
    scanner *s = context;
    element->scope = -1;
    if (ss_xml_is(element, "prop"))
        return read_prop(s, element, err);
    int64_t hosts_before = s->size.hosts;
    SS_TRY(ss_xml_size_add(&s->size, element, err));
    open_scope(s, element, s->size.hosts - hosts_before);
    list_files(s, element);
    ss_xml_unused_add(&s->unused, element);
    if (ss_find_word(dropped, element->name) >= 0)
        element->edit = SS_XML_DROP;
    /* SimGrid 4 crashes on a torus, fat tree or dragonfly that has no zone around it. */
    bool is_cluster = ss_xml_is(element, "cluster");
    if (element->depth == 1 && is_cluster)
        element->edit = SS_XML_WRAP;
    if (element->depth == 1 && (is_cluster || element->routing[0] != '\0') &&
        ++s->outermost_zones == 2)
        s->second_zone_line = element->line;
    return SS_OK;
}

int ss_xml_scan(ss_xml_survey *out, ss_pool *pool, const ss_source *source, ss_error *err)
{
    *out = (ss_xml_survey){0};
    scanner s = {pool, out, source->folder, .unused = {.pool = pool}};
    for (ss_key key = 0; key < SS_KEY_COUNT; key++)
        s.prop_ids[key] = ss_xml_prop_id(pool, key);
    ss_buffer copy = ss_buffer_new(pool);
    SS_TRY_IN(ss_xml_walk(&copy, source->xml, visit, &s, err), err, "%s", source->label);
    if (s.outermost_zones > 1)
        return ss_invalid(err,
                          "%s: line %" PRId64 ": a second zone or cluster directly under "
                          "<platform>; put one <zone> around them, with a <zoneRoute> between them",
                          source->label, s.second_zone_line);
    out->loadable = copy.bytes;
    out->notes = ss_xml_unused_notes(&s.unused);
    return SS_OK;
}

ss_texts ss_xml_named_files(ss_pool *pool, const ss_source *source)
{
    ss_xml_survey survey;
    ss_error unused;
    bool is_read = source->xml != NULL && ss_xml_scan(&survey, pool, source, &unused) == SS_OK;
    return is_read ? survey.files : (ss_texts){0};
}
