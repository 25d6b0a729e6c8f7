/* The table on the terminal. */
#include "report/text/table.h"

#include "base/checked.h"
#include "io/text.h"
#include "report/text/prose.h"

#include <inttypes.h>
#include <math.h>

enum { GAP = 2, WIDEST_KEY = 24, WIDEST_RESULT = 44 };

/* Columns give way in order of falling priority number, until the table fits. */
enum { ESSENTIAL, KEY, USEFUL, EXTRA };

typedef struct {
    int64_t place;
    const char *title;
    int priority, width;
    bool is_text;
    size_t folder_length; /* of the folder that all its cells name, which is left out */
} table_column;

typedef SS_VECTOR(table_column) table_columns;

static size_t shared_folder_length(const ss_shortlist *list, int64_t place)
{
    const char *first = list->rows.items[0].row.cells[place];
    size_t length =
        list->rows.items[0].row.header->headings.items[place].is_varied ? strlen(first) : 0;
    for (int64_t i = 0; i < list->rows.count; i++)
        while (length > 0 && (first[length - 1] != '/' || first[length] == '\0' ||
                              strncmp(first, list->rows.items[i].row.cells[place], length) != 0))
            length--;
    return length;
}

/* How far the ends of the range lie from the time. */
static const char *range_text(ss_pool *pool, const ss_row *row)
{
    double time_s = ss_row_number(row, SS_COLUMN_TIME),
           low_s = ss_row_number(row, SS_COLUMN_TIME_LOW),
           high_s = ss_row_number(row, SS_COLUMN_TIME_HIGH);
    return high_s > low_s ? ss_format(pool, "%+.0f%% %+.0f%%", 100 * (low_s / time_s - 1),
                                      100 * (high_s / time_s - 1))
                          : "";
}

static const char *cell_text(ss_pool *pool, const ss_row *row, const table_column *column)
{
    int64_t place = column->place;
    if (place == row->header->place_of[SS_COLUMN_TIME_LOW])
        return range_text(pool, row);
    const char *cell = ss_human_cell(pool, row, place) + column->folder_length;
    if (place == row->header->place_of[SS_COLUMN_PATH] ||
        place == row->header->place_of[SS_COLUMN_VIA]) {
        cJSON *layouts = cJSON_Parse(cell);
        cell = ss_chain_text(pool, layouts);
        cJSON_Delete(layouts);
    }
    return ss_fit_text(pool, cell,
                       row->header->headings.items[place].is_varied ? WIDEST_KEY : WIDEST_RESULT);
}

static void add_column(table_columns *columns, ss_pool *pool, const ss_shortlist *list,
                       int64_t place, const char *title, int priority)
{
    const ss_heading *heading = &list->rows.items[0].row.header->headings.items[place];
    table_column column = {place,
                           ss_fit_text(pool, title, WIDEST_KEY),
                           priority,
                           0,
                           heading->source == SS_FROM_RESULT && heading->kind != SS_NUMBER_CELL &&
                               !heading->is_varied,
                           shared_folder_length(list, place)};
    bool says_something = priority <= KEY;
    for (int64_t i = 0; i < list->rows.count; i++) {
        const ss_row *row = &list->rows.items[i].row;
        const char *text = cell_text(pool, row, &column);
        column.width = (int)ss_max(column.width, ss_text_width(text));
        says_something |= text[0] != '\0' && !ss_equal(row->cells[place], "0");
    }
    column.width = (int)ss_max(column.width, ss_text_width(column.title));
    if (says_something)
        SS_PUSH(pool, *columns, column);
}

static bool differs(const ss_shortlist *list, ss_column column)
{
    double first = NAN;
    for (int64_t i = 0; i < list->rows.count; i++) {
        double value = ss_row_number(&list->rows.items[i].row, column);
        if (!isnan(first) && !isnan(value) && value != first)
            return true;
        first = isnan(first) ? value : first;
    }
    return false;
}

