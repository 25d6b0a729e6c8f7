/* The report's section on one point: its timeline, its explanation and its ranks. */
#include "report/html/html.h"

#include "base/checked.h"
#include "io/shipped.h"
#include "io/text.h"
#include "report/plan_view.h"
#include "report/text/point/explain.h"

#include <inttypes.h>
#include <math.h>

enum { USUAL_TRACKS = 8, MOST_EVENTS = 60000, RANKS_ONE_BY_ONE = 128, MOST_RANK_ROWS = 512 };

static void append_explanation(ss_buffer *out, const ss_outcome *outcome)
{
    ss_buffer text = ss_buffer_new(out->pool);
    ss_append_explanation(&text, outcome);
    ss_append(out, "<h3>Why</h3>\n<pre>");
    for (char *rest = text.bytes, *line; (line = ss_next_line(&rest)) != NULL;) {
        /* A narrow page has no room for the bar that ends a line. */
        size_t length = strlen(line);
        while (length > 0 && line[length - 1] == '#')
            length--;
        ss_append_markup(out, ss_copy_text(out->pool, line, length));
        if (line[length] != '\0')
            ss_appendf(out, "<span class=\"bar\">%s</span>", line + length);
        ss_append(out, "\n");
    }
    ss_append(out, "</pre>\n");
}

/* Rank 0, the slowest, the fullest, then others from all over the mesh, while there is room. */
static bool *choose_tracks(const ss_timeline *timeline)
{
    const ss_outcome *outcome = timeline->outcome;
    const ss_mesh *mesh = &outcome->plan->mesh;
    int64_t count = timeline->tracks.count,
            spread = ss_max(USUAL_TRACKS, ss_axis_named(mesh, "pp").count), events = 0;
    bool *is_chosen = SS_NEW(outcome->plan->pool, bool, count);
    const int64_t notable[] = {0, outcome->slowest_rank, outcome->fullest_rank};
    for (int64_t i = -SS_COUNT(notable); i < spread; i++) {
        int64_t index =
            i < 0 ? timeline->track_of[ss_figures_index(outcome, notable[i + SS_COUNT(notable)])]
            : count <= spread
                ? ss_min(i, count - 1)
                : timeline->track_of[ss_figures_index(outcome, i * mesh->ranks / spread)];
        if (is_chosen[index])
            continue;
        events += timeline->tracks.items[index].event_count;
        is_chosen[index] = events <= MOST_EVENTS;
    }
    return is_chosen;
}

/* What the rank's GPU needs at its peak, with the context and NCCL's buffers. */
static double needed_bytes(const ss_outcome *outcome, int64_t rank)
{
    const ss_plan *plan = outcome->plan;
    return ss_allocator_use_of(ss_device_of_rank(plan, rank),
                               outcome->kept.hbm_bytes[ss_figures_index(outcome, rank)],
                               plan->passing)
        .needed_bytes;
}

/* NAN if the platform does not say. */
static double capacity_bytes(const ss_outcome *outcome, int64_t rank)
{
    return isnan(outcome->values[SS_COLUMN_HBM_CAPACITY])
               ? NAN
               : ss_device_of_rank(outcome->plan, rank)->gpu->memory_bytes;
}

/* The trace counts tensors alone. This adds, by rank, what else a GPU holds and what it has. */
static void append_gpus(ss_buffer *out, const ss_timeline *timeline, const bool *is_chosen)
{
    const ss_outcome *outcome = timeline->outcome;
    cJSON *gpus = ss_json_own(out->pool, cJSON_CreateObject());
    for (int64_t i = 0; i < timeline->tracks.count; i++) {
        if (!is_chosen[i])
            continue;
        int64_t rank = timeline->tracks.items[i].rank;
        cJSON *gpu = cJSON_AddObjectToObject(gpus, ss_exact((double)rank).text);
        cJSON_AddNumberToObject(gpu, "overhead_bytes",
                                needed_bytes(outcome, rank) -
                                    outcome->kept.hbm_bytes[ss_figures_index(outcome, rank)]);
        if (!isnan(capacity_bytes(outcome, rank)))
            cJSON_AddNumberToObject(gpu, "capacity_bytes", capacity_bytes(outcome, rank));
    }
    ss_append_json_element(out, "gpus", ss_json_print(out->pool, gpus));
}

