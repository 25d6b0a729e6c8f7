#include "io/sheet.h"

#include "io/numeral.h"
#include "io/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

typedef struct {
    ss_sheet *sheet;
    ss_pool *pool;
    ss_sheet_layout layout;
    ss_integers kept; /* which of the file's columns the sheet holds */
    bool keeps_all_rows, ends_in_summary;
} parser;

/* pandas and R write their row numbers under an empty name. */
static bool is_index_name(const char *name)
{
    return ss_cell_is_empty(name) || ss_starts_with(name, "Unnamed: ");
}

static int read_header(parser *p, const ss_csv_row *row, ss_error *err)
{
    ss_pool *pool = p->pool;
    ss_texts plain_names = {0};
    for (int64_t i = 0; i < ss_row_width(row); i++) {
        const char *name = row->cells.items[i], *plain = ss_sheet_plain_name(pool, name);
        if (is_index_name(name))
            continue;
        if (ss_contains(&plain_names, plain))
            return ss_invalid(err, "duplicate column \"%.80s\": keep one of them", name);
        SS_PUSH(pool, plain_names, plain);
        SS_PUSH(pool, p->sheet->names, ss_trim(ss_copy_text(pool, name, strlen(name))));
        SS_PUSH(pool, p->kept, i);
    }
    return p->kept.count > 0 ? SS_OK : ss_invalid(err, "the header names no column");
}

static bool repeats_header(const ss_sheet *sheet, const ss_integers *kept, const ss_csv_row *row)
{
    for (int64_t i = 0; i < kept->count; i++)
        if (kept->items[i] >= row->cells.count ||
            !ss_equal(row->cells.items[kept->items[i]], sheet->names.items[i]))
            return false;
    return true;
}

/* The label may stand in an index column, which the sheet does not keep. */
static bool is_summary(const ss_csv_row *row)
{
    static const char *const labels[] = {"total",       "totals", "total:",  "sum",
                                         "grand total", "mean",   "average", NULL};
    int64_t first = 0;
    while (ss_cell_is_empty(row->cells.items[first]))
        first++;
    return ss_find_word(labels, row->cells.items[first]) >= 0;
}

/* A row may stop short of the header, but may hold nothing where the header has no name. */
static int check_cells(const ss_integers *kept, const ss_csv_row *row, ss_error *err)
{
    int64_t next = 0;
    for (int64_t i = kept->items[0]; i < row->cells.count; i++) {
        if (next < kept->count && kept->items[next] == i)
            next++;
        else if (!ss_cell_is_empty(row->cells.items[i]))
            return ss_invalid(err,
                              "cell %" PRId64 " (\"%.40s\") has no name in the header; put a value "
                              "that holds a comma in double quotes",
                              i + 1, row->cells.items[i]);
    }
    return SS_OK;
}

static void add_row(ss_sheet *sheet, ss_pool *pool, const ss_integers *kept, const ss_csv_row *row)
{
    SS_PUSH(pool, sheet->lines, row->line);
    for (int64_t i = 0; i < kept->count; i++) {
        const char *cell =
            kept->items[i] < row->cells.count ? row->cells.items[kept->items[i]] : "";
        cell += strspn(cell, " \t");
        size_t length = strlen(cell);
        while (length > 0 && isspace((unsigned char)cell[length - 1]))
            length--;
        SS_PUSH(pool, sheet->offsets, sheet->text.length);
        ss_append_bytes(&sheet->text, cell, length);
        ss_append_bytes(&sheet->text, "", 1);
        char mark = ss_numeral_decimal_mark(cell);
        sheet->has_decimal_commas |= mark == ',';
        sheet->has_decimal_points |= mark == '.';
    }
}

static void warn_of_row(ss_sheet *sheet, const ss_csv_row *row, const char *reason)
{
    ss_pool *pool = sheet->text.pool;
    const char *start = ss_format(pool, "%.*s", (int)strcspn(row->text, "\n"), row->text);
    SS_PUSH(pool, sheet->warnings,
            ss_format(pool, "line %" PRId64 " (%.40s) is left out: %s", row->line, start, reason));
}

