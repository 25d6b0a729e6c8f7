#include "report/text/comparison.h"

#include "fit/errors.h"
#include "io/text.h"

#include <inttypes.h>

ss_comparison ss_comparison_new(ss_pool *pool, const ss_header *header)
{
    return (ss_comparison){pool, header, SS_NEW(pool, ss_reals, header->names.count),
                           SS_NEW(pool, int64_t, header->names.count)};
}

static bool compares_text(const ss_heading *heading)
{
    return heading->source == SS_FROM_POINTS_FILE && heading->column >= 0 &&
           ss_columns[heading->column].kind != SS_NUMBER_CELL;
}

void ss_comparison_add(ss_comparison *comparison, const ss_row *row)
{
    for (int64_t place = 0; place < row->header->names.count; place++) {
        const ss_heading *heading = &row->header->headings.items[place];
        const char *cell = row->cells[place];
        double number;
        if (compares_text(heading) && cell[0] != '\0')
            SS_PUSH(comparison->pool, comparison->errors[place],
                    !ss_is_spelling_of(cell, ss_row_text(row, (ss_column)heading->column)));
        else if (heading->source == SS_FROM_COMPARING && ss_parse_number(&number, cell))
            SS_PUSH(comparison->pool, comparison->errors[place], number);
        else if (heading->source == SS_FROM_COMPARING)
            comparison->unanswered[place] +=
                ss_parse_number(&number, row->cells[place - 1]) && number != 0;
    }
}

void ss_append_comparison(ss_buffer *out, const ss_comparison *comparison)
{
    for (int64_t place = 0; place < comparison->header->names.count; place++) {
        const ss_heading *heading = &comparison->header->headings.items[place];
        const ss_reals *errors = &comparison->errors[place];
        if (errors->count + comparison->unanswered[place] == 0)
            continue;
        ss_appendf(out, "%s: ", ss_columns[heading->column].name);
        double wrong = 0;
        for (int64_t i = 0; i < errors->count; i++)
            wrong += errors->items[i];
        ss_error_summary summary = ss_summarise_errors(errors);
        if (compares_text(heading))
            ss_appendf(out, "%.0f of %" PRId64 " differ from what was measured", wrong,
                       errors->count);
        else
            ss_appendf(out,
                       "median error %.1f%%, 90th percentile %.1f%%, bias %+.1f%%, on %" PRId64
                       " points",
                       100 * summary.median, 100 * summary.p90, 100 * summary.bias, errors->count);
        if (comparison->unanswered[place] > 0)
            ss_appendf(out, "; %" PRId64 " more have no prediction", comparison->unanswered[place]);
        ss_append(out, "\n");
    }
}