static int append_timeline(ss_buffer *out, const ss_outcome *outcome, ss_error *err)
{
    if (ss_shipped_text("chart.js") == NULL)
        return SS_OK;
    ss_timeline timeline = ss_timeline_of(outcome);
    const bool *is_chosen = choose_tracks(&timeline);
    if (!is_chosen[0]) {
        ss_append_element(out, "p", "class=\"note\"",
                          "The timeline is too long for this page; --trace writes it.");
        return SS_OK;
    }
    ss_buffer trace = ss_buffer_new(out->pool);
    SS_TRY(ss_append_trace(&trace, &timeline, is_chosen, err));
    ss_append_json_element(out, "trace", trace.bytes);
    append_gpus(out, &timeline, is_chosen);
    if (ss_shown_parts(outcome->plan) < outcome->plan->part_count)
        ss_append_element(out, "p", "class=\"note\"",
                          "The timeline is of a step that does not refresh the preconditioners. "
                          "All other figures are means over their period.");
    return SS_OK;
}

enum {
    TIME_FIGURES = 3,
    NEEDED_FIGURE = TIME_FIGURES + SS_MEMORY_KINDS,
    CAPACITY_FIGURE,
    RANK_FIGURES
};

typedef struct {
    int64_t rank, count;
    double figures[RANK_FIGURES];
} rank_row;

typedef SS_VECTOR(rank_row) rank_rows;

static rank_row rank_row_of(const ss_outcome *outcome, int64_t rank)
{
    rank_row row = {rank,
                    0,
                    {outcome->kept.compute_s[ss_figures_index(outcome, rank)],
                     outcome->kept.exposed_s[ss_figures_index(outcome, rank)],
                     ss_idle_s(outcome, rank)}};
    ss_memory peak = ss_peak_memory(outcome->plan, rank);
    for (int kind = 0; kind < SS_MEMORY_KINDS; kind++)
        row.figures[TIME_FIGURES + kind] = (double)peak.of[kind];
    row.figures[NEEDED_FIGURE] = needed_bytes(outcome, rank);
    row.figures[CAPACITY_FIGURE] = capacity_bytes(outcome, rank);
    return row;
}

/* In a large cluster, ranks with equal figures share a row. */
static rank_rows gather_ranks(const ss_outcome *outcome)
{
    ss_pool *pool = outcome->plan->pool;
    int64_t ranks = outcome->plan->mesh.ranks;
    rank_rows rows = {0};
    ss_map row_index = {0};
    for (int64_t rank = 0; rank < ranks; rank++) {
        rank_row row = rank_row_of(outcome, rank);
        uint64_t key = ss_hash_int(0, ranks <= RANKS_ONE_BY_ONE ? rank : 0);
        for (int i = 0; i < RANK_FIGURES; i++)
            key = ss_hash_real(key, (float)row.figures[i]);
        int64_t index = ss_map_intern(pool, &row_index, key, rows.count);
        if (index == rows.count)
            SS_PUSH(pool, rows, row);
        rows.items[index].count++;
    }
    return rows;
}

