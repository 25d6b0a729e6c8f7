/* simshard imbalance: the statistics of each numeric column of a CSV file. */
#include "results/imbalance.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "io/file.h"
#include "io/text.h"
#include "report/text/prose.h"

#include <ctype.h>
#include <inttypes.h>

enum { NAME_WIDTH = 22 };

typedef struct {
    ss_pool *pool;
    ss_sheet sheet;
    ss_buffer text_columns; /* their names */
    cJSON *result;
} table;

typedef struct {
    ss_reals loads;
    ss_reading first_with_unit;
    int64_t texts;               /* cells that are neither numbers, empty nor marked as missing */
    int64_t odd_row, unlike_row; /* the first that is no load, and the first in another unit */
    int64_t bare_row;            /* the first whose load lacks a unit, and is not 0 */
} column;

static void note_row(int64_t *first, int64_t row, bool applies)
{
    if (applies && *first < 0)
        *first = row;
}

static int read_column(column *out, const table *t, int64_t index, ss_error *err)
{
    *out = (column){.odd_row = -1, .unlike_row = -1, .bare_row = -1};
    for (int64_t row = 0; row < t->sheet.lines.count; row++) {
        const char *cell;
        ss_reading load;
        SS_TRY_IN(ss_sheet_value(&cell, t->pool, &t->sheet, row, index, err), err, "line %" PRId64,
                  t->sheet.lines.items[row]);
        bool is_number = ss_parse_reading(&load, cell);
        note_row(&out->odd_row, row, !is_number || load.value < 0);
        out->texts += !is_number && cell[0] != '\0' && !ss_cell_is_missing(cell);
        if (!is_number)
            continue;
        SS_PUSH(t->pool, out->loads, load.value);
        bool has_unit = load.unit[0] != '\0';
        if (has_unit && out->first_with_unit.unit == NULL)
            out->first_with_unit = load;
        note_row(&out->bare_row, row, !has_unit && load.value != 0);
        note_row(&out->unlike_row, row,
                 has_unit && !ss_equal(load.unit, out->first_with_unit.unit));
    }
    return SS_OK;
}

static const char *cell_at(const table *t, int64_t row, int64_t index)
{
    return ss_format(t->pool, "line %" PRId64 ": \"%.40s\"", t->sheet.lines.items[row],
                     ss_sheet_cell(&t->sheet, row, index));
}

static void warn(table *t, int64_t index, int64_t row, const char *finding)
{
    SS_PUSH(t->pool, t->sheet.warnings,
            ss_format(t->pool, "column \"%.60s\": %s %s", t->sheet.names.items[index],
                      cell_at(t, row, index), finding));
}

static bool has_unscaled_unit(const column *c)
{
    return c->first_with_unit.unit != NULL && !c->first_with_unit.is_scaled;
}

/* A gap among bare numbers, sizes or times is refused, unless the instrument itself declared it. */
static bool has_faulty_gap(const table *t, const column *c, int64_t index)
{
    if (c->odd_row < 0 || c->loads.count == 0 || c->loads.count < c->texts)
        return false;
    const char *cell = ss_sheet_cell(&t->sheet, c->odd_row, index);
    return !has_unscaled_unit(c) && !(cell[0] == '[' && ss_cell_is_missing(cell));
}

static void add_statistics(cJSON *result, const char *name, const ss_reals *loads)
{
    ss_imbalance imbalance = ss_imbalance_of(loads->items, loads->count, 1);
    cJSON *statistics = cJSON_AddObjectToObject(result, name);
    for (int i = 0; i < SS_STATISTIC_COUNT; i++)
        cJSON_AddNumberToObject(statistics, ss_statistic_names[i], imbalance.of[i]);
}

static int measure_column(table *t, int64_t index, ss_error *err)
{
    column c;
    SS_TRY(read_column(&c, t, index, err));
    if (has_faulty_gap(t, &c, index)) {
        const char *cell = ss_sheet_cell(&t->sheet, c.odd_row, index);
        bool may_be_name =
            c.odd_row == 0 && isalpha((unsigned char)cell[0]) && !ss_cell_is_missing(cell);
        const char *hint =
            !may_be_name ? "" : " (a title above the header should start with \"# \")";
        return ss_invalid(err, "%s is not a load; expected a number of 0 or more%s",
                          cell_at(t, c.odd_row, index), hint);
    }
    if (c.loads.count == 0) {
        ss_separate(&t->text_columns, ", ");
        ss_appendf(&t->text_columns, "\"%.60s\"", t->sheet.names.items[index]);
    } else if (c.odd_row >= 0) {
        warn(t, index, c.odd_row, "is not a load, so the column is left out");
    } else if (c.unlike_row >= 0) {
        warn(t, index, c.unlike_row,
             "has another unit than those above, so the column is left out");
    } else if (c.bare_row >= 0 && has_unscaled_unit(&c)) {
        warn(t, index, c.bare_row, "lacks the unit that others have, so the column is left out");
    } else {
        if (c.bare_row >= 0 && c.first_with_unit.is_scaled)
            warn(t, index, c.bare_row,
                 ss_format(t->pool, "has no unit, and is read as %s", c.first_with_unit.unit));
        add_statistics(t->result, t->sheet.names.items[index], &c.loads);
    }
    return SS_OK;
}

