#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void ss_make_printable(char *text)
{
    for (; *text != '\0'; text++)
        if ((unsigned char)*text < ' ' || *text == '\x7f')
            *text = ' ';
}

void ss_error_set(ss_error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    ss_make_printable(err->message);
}

void ss_error_prefix(ss_error *err, const char *format, ...)
{
    ss_error inner = *err;
    char context[512];
    va_list args;
    va_start(args, format);
    vsnprintf(context, sizeof context, format, args);
    va_end(args);
    ss_error_set(err, "%s: %s", context, inner.message);
}
