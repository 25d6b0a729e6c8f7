#include "scenario/syntax/yaml.h"

#include "base/map.h"
#include "base/units.h"
#include "io/text.h"

#include <yaml.h>

/* An alias repeats a whole value, so a few lines can stand for gigabytes. */
enum { MOST_EXPANDED_BYTES = 1 << 20, NODE_BYTES = 64 };

typedef struct {
    const cJSON *value;
    int64_t bytes;
} anchored;

typedef struct {
    ss_pool *pool;
    ss_error *err;
    yaml_parser_t parser;
    yaml_event_t event;
    int64_t expanded_bytes;
    ss_map index_of;
    SS_VECTOR(anchored) anchors;
} reader;

static int next_event(reader *r)
{
    yaml_event_delete(&r->event);
    if (yaml_parser_parse(&r->parser, &r->event))
        return SS_OK;
    if (r->parser.error == YAML_MEMORY_ERROR)
        ss_out_of_memory();
    return ss_invalid(r->err, "line %zu, column %zu: malformed YAML: %s",
                      r->parser.problem_mark.line + 1, r->parser.problem_mark.column + 1,
                      r->parser.problem);
}

static int refuse(const reader *r, const char *why)
{
    return ss_invalid(r->err, "line %zu: %s", r->event.start_mark.line + 1, why);
}

static int spend(reader *r, int64_t bytes)
{
    r->expanded_bytes += bytes;
    return r->expanded_bytes <= MOST_EXPANDED_BYTES
               ? SS_OK
               : refuse(r, "with its aliases written out, this is larger than the limit of 1 MiB");
}

static cJSON *scalar_of(const yaml_event_t *event)
{
    static const char *const nulls[] = {"", "~", "null", NULL};
    static const char *const trues[] = {"true", "yes", "on", NULL};
    static const char *const falses[] = {"false", "no", "off", NULL};
    const char *text = (const char *)event->data.scalar.value;
    double number;
    if (event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE)
        return cJSON_CreateString(text);
    if (ss_find_word(nulls, text) >= 0)
        return cJSON_CreateNull();
    if (ss_find_word(trues, text) >= 0 || ss_find_word(falses, text) >= 0)
        return cJSON_CreateBool(ss_find_word(trues, text) >= 0);
    return ss_parse_number(&number, text) ? cJSON_CreateNumber(number) : cJSON_CreateString(text);
}

static int add_alias(reader *r, cJSON *parent, const char *name)
{
    const char *anchor = (const char *)r->event.data.alias.anchor;
    int64_t index = ss_map_find(&r->index_of, ss_hash_text(0, anchor));
    if (index < 0)
        return refuse(r, "this alias names no finished anchor");
    SS_TRY(spend(r, r->anchors.items[index].bytes));
    cJSON_AddItemToObject(parent, name, cJSON_Duplicate(r->anchors.items[index].value, true));
    return SS_OK;
}

static int add_node(reader *r, cJSON *parent, const char *name, int depth);

static int add_children(reader *r, cJSON *node, int depth)
{
    if (depth >= SS_MAX_JSON_DEPTH)
        return refuse(r, "nested deeper than the limit of 64 levels");
    for (;;) {
        SS_TRY(next_event(r));
        if (r->event.type == YAML_MAPPING_END_EVENT || r->event.type == YAML_SEQUENCE_END_EVENT)
            return SS_OK;
        const char *name = "";
        if (cJSON_IsObject(node)) {
            if (r->event.type != YAML_SCALAR_EVENT)
                return refuse(r, "expected a name before the colon");
            name = ss_format(r->pool, "%s", (const char *)r->event.data.scalar.value);
            SS_TRY(next_event(r));
        }
        SS_TRY(add_node(r, node, name, depth + 1));
    }
}

static void keep_anchor(reader *r, uint64_t anchor, anchored value)
{
    int64_t index = ss_map_intern(r->pool, &r->index_of, anchor, r->anchors.count);
    if (index == r->anchors.count)
        SS_PUSH(r->pool, r->anchors, value);
    r->anchors.items[index] = value;
}

/* Adds the value that starts with the current event. In a list, its name is never looked at. */
static int add_node(reader *r, cJSON *parent, const char *name, int depth)
{
    const yaml_event_t *event = &r->event;
    SS_TRY(spend(r, (int64_t)strlen(name)));
    if (event->type == YAML_ALIAS_EVENT)
        return add_alias(r, parent, name);
    bool is_scalar = event->type == YAML_SCALAR_EVENT;
    bool is_list = event->type == YAML_SEQUENCE_START_EVENT;
    const yaml_char_t *anchor = is_scalar ? event->data.scalar.anchor
                                : is_list ? event->data.sequence_start.anchor
                                          : event->data.mapping_start.anchor;
    uint64_t anchor_hash = anchor != NULL ? ss_hash_text(0, (const char *)anchor) : 0;
    int64_t before_bytes = r->expanded_bytes;
    SS_TRY(spend(r, NODE_BYTES + (is_scalar ? (int64_t)event->data.scalar.length : 0)));
    cJSON *node = is_scalar ? scalar_of(event)
                  : is_list ? cJSON_CreateArray()
                            : cJSON_CreateObject();
    if (!cJSON_AddItemToObject(parent, name, node))
        ss_out_of_memory();
    if (!is_scalar)
        SS_TRY(add_children(r, node, depth));
    if (anchor_hash != 0)
        keep_anchor(r, anchor_hash, (anchored){node, r->expanded_bytes - before_bytes});
    return SS_OK;
}

/* Empty documents, as after a closing "---", do not count. */
static int read_document(cJSON **out, reader *r)
{
    cJSON *documents = ss_json_own(r->pool, cJSON_CreateArray());
    *out = NULL;
    while (r->event.type != YAML_STREAM_END_EVENT) {
        SS_TRY(next_event(r));
        if (r->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        SS_TRY(next_event(r));
        SS_TRY(add_node(r, documents, "", 0));
        cJSON *document = documents->child->prev;
        if (!cJSON_IsNull(document) && *out != NULL)
            return refuse(r, "a second YAML document ends here; expected one in a file");
        *out = cJSON_IsNull(document) ? *out : document;
    }
    return *out != NULL ? SS_OK : ss_invalid(r->err, "it is empty; expected YAML");
}

int ss_yaml_parse(cJSON **out, ss_pool *pool, const char *text, ss_error *err)
{
    reader r = {.pool = pool, .err = err};
    if (!yaml_parser_initialize(&r.parser))
        ss_out_of_memory();
    yaml_parser_set_input_string(&r.parser, (const unsigned char *)text, strlen(text));
    int status = read_document(out, &r);
    yaml_event_delete(&r.event);
    yaml_parser_delete(&r.parser);
    return status;
}
