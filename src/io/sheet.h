/* A table with a header, read from CSV as people and spreadsheets save it. */
#ifndef SS_IO_SHEET_H
#define SS_IO_SHEET_H

#include "io/sheet_layout.h"

typedef struct {
    ss_texts names;      /* the header as written, trimmed */
    ss_integers lines;   /* one per row: where it starts in the file */
    ss_integers offsets; /* of the cells in `text`, row by row */
    ss_buffer text;
    int64_t header_line;
    ss_texts warnings; /* of rows that were left out, but might be data */
    bool has_semicolons, has_decimal_commas, has_decimal_points;
} ss_sheet;

/*
 * Finds the delimiter and the header, and drops title, blank and comment rows and an unnamed index
 * column. Without `is_name`, rows of units and totals are dropped too. With it, "total" may be a
 * name that the user gave, so such a last row is refused.
 */
int ss_sheet_parse(ss_sheet *out, ss_pool *pool, const char *text, ss_is_column_name *is_name,
                   ss_error *err);

const char *ss_sheet_cell(const ss_sheet *sheet, int64_t row, int64_t column);

/* The cell, with a number's decimal comma or digit groups rewritten the way C reads them. */
int ss_sheet_value(const char **out, ss_pool *pool, const ss_sheet *sheet, int64_t row,
                   int64_t column, ss_error *err);

#endif
