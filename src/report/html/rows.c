/* The report's table of points. */
#include "report/html/html.h"
#include "report/text/table.h"

#include "io/csv.h"
#include "io/text.h"

#include <inttypes.h>
#include <math.h>

/* These come first, in this order. Any other column follows under its own name. */
static const struct {
    ss_column column;
    const char *title, *role;
} results[] = {{SS_COLUMN_STATUS, "status", "result"},
               {SS_COLUMN_TIME, "time", "result"},
               {SS_COLUMN_TIME_LOW, "time, low", "result"},
               {SS_COLUMN_TIME_HIGH, "time, high", "result"},
               {SS_COLUMN_TIME_BUSY, "on a busy network", "detail"},
               {SS_COLUMN_HBM_NEEDED, "memory needed", "result"},
               {SS_COLUMN_SAMPLES, "samples/s", "result"},
               {SS_COLUMN_TOKENS, "tokens/s", "detail"},
               {SS_COLUMN_MFU, "MFU", "result"},
               {SS_COLUMN_TOKENS_PER_GPU, "tokens/s per GPU", "result"},
               {SS_COLUMN_FLOPS_PER_GPU, "FLOP/s per GPU", "detail"},
               {SS_COLUMN_RUN, "whole run", "result"},
               {SS_COLUMN_GPU_HOURS, "GPU-hours", "result"},
               {SS_COLUMN_COST, "cost", "result"},
               {SS_COLUMN_STEPS, "steps", "detail"},
               {SS_COLUMN_GOODPUT, "goodput", "detail"},
               {SS_COLUMN_CHECKPOINT_INTERVAL, "checkpoint interval", "detail"},
               {SS_COLUMN_ALGBW, "algorithm rate", "result"},
               {SS_COLUMN_BUSBW, "bus rate", "result"},
               {SS_COLUMN_COMPUTE, "computing", "result"},
               {SS_COLUMN_EXPOSED_COMM, "exposed communication", "result"},
               {SS_COLUMN_IDLE, "idle", "result"},
               {SS_COLUMN_FORWARD, "forward", "detail"},
               {SS_COLUMN_BACKWARD, "backward", "detail"},
               {SS_COLUMN_OPTIMIZER, "optimizer", "detail"},
               {SS_COLUMN_WORST_STEP, "worst step", "detail"},
               {SS_COLUMN_COMM, "communication", "detail"},
               {SS_COLUMN_HOST_BOUND, "waiting for the host", "detail"},
               {SS_COLUMN_COMM_SLOWDOWN, "kernels slowed by transfers", "detail"},
               {SS_COLUMN_PASS_COMPUTE, "computing, in the passes", "detail"},
               {SS_COLUMN_PASS_EXPOSED, "exposed, in the passes", "detail"},
               {SS_COLUMN_PASS_IDLE, "idle, in the passes", "detail"},
               {SS_COLUMN_HBM_FREE, "free memory", "detail"},
               {SS_COLUMN_PEAK_HBM, "tensors", "detail"},
               {SS_COLUMN_RESERVED_HBM, "reserved", "detail"},

               {SS_COLUMN_HBM_CAPACITY, "capacity", "detail"},
               {SS_COLUMN_PARAM, "parameters", "detail"},
               {SS_COLUMN_GRAD, "gradients", "detail"},
               {SS_COLUMN_OPTIMIZER_BYTES, "optimizer state", "detail"},
               {SS_COLUMN_ACTIVATION, "activations", "detail"},
               {SS_COLUMN_BUFFER, "buffers", "detail"},
               {SS_COLUMN_PEAK_DDR, "host memory", "result"},
               {SS_COLUMN_PERF_MAX_OVER_MEAN, "compute max/mean", "detail"},
               {SS_COLUMN_HBM_MAX_OVER_MEAN, "memory max/mean", "detail"},
               {SS_COLUMN_INTRA_NODE, "sent in nodes", "detail"},
               {SS_COLUMN_INTER_NODE, "sent between nodes", "detail"},
               {SS_COLUMN_SLOWEST_RANK, "slowest rank", "setting"},
               {SS_COLUMN_SEQ_LEN, "sequence length", "setting"},
               {SS_COLUMN_MESH, "mesh", "setting"},
               {SS_COLUMN_GLOBAL_BATCH, "global batch", "setting"},
               {SS_COLUMN_SHARD_NODES, "nodes of a shard group", "setting"},
               {SS_COLUMN_VIA, "chosen", "result"},
               {SS_COLUMN_PATH, "path", "result"},
               {SS_COLUMN_BOTTLENECK, "bottleneck", "result"},
               {SS_COLUMN_MESSAGE, "message", "result"}};

static bool says_something(const ss_row_sample *sample, int64_t place)
{
    for (int64_t i = 0; i < sample->rows.count; i++) {
        const char *cell = sample->rows.items[i].cells[place];
        if (cell[0] != '\0' && !ss_equal(cell, "0"))
            return true;
    }
    return false;
}

static bool differs(const ss_row_sample *sample, int64_t place)
{
    const char *first = "";
    for (int64_t i = 0; i < sample->rows.count; i++) {
        const char *cell = sample->rows.items[i].cells[place];
        if (first[0] != '\0' && cell[0] != '\0' && !ss_equal(cell, first))
            return true;
        first = first[0] != '\0' ? first : cell;
    }
    return false;
}

