/* Text or bytes that grow at the end. */
#ifndef SS_BASE_BUFFER_H
#define SS_BASE_BUFFER_H

#include "base/pool.h"

#include <stdbool.h>

typedef struct {
    ss_pool *pool;
    char *bytes; /* always followed by a NUL */
    int64_t length, capacity;
} ss_buffer;

ss_buffer ss_buffer_new(ss_pool *pool);
void ss_buffer_clear(ss_buffer *buffer);
void ss_append_bytes(ss_buffer *buffer, const void *bytes, size_t length);
void ss_append(ss_buffer *buffer, const char *text);
void ss_appendf(ss_buffer *buffer, const char *format, ...) SS_PRINTF(2, 3);

/* Makes the buffer longer, and returns the new bytes for the caller to fill. */
char *ss_extend(ss_buffer *buffer, size_t length);

/* Appends `separator` unless the buffer is empty. */
void ss_separate(ss_buffer *buffer, const char *separator);

/* Appends a list of numbers as JSON. */
void ss_append_list(ss_buffer *buffer, const int64_t *values, int64_t count);

/* Appends text so that it stays text in XML and HTML, attributes included. */
void ss_append_markup(ss_buffer *buffer, const char *text);

#endif
