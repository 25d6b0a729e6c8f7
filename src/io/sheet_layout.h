/* Where a CSV file's header is, and what its other rows are. */
#ifndef SS_IO_SHEET_LAYOUT_H
#define SS_IO_SHEET_LAYOUT_H

#include "io/csv.h"

/* Tells the header from title rows by one of its names, in the form of ss_sheet_plain_name. */
typedef bool ss_is_column_name(const char *name);

typedef struct {
    char delimiter;
    int64_t header_line, width;
    bool knows_header, rows_fit;
} ss_sheet_layout;

/*
 * The header is the first row with a known name. Failing that, it is the widest row before the
 * numbers begin. Of equally wide rows it is the first, unless that reads like a title: to take a
 * title for the header ends in an error, but to take data for it would lose a row unseen.
 */
ss_sheet_layout ss_sheet_layout_of(const char *text, ss_is_column_name *is_name);

/* In lower case, with "_" between words. */
const char *ss_sheet_plain_name(ss_pool *pool, const char *name);

bool ss_cell_is_empty(const char *cell);

/* Such as "n/a", or nvidia-smi's "[Not Supported]". */
bool ss_cell_is_missing(const char *cell);

/* Up to the last cell that holds something; 0 for a blank row, a comment or a Markdown fence. */
int64_t ss_row_width(const ss_csv_row *row);

/* A comment's cells, up to the last that holds something; 0 for any other row. */
int64_t ss_comment_width(const ss_csv_row *row);

bool ss_row_has_number(const ss_csv_row *row);

/* Such as "ms,(GiB),%". */
bool ss_row_holds_units(ss_pool *pool, const ss_csv_row *row);

/* Whether a double quote has joined what were meant as separate rows or cells. */
bool ss_row_is_misquoted(const ss_csv_row *row, const ss_sheet_layout *layout);

#endif
