/* simshard imbalance: the statistics of each numeric column of a CSV file. */
#include "shard/imbalance.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "report/prose.h"

#include <inttypes.h>

enum { NAME_WIDTH = 22 };

static bool parse_load(double *out, const char *text)
{
    return ss_parse_quantity(out, text, SS_BYTES) || ss_parse_quantity(out, text, SS_SECONDS);
}

/* No loads if the column is one of text; a column of numbers with gaps is refused. */
static int read_loads(ss_reals *loads, ss_pool *pool, const ss_sheet *sheet, int64_t column,
                      ss_error *err)
{
    int64_t odd_row = -1, texts = 0;
    for (int64_t row = 0; row < sheet->lines.count; row++) {
        const char *cell;
        double load;
        SS_TRY_IN(ss_sheet_value(&cell, pool, sheet, row, column, err), err, "line %" PRId64,
                  sheet->lines.items[row]);
        bool is_number = parse_load(&load, cell);
        if (is_number)
            SS_PUSH(pool, *loads, load);
        texts += !is_number && cell[0] != '\0';
        odd_row = odd_row < 0 && (!is_number || load < 0) ? row : odd_row;
    }
    if (loads->count == 0 || loads->count < texts)
        loads->count = 0;
    else if (odd_row >= 0)
        return ss_invalid(
            err, "line %" PRId64 ": \"%.40s\" is not a load; expected a number of 0 or more",
            sheet->lines.items[odd_row], ss_sheet_cell(sheet, odd_row, column));
    return SS_OK;
}

static int measure_columns(cJSON *result, ss_pool *pool, const char *text, ss_error *err)
{
    ss_sheet sheet;
    double number;
    SS_TRY(ss_sheet_parse(&sheet, pool, text, NULL, err));
    if (sheet.names.count == 1 && ss_parse_number(&number, sheet.names.items[0]))
        return ss_invalid(err,
                          "the first line is a number; expected a header that names the column");
    for (int64_t column = 0; column < sheet.names.count; column++) {
        const char *name = sheet.names.items[column];
        ss_reals loads = {0};
        SS_TRY_IN(read_loads(&loads, pool, &sheet, column, err), err, "column \"%.60s\"", name);
        if (loads.count == 0)
            continue;
        ss_imbalance imbalance = ss_imbalance_of(loads.items, loads.count);
        cJSON *statistics = cJSON_AddObjectToObject(result, name);
        for (int i = 0; i < SS_STATISTIC_COUNT; i++)
            cJSON_AddNumberToObject(statistics, ss_statistic_names[i], imbalance.of[i]);
    }
    return result->child != NULL
               ? SS_OK
               : ss_invalid(err, "no column holds numbers; expected one load per row");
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
    cJSON *result = ss_json_own(args->pool, cJSON_CreateObject());
    SS_TRY_IN(measure_columns(result, args->pool, text, err), err, "%s", ss_file_label(path));
    ss_buffer out = ss_buffer_new(args->pool);
    (ss_has_option(args, SS_OPTION_JSON) ? ss_json_append_pretty : append_table)(&out, result);
    return ss_print(&out, err);
}
