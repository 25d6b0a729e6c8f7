#include "io/json.h"

#include "base/map.h"
#include "io/file.h"
#include "io/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static char *end_of_string(char *quote)
{
    char *at = quote + 1;
    while (*at != '\0' && *at != '"')
        at += at[0] == '\\' && at[1] != '\0' ? 2 : 1;
    return *at == '"' ? at + 1 : at;
}

/* Blanks a comment or Markdown fence that starts here, but for line ends. Returns its end. */
static char *blank_comment(char *at)
{
    char *end = at;
    if (*at == '#' || ss_starts_with(at, "//") || ss_starts_with(at, "```"))
        end = at + strcspn(at, "\n");
    else if (ss_starts_with(at, "/*") && strstr(at + 2, "*/") != NULL)
        end = strstr(at + 2, "*/") + 2;
    else if (ss_starts_with(at, "/*"))
        return at + strlen(at); /* never closed: left for the parser to refuse */
    for (; at < end; at++)
        *at = *at == '\n' ? '\n' : ' ';
    return end;
}

/* Blanks comments and trailing commas, so positions stay true. Returns the deepest nesting. */
static int blank_extras(char *text)
{
    int depth = 0, deepest = 0;
    char *comma = NULL, previous = '[';
    for (char *at = text; *at != '\0';) {
        char *after_comment = blank_comment(at);
        if (after_comment > at || isspace((unsigned char)*at)) {
            at = after_comment > at ? after_comment : at + 1;
            continue;
        }
        bool closes = *at == ']' || *at == '}';
        if (closes && comma != NULL)
            *comma = ' ';
        depth += (*at == '[' || *at == '{') - closes;
        deepest = depth > deepest ? depth : deepest;
        comma = *at == ',' && previous != '[' && previous != '{' ? at : NULL;
        previous = *at;
        at = *at == '"' ? end_of_string(at) : at + 1;
    }
    return deepest;
}

/* Python writes NaN and Infinity bare. As text, they fail only where a number is needed. */
static const char *quote_non_finite(ss_pool *pool, char *text)
{
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    ss_buffer out = ss_buffer_new(pool);
    const char *copied = text;
    for (char *at = text; *at != '\0'; at = *at == '"' ? end_of_string(at) : at + 1)
        for (int i = 0; at >= copied && i < SS_COUNT(words); i++)
            if (*at == words[i][0] && ss_starts_with(at, words[i])) {
                ss_appendf(&out, "%.*s\"%s\"", (int)(at - copied), copied, words[i]);
                copied = at + strlen(words[i]);
            }
    ss_append(&out, copied);
    return out.bytes;
}

static int refuse_duplicates(ss_pool *scratch, const cJSON *json, ss_error *err)
{
    ss_map names = {0};
    int64_t index = 0;
    SS_JSON_EACH (item, json) {
        if (item->string != NULL &&
            ss_map_intern(scratch, &names, ss_hash_text(0, item->string), index) != index)
            return ss_invalid(err, "duplicate key \"%.80s\": keep one of them", item->string);
        SS_TRY(refuse_duplicates(scratch, item, err));
        index++;
    }
    return SS_OK;
}

static int refuse_syntax(const char *text, size_t offset, ss_error *err)
{
    int line = 1;
    const char *line_start = text, *at = text + offset;
    for (const char *scan = text; scan < at; scan++)
        if (*scan == '\n') {
            line++;
            line_start = scan + 1;
        }
    if (text[strspn(text, " \t\n")] == '\0')
        return ss_invalid(err, "it is empty; expected JSON");
    if (at[strspn(at, " \t\n")] == '\0')
        return ss_invalid(err, "line %d: the JSON ends early; is a bracket or quote left open?",
                          line);
    const char *shown = at - line_start > 20 ? at - 20 : line_start;
    int length = (int)strcspn(shown, "\n");
    return ss_invalid(err,
                      "line %d, column %d: malformed JSON near '%.*s'; check the commas, "
                      "brackets and double quotes",
                      line, (int)(at - line_start) + 1, length > 50 ? 50 : length, shown);
}

/* *out stays NULL if the text is not JSON at all. */
static int parse(cJSON **out, ss_pool *pool, ss_pool *scratch, const char *text, ss_error *err)
{
    char *valid = ss_valid_utf8(scratch, text);
    if (blank_extras(valid) > SS_MAX_JSON_DEPTH)
        return ss_invalid(err, "nested deeper than the limit of %d levels", SS_MAX_JSON_DEPTH);
    const char *plain = quote_non_finite(scratch, valid), *stop = plain;
    cJSON *json = cJSON_ParseWithOpts(plain, &stop, true);
    if (json == NULL)
        return refuse_syntax(plain, (size_t)(stop - plain), err);
    *out = ss_json_own(pool, json);
    return refuse_duplicates(scratch, json, err);
}

