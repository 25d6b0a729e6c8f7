/* What would make a point fit, and what each change costs. */
#include "report/text/point/explain.h"

#include "report/text/prose.h"
#include "sweep/cures.h"

enum { CURES_SHOWN = 6, SETS_COLUMN = 36 };

static const char *cost_text(ss_pool *pool, const ss_cure *cure, const ss_row *row)
{
    ss_constants k = ss_default_constants();
    ss_contender before = ss_contender_of_row(row);
    double change = 100 * (cure->time_s / ss_row_number(row, SS_COLUMN_TIME) - 1);
    if (change < 0.5 && !ss_is_clearly_faster(&cure->contender, &before, &k))
        return "none";
    return ss_format(pool, "%+.0f%%", change);
}

int ss_append_cures(ss_buffer *out, const ss_row *row, int workers, ss_error *err)
{
    if (!(ss_row_number(row, SS_COLUMN_GRAD_ACCUM) > 0))
        return SS_OK;
    ss_cures cures;
    SS_TRY(ss_find_cures(&cures, out->pool, row, workers, err));
    if (cures.count == 0) {
        ss_append(out, "\nNo memory saver makes it fit on these GPUs, alone or combined.\n");
        return SS_OK;
    }
    ss_appendf(out,
               "\nChanges that make it fit, at the same global batch\n  %9s %7s %13s   --set\n",
               "time", "cost", "free memory");
    for (int64_t i = 0; i < cures.count && i < CURES_SHOWN; i++) {
        const ss_cure *cure = &cures.items[i];
        ss_appendf(out, "  %9s %7s %13s   ", ss_human(cure->time_s, SS_SECONDS).text,
                   cost_text(out->pool, cure, row), ss_human(cure->free_bytes, SS_BYTES).text);
        ss_append_wrapped(out,
                          ss_format(out->pool, "%s%s", cure->sets,
                                    cure->loses_precision ? " (less precise)" : ""),
                          SETS_COLUMN);
    }
    ss_append(out, "  `simshard search` looks for the fastest layout that fits.\n");
    return SS_OK;
}
