/* cJSON, made tolerant of hand-written files and tied to pools. */
#ifndef SS_IO_JSON_H
#define SS_IO_JSON_H

#include "base/buffer.h"

#include <cjson/cJSON.h>

#define SS_MAX_JSON_DEPTH 64

/* Accepts comments and trailing commas, reads NaN and Infinity as text, refuses duplicate keys. */
int ss_json_parse(cJSON **out, ss_pool *pool, const char *text, ss_error *err);

/* A value from the command line or a cell: JSON if it parses as JSON, else text. */
int ss_json_or_text(cJSON **out, ss_pool *pool, const char *text, ss_error *err);

/* Gives a tree without a parent to the pool. */
cJSON *ss_json_own(ss_pool *pool, cJSON *json);
cJSON *ss_json_copy(ss_pool *pool, const cJSON *json);

/* On one line. */
const char *ss_json_print(ss_pool *pool, const cJSON *json);

/* Indented, and with a line end. */
void ss_json_append_pretty(ss_buffer *out, const cJSON *json);

/* Appends `text` as a JSON string. */
void ss_json_append_text(ss_buffer *out, const char *text);

/* Members by exact name; a missing or null one gives NULL or the fallback. */
const cJSON *ss_json_get(const cJSON *object, const char *name);
double ss_json_real(const cJSON *object, const char *name, double fallback);
int64_t ss_json_int(const cJSON *object, const char *name, int64_t fallback);
bool ss_json_flag(const cJSON *object, const char *name, bool fallback);
const char *ss_json_text(const cJSON *object, const char *name, const char *fallback);

/* Whether a list, which may be NULL, has this text. */
bool ss_json_lists(const cJSON *list, const char *text);

/* Follows the first part of a dotted path, a name or a list index, and moves *path past it. */
cJSON *ss_json_step(const cJSON *json, const char **path);

/* A list of whole numbers; a lone number is a list of one, and NULL an empty one. */
ss_integers ss_json_integers(ss_pool *pool, const cJSON *json);
cJSON *ss_json_from_integers(const int64_t *values, int64_t count);
void ss_json_add_int(cJSON *object, const char *name, int64_t value);

#define SS_JSON_EACH(item, list) \
    for (const cJSON *item = (list) == NULL ? NULL : (list)->child; item != NULL; item = item->next)

#endif