int ss_json_parse(cJSON **out, ss_pool *pool, const char *text, ss_error *err)
{
    *out = NULL;
    ss_pool *scratch = ss_pool_new();
    int status = parse(out, pool, scratch, text, err);
    ss_pool_free(scratch);
    return status;
}

int ss_json_or_text(cJSON **out, ss_pool *pool, const char *text, ss_error *err)
{
    /* In a bare value, as in "3 # runs", a comment sign is part of the text. */
    bool is_bare_text = strchr("[{\"", text[0]) == NULL && strpbrk(text, "#/`") != NULL;
    if (!is_bare_text) {
        int status = ss_json_parse(out, pool, text, err);
        if (*out != NULL)
            return status;
    }
    *out = ss_json_own(pool, cJSON_CreateString(ss_valid_utf8(pool, text)));
    return SS_OK;
}

static void delete_json(void *json)
{
    cJSON_Delete(json);
}

cJSON *ss_json_own(ss_pool *pool, cJSON *json)
{
    if (json == NULL)
        ss_out_of_memory();
    return ss_pool_adopt(pool, json, delete_json);
}

cJSON *ss_json_copy(ss_pool *pool, const cJSON *json)
{
    return ss_json_own(pool, cJSON_Duplicate(json, true));
}

static void append_printed(ss_buffer *out, char *text)
{
    if (text == NULL)
        ss_out_of_memory();
    ss_append(out, text);
    cJSON_free(text);
}

const char *ss_json_print(ss_pool *pool, const cJSON *json)
{
    ss_buffer out = ss_buffer_new(pool);
    append_printed(&out, cJSON_PrintUnformatted(json));
    return out.bytes;
}

void ss_json_append_text(ss_buffer *out, const char *text)
{
    cJSON string = {.type = cJSON_String | cJSON_IsReference, .valuestring = (char *)text};
    append_printed(out, cJSON_PrintUnformatted(&string));
}

void ss_json_append_pretty(ss_buffer *out, const cJSON *json)
{
    append_printed(out, cJSON_Print(json));
    ss_append(out, "\n");
}

const cJSON *ss_json_get(const cJSON *object, const char *name)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, name);
    return cJSON_IsNull(item) ? NULL : item;
}

double ss_json_real(const cJSON *object, const char *name, double fallback)
{
    const cJSON *item = ss_json_get(object, name);
    return item != NULL && cJSON_IsNumber(item) ? item->valuedouble : fallback;
}

int64_t ss_json_int(const cJSON *object, const char *name, int64_t fallback)
{
    return (int64_t)ss_json_real(object, name, (double)fallback);
}

bool ss_json_flag(const cJSON *object, const char *name, bool fallback)
{
    const cJSON *item = ss_json_get(object, name);
    return cJSON_IsBool(item) ? cJSON_IsTrue(item) : fallback;
}

const char *ss_json_text(const cJSON *object, const char *name, const char *fallback)
{
    const cJSON *item = ss_json_get(object, name);
    return item != NULL && cJSON_IsString(item) ? item->valuestring : fallback;
}

ss_integers ss_json_integers(ss_pool *pool, const cJSON *json)
{
    ss_integers values = {0};
    if (json != NULL && cJSON_IsNumber(json))
        SS_PUSH(pool, values, (int64_t)json->valuedouble);
    SS_JSON_EACH (item, json)
        SS_PUSH(pool, values, (int64_t)item->valuedouble);
    return values;
}

cJSON *ss_json_from_integers(const int64_t *values, int64_t count)
{
    cJSON *list = cJSON_CreateArray();
    for (int64_t i = 0; i < count; i++)
        cJSON_AddItemToArray(list, cJSON_CreateNumber((double)values[i]));
    return list;
}

void ss_json_add_int(cJSON *object, const char *name, int64_t value)
{
    cJSON_AddNumberToObject(object, name, (double)value);
}

cJSON *ss_json_step(const cJSON *json, const char **path)
{
    size_t length = strcspn(*path, ".");
    const char *name = *path;
    *path += length + (name[length] == '.');
    if (cJSON_IsArray(json)) {
        bool is_index = length > 0 && length < 8 && strspn(name, "0123456789") == length;
        return is_index ? cJSON_GetArrayItem(json, (int)strtol(name, NULL, 10)) : NULL;
    }
    cJSON *member = json == NULL ? NULL : json->child;
    while (member != NULL &&
           (strlen(member->string) != length || strncmp(member->string, name, length) != 0))
        member = member->next;
    return member;
}

bool ss_json_lists(const cJSON *list, const char *text)
{
    SS_JSON_EACH (item, list)
        if (cJSON_IsString(item) && strcmp(item->valuestring, text) == 0)
            return true;
    return false;
}
