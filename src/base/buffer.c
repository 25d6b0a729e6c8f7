#include "base/buffer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static char *room_for(ss_buffer *buffer, int64_t length)
{
    buffer->bytes =
        ss_reserve(buffer->pool, buffer->bytes, &buffer->capacity, buffer->length + length + 1, 1);
    return buffer->bytes + buffer->length;
}

ss_buffer ss_buffer_new(ss_pool *pool)
{
    ss_buffer buffer = {.pool = pool};
    *room_for(&buffer, 63) = '\0';
    return buffer;
}

void ss_buffer_clear(ss_buffer *buffer)
{
    buffer->length = 0;
    buffer->bytes[0] = '\0';
}

char *ss_extend(ss_buffer *buffer, size_t length)
{
    char *end = room_for(buffer, (int64_t)length);
    end[length] = '\0';
    buffer->length += (int64_t)length;
    return end;
}

void ss_append_bytes(ss_buffer *buffer, const void *bytes, size_t length)
{
    if (length > 0)
        memcpy(ss_extend(buffer, length), bytes, length);
}

void ss_append(ss_buffer *buffer, const char *text)
{
    ss_append_bytes(buffer, text, strlen(text));
}

void ss_appendf(ss_buffer *buffer, const char *format, ...)
{
    for (int64_t needed = 0;;) {
        char *end = room_for(buffer, needed);
        int64_t room = buffer->capacity - buffer->length;
        va_list args;
        va_start(args, format);
        needed = vsnprintf(end, (size_t)room, format, args);
        va_end(args);
        if (needed < room) {
            buffer->length += needed;
            return;
        }
    }
}

void ss_separate(ss_buffer *buffer, const char *separator)
{
    if (buffer->length > 0)
        ss_append(buffer, separator);
}

void ss_append_list(ss_buffer *buffer, const int64_t *values, int64_t count)
{
    ss_append(buffer, "[");
    for (int64_t i = 0; i < count; i++)
        ss_appendf(buffer, "%s%" PRId64, i > 0 ? "," : "", values[i]);
    ss_append(buffer, "]");
}

void ss_append_markup(ss_buffer *buffer, const char *text)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
    for (; *text != '\0'; text++) {
        const char *found = strchr(special, *text);
        if (found != NULL)
            ss_append(buffer, entities[found - special]);
        else
            ss_append_bytes(buffer, (unsigned char)*text < ' ' ? " " : text, 1);
    }
}
