/* The whole run of one point, in words. */
#include "report/text/point/explain.h"

#include <math.h>

/* A figure that grows with the step's time, with the ends of its range. */
static void append_with_range(ss_buffer *out, const char *label, const double *values,
                              ss_column column)
{
    double per_step_s = values[column] / values[SS_COLUMN_TIME];
    ss_quantity unit = ss_columns[column].unit;
    if (isnan(values[column]))
        return;
    ss_appendf(out, "  %-18s%9s", label, ss_human(values[column], unit).text);
    if (values[SS_COLUMN_TIME_HIGH] > values[SS_COLUMN_TIME_LOW])
        ss_appendf(out, "  (%s to %s)",
                   ss_human(per_step_s * values[SS_COLUMN_TIME_LOW], unit).text,
                   ss_human(per_step_s * values[SS_COLUMN_TIME_HIGH], unit).text);
    ss_append(out, "\n");
}

void ss_append_run_summary(ss_buffer *out, const ss_outcome *outcome)
{
    const double *values = outcome->values;
    if (isnan(values[SS_COLUMN_GOODPUT]))
        return;
    ss_append(out, "\nThe whole run");
    if (!isnan(values[SS_COLUMN_STEPS]))
        ss_appendf(out, ", of %s steps", ss_exact(values[SS_COLUMN_STEPS]).text);
    ss_append(out, "\n");
    append_with_range(out, "duration", values, SS_COLUMN_RUN);
    append_with_range(out, "GPU-hours", values, SS_COLUMN_GPU_HOURS);
    append_with_range(out, "cost", values, SS_COLUMN_COST);
    if (!isnan(values[SS_COLUMN_CHECKPOINT_INTERVAL]))
        ss_appendf(out, "  %-18s%8.1f%%  with a checkpoint every %s\n", "goodput",
                   100 * values[SS_COLUMN_GOODPUT],
                   ss_human(values[SS_COLUMN_CHECKPOINT_INTERVAL], SS_SECONDS).text);
}
