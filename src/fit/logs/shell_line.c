#include "fit/logs/shell_line.h"

#include "io/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *ss_shell_comment(const char *line)
{
    for (const char *at = line; (at = strchr(at, '#')) != NULL; at++)
        if (at == line || isspace((unsigned char)at[-1]) || at[-1] == ';')
            return at;
    return line + strlen(line);
}

bool ss_shell_goes_on(const char *line)
{
    const char *last = strrchr(line, '\\');
    return last != NULL && last[1 + strspn(last + 1, " \t")] == '\0';
}

static bool ends_command(const char *word)
{
    return strpbrk(word, ";|") != NULL || strstr(word, "&&") != NULL || ss_ends_with(word, "&");
}

/* The text of the option's value if words[at] is that option, or NULL. */
static const char *value_at(const ss_texts *words, int64_t at, const char *letter, const char *name)
{
    const char *word = words->items[at];
    if (ss_equal(word, letter) || ss_equal(word, name))
        return at + 1 < words->count ? words->items[at + 1] : NULL;
    if (ss_starts_with(word, name) && word[strlen(name)] == '=')
        return word + strlen(name) + 1;
    return ss_starts_with(word, letter) ? word + strlen(letter) : NULL;
}

long ss_shell_option(const ss_texts *words, int64_t program, const char *letter, const char *name)
{
    long number = 0;
    for (int64_t at = program + 1; at < words->count && !ends_command(words->items[at - 1]); at++) {
        const char *value = value_at(words, at, letter, name);
        if (value != NULL)
            number = strtol(value + strspn(value, "\"'"), NULL, 10);
    }
    return number;
}
