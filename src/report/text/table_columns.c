#include "report/text/table_columns.h"

#include "base/checked.h"
#include "io/text.h"
#include "report/text/cells.h"
#include "report/text/prose.h"
#include "results/ranking.h"

#include <math.h>

enum { WIDEST_KEY = 24, WIDEST_RESULT = 44 };

/* Columns give way from the last of these on, until the table fits. The parts go all at once. */
enum { ESSENTIAL, KEY, ANSWER, PART, USEFUL, EXTRA };

/* A part of the step that is smaller than this in every row is left out. */
#define NEGLIGIBLE_SHARE 0.005
#define NOTABLE_IMBALANCE 1.02

/* How far the ends of the range lie from the time. */
static const char *write_range(ss_pool *pool, const ss_row *row, int64_t place)
{
    (void)place;
    double time_s = ss_row_number(row, SS_COLUMN_TIME),
           low_s = ss_row_number(row, SS_COLUMN_TIME_LOW),
           high_s = ss_row_number(row, SS_COLUMN_TIME_HIGH);
    return high_s > low_s ? ss_format(pool, "%+.0f%% %+.0f%%", 100 * (low_s / time_s - 1),
                                      100 * (high_s / time_s - 1))
                          : "";
}

static const char *write_free(ss_pool *pool, const ss_row *row, int64_t place)
{
    return ss_row_is(row, "oom") ? "oom" : ss_human_cell(pool, row, place);
}

static const char *write_slowest(ss_pool *pool, const ss_row *row, int64_t place)
{
    double ratio = ss_row_number(row, SS_COLUMN_PERF_MAX_OVER_MEAN);
    return ratio >= NOTABLE_IMBALANCE
               ? ss_format(pool, "GPU %s %+.0f%%", row->cells[place], 100 * (ratio - 1))
               : "";
}

static const char *write_layouts(ss_pool *pool, const ss_row *row, int64_t place)
{
    cJSON *layouts = cJSON_Parse(row->cells[place]);
    const char *chain = ss_chain_text(pool, layouts);
    cJSON_Delete(layouts);
    return chain;
}

/* Each of these says whether a row is a reason to show a column. */
typedef bool reason(const ss_row *row, const ss_row *first, ss_column column);

static bool is_model(const ss_row *row)
{
    return *ss_row_text(row, SS_COLUMN_GLOBAL_BATCH) != '\0';
}

static bool has_value(const ss_row *row, const ss_row *first, ss_column column)
{
    (void)first;
    return *ss_row_text(row, column) != '\0' && !ss_equal(ss_row_text(row, column), "0");
}

static bool is_no_model(const ss_row *row, const ss_row *first, ss_column column)
{
    return !is_model(row) && has_value(row, first, column);
}

static bool is_notable_part(const ss_row *row, const ss_row *first, ss_column column)
{
    (void)first;
    return is_model(row) &&
           ss_row_number(row, column) >= NEGLIGIBLE_SHARE * ss_row_number(row, SS_COLUMN_TIME);
}

static bool exceeds_step(const ss_row *row, const ss_row *first, ss_column column)
{
    (void)first;
    return ss_row_number(row, column) > (1 + NEGLIGIBLE_SHARE) * ss_row_number(row, SS_COLUMN_TIME);
}

static bool is_below_one(const ss_row *row, const ss_row *first, ss_column column)
{
    (void)first;
    return ss_row_number(row, column) < 1;
}

static bool has_other_batch(const ss_row *row, const ss_row *first, ss_column column)
{
    return has_value(row, first, column) && ss_row_number(row, SS_COLUMN_GLOBAL_BATCH) !=
                                                ss_row_number(first, SS_COLUMN_GLOBAL_BATCH);
}

static bool has_unknown_room(const ss_row *row, const ss_row *first, ss_column column)
{
    return has_value(row, first, column) &&
           (!is_model(row) || *ss_row_text(row, SS_COLUMN_HBM_FREE) == '\0');
}

static bool has_room(const ss_row *row, const ss_row *first, ss_column column)
{
    return is_model(row) && has_value(row, first, column);
}

static bool is_uneven(const ss_row *row, const ss_row *first, ss_column column)
{
    (void)first, (void)column;
    return is_model(row) && ss_row_number(row, SS_COLUMN_PERF_MAX_OVER_MEAN) >= NOTABLE_IMBALANCE;
}

/* `free` says which models are oom. */
static bool has_untold_status(const ss_row *row, const ss_row *first, ss_column column)
{
    (void)column;
    return !ss_row_is(row, "ok") && !has_room(row, first, SS_COLUMN_HBM_FREE);
}

