#include "fit/logs/nccl_environment.h"

#include "io/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* NCCL has fewer variables than this, and shorter values. */
enum { MOST_VARIABLES = 512, LONGEST_VALUE = 256 };

/* What NCCL finds out by itself, as the variable that has the same effect. */
static const ss_nccl_variable findings[] = {
    {"NCCL_NVLS_ENABLE", "0", "NVLS multicast support is not available"},
    {"NCCL_NET", "Socket", "Using network Socket"},
    {"NCCL_MNNVL_ENABLE", "0", "MNNVL 0"},
    {"NCCL_MNNVL_ENABLE", "1", "MNNVL 1"},
    {"NCCL_MNNVL_ENABLE", "1", "via P2P/MNNVL"},
};

static void put(ss_nccl_environment *environment, ss_pool *pool, ss_nccl_variable variable)
{
    for (int64_t i = 0; i < environment->count; i++) {
        ss_nccl_variable *old = &environment->items[i];
        if (ss_equal(old->name, variable.name)) {
            *old = ss_equal(old->value, variable.value) ? *old : variable;
            return;
        }
    }
    if (environment->count < MOST_VARIABLES)
        SS_PUSH(pool, *environment, variable);
}

/* Past what joins a name to its value, or NULL: NAME=V, NAME = V, 'NAME': 'V', or NCCL's phrase. */
static const char *value_start(const char *after_name, bool is_from_nccl)
{
    static const char phrase[] = " set by environment to ";
    if (ss_starts_with(after_name, phrase))
        return after_name + strlen(phrase);
    const char *sign = after_name + strspn(after_name, "\"' ");
    if (is_from_nccl || (*sign != '=' && *sign != ':'))
        return NULL;
    return sign + 1 + (*after_name == '=' ? 0 : strspn(sign + 1, " "));
}

/* Whether the word before `name` is one after which a space, and not "=", leads to the value. */
static bool takes_two_words(const char *line, const char *name)
{
    static const char *const words[] = {"-genv", "--genv", "-env", "setenv"};
    const char *end = name;
    while (end > line && isspace((unsigned char)end[-1]))
        end--;
    for (int i = 0; i < SS_COUNT(words); i++) {
        size_t length = strlen(words[i]), before = (size_t)(end - line);
        if (before >= length && strncmp(end - length, words[i], length) == 0 &&
            (before == length || isspace((unsigned char)line[before - length - 1])))
            return true;
    }
    return false;
}

static const char *copy_value(ss_pool *pool, const char *start)
{
    start += strspn(start, "\"'");
    size_t length = 0;
    /* In `srun --export=A=1,B=2`, a comma also parts variables. */
    for (const char *c = start; length < LONGEST_VALUE && strchr("\"' \t\r\033", *c) == NULL;
         c++, length++)
        if (*c == ',' && c[1 + strspn(c + 1, NAME_LETTERS)] == '=')
            break;
    const char *not_last = memchr(start, '{', length) != NULL ? ".,;\\" : ".,;\\}";
    while (length > 0 && strchr(not_last, start[length - 1]) != NULL)
        length--;
    return ss_copy_text(pool, start, length);
}

void ss_nccl_environment_read(ss_nccl_environment *out, ss_pool *pool, const char *line,
                              bool is_from_nccl)
{
    for (int i = 0; is_from_nccl && i < SS_COUNT(findings); i++)
        if (strstr(line, findings[i].quote) != NULL)
            put(out, pool, findings[i]);
    const char *unset = is_from_nccl ? NULL : strstr(line, "unset ");
    if (unset == NULL && !is_from_nccl)
        unset = strstr(line, "unsetenv ");
    const char *unset_end = unset != NULL ? unset + strcspn(unset, ";&") : NULL;
    for (const char *at = line, *end; (at = strstr(at, "NCCL_")) != NULL; at = end) {
        end = at + strspn(at, NAME_LETTERS);
        const char *start = value_start(end, is_from_nccl);
        if (start == NULL && unset != NULL && unset < at && at < unset_end)
            start = "";
        if (start == NULL && isspace((unsigned char)*end) && takes_two_words(line, at))
            start = end + strspn(end, " \t");
        /* Such as TORCH_NCCL_X or ${NCCL_X:-1}. */
        bool is_other =
            at > line && (isalnum((unsigned char)at[-1]) || strchr("_$", at[-1]) != NULL ||
                          (at[-1] == '{' && *end != '='));
        if (start == NULL || is_other)
            continue;
        const char *name = ss_copy_text(pool, at, (size_t)(end - at)),
                   *value = copy_value(pool, start);
        put(out, pool,
            (ss_nccl_variable){name, value, ss_format(pool, "%.40s=%.60s", name, value)});
    }
}

void ss_nccl_environment_add(ss_nccl_environment *out, ss_pool *pool,
                             const ss_nccl_environment *more)
{
    for (int64_t i = 0; i < more->count; i++)
        put(out, pool, more->items[i]);
}

bool ss_nccl_is_unexpanded(const ss_nccl_variable *variable)
{
    return strpbrk(variable->value, "$`") != NULL;
}

const ss_nccl_variable *ss_nccl_variable_named(const ss_nccl_environment *environment,
                                               const char *name)
{
    for (int64_t i = 0; i < environment->count; i++)
        if (ss_equal(environment->items[i].name, name) && environment->items[i].value[0] != '\0' &&
            !ss_nccl_is_unexpanded(&environment->items[i]))
            return &environment->items[i];
    return NULL;
}

const ss_nccl_variable *ss_nccl_variable_is(const ss_nccl_environment *environment,
                                            const char *name, const char *value)
{
    const ss_nccl_variable *variable = ss_nccl_variable_named(environment, name);
    return variable != NULL && strcasecmp(variable->value, value) == 0 ? variable : NULL;
}