static void add_results(table_columns *columns, ss_pool *pool, const ss_shortlist *list)
{
    static const struct {
        const char *title;
        ss_column column;
        int priority;
        bool needs_model;
    } results[] = {{"time", SS_COLUMN_TIME, ESSENTIAL, false},
                   {"range", SS_COLUMN_TIME_LOW, USEFUL, false},
                   {"samples/s", SS_COLUMN_SAMPLES, KEY, true},
                   {"MFU", SS_COLUMN_MFU, USEFUL, true},
                   {"bus rate", SS_COLUMN_BUSBW, USEFUL, false},
                   {"exposed", SS_COLUMN_EXPOSED_COMM, USEFUL, true},
                   {"idle", SS_COLUMN_IDLE, EXTRA, true},
                   {"optimizer", SS_COLUMN_OPTIMIZER, EXTRA, true},
                   {"memory", SS_COLUMN_PEAK_HBM, USEFUL, false},
                   {"host", SS_COLUMN_PEAK_DDR, USEFUL, true},
                   {"max/mean", SS_COLUMN_PERF_MAX_OVER_MEAN, EXTRA, true},
                   {"status", SS_COLUMN_STATUS, ESSENTIAL, false},
                   {"chosen", SS_COLUMN_VIA, USEFUL, false},
                   {"path", SS_COLUMN_PATH, EXTRA, false},
                   {"bottleneck", SS_COLUMN_BOTTLENECK, EXTRA, false}};
    const ss_header *header = list->rows.items[0].row.header;
    bool has_model = false;
    for (int64_t i = 0; i < list->rows.count; i++)
        has_model |= !isnan(ss_row_number(&list->rows.items[i].row, SS_COLUMN_GLOBAL_BATCH));
    for (int i = 0; i < SS_COUNT(results); i++)
        if ((has_model || !results[i].needs_model) &&
            (results[i].column != SS_COLUMN_SAMPLES || differs(list, SS_COLUMN_GLOBAL_BATCH)))
            add_column(columns, pool, list, header->place_of[results[i].column], results[i].title,
                       results[i].priority);
}

static void drop_until_it_fits(table_columns *columns)
{
    for (;;) {
        int width = 1;
        int64_t least = 0;
        for (int64_t i = 0; i < columns->count; i++) {
            width += GAP + columns->items[i].width;
            least = columns->items[i].priority >= columns->items[least].priority ? i : least;
        }
        if (width - 1 <= SS_TERMINAL_WIDTH)
            return;
        memmove(&columns->items[least], &columns->items[least + 1],
                (size_t)(--columns->count - least) * sizeof *columns->items);
    }
}

static table_columns choose_columns(ss_pool *pool, const ss_shortlist *list)
{
    const ss_header *header = list->rows.items[0].row.header;
    table_columns columns = {0};
    add_column(&columns, pool, list, header->place_of[SS_COLUMN_POINT], "#", ESSENTIAL);
    for (int64_t place = 0; place < header->names.count; place++) {
        bool names_lone_point = list->seen == 1 && place > 0 &&
                                place <= header->place_of[SS_COLUMN_N_SHARDS] &&
                                !header->headings.items[place].is_varied;
        if (names_lone_point || list->varies[place])
            add_column(&columns, pool, list, place, ss_short_name(header->names.items[place]), KEY);
    }
    add_results(&columns, pool, list);
    for (int64_t place = 0; place < header->names.count; place++)
        if (header->headings.items[place].source == SS_FROM_COMPARING &&
            header->headings.items[place].column == SS_COLUMN_TIME)
            add_column(&columns, pool, list, place, "error", ESSENTIAL);
    drop_until_it_fits(&columns);
    return columns;
}

static const char *mark_of(const ss_verdict *verdict, const ss_row *row)
{
    if (verdict->best != NULL && verdict->best->point == ss_row_point(row))
        return "* ";
    return ss_is_tie(verdict, ss_row_point(row)) ? "= " : "  ";
}

/* Appends the line of titles if `row` is NULL. */
static void append_line(ss_buffer *out, const table_columns *columns, const ss_row *row,
                        const char *mark)
{
    ss_append(out, mark);
    for (const table_column *column = columns->items; column < columns->items + columns->count;
         column++) {
        ss_append_padded(out, row == NULL ? column->title : cell_text(out->pool, row, column),
                         column->is_text ? -column->width : column->width);
        ss_appendf(out, "%*s", GAP, "");
    }
    while (out->bytes[out->length - 1] == ' ')
        out->length--;
    ss_append(out, "\n");
}

void ss_append_table(ss_buffer *out, const ss_shortlist *list)
{
    if (list->rows.count == 0)
        return;
    table_columns columns = choose_columns(out->pool, list);
    bool is_contest = ss_shortlist_is_contest(list);
    ss_verdict verdict = is_contest ? ss_shortlist_verdict(list) : (ss_verdict){0};
    if (list->is_cut_short)
        ss_appendf(out,
                   "The best %" PRId64 " of %" PRId64 " points, of which %" PRId64
                   " fit; --csv has them all.\n\n",
                   list->rows.count, list->seen, list->fitting);
    append_line(out, &columns, NULL, "  ");
    for (int64_t i = 0; i < list->rows.count; i++)
        append_line(out, &columns, &list->rows.items[i].row,
                    mark_of(&verdict, &list->rows.items[i].row));
    ss_append_footnotes(out, list);
    if (is_contest) {

        ss_append(out, "\n");
        ss_append_wrapped(out, ss_verdict_text(out->pool, list, &verdict), 0);
    }
}
