#include "base/text.h"

#include "base/checked.h"

#include <ctype.h>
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

ss_texts ss_split_words(ss_pool *pool, char *line)
{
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

static int edit_distance(const char *a, const char *b)
{
    int64_t row[LONGEST_NAME + 1];
    size_t length = strlen(b);
    for (size_t j = 0; j <= length; j++)
        row[j] = (int64_t)j;
    for (; *a != '\0'; a++) {
        int64_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            bool differs = tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]);
            int64_t replaced = diagonal + differs;
            diagonal = row[j];
            row[j] = ss_min(replaced, ss_min(row[j], row[j - 1]) + 1);
        }
    }
    return (int)row[length];
}

bool ss_is_nearer(int *best_distance, const char *typed, const char *known)
{
    if (strlen(typed) > LONGEST_NAME || strlen(known) > LONGEST_NAME)
        return false;
    int distance = edit_distance(typed, known);
    if (distance >= *best_distance || (size_t)distance > 1 + strlen(typed) / 4)
        return false;
    *best_distance = distance;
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

bool ss_contains(const ss_texts *texts, const char *text)
{
    for (int64_t i = 0; i < texts->count; i++)
        if (ss_equal(texts->items[i], text))
            return true;
    return false;
}
