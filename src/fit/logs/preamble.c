#include "fit/logs/preamble.h"

#include "io/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The "#" that starts the line's comment, or the line's end. */
static const char *comment_in(const char *line)
{
    for (const char *at = line; (at = strchr(at, '#')) != NULL; at++)
        if (at == line || isspace((unsigned char)at[-1]) || at[-1] == ';')
            return at;
    return line + strlen(line);
}

static bool ends_in_backslash(const char *line)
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

/*
 * The number that the program at words[program] is given for an option, or 0. Reads `-z 1`, `-z1`,
 * `--blocking 1` and `--blocking=1`, up to the end of that command. The last one counts.
 */
static long option_number(const ss_texts *words, int64_t program, const char *letter,
                          const char *name)
{
    long number = 0;
    for (int64_t at = program + 1; at < words->count && !ends_command(words->items[at - 1]); at++) {
        const char *value = value_at(words, at, letter, name);
        if (value != NULL)
            number = strtol(value + strspn(value, "\"'"), NULL, 10);
    }
    return number;
}

/* A table that is pasted without its header shows these options only in its command. */
static const char *flaw_of_options(const ss_texts *words, int64_t program)
{
    static const struct {
        const char *letter, *name, *flaw;
        long harmless;
    } options[] = {{"-C", "--report_cputime", SS_FLAW_CPU_TIME, 0},
                   {"-m", "--agg_iters", SS_FLAW_AGGREGATED, 1},
                   {"-z", "--blocking", SS_FLAW_BLOCKING, 0}};
    for (int i = 0; i < SS_COUNT(options); i++)
        if (option_number(words, program, options[i].letter, options[i].name) > options[i].harmless)
            return options[i].flaw;
    return NULL;
}

/* "all_reduce" for a word such as ./build/all_reduce_perf, or NULL. */
static const char *test_named(ss_pool *pool, const char *word)
{
    const char *slash = strrchr(word, '/');
    const char *name = slash != NULL ? slash + 1 : word, *end = strstr(name, "_perf");
    if (end == NULL || end == name || isalpha((unsigned char)end[strlen("_perf")]))
        return NULL;
    while (name < end && !isalpha((unsigned char)*name))
        name++;
    return ss_copy_text(pool, name, (size_t)(end - name));
}

/* The program's name, as in a command line or "Collective test starting: all_reduce_perf". */
static bool read_test_name(ss_preamble *next, ss_nccl_run *waiting, const ss_texts *words)
{
    const char *test = NULL, *flaw = NULL;
    for (int64_t i = 0; i < words->count; i++) {
        const char *named = test_named(next->pool, words->items[i]);
        test = named != NULL ? named : test;
        flaw = named != NULL && flaw == NULL ? flaw_of_options(words, i) : flaw;
    }
    if (test == NULL)
        return false;
    if (ss_contains(words, "concluded:")) {
        next->test = NULL;
        return false;
    }
    next->test = test;
    next->is_test_certain = ss_contains(words, "starting:");
    if (waiting != NULL)
        waiting->test = test;
    if (!next->is_test_certain)
        next->flaw = flaw;
    return !next->is_test_certain;
}

static bool starts_ranks(const char *text)
{
    return strstr(text, "mpirun") != NULL || strstr(text, "mpiexec") != NULL ||
           strstr(text, "srun ") != NULL;
}

/* `set -x` prints "+ NAME=VALUE" for a command's own variable, and also after each export. */
static bool is_traced_prefix(const ss_preamble *next, const char *text,
                             const ss_nccl_environment *found)
{
    return text[0] == '+' && found->count > 0 &&
           ss_nccl_variable_named(&next->exported, found->items[0].name) == NULL;
}

static bool changes_shell(const ss_texts *words)
{
    return ss_contains(words, "export") || ss_contains(words, "unset") ||
           ss_contains(words, "setenv") || ss_contains(words, "unsetenv");
}

/* A whole command of a shell: its variables hold for its own runs, or else from here on. */
static void read_command(ss_preamble *next, ss_nccl_run *waiting, ss_pool *scratch, char *text,
                         bool spans_lines)
{
    char *test = strstr(text, "_perf");
    if (test != NULL) /* what follows a pipe only reads the test's output */
        test[strcspn(test, "|")] = '\0';
    ss_texts words = ss_split_words(scratch, text);
    ss_nccl_environment found = {0};
    ss_nccl_environment_read(&found, next->pool, text, false);
    bool names_test = read_test_name(next, waiting, &words);
    ss_nccl_environment *scope = &next->exported;
    if (!changes_shell(&words) &&
        (names_test || spans_lines || starts_ranks(text) || is_traced_prefix(next, text, &found))) {
        scope = &next->command;
        if (next->command_has_run)
            scope->count = 0;
        next->command_has_run = false;
    }
    next->command_is_one_run |= names_test;
    ss_nccl_environment_add(scope, next->pool, &found);
    if (waiting != NULL)
        ss_nccl_environment_add(&waiting->environment, next->pool, &found);
}

/* A comment sets nothing. It may name the test, as nccl-tests itself does, unless a command has. */
static void read_comment(ss_preamble *next, ss_nccl_run *waiting, ss_pool *scratch,
                         const char *text)
{
    ss_nccl_environment_read(waiting != NULL ? &waiting->commented : &next->commented, next->pool,
                             text, false);
    if (next->command_is_one_run && strstr(text, "Collective test") == NULL)
        return;
    ss_texts words = ss_split_words(scratch, text);
    const char *flaw = next->flaw;
    read_test_name(next, waiting, &words);
    next->flaw = flaw;
}

void ss_preamble_read(ss_preamble *next, ss_nccl_run *waiting, ss_pool *scratch, const char *line)
{
    ss_buffer *command = &next->command_text;
    const char *comment = comment_in(line);
    bool spans_lines = command->length > 0, goes_on = ends_in_backslash(line);
    const char *end = goes_on && *comment == '\0' ? strrchr(line, '\\') : comment;
    ss_separate(command, " ");
    ss_append_bytes(command, line, (size_t)(end - line));
    if (!goes_on) {
        read_command(next, waiting, scratch, command->bytes, spans_lines);
        ss_buffer_clear(command);
    }
    if (*comment != '\0')
        read_comment(next, waiting, scratch, comment);
}

void ss_preamble_begin_run(ss_preamble *next, ss_nccl_run *run)
{
    run->test = next->test;
    run->is_test_certain = next->is_test_certain;
    run->flaw = next->flaw;
    run->commented = next->commented;
    ss_nccl_environment_add(&run->environment, next->pool, &next->exported);
    ss_nccl_environment_add(&run->environment, next->pool, &next->command);
    ss_nccl_environment_add(&run->environment, next->pool, &next->reported);
    if (next->command_is_one_run)
        next->command.count = 0;
    next->reported.count = 0;
    next->commented = (ss_nccl_environment){0};
    next->flaw = NULL;
    next->is_test_certain = next->command_is_one_run = false;
    next->command_has_run = true;
}