static const struct {
    const char *title;
    ss_column column;
    int priority;
    reason *is_shown;
    ss_cell_writer *write;
} results[] = {
    {"time", SS_COLUMN_TIME, ESSENTIAL, has_value, ss_human_cell},
    {"range", SS_COLUMN_TIME_LOW, ANSWER, has_value, write_range},
    {"compute", SS_COLUMN_PASS_COMPUTE, PART, is_notable_part, ss_human_cell},
    {"exposed", SS_COLUMN_PASS_EXPOSED, PART, is_notable_part, ss_human_cell},
    {"idle", SS_COLUMN_PASS_IDLE, PART, is_notable_part, ss_human_cell},
    {"optim", SS_COLUMN_OPTIMIZER, PART, is_notable_part, ss_human_cell},
    {"slowest", SS_COLUMN_SLOWEST_RANK, USEFUL, is_uneven, write_slowest},
    {"samples/s", SS_COLUMN_SAMPLES, ANSWER, has_other_batch, ss_human_cell},
    {"tok/s/GPU", SS_COLUMN_TOKENS_PER_GPU, USEFUL, has_value, ss_human_cell},
    {"MFU", SS_COLUMN_MFU, EXTRA, has_value, ss_human_cell},
    {"refresh", SS_COLUMN_WORST_STEP, USEFUL, exceeds_step, ss_human_cell},
    {"bus rate", SS_COLUMN_BUSBW, USEFUL, has_value, ss_human_cell},
    {"run", SS_COLUMN_RUN, ANSWER, has_value, ss_human_cell},
    {"goodput", SS_COLUMN_GOODPUT, EXTRA, is_below_one, ss_human_cell},
    {"GPU-hours", SS_COLUMN_GPU_HOURS, USEFUL, has_value, ss_human_cell},
    {"cost", SS_COLUMN_COST, ANSWER, has_value, ss_human_cell},
    {"free", SS_COLUMN_HBM_FREE, ESSENTIAL, has_room, write_free},
    {"memory", SS_COLUMN_PEAK_HBM, ANSWER, has_unknown_room, ss_human_cell},
    {"host/GPU", SS_COLUMN_PEAK_DDR, USEFUL, has_value, ss_human_cell},
    {"status", SS_COLUMN_STATUS, ESSENTIAL, has_untold_status, ss_human_cell},
    {"chosen", SS_COLUMN_VIA, USEFUL, has_value, write_layouts},
    {"path", SS_COLUMN_PATH, USEFUL, has_value, write_layouts},
    {"bottleneck", SS_COLUMN_BOTTLENECK, EXTRA, is_no_model, ss_human_cell},
};

static ss_table_column plain_column(int64_t place, const char *title, int priority)
{
    return (ss_table_column){title, place, ss_human_cell, .priority = priority};
}

static ss_table_column result_column(const ss_header *header, int index)
{
    return (ss_table_column){results[index].title, header->place_of[results[index].column],
                             results[index].write, .priority = results[index].priority};
}

int ss_table_columns_read(ss_table_columns *out, ss_pool *pool, const ss_header *header,
                          const char *list, ss_error *err)
{
    ss_texts names = ss_split_list(pool, list);
    for (int64_t i = 0; i < names.count; i++) {
        int title = 0;
        while (title < SS_COUNT(results) && !ss_equal(results[title].title, names.items[i]))
            title++;
        ss_table_column column = title < SS_COUNT(results)
                                     ? result_column(header, title)
                                     : plain_column(0, names.items[i], ESSENTIAL);
        if (title == SS_COUNT(results))
            SS_TRY(ss_find_heading(&column.place, header, names.items[i], err));
        if (column.place != header->place_of[SS_COLUMN_POINT])
            SS_PUSH(pool, *out, column);
    }
    return SS_OK;
}

const char *ss_table_cell(ss_pool *pool, const ss_row *row, const ss_table_column *column)
{
    bool is_key = row->header->headings.items[column->place].is_varied;
    return ss_fit_text(pool, column->write(pool, row, column->place) + column->folder_length,
                       is_key ? WIDEST_KEY : WIDEST_RESULT);
}

static size_t shared_folder_length(const ss_shown_rows *rows, int64_t place)
{
    const char *first = rows->items[0]->cells[place];
    size_t length = rows->items[0]->header->headings.items[place].is_varied ? strlen(first) : 0;
    for (int64_t i = 0; i < rows->count; i++)
        while (length > 0 && (first[length - 1] != '/' || first[length] == '\0' ||
                              strncmp(first, rows->items[i]->cells[place], length) != 0))
            length--;
    return length;
}

