/* A table with a header, read from CSV as people and spreadsheets save it. */
#ifndef SS_BASE_SHEET_H
#define SS_BASE_SHEET_H

#include "base/buffer.h"

typedef struct {
    ss_texts names;      /* the header as written, trimmed */
    ss_integers lines;   /* one per row: where it starts in the file */
    ss_integers offsets; /* of the cells in `text`, row by row */
    ss_buffer text;
    bool has_semicolons, has_decimal_commas, has_decimal_points;
} ss_sheet;

/* Tells the header from title rows by one of its names, in the form of ss_sheet_plain_name. */
typedef bool ss_is_column_name(const char *name);

/*
 * Finds the delimiter and the header, and drops title, blank and comment rows and an unnamed index
 * column. Without `is_name`, the header is the last row before the numbers begin, and rows of
 * units and totals are dropped. With it, "total" may be a name that the user gave, so such a last
 * row is refused.
 */
int ss_sheet_parse(ss_sheet *out, ss_pool *pool, const char *text, ss_is_column_name *is_name,
                   ss_error *err);

/* In lower case, with "_" between words. */
const char *ss_sheet_plain_name(ss_pool *pool, const char *name);

const char *ss_sheet_cell(const ss_sheet *sheet, int64_t row, int64_t column);

/* The cell, with a number's decimal comma or digit groups rewritten the way C reads them. */
int ss_sheet_value(const char **out, ss_pool *pool, const ss_sheet *sheet, int64_t row,
                   int64_t column, ss_error *err);

#endif
