#include "base/sheet.h"

#include "base/csv.h"
#include "base/numeral.h"
#include "base/text.h"
#include "base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { ROWS_SAMPLED = 50 };

/* How a file reads with one delimiter. */
typedef struct {
    char delimiter;
    int64_t header_line, width;
    bool knows_header, rows_fit;
} layout;

const char *ss_sheet_plain_name(ss_pool *pool, const char *name)
{
    char *plain = ss_trim(ss_copy_text(pool, name, strlen(name))), *to = plain;
    for (const char *from = plain; *from != '\0'; from++) {
        if (!isspace((unsigned char)*from) && *from != '-')
            *to++ = (char)tolower((unsigned char)*from);
        else if (to > plain && to[-1] != '_' && to[-1] != '.' && from[1] != '.')
            *to++ = '_';
    }
    *to = '\0';
    return plain;
}

static bool is_empty(const char *cell)
{
    return cell[strspn(cell, " \t\n")] == '\0';
}

/* Up to the last cell that holds something; 0 for a blank row, a comment or a Markdown fence. */
static int64_t width_of(const ss_csv_row *row)
{
    int64_t width = row->cells.count;
    while (width > 0 && is_empty(row->cells.items[width - 1]))
        width--;
    bool is_comment = width > 0 && (ss_starts_with(row->cells.items[0], "# ") ||
                                    (width == 1 && row->cells.items[0][0] == '#'));
    bool is_fence = width == 1 && ss_starts_with(row->cells.items[0], "```");
    return is_comment || is_fence ? 0 : width;
}

static bool has_name(ss_pool *pool, const ss_csv_row *row, ss_is_column_name *is_name)
{
    for (int64_t i = 0; is_name != NULL && i < row->cells.count; i++)
        if (is_name(ss_sheet_plain_name(pool, row->cells.items[i])))
            return true;
    return false;
}

static bool has_number(const ss_csv_row *row)
{
    for (int64_t i = 0; i < row->cells.count; i++) {
        const char *cell = row->cells.items[i];
        if (strpbrk(cell, "0123456789") != NULL && cell[strspn(cell, "0123456789+-.,eE' ")] == '\0')
            return true;
    }
    return false;
}

/* Such as "ms,(GiB)". */
static bool is_units_row(ss_pool *pool, const ss_csv_row *row)
{
    for (int64_t i = 0; i < row->cells.count; i++) {
        const char *unit = row->cells.items[i] + strspn(row->cells.items[i], " ([");
        if (*unit != '\0' && !isalpha((unsigned char)*unit))
            return false;
        const char *one = ss_format(pool, "1%.*s", (int)strcspn(unit, ")]"), unit);
        double value;
        if (!ss_parse_quantity(&value, one, SS_BYTES) &&
            !ss_parse_quantity(&value, one, SS_SECONDS))
            return false;
    }
    return true;
}

static layout try_delimiter(ss_pool *pool, const char *text, char delimiter,
                            ss_is_column_name *is_name)
{
    layout found = {.delimiter = delimiter};
    ss_csv_reader *reader = ss_csv_reader_new(pool, delimiter);
    const ss_csv_row *row;
    ss_error ignored;
    bool in_data = false;
    for (int rows = 0; rows < ROWS_SAMPLED; rows++) {
        if (ss_csv_next(&row, reader, &text, &ignored) != SS_OK || row == NULL)
            break;
        int64_t width = width_of(row);
        if (width == 0 || (is_name == NULL && width <= found.width && is_units_row(pool, row)))
            continue;
        bool is_known = !found.knows_header && has_name(pool, row, is_name);
        /* A title may hold a year, but it is narrower than the header. */
        in_data = (in_data && width <= found.width) || (found.width > 0 && has_number(row));
        bool is_likelier = is_name == NULL ? width >= found.width : width > found.width;
        if (is_known || (!found.knows_header && !in_data && is_likelier))
            found = (layout){delimiter, row->line, width, is_known, true};
        else if (width > found.width)
            found.rows_fit = false;
    }
    return found;
}

