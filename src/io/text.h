/* Lines, words, names and paths. */
#ifndef SS_IO_TEXT_H
#define SS_IO_TEXT_H

#include "base/buffer.h"

/* Cuts the next line off *rest and returns it, or NULL at the end. */
char *ss_next_line(char **rest);

/* Splits a line at white space, dropping terminal colour codes. */
ss_texts ss_split_words(ss_pool *pool, const char *text);

/* Splits at commas, and trims each item. */
ss_texts ss_split_list(ss_pool *pool, const char *text);

const char *ss_joined(ss_pool *pool, const ss_texts *texts, const char *separator);

/* Appends a space and the word, quoted if a shell would act on it. */
void ss_append_shell_word(ss_buffer *out, const char *word);

/* Cuts white space off both ends, in place. */
char *ss_trim(char *text);

bool ss_equal(const char *a, const char *b);
bool ss_starts_with(const char *text, const char *start);
bool ss_ends_with(const char *text, const char *end);
bool ss_contains(const ss_texts *texts, const char *text);
int64_t ss_index_of(const ss_texts *texts, const char *text); /* or -1 */

/* Formats a text and appends it, unless the list has it already. */
void ss_add_once(ss_pool *pool, ss_texts *texts, const char *format, ...) SS_PRINTF(3, 4);

/* The position of `word` in a list that ends with NULL, ignoring case, or -1. */
int ss_find_word(const char *const *words, const char *word);

/* Whether the two differ only in letter case, hyphens, underscores and spaces. */
bool ss_is_spelling_of(const char *typed, const char *known);

/* Whether `typed` is a likely typo of `known` and beats *best_distance, which is then updated. */
bool ss_is_nearer(int *best_distance, const char *typed, const char *known);

/* Orders names as people do: gpu2 before gpu10. */
int ss_natural_compare(const char *a, const char *b);

/* The folder of a file with its trailing slash, or "" for the current one. */
const char *ss_folder_of(ss_pool *pool, const char *path);
const char *ss_path_in(ss_pool *pool, const char *folder, const char *path);

/* What to call a file in a message. */
const char *ss_file_label(const char *path);

#endif
