#include "io/sheet_layout.h"

#include "base/units.h"
#include "io/text.h"

#include <ctype.h>
#include <string.h>

enum { ROWS_SAMPLED = 50 };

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

bool ss_cell_is_empty(const char *cell)
{
    return cell[strspn(cell, " \t\n")] == '\0';
}

bool ss_cell_is_missing(const char *cell)
{
    static const char *const words[] = {"n/a", "na", "#n/a", "nan", "null", "none",
                                        "inf", "-",  "--",   "?",   NULL};
    bool is_from_nvidia_smi = cell[0] == '[' && isupper((unsigned char)cell[1]) &&
                              ss_ends_with(cell, "]") && strpbrk(cell, " /") != NULL;
    return is_from_nvidia_smi || ss_find_word(words, cell) >= 0;
}

static int64_t filled_width(const ss_csv_row *row)
{
    int64_t width = row->cells.count;
    while (width > 0 && ss_cell_is_empty(row->cells.items[width - 1]))
        width--;
    return width;
}

int64_t ss_comment_width(const ss_csv_row *row)
{
    int64_t width = filled_width(row);
    bool is_comment = width > 0 && (ss_starts_with(row->cells.items[0], "# ") ||
                                    (width == 1 && row->cells.items[0][0] == '#'));
    return is_comment ? width : 0;
}

int64_t ss_row_width(const ss_csv_row *row)
{
    int64_t width = filled_width(row);
    bool is_fence = width == 1 && ss_starts_with(row->cells.items[0], "```");
    return ss_comment_width(row) > 0 || is_fence ? 0 : width;
}

static bool any_cell(const ss_csv_row *row, bool (*test)(const char *cell))
{
    for (int64_t i = 0; i < row->cells.count; i++)
        if (test(row->cells.items[i]))
            return true;
    return false;
}

static bool is_number(const char *cell)
{
    return strpbrk(cell, "0123456789") != NULL && cell[strspn(cell, "0123456789+-.,eE' ")] == '\0';
}

bool ss_row_has_number(const ss_csv_row *row)
{
    return any_cell(row, is_number);
}

/* A number with or without a unit, or a mark such as "n/a". */
static bool is_reading(const char *cell)
{
    size_t digits = strspn(cell, "0123456789.,");
    ss_reading reading;
    return is_number(cell) || ss_cell_is_missing(cell) ||
           (digits > 0 && ss_parse_reading(&reading, cell + digits - 1));
}

/* Names of columns are seldom sentences, and seldom hold a date. */
static bool is_title(const char *cell)
{
    int spaces = 0;
    for (const char *at = cell; *at != '\0' && strchr("[(", *at) == NULL; at++) {
        spaces += *at == ' ' && isalnum((unsigned char)at[1]);
        if (ss_starts_with(at, "20") && strspn(at, "0123456789") == 4)
            return true;
    }
    return spaces >= 2 || ss_ends_with(cell, ":") || ss_starts_with(cell, "sep=");
}

bool ss_row_holds_units(ss_pool *pool, const ss_csv_row *row)
{
    static const char *const unscaled[] = {"1%", "1W", "1MHz", "1\u00b0C", NULL};
    int64_t units = 0;
    for (int64_t i = 0; i < row->cells.count; i++) {
        const char *unit = row->cells.items[i] + strspn(row->cells.items[i], " ([");
        const char *one = ss_format(pool, "1%.*s", (int)strcspn(unit, ")]"), unit);
        ss_reading reading;
        if ((ss_parse_reading(&reading, one) && reading.is_scaled &&
             isalpha((unsigned char)*unit)) ||
            ss_find_word(unscaled, one) >= 0)
            units++;
        else if (*unit != '\0' && !ss_equal(unit, "-"))
            return false;
    }
    return units > 0;
}

/* Whether each line of the row, with its quotes taken for text, is a row with a number. */
static bool is_several_rows(const ss_csv_row *row, const ss_sheet_layout *layout)
{
    ss_pool *scratch = ss_pool_new();
    ss_csv_reader *reader = ss_csv_reader_new(scratch, layout->delimiter);
    char *copy = ss_copy_text(scratch, row->text, row->length);
    for (char *quote = copy; (quote = strchr(quote, '"')) != NULL;)
        *quote = ' ';
    const char *rest = copy;
    const ss_csv_row *line;
    ss_error impossible;
    int64_t lines = 0, rows = 0;
    for (; ss_csv_next(&line, reader, &rest, &impossible) == SS_OK && line != NULL; lines++)
        rows += line->cells.count == layout->width && (lines == 0 || any_cell(line, is_reading));
    ss_pool_free(scratch);
    return lines > 1 && rows == lines;
}

bool ss_row_is_misquoted(const ss_csv_row *row, const ss_sheet_layout *layout)
{
    if (memchr(row->text, '\n', row->length) != NULL)
        return row->has_stray_quote || is_several_rows(row, layout);
    if (!row->has_stray_quote || row->cells.count >= layout->width)
        return false;
    for (int64_t i = 0; i < row->cells.count; i++)
        if (strchr(row->cells.items[i], layout->delimiter) != NULL)
            return row->line > layout->header_line;
    return false;
}

static bool has_name(ss_pool *pool, const ss_csv_row *row, ss_is_column_name *is_name)
{
    for (int64_t i = 0; is_name != NULL && i < row->cells.count; i++)
        if (is_name(ss_sheet_plain_name(pool, row->cells.items[i])))
            return true;
    return false;
}

static ss_sheet_layout try_delimiter(ss_pool *pool, const char *text, char delimiter,
                                     ss_is_column_name *is_name)
{
    ss_sheet_layout found = {.delimiter = delimiter};
    ss_csv_reader *reader = ss_csv_reader_new(pool, delimiter);
    const ss_csv_row *row;
    ss_error ignored;
    bool in_data = false, may_be_title = false;
    for (int rows = 0; rows < ROWS_SAMPLED; rows++) {
        if (ss_csv_next(&row, reader, &text, &ignored) != SS_OK || row == NULL)
            break;
        int64_t width = ss_row_width(row);
        bool is_wider = width > found.width;
        if (width == 0 || (is_name == NULL && !is_wider && ss_row_holds_units(pool, row)))
            continue;
        bool is_known = !found.knows_header && has_name(pool, row, is_name);
        /* A title may hold a year, but then the header is wider. */
        in_data = is_wider ? found.width > 0 && ss_row_has_number(row)
                           : in_data || any_cell(row, is_reading);
        bool follows_title = is_name == NULL && width == found.width &&
                             (may_be_title || row->line > found.header_line + 1);
        if (is_known || (!found.knows_header && !in_data && (is_wider || follows_title))) {
            found = (ss_sheet_layout){delimiter, row->line, width, is_known, true};
            may_be_title = any_cell(row, is_title);
        } else {
            found.rows_fit &= !is_wider;
            in_data |= width == found.width;
        }
    }
    return found;
}

ss_sheet_layout ss_sheet_layout_of(const char *text, ss_is_column_name *is_name)
{
    ss_pool *scratch = ss_pool_new();
    ss_sheet_layout best = {0};
    int64_t best_score = -1;
    for (const char *delimiter = ",;\t|"; *delimiter != '\0'; delimiter++) {
        ss_sheet_layout found = try_delimiter(scratch, text, *delimiter, is_name);
        int64_t score = 2 * found.width + found.rows_fit + (found.knows_header ? INT32_MAX : 0);
        if (score > best_score) {
            best = found;
            best_score = score;
        }
    }
    ss_pool_free(scratch);
    return best;
}
