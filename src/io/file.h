/* Reading text files however they were saved. */
#ifndef SS_IO_FILE_H
#define SS_IO_FILE_H

#include "base/buffer.h"

#include <stdio.h>

#define SS_MAX_FILE_BYTES (INT64_C(1) << 30)

/* Reads a file ("-" is standard input) as UTF-8 with plain line feeds. */
int ss_read_text(char **out, ss_pool *pool, const char *path, ss_error *err);

/* The same for UTF-8, UTF-16 or Windows-1252 in memory. A NUL must follow the bytes. */
int ss_decode_text(char **out, ss_pool *pool, const char *bytes, int64_t length, ss_error *err);

/* A copy of `text` with "?" for every byte that is not part of a UTF-8 character. */
char *ss_valid_utf8(ss_pool *pool, const char *text);

/* A file with no name, gone once the pool is freed. */
int ss_unnamed_file(FILE **out, ss_pool *pool, ss_error *err);

/* Has the pool close the file. */
void ss_close_with(ss_pool *pool, FILE *file);

#endif