/* A column that is there already keeps its place, and takes the higher priority. */
static void add_column(ss_table_columns *columns, ss_pool *pool, const ss_shown_rows *rows,
                       ss_table_column column)
{
    for (ss_table_column *old = columns->items; old < columns->items + columns->count; old++)
        if (old->place == column.place && old->write == column.write) {
            old->priority = (int)ss_min(old->priority, column.priority);
            return;
        }
    const ss_heading *heading = &rows->items[0]->header->headings.items[column.place];
    column.title = ss_fit_text(pool, column.title, WIDEST_KEY);
    column.is_text =
        heading->source == SS_FROM_RESULT && heading->kind != SS_NUMBER_CELL && !heading->is_varied;
    column.folder_length = shared_folder_length(rows, column.place);
    for (int64_t i = 0; i < rows->count; i++)
        column.width =
            (int)ss_max(column.width, ss_text_width(ss_table_cell(pool, rows->items[i], &column)));
    bool is_blank = column.width == 0;
    column.width = (int)ss_max(column.width, ss_text_width(column.title));
    if (!is_blank || column.priority <= KEY)
        SS_PUSH(pool, *columns, column);
}

static void add_keys(ss_table_columns *columns, ss_pool *pool, const ss_shortlist *list,
                     const ss_shown_rows *rows)
{
    const ss_header *header = rows->items[0]->header;
    for (int64_t place = 1; place < header->names.count; place++) {
        bool names_lone_point = list->seen == 1 && place <= header->place_of[SS_COLUMN_N_SHARDS] &&
                                !header->headings.items[place].is_varied;
        if (names_lone_point || list->varies[place])
            add_column(columns, pool, rows,
                       plain_column(place, ss_short_name(header->names.items[place]),
                                    names_lone_point ? EXTRA : KEY));
    }
}

static void add_results(ss_table_columns *columns, ss_pool *pool, const ss_shown_rows *rows)
{
    const ss_row *first = rows->items[0];
    for (int64_t row = 1; row < rows->count && !is_model(first); row++)
        first = rows->items[row];
    for (int i = 0; i < SS_COUNT(results); i++)
        for (int64_t row = 0; row < rows->count; row++)
            if (results[i].is_shown(rows->items[row], first, results[i].column)) {
                add_column(columns, pool, rows, result_column(first->header, i));
                break;
            }
}

/* What the rows are ranked by, and how far they are from measured times. */
static void add_subjects(ss_table_columns *columns, ss_pool *pool, const ss_shown_rows *rows)
{
    const ss_header *header = rows->items[0]->header;
    for (int64_t place = 0; place < header->names.count; place++) {
        const ss_heading *heading = &header->headings.items[place];
        if (header->ranking.kind != SS_BY_SPEED && place == header->ranking.by)
            add_column(columns, pool, rows,
                       plain_column(place, header->names.items[place], ESSENTIAL));
        if (heading->source == SS_FROM_COMPARING && heading->column == SS_COLUMN_TIME)
            add_column(columns, pool, rows, plain_column(place, "error", ESSENTIAL));
    }
}

static int width_of(const ss_table_columns *columns, const bool *is_kept)
{
    int width = 0;
    for (int64_t i = 0; i < columns->count; i++)
        width += is_kept[i] ? SS_COLUMN_GAP + columns->items[i].width : 0;
    return width;
}

/* Takes columns in order of priority, and leaves out each that would not fit. */
static void keep_what_fits(ss_table_columns *columns, ss_pool *pool)
{
    bool *is_kept = SS_NEW(pool, bool, columns->count);
    for (int priority = ESSENTIAL; priority <= EXTRA; priority++) {
        for (int64_t i = 0; i < columns->count; i++)
            if (columns->items[i].priority == priority) {
                is_kept[i] = true;
                is_kept[i] = priority == ESSENTIAL || priority == PART ||
                             width_of(columns, is_kept) <= ss_terminal_width();
            }
        bool drops_parts = priority == PART && width_of(columns, is_kept) > ss_terminal_width();
        for (int64_t i = 0; drops_parts && i < columns->count; i++)
            is_kept[i] &= columns->items[i].priority != PART;
    }
    int64_t kept = 0;
    for (int64_t i = 0; i < columns->count; i++)
        if (is_kept[i])
            columns->items[kept++] = columns->items[i];
    columns->count = kept;
}

ss_table_columns ss_table_columns_for(ss_pool *pool, const ss_shortlist *list,
                                      const ss_shown_rows *rows, const ss_table_columns *asked)
{
    ss_table_columns columns = {0};
    add_column(&columns, pool, rows,
               plain_column(rows->items[0]->header->place_of[SS_COLUMN_POINT], "#", ESSENTIAL));
    for (int64_t i = 0; i < asked->count; i++) {
        ss_table_column column = asked->items[i];
        column.priority = ESSENTIAL;
        add_column(&columns, pool, rows, column);
    }
    if (asked->count > 0)
        return columns;
    add_keys(&columns, pool, list, rows);
    add_results(&columns, pool, rows);
    add_subjects(&columns, pool, rows);
    keep_what_fits(&columns, pool);
    return columns;
}
