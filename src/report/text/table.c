/* The table on the terminal. */
#include "report/text/table.h"

#include "base/checked.h"
#include "report/text/prose.h"

#include <inttypes.h>

/* The rows of all groups together, when a sweep is too long to list. */
enum { MOST_OF_LONG_SWEEP = 20 };

typedef struct {
    ss_shown_rows rows;
    ss_texts marks;
} listing;

static const char *mark_of(const ss_verdict *verdict, const ss_row *row)
{
    if (verdict->best != NULL && verdict->best->point == ss_row_point(row))
        return "* ";
    return ss_is_tie(verdict, ss_row_point(row)) ? "= " : "  ";
}

/* Of a long sweep's group: its `most` best rows, and the one that the verdict takes. */
static void list_group(listing *out, ss_pool *pool, const ss_shortlist *group, int64_t most)
{
    ss_verdict verdict =
        ss_shortlist_is_contest(group) ? ss_shortlist_verdict(group) : (ss_verdict){0};
    for (int64_t i = 0; i < group->rows.count; i++) {
        const ss_row *row = &group->rows.items[i].row;
        const char *mark = mark_of(&verdict, row);
        if (i < most || *mark == '*') {
            SS_PUSH(pool, out->rows, row);
            SS_PUSH(pool, out->marks, mark);
        }
    }
}

/* Appends the line of titles if `row` is NULL. */
static void append_line(ss_buffer *out, const ss_table_columns *columns, const ss_row *row,
                        const char *mark)
{
    ss_append(out, mark);
    for (const ss_table_column *column = columns->items; column < columns->items + columns->count;
         column++) {
        ss_append_padded(out, row == NULL ? column->title : ss_table_cell(out->pool, row, column),
                         column->is_text ? -column->width : column->width);
        ss_appendf(out, "%*s", SS_COLUMN_GAP, "");
    }
    while (out->bytes[out->length - 1] == ' ')
        out->length--;
    ss_append(out, "\n");
}

void ss_append_table(ss_buffer *out, const ss_shortlist *list, const ss_table_columns *asked)
{
    if (list->rows.count == 0)
        return;
    ss_shortlists groups = ss_shortlist_groups(list);
    listing shown = {0};
    for (int64_t i = 0; i < groups.count; i++)
        list_group(&shown, out->pool, groups.items[i],
                   list->is_cut_short ? ss_max(1, MOST_OF_LONG_SWEEP / groups.count) : INT64_MAX);
    ss_table_columns columns = ss_table_columns_for(out->pool, list, &shown.rows, asked);
    if (list->is_cut_short)
        ss_appendf(out,
                   "The best %" PRId64 " of %" PRId64 " points, of which %" PRId64
                   " fit; --csv has them all.\n\n",
                   shown.rows.count, list->seen, list->fitting);
    append_line(out, &columns, NULL, "  ");
    for (int64_t i = 0; i < shown.rows.count; i++)
        append_line(out, &columns, shown.rows.items[i], shown.marks.items[i]);
    ss_append_footnotes(out, list, &shown.rows);
    ss_texts verdicts = ss_verdict_texts(out->pool, list);
    for (int64_t i = 0; i < verdicts.count; i++) {
        ss_append(out, "\n");
        ss_append_wrapped(out, verdicts.items[i], 0);
    }
}