/* Whether a row that starts with # has the shape of data, so that dropping it needs a warning. */
static bool is_comment_like_data(const parser *p, const ss_csv_row *row)
{
    int64_t width = ss_comment_width(row);
    if (p->kept.count == 0)
        return width > 1 && ss_row_has_number(row);
    return width > 1 || width == p->layout.width;
}

static int read_row(parser *p, const ss_csv_row *row, ss_error *err)
{
    if (ss_row_is_misquoted(row, &p->layout))
        return ss_invalid(err, "a stray double quote joins cells or rows; remove it, or put the "
                               "whole cell in quotes and double those inside");
    if (row->line == p->layout.header_line)
        return read_header(p, row, err);
    if (is_comment_like_data(p, row))
        warn_of_row(p->sheet, row, "it starts with #, like a comment");
    int64_t width = ss_row_width(row);
    if (width == 0 || (p->kept.count > 0 && repeats_header(p->sheet, &p->kept, row)))
        return SS_OK;
    if (p->kept.count == 0) {
        if (width >= p->layout.width || ss_row_has_number(row))
            warn_of_row(p->sheet, row, "it stands above the header, like a title");
        return SS_OK;
    }
    SS_TRY(check_cells(&p->kept, row, err));
    p->ends_in_summary = is_summary(row);
    if (!p->keeps_all_rows && p->ends_in_summary)
        warn_of_row(p->sheet, row, "it sums up the others");
    else if (!p->keeps_all_rows && p->sheet->lines.count == 0 && ss_row_holds_units(p->pool, row))
        warn_of_row(p->sheet, row, "it holds units");
    else
        add_row(p->sheet, p->pool, &p->kept, row);
    return SS_OK;
}

int ss_sheet_parse(ss_sheet *out, ss_pool *pool, const char *text, ss_is_column_name *is_name,
                   ss_error *err)
{
    parser p = {out, pool, ss_sheet_layout_of(text, is_name), .keeps_all_rows = is_name != NULL};
    *out = (ss_sheet){.header_line = p.layout.header_line,
                      .text = ss_buffer_new(pool),
                      .has_semicolons = p.layout.delimiter == ';'};
    ss_csv_reader *reader = ss_csv_reader_new(pool, p.layout.delimiter);
    for (;;) {
        const ss_csv_row *row;
        SS_TRY(ss_csv_next(&row, reader, &text, err));
        if (row == NULL)
            break;
        SS_TRY_IN(read_row(&p, row, err), err, "line %" PRId64, row->line);
    }
    if (p.keeps_all_rows && p.ends_in_summary)
        return ss_invalid(err,
                          "line %" PRId64 " looks like a row of totals; remove it or, if it is "
                          "data, give it another name",
                          *SS_LAST(out->lines));
    if (out->lines.count == 0)
        return ss_invalid(err, "no rows; expected CSV with a header and at least one row below it");
    return SS_OK;
}

const char *ss_sheet_cell(const ss_sheet *sheet, int64_t row, int64_t column)
{
    return sheet->text.bytes + sheet->offsets.items[row * sheet->names.count + column];
}

int ss_sheet_value(const char **out, ss_pool *pool, const ss_sheet *sheet, int64_t row,
                   int64_t column, ss_error *err)
{
    /* Other cells may show which mark is the decimal one. If none does, assume the point, unless
     * the file has semicolons: such locales write twelve thousand as 12.000. */
    ss_numeral_style style = {
        .comma_is_decimal = sheet->has_decimal_commas && !sheet->has_decimal_points,
        .point_is_decimal =
            !sheet->has_decimal_commas && (sheet->has_decimal_points || !sheet->has_semicolons),
        .comma_is_grouping = sheet->has_decimal_points && !sheet->has_decimal_commas,
    };
    return ss_numeral_rewrite(out, pool, ss_sheet_cell(sheet, row, column), style, err);
}