/* For a column that is not in `results`; NULL if only the CSV should have it. */
static const char *role_of_other(const ss_report *report, int64_t place)
{
    const ss_heading *heading = &report->header->headings.items[place];
    int column = heading->column;
    if (heading->source != SS_FROM_RESULT)
        return "result"; /* from a points file */
    if ((column >= SS_COLUMN_PERF_TOTAL_VARIATION && column <= SS_COLUMN_DDR_MAX_OVER_MEAN) ||
        column == SS_COLUMN_SWEEP_POINTS || column == SS_COLUMN_FINGERPRINT ||
        !says_something(report->sample, place))
        return NULL;
    if (column < SS_COLUMN_TIME || heading->kind != SS_NUMBER_CELL)
        return "setting";
    return report->sample->rows.count == 1 || differs(report->sample, place) ? "result" : "detail";
}

/* Adds a column unless the table has it. */
static void add_column(ss_buffer *out, ss_integers *places, const ss_header *header, int64_t place,
                       const char *title, const char *role)
{
    for (int64_t i = 0; i < places->count; i++)
        if (places->items[i] == place)
            return;
    SS_PUSH(out->pool, *places, place);
    ss_append_html_heading(out, header->names.items[place], title,
                           header->headings.items[place].unit, role);
}

/* Returns the places of the columns. */
static ss_integers append_headings(ss_buffer *out, const ss_report *report)
{
    const ss_header *header = report->header;
    ss_integers places = {0};
    add_column(out, &places, header, header->place_of[SS_COLUMN_POINT], "#", "result");
    for (int64_t place = 0; place < header->names.count; place++)
        if (header->headings.items[place].is_varied)
            add_column(out, &places, header, place, ss_short_name(header->names.items[place]),
                       "key");
    for (int i = 0; i < SS_COUNT(results); i++) {
        int64_t place = header->place_of[results[i].column];
        if (results[i].column <= SS_COLUMN_STATUS || results[i].column == SS_COLUMN_TIME ||
            says_something(report->sample, place))
            add_column(out, &places, header, place, results[i].title, results[i].role);
    }
    for (int64_t place = 0; place < header->names.count; place++) {
        const char *role = role_of_other(report, place);
        if (role != NULL)
            add_column(out, &places, header, place, header->names.items[place], role);
    }
    return places;
}

static const char *class_of(const ss_row *row, const ss_verdict *verdict)
{
    if (verdict->best != NULL && verdict->best->point == ss_row_point(row))
        return "best";
    return ss_is_tie(verdict, ss_row_point(row)) ? "tie" : ss_row_is(row, "ok") ? "ok" : "unfit";
}

static void append_row(ss_buffer *out, const ss_row *row, const ss_integers *places,
                       const ss_verdict *verdict)
{
    ss_pool *scratch = ss_pool_new();
    ss_appendf(out, "<tr class=\"%s\">", class_of(row, verdict));
    for (int64_t i = 0; i < places->count; i++) {
        int64_t place = places->items[i];
        double value;
        if (row->header->headings.items[place].kind == SS_TEXT_CELL ||
            !ss_parse_number(&value, row->cells[place]))
            value = NAN;
        ss_append_html_cell(out, ss_human_cell(scratch, row, place), value);
    }
    ss_append(out, "</tr>\n");
    ss_pool_free(scratch);
}

static void append_csv(ss_buffer *out, const ss_report *report)
{
    const ss_texts *names = &report->header->names;
    ss_buffer csv = ss_buffer_new(out->pool), json = ss_buffer_new(out->pool);
    ss_csv_append_row(&csv, names->items, names->count);
    for (int64_t i = 0; i < report->sample->rows.count; i++)
        ss_csv_append_row(&csv, report->sample->rows.items[i].cells, names->count);
    ss_json_append_text(&json, csv.bytes);
    ss_append_json_element(out, "csv", json.bytes);
}

void ss_append_html_rows(ss_buffer *out, const ss_report *report)
{
    ss_shortlists groups = ss_shortlist_groups(report->shortlist);
    ss_verdict *verdicts = SS_NEW(out->pool, ss_verdict, groups.count);
    for (int64_t i = 0; i < groups.count; i++)
        if (ss_shortlist_is_contest(groups.items[i]))
            verdicts[i] = ss_shortlist_verdict(groups.items[i]);
    ss_appendf(out,
               "<div class=\"controls\" id=\"points-controls\"></div>\n"
               "<div class=\"scroll\"><table id=\"points\" data-total=\"%" PRId64 "\"><thead><tr>",
               report->shortlist->seen);
    ss_integers places = append_headings(out, report);
    ss_append(out, "</tr></thead><tbody>\n");
    for (int64_t i = 0; i < report->sample->rows.count; i++) {
        const ss_row *row = &report->sample->rows.items[i];
        append_row(out, row, &places, &verdicts[ss_shortlist_group_of(report->shortlist, row)]);
    }
    ss_append(out, "</tbody></table></div>\n");
    append_csv(out, report);
}
