#include "report/text/blame.h"

#include <math.h>

enum { KERNELS, HOST, COMMUNICATION, WAITING, CAUSES };

/* The optimizer step is named if it holds this share of the difference. */
#define MOSTLY 0.8

static double part_s(const ss_row *row, ss_column column)
{
    double time_s = ss_row_number(row, column);
    return isnan(time_s) ? 0 : time_s;
}

/* Kernels run more slowly beside a transfer, which is the transfer's fault. */
static void add_causes(double *causes_s, const ss_row *row, double weight)
{
    double slowdown_s = part_s(row, SS_COLUMN_COMM_SLOWDOWN),
           host_s = part_s(row, SS_COLUMN_HOST_BOUND);
    causes_s[KERNELS] += weight * (part_s(row, SS_COLUMN_COMPUTE) - slowdown_s - host_s);
    causes_s[HOST] += weight * host_s;
    causes_s[COMMUNICATION] += weight * (part_s(row, SS_COLUMN_EXPOSED_COMM) + slowdown_s);
    causes_s[WAITING] += weight * part_s(row, SS_COLUMN_IDLE);
}

static const char *waiting_phrase(ss_pool *pool, const ss_row *fast, const ss_row *slow)
{
    if (ss_row_number(slow, SS_COLUMN_PERF_MAX_OVER_MEAN) >
        ss_row_number(fast, SS_COLUMN_PERF_MAX_OVER_MEAN) + 0.01)
        return ss_format(pool, "waiting for GPU %s", ss_row_text(slow, SS_COLUMN_SLOWEST_RANK));
    return ss_row_number(slow, SS_COLUMN_PP) > 1 ? "in the pipeline's bubble"
                                                 : "waiting for other ranks";
}

const char *ss_blame_text(ss_pool *pool, const ss_row *fast, const ss_row *slow)
{
    const char *phrases[CAUSES] = {"computing", "waiting for the host to launch kernels",
                                   "on communication", waiting_phrase(pool, fast, slow)};
    double scale =
        ss_row_number(fast, SS_COLUMN_GLOBAL_BATCH) / ss_row_number(slow, SS_COLUMN_GLOBAL_BATCH);
    scale = isnan(scale) ? 1 : scale;
    double extra_s[CAUSES] = {0};
    add_causes(extra_s, slow, scale);
    add_causes(extra_s, fast, -1);
    int64_t cause = ss_first_of_most(extra_s, CAUSES);
    double optimizer_s =
               scale * part_s(slow, SS_COLUMN_OPTIMIZER) - part_s(fast, SS_COLUMN_OPTIMIZER),
           gap_s = scale * part_s(slow, SS_COLUMN_TIME) - part_s(fast, SS_COLUMN_TIME);
    return ss_format(pool, "%s more %s%s%s", ss_human(extra_s[cause], SS_SECONDS).text,
                     phrases[cause], optimizer_s > MOSTLY * gap_s ? " in the optimizer step" : "",
                     scale != 1 ? " for as many samples" : "");
}
