#include "report/text/prose.h"

#include <stdlib.h>
#include <string.h>

enum { NARROWEST = 50, WIDEST_PROSE = 100 };

static int terminal_width = WIDEST_PROSE;

void ss_set_terminal_width(int columns)
{
    terminal_width = columns > NARROWEST ? columns : NARROWEST;
}

int ss_terminal_width(void)
{
    return terminal_width;
}

static bool starts_character(char byte)
{
    return ((unsigned char)byte & 0xc0) != 0x80;
}

static int width_of(const char *text, size_t length)
{
    int width = 0;
    for (size_t i = 0; i < length; i++)
        width += starts_character(text[i]);
    return width;
}

int ss_text_width(const char *text)
{
    return width_of(text, strlen(text));
}

void ss_append_wrapped(ss_buffer *out, const char *text, int indent)
{
    int64_t line_start = out->length;
    while (line_start > 0 && out->bytes[line_start - 1] != '\n')
        line_start--;
    int column = ss_text_width(out->bytes + line_start);
    int width = terminal_width < WIDEST_PROSE ? terminal_width : WIDEST_PROSE;
    char *plain = ss_copy_text(out->pool, text, strlen(text));
    ss_make_printable(plain);
    for (const char *at = plain; *at != '\0'; at++) {
        bool is_full = column >= width && starts_character(*at);
        if (is_full ||
            (*at == ' ' && column + 1 + width_of(at + 1, strcspn(at + 1, " ")) > width)) {
            ss_appendf(out, "\n%*s", indent, "");
            column = indent;
            if (*at == ' ')
                continue;
        }
        ss_append_bytes(out, at, 1);
        column += starts_character(*at);
    }
    ss_append(out, "\n");
}

const char *ss_fit_text(ss_pool *pool, const char *text, int width)
{
    ss_buffer fitted = ss_buffer_new(pool);
    int room = ss_text_width(text) > width ? width - 2 : width;
    for (; *text != '\0' && (room > 0 || !starts_character(*text)); text++) {
        room -= starts_character(*text);
        ss_append_bytes(&fitted, text, 1);
    }
    ss_append(&fitted, *text != '\0' ? ".." : "");
    ss_make_printable(fitted.bytes);
    return fitted.bytes;
}

void ss_append_padded(ss_buffer *out, const char *text, int width)
{
    int gap = abs(width) > ss_text_width(text) ? abs(width) - ss_text_width(text) : 0;
    ss_appendf(out, "%*s%s%*s", width > 0 ? gap : 0, "", text, width > 0 ? 0 : gap, "");
}

const char *ss_chain_text(ss_pool *pool, const cJSON *layouts)
{
    ss_buffer chain = ss_buffer_new(pool);
    SS_JSON_EACH (layout, layouts) {
        ss_separate(&chain, " > ");
        ss_append(&chain, cJSON_IsString(layout) ? layout->valuestring : "");
    }
    return chain.bytes;
}