static void append_rank_headings(ss_buffer *out, bool has_memory)
{
    static const char *const times[TIME_FIGURES] = {"computing", "exposed communication", "idle"};
    ss_append(out, "<div class=\"controls\" id=\"ranks-controls\"></div>\n"
                   "<div class=\"scroll\"><table id=\"ranks\"><thead><tr>");
    ss_append_html_heading(out, "rank", "rank", SS_PLAIN, "result");
    ss_append_html_heading(out, "ranks", "stands for", SS_PLAIN, "result");
    for (int i = 0; i < TIME_FIGURES; i++)
        ss_append_html_heading(out, ss_columns[SS_COLUMN_COMPUTE + i].name, times[i], SS_SECONDS,
                               "result");
    for (ss_memory_kind kind = 0; has_memory && kind < SS_MEMORY_KINDS; kind++)
        ss_append_html_heading(out, ss_columns[SS_COLUMN_PARAM + kind].name, ss_memory_name(kind),
                               SS_BYTES, "result");
    if (has_memory) {
        ss_append_html_heading(out, ss_columns[SS_COLUMN_HBM_NEEDED].name, "memory needed",
                               SS_BYTES, "result");
        ss_append_html_heading(out, ss_columns[SS_COLUMN_HBM_CAPACITY].name, "capacity", SS_BYTES,
                               "result");
    }
    ss_append(out, "</tr></thead><tbody>\n");
}

static void append_rank_row(ss_buffer *out, const rank_row *row, int figures)
{
    ss_append(out, "<tr>");
    ss_append_html_cell(out, ss_exact((double)row->rank).text, (double)row->rank);
    ss_append_html_cell(out, ss_exact((double)row->count).text, (double)row->count);
    for (int i = 0; i < figures; i++)
        ss_append_html_cell(
            out,
            isnan(row->figures[i])
                ? ""
                : ss_human(row->figures[i], i < TIME_FIGURES ? SS_SECONDS : SS_BYTES).text,
            row->figures[i]);
    ss_append(out, "</tr>\n");
}

static void append_ranks(ss_buffer *out, const ss_outcome *outcome)
{
    bool has_memory = outcome->values[SS_COLUMN_PEAK_HBM] > 0;
    rank_rows rows = gather_ranks(outcome);
    int64_t step = ss_ceil_div(rows.count, MOST_RANK_ROWS);
    ss_append(out, "<h3>Ranks</h3>\n");
    if (step > 1)
        ss_appendf(out,
                   "<p class=\"note\">The slowest, the fullest and one in %" PRId64 " of %" PRId64
                   " kinds of rank; --ranks writes them all.</p>\n",
                   step, rows.count);
    append_rank_headings(out, has_memory);
    for (int64_t i = 0; i < rows.count; i++)
        if (i % step == 0 || rows.items[i].rank == outcome->slowest_rank ||
            rows.items[i].rank == outcome->fullest_rank)
            append_rank_row(out, &rows.items[i], has_memory ? RANK_FIGURES : TIME_FIGURES);
    ss_append(out, "</tbody></table></div>\n");
}

int ss_append_html_point(ss_buffer *out, const ss_outcome *outcome, int64_t point,
                         const char *no_events, ss_error *err)
{
    ss_appendf(out, "<section id=\"point\" data-point=\"%" PRId64 "\">\n", point);
    ss_appendf(out, "<h2>Point %" PRId64 ": %s on %" PRId64 " GPU%s</h2>\n", point,
               ss_human(outcome->values[SS_COLUMN_TIME], SS_SECONDS).text,
               outcome->plan->mesh.ranks, outcome->plan->mesh.ranks > 1 ? "s" : "");
    if (outcome->texts[SS_COLUMN_MESSAGE][0] != '\0')
        ss_append_element(out, "p", outcome->fits ? "class=\"warning\"" : "class=\"alarm\"",
                          ss_format(out->pool, "%s: %s", outcome->fits ? "Note" : "It does not fit",
                                    outcome->texts[SS_COLUMN_MESSAGE]));
    ss_append(out, "<dl id=\"figures\"></dl>\n");
    ss_append_html_settings(out, outcome->plan->scenario);
    if (no_events != NULL)
        ss_append_element(out, "p", "class=\"note\"",
                          ss_format(out->pool, "There is no timeline: %s.", no_events));
    else
        SS_TRY(append_timeline(out, outcome, err));
    ss_append(out, "<div class=\"charts\" id=\"point-charts\"></div>\n");
    append_explanation(out, outcome);
    append_ranks(out, outcome);
    ss_append(out, "</section>\n");
    return SS_OK;
}
