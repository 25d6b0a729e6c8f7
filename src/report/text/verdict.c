/* The sentence that says which point wins, and why. */
#include "report/text/table.h"

#include "io/text.h"
#include "report/text/prose.h"

#include <math.h>

static const char *label_of(ss_pool *pool, const ss_row *row, const ss_row *unlike)
{
    const ss_header *header = row->header;
    ss_buffer label = ss_buffer_new(pool);
    int named = 0;
    for (int64_t place = 0; place < header->names.count; place++) {
        const char *cell = ss_human_cell(pool, row, place);
        if (!header->headings.items[place].is_varied || cell[0] == '\0' ||
            (unlike != NULL && ss_equal(cell, ss_human_cell(pool, unlike, place))))
            continue;
        ss_separate(&label, ", ");
        ss_appendf(&label, "%s %s", ss_short_name(header->names.items[place]),
                   ss_fit_text(pool, cell, 40));
        named++;
    }
    return named > 0 && named <= 6 ? label.bytes
                                   : ss_format(pool, "point %s", ss_row_text(row, SS_COLUMN_POINT));
}

/* What the loser spends more time on, for the same number of samples as the winner's step has. */
static void append_reason(ss_buffer *out, const ss_row *best, const ss_row *next)
{
    static const struct {
        ss_column column;
        const char *phrase;
    } parts[] = {{SS_COLUMN_COMPUTE, "computing"},
                 {SS_COLUMN_EXPOSED_COMM, "waiting for communication"},
                 {SS_COLUMN_IDLE, "waiting for other ranks"},
                 {SS_COLUMN_OPTIMIZER, "in the optimizer"}};
    double scale =
        ss_row_number(best, SS_COLUMN_GLOBAL_BATCH) / ss_row_number(next, SS_COLUMN_GLOBAL_BATCH);
    scale = isnan(scale) ? 1 : scale;
    double gap_s =
        scale * ss_row_number(next, SS_COLUMN_TIME) - ss_row_number(best, SS_COLUMN_TIME);
    int reason = 0;
    double most_s = 0;
    for (int i = 0; i < SS_COUNT(parts); i++) {
        double extra_s =
            scale * ss_row_number(next, parts[i].column) - ss_row_number(best, parts[i].column);
        /* The optimizer's time overlaps the other three. Name it if it explains most of the gap. */
        if (extra_s >
            (parts[i].column == SS_COLUMN_OPTIMIZER ? 0.8 * fmin(most_s, gap_s) : most_s)) {
            most_s = extra_s;
            reason = i;
        }
    }
    ss_appendf(out, ", which spends %s more %s%s.", ss_human(most_s, SS_SECONDS).text,
               parts[reason].phrase, scale != 1 ? " for as many samples" : "");
}

static void append_comparison(ss_buffer *out, const ss_row *best, const ss_row *next)
{
    const char *label = label_of(out->pool, next, best);
    double lead = ss_row_merit(best) / ss_row_merit(next);
    if (!(lead > 1.0001)) {
        ss_appendf(out, " It ties with %s.", label);
        return;
    }
    if (isinf(lead))
        ss_appendf(out, " It has nothing to do, unlike %s", label);
    else
        ss_appendf(out,
                   lead < 1.001 ? " It is %.2f%% faster than the next, %s"
                   : lead < 2   ? " It is %.1f%% faster than the next, %s"
                                : " It is %.3g times as fast as the next, %s",
                   lead < 2 ? 100 * (lead - 1) : lead, label);
    append_reason(out, best, next);
}

void ss_append_verdict(ss_buffer *out, const ss_shortlist *list)
{
    const ss_row *best = ss_shortlist_best(list, "ok", NULL);
    if (best == NULL) {
        ss_append(out, ss_shortlist_best(list, "oom", NULL) != NULL
                           ? "No point fits in memory; `simshard search` tries other layouts."
                           : "No point has a result.");
        return;
    }
    ss_appendf(out, "Best: %s, at %s.", label_of(out->pool, best, NULL),
               ss_human(ss_row_number(best, SS_COLUMN_TIME), SS_SECONDS).text);
    const ss_row *next = ss_shortlist_best(list, "ok", best),
                 *too_big = ss_shortlist_best(list, "oom", NULL);
    if (next != NULL)
        append_comparison(out, best, next);
    else
        ss_append(out, too_big != NULL ? " It is the only point that fits."
                                       : " It is the only possible point.");
    if (too_big != NULL && ss_row_merit(too_big) > ss_row_merit(best))
        ss_appendf(out, " With more memory, %s would be faster.",
                   label_of(out->pool, too_big, best));
}
