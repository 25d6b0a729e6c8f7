/* What is said under the table: the settings that all rows share, and the rows' messages. */
#include "report/text/table.h"

#include "io/text.h"
#include "report/text/prose.h"

#include <inttypes.h>

enum { MOST_MESSAGES = 12, MOST_NAMED_POINTS = 8, WIDEST_VALUE = 40 };

/* A varied key that is the same in all rows has no column, so it is named here. */
static void append_shared_settings(ss_buffer *out, const ss_shortlist *list)
{
    const ss_row *first = &list->rows.items[0].row;
    ss_buffer text = ss_buffer_new(out->pool);
    for (int64_t place = 0; place < first->header->names.count; place++) {
        if (!first->header->headings.items[place].is_varied || first->cells[place][0] == '\0' ||
            list->varies[place])
            continue;
        ss_separate(&text, ", ");
        ss_appendf(&text, "%s %s", ss_short_name(first->header->names.items[place]),
                   ss_fit_text(out->pool, ss_human_cell(out->pool, first, place), WIDEST_VALUE));
    }
    if (text.length > 0)
        ss_append_wrapped(out,
                          ss_format(out->pool, "%s %s.",
                                    list->rows.count > 1 ? "All have" : "This point has",
                                    text.bytes),
                          4);
}

/* A result's message is a series of remarks; a refusal is one whole. */
static ss_texts remarks_of(ss_pool *pool, const ss_row *row)
{
    ss_texts remarks = {0};
    const char *rest = ss_row_text(row, SS_COLUMN_MESSAGE);
    bool has_result = ss_row_is(row, "ok") || ss_row_is(row, "oom");
    for (const char *end; has_result && (end = strstr(rest, "; ")) != NULL; rest = end + 2)
        SS_PUSH(pool, remarks, ss_copy_text(pool, rest, (size_t)(end - rest)));
    if (*rest != '\0')
        SS_PUSH(pool, remarks, rest);
    return remarks;
}

/* A remark that all rows have goes to `general`; any other goes to `out`, with its points. */
static void append_remark(ss_buffer *out, ss_buffer *general, const ss_shown_rows *rows,
                          const ss_texts *remarks, const char *remark)
{
    ss_buffer points = ss_buffer_new(out->pool);
    int64_t count = 0;
    for (int64_t i = 0; i < rows->count; i++)
        if (ss_contains(&remarks[i], remark) && ++count <= MOST_NAMED_POINTS)
            ss_appendf(&points, "%s#%s", count > 1 ? " " : "",
                       ss_row_text(rows->items[i], SS_COLUMN_POINT));
    if (count > MOST_NAMED_POINTS)
        ss_appendf(&points, " and %" PRId64 " more", count - MOST_NAMED_POINTS);
    bool is_general = count == rows->count;
    ss_append_wrapped(is_general ? general : out,
                      ss_format(out->pool, "%s: %s", is_general ? "Note" : points.bytes, remark),
                      4);
}

static void append_messages(ss_buffer *out, const ss_shown_rows *rows)
{
    ss_texts *remarks = SS_NEW(out->pool, ss_texts, rows->count), distinct = {0};
    for (int64_t i = 0; i < rows->count; i++) {
        remarks[i] = remarks_of(out->pool, rows->items[i]);
        for (int64_t j = 0; j < remarks[i].count; j++)
            ss_add_once(out->pool, &distinct, "%s", remarks[i].items[j]);
    }
    ss_buffer general = ss_buffer_new(out->pool);
    for (int64_t i = 0; i < distinct.count && i < MOST_MESSAGES; i++)
        append_remark(out, &general, rows, remarks, distinct.items[i]);
    if (distinct.count > MOST_MESSAGES)
        ss_appendf(out, "and %" PRId64 " more messages; --csv has them all\n",
                   distinct.count - MOST_MESSAGES);
    ss_append(out, general.bytes);
}

void ss_append_footnotes(ss_buffer *out, const ss_shortlist *list, const ss_shown_rows *rows)
{
    ss_buffer text = ss_buffer_new(out->pool);
    append_shared_settings(&text, list);
    append_messages(&text, rows);
    if (text.length > 0)
        ss_appendf(out, "\n%s", text.bytes);
}