static layout find_layout(const char *text, ss_is_column_name *is_name)
{
    ss_pool *scratch = ss_pool_new();
    layout best = {0};
    int64_t best_score = -1;
    for (const char *delimiter = ",;\t|"; *delimiter != '\0'; delimiter++) {
        layout found = try_delimiter(scratch, text, *delimiter, is_name);
        int64_t score = 2 * found.width + found.rows_fit + (found.knows_header ? INT32_MAX : 0);
        if (score > best_score) {
            best = found;
            best_score = score;
        }
    }
    ss_pool_free(scratch);
    return best;
}

/* pandas and R write their row numbers under an empty name. */
static bool is_index_name(const char *name)
{
    return is_empty(name) || ss_starts_with(name, "Unnamed: ");
}

/* Notes in `kept` which of the file's columns the sheet holds. */
static int read_header(ss_sheet *sheet, ss_integers *kept, ss_pool *pool, const ss_csv_row *row,
                       ss_error *err)
{
    ss_texts plain_names = {0};
    for (int64_t i = 0; i < width_of(row); i++) {
        const char *name = row->cells.items[i], *plain = ss_sheet_plain_name(pool, name);
        if (is_index_name(name))
            continue;
        for (int64_t j = 0; j < plain_names.count; j++)
            if (ss_equal(plain, plain_names.items[j]))
                return ss_invalid(err, "duplicate column \"%.80s\": keep one of them", name);
        SS_PUSH(pool, plain_names, plain);
        SS_PUSH(pool, sheet->names, ss_trim(ss_copy_text(pool, name, strlen(name))));
        SS_PUSH(pool, *kept, i);
    }
    return kept->count > 0 ? SS_OK : ss_invalid(err, "the header names no column");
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
    while (is_empty(row->cells.items[first]))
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
        else if (!is_empty(row->cells.items[i]))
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

int ss_sheet_parse(ss_sheet *out, ss_pool *pool, const char *text, ss_is_column_name *is_name,
                   ss_error *err)
{
    layout found = find_layout(text, is_name);
    *out = (ss_sheet){.text = ss_buffer_new(pool), .has_semicolons = found.delimiter == ';'};
    ss_csv_reader *reader = ss_csv_reader_new(pool, found.delimiter);
    ss_integers kept = {0};
    bool ends_in_summary = false;
    for (;;) {
        const ss_csv_row *row;
        SS_TRY(ss_csv_next(&row, reader, &text, err));
        if (row == NULL)
            break;
        if (row->line == found.header_line) {
            SS_TRY_IN(read_header(out, &kept, pool, row, err), err, "line %" PRId64, row->line);
        } else if (kept.count > 0 && width_of(row) > 0 && !repeats_header(out, &kept, row)) {
            SS_TRY_IN(check_cells(&kept, row, err), err, "line %" PRId64, row->line);
            ends_in_summary = is_summary(row);
            bool holds_units = out->lines.count == 0 && is_units_row(pool, row);
            if (is_name != NULL || !(ends_in_summary || holds_units))
                add_row(out, pool, &kept, row);
        }
    }
    if (is_name != NULL && ends_in_summary)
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
    /* Other cells show which mark is the decimal one; else it is the point, but for a file with
     * semicolons, which comes from where 12.000 is twelve thousand. */
    ss_numeral_style style = {
        .comma_is_decimal = sheet->has_decimal_commas && !sheet->has_decimal_points,
        .point_is_decimal =
            !sheet->has_decimal_commas && (sheet->has_decimal_points || !sheet->has_semicolons),
        .comma_is_grouping = sheet->has_decimal_points && !sheet->has_decimal_commas,
    };
    return ss_numeral_rewrite(out, pool, ss_sheet_cell(sheet, row, column), style, err);
}