/* A header of numbers is accepted only if they count up from 0, as pandas' do, or from a year. */
static int check_header(table *t, ss_error *err)
{
    int64_t numbers = 0, names = 0;
    double first = 0;
    bool counts_up = t->sheet.names.count > 1;
    SS_JSON_EACH (measured, t->result) {
        ss_reading name;
        if (ss_parse_reading(&name, measured->string)) {
            first = numbers == 0 ? name.value : first;
            counts_up &= name.unit[0] == '\0' && name.value == first + (double)numbers;
            numbers++;
        } else if (!ss_cell_is_missing(measured->string)) {
            names++;
        }
    }
    counts_up &= numbers > 0 && (first == 0 || (numbers > 1 && first > 1990 && first < 2100));
    if (names == 0 && !counts_up)
        return ss_invalid(err,
                          "line %" PRId64 " holds numbers, like the rows below it; expected a "
                          "header that names the columns",
                          t->sheet.header_line);
    if (numbers > 0)
        SS_PUSH(t->pool, t->sheet.warnings,
                ss_format(t->pool, "line %" PRId64 " is read as the header, though it has numbers",
                          t->sheet.header_line));
    return SS_OK;
}

static int measure_columns(table *t, const char *text, ss_error *err)
{
    SS_TRY(ss_sheet_parse(&t->sheet, t->pool, text, NULL, err));
    int64_t row_warnings = t->sheet.warnings.count;
    for (int64_t index = 0; index < t->sheet.names.count; index++)
        SS_TRY_IN(measure_column(t, index, err), err, "column \"%.60s\"",
                  t->sheet.names.items[index]);
    if (t->result->child == NULL && t->sheet.warnings.count > row_warnings)
        return ss_invalid(err, "no column can be measured; %s",
                          t->sheet.warnings.items[row_warnings]);
    if (t->result->child == NULL)
        return ss_invalid(err, "no column holds numbers; expected one load per row");
    if (t->text_columns.length > 0)
        SS_PUSH(t->pool, t->sheet.warnings,
                ss_format(t->pool, "left out, for holding no numbers: %s", t->text_columns.bytes));
    return check_header(t, err);
}

static void append_table(ss_buffer *out, const cJSON *result)
{
    ss_append_padded(out, "column", -NAME_WIDTH);
    for (int i = 0; i <= SS_MAX_OVER_MEAN; i++)
        ss_appendf(out, " %s", ss_statistic_names[i]);
    SS_JSON_EACH (column, result) {
        ss_append(out, "\n");
        ss_append_padded(out, ss_fit_text(out->pool, column->string, NAME_WIDTH), -NAME_WIDTH);
        for (int i = 0; i <= SS_MAX_OVER_MEAN; i++)
            ss_appendf(out, " %*.4f", ss_text_width(ss_statistic_names[i]),
                       ss_json_real(column, ss_statistic_names[i], 0));
    }
    ss_append(out, "\n");
}

int ss_command_imbalance(const ss_arguments *args, ss_error *err)
{
    const char *path = args->operands.items[0];
    char *text;
    SS_TRY(ss_read_text(&text, args->pool, path, err));
    table t = {.pool = args->pool,
               .text_columns = ss_buffer_new(args->pool),
               .result = ss_json_own(args->pool, cJSON_CreateObject())};
    SS_TRY_IN(measure_columns(&t, text, err), err, "%s", ss_file_label(path));
    for (int64_t i = 0; i < t.sheet.warnings.count; i++)
        t.sheet.warnings.items[i] =
            ss_format(t.pool, "%s: %s", ss_file_label(path), t.sheet.warnings.items[i]);
    ss_warn(&t.sheet.warnings);
    ss_buffer out = ss_buffer_new(args->pool);
    (ss_has_option(args, SS_OPTION_JSON) ? ss_json_append_pretty : append_table)(&out, t.result);
    return ss_print(&out, err);
}
