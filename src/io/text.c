#include "io/text.h"

#include "base/checked.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

char *ss_next_line(char **rest)
{
    char *line = *rest;
    if (*line == '\0')
        return NULL;
    char *end = line + strcspn(line, "\n");
    *rest = *end == '\0' ? end : end + 1;
    *end = '\0';
    return line;
}

/* Pasted colour codes often lose their escape character, leaving "[4m". */
static size_t colour_code_length(const char *text)
{
    size_t length = *text == '\033' ? 1 : 0;
    if (text[length] != '[')
        return 0;
    size_t digits = strspn(text + length + 1, "0123456789;");
    return text[length + 1 + digits] == 'm' && length + digits > 0 ? length + digits + 2 : 0;
}

ss_texts ss_split_words(ss_pool *pool, const char *text)
{
    char *line = ss_copy_text(pool, text, strlen(text));
    ss_texts words = {0};
    bool in_word = false;
    while (*line != '\0') {
        size_t gap = isspace((unsigned char)*line) ? 1 : colour_code_length(line);
        if (gap > 0)
            *line = '\0';
        else if (!in_word)
            SS_PUSH(pool, words, line);
        in_word = gap == 0;
        line += gap > 0 ? gap : 1;
    }
    return words;
}

char *ss_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

ss_texts ss_split_list(ss_pool *pool, const char *text)
{
    ss_texts items = {0};
    char *rest = ss_copy_text(pool, text, strlen(text));
    while (rest != NULL)
        SS_PUSH(pool, items, ss_trim(strsep(&rest, ",")));
    return items;
}

bool ss_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

bool ss_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool ss_ends_with(const char *text, const char *end)
{
    size_t length = strlen(text), end_length = strlen(end);
    return length >= end_length && strcasecmp(text + length - end_length, end) == 0;
}

int ss_find_word(const char *const *words, const char *word)
{
    for (int i = 0; words[i] != NULL; i++)
        if (strcasecmp(words[i], word) == 0)
            return i;
    return -1;
}

enum { LONGEST_NAME = 63 };

/* In lower case, without the marks that people put between words. */
static void keep_letters(char out[LONGEST_NAME + 1], const char *name)
{
    int length = 0;
    for (; *name != '\0' && length < LONGEST_NAME; name++)
        if (strchr("-_ ", *name) == NULL)
            out[length++] = (char)tolower((unsigned char)*name);
    out[length] = '\0';
}

bool ss_is_spelling_of(const char *typed, const char *known)
{
    char a[LONGEST_NAME + 1], b[LONGEST_NAME + 1];
    keep_letters(a, typed);
    keep_letters(b, known);
    return ss_equal(a, b);
}

/* Letters left out, added, replaced or swapped. Adding or replacing one costs `foreign_cost`. */
static int64_t edit_distance(const char *typed, const char *known, int64_t foreign_cost)
{
    int64_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    size_t rows = strlen(typed), columns = strlen(known);
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            cost[i][j] = (int64_t)i * foreign_cost + (int64_t)j;
            if (i == 0 || j == 0)
                continue;
            cost[i][j] = ss_min(cost[i - 1][j - 1] + (typed[i - 1] != known[j - 1]) * foreign_cost,
                                ss_min(cost[i - 1][j] + foreign_cost, cost[i][j - 1] + 1));
            if (i > 1 && j > 1 && typed[i - 1] == known[j - 2] && typed[i - 2] == known[j - 1])
                cost[i][j] = ss_min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[rows][columns];
}

/* Whether `known` has each number of `typed`, whole unless the typing stops in it: 7b is no 70b. */
static bool keeps_numbers(const char *typed, const char *known)
{
    static const char digits[] = "0123456789";
    while ((typed = strpbrk(typed, digits)) != NULL) {
        if ((known = strpbrk(known, digits)) == NULL)
            return false;
        size_t length = strspn(typed, digits), known_length = strspn(known, digits);
        if ((length == known_length || typed[length] == '\0') && strncmp(typed, known, length) == 0)
            typed += length;
        known += known_length;
    }
    return true;
}

bool ss_is_nearer(int *best_distance, const char *typed, const char *known)
{
    char a[LONGEST_NAME + 1], b[LONGEST_NAME + 1];
    keep_letters(a, typed);
    keep_letters(b, known);
    /* In a name with a number, another character means another thing: zero3, dgx-h200. */
    bool is_numbered = strpbrk(a, "0123456789") != NULL;
    int64_t distance = edit_distance(a, b, is_numbered ? LONGEST_NAME : 1);
    size_t length = strlen(a);
    if (distance > 0 && !keeps_numbers(typed, known))
        return false;
    if (distance >= *best_distance || distance > (length < 3 ? 0 : length < 9 ? 1 : 2))
        return false;
    *best_distance = (int)distance;
    return true;
}

int ss_natural_compare(const char *a, const char *b)
{
    const char *whole_a = a, *whole_b = b;
    while (*a != '\0' && *b != '\0') {
        size_t length = 1;
        if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b)) {
            a += strspn(a, "0");
            b += strspn(b, "0");
            length = strspn(a, "0123456789");
            size_t other = strspn(b, "0123456789");
            if (length != other)
                return SS_COMPARE(length, other);
        }
        int order = strncmp(a, b, length);
        if (order != 0)
            return order;
        a += length;
        b += length;
    }
    return *a == *b ? strcmp(whole_a, whole_b) : strcmp(a, b);
}

const char *ss_folder_of(ss_pool *pool, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash == NULL ? "" : ss_copy_text(pool, path, (size_t)(slash - path) + 1);
}

const char *ss_path_in(ss_pool *pool, const char *folder, const char *path)
{
    return path[0] == '/' || ss_equal(path, "-") ? path : ss_format(pool, "%s%s", folder, path);
}

const char *ss_file_label(const char *path)
{
    return ss_equal(path, "-") ? "standard input" : path;
}

int64_t ss_index_of(const ss_texts *texts, const char *text)
{
    for (int64_t i = 0; i < texts->count; i++)
        if (ss_equal(texts->items[i], text))
            return i;
    return -1;
}

bool ss_contains(const ss_texts *texts, const char *text)
{
    return ss_index_of(texts, text) >= 0;
}

void ss_add_once(ss_pool *pool, ss_texts *texts, const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    if (vasprintf(&text, format, args) < 0)
        ss_out_of_memory();
    va_end(args);
    if (ss_contains(texts, text))
        free(text);
    else
        SS_PUSH(pool, *texts, ss_pool_adopt(pool, text, free));
}

const char *ss_joined(ss_pool *pool, const ss_texts *texts, const char *separator)
{
    ss_buffer all = ss_buffer_new(pool);
    for (int64_t i = 0; i < texts->count; i++) {
        ss_separate(&all, separator);
        ss_append(&all, texts->items[i]);
    }
    return all.bytes;
}

void ss_append_shell_word(ss_buffer *out, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:=";
    if (word[0] != '\0' && word[strspn(word, plain)] == '\0') {
        ss_appendf(out, " %s", word);
        return;
    }
    ss_append(out, " '");
    for (; *word != '\0'; word++)
        ss_appendf(out, *word == '\'' ? "'\\%c'" : "%c", *word);
    ss_append(out, "'");
}
