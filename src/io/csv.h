/* Rows of cells through libcsv, in both directions. */
#ifndef SS_IO_CSV_H
#define SS_IO_CSV_H

#include "base/buffer.h"

#include <stdio.h>

typedef struct ss_csv_reader ss_csv_reader;

ss_csv_reader *ss_csv_reader_new(ss_pool *pool, char delimiter);

typedef struct {
    ss_texts cells; /* valid until the next row is read */
    int64_t line;   /* where the row starts, from 1 */
    /* From ss_csv_next alone: */
    const char *text; /* the row as written, which is `length` bytes long */
    size_t length;
    bool has_stray_quote; /* one that neither encloses a cell nor is doubled inside one */
} ss_csv_row;

/* Reads the next row of `*text` and moves on. At the end, *out is NULL. Empty lines are skipped. */
int ss_csv_next(const ss_csv_row **out, ss_csv_reader *reader, const char **text, ss_error *err);

/* The next row of a file that ss_csv_append_row wrote; NULL at the end or at a cut-off line. */
const ss_csv_row *ss_csv_next_written(ss_csv_reader *reader, FILE *file);

/* Appends one RFC 4180 line. Text that a spreadsheet would run as a formula gets a leading "'". */
void ss_csv_append_row(ss_buffer *out, const char *const *cells, int64_t count);

#endif
