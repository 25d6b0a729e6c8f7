/* What faster hardware would give, found by simulating it. */
#include "report/text/point/explain.h"

#include "results/verdict.h"

#include <math.h>

static const struct {
    const char *name;
    ss_boost boost;
    ss_column use; /* 0 there means that nothing can be gained */
} doublings[] = {{"compute", {2, 1, 1}, SS_COLUMN_COMPUTE},
                 {"NVLink or PCIe", {1, 2, 1}, SS_COLUMN_INTRA_NODE},
                 {"network", {1, 1, 2}, SS_COLUMN_INTER_NODE}};

typedef struct {
    ss_buffer *out;
    const ss_row *row;
} inquiry;

static int simulate_doubled(ss_buffer *answer, const void *context, int64_t index, ss_error *err)
{
    const ss_row *row = ((const inquiry *)context)->row;
    if (ss_row_number(row, doublings[index].use) == 0)
        return SS_OK;
    ss_scenario scenario;
    ss_outcome outcome;
    SS_TRY(ss_study_point(&scenario, answer->pool, row->header->study,
                          (int64_t)ss_row_number(row, SS_COLUMN_POINT), err));
    SS_TRY(ss_point_run(&outcome, &scenario, (ss_point_options){.boost = doublings[index].boost},
                        err));
    double time_s = outcome.values[SS_COLUMN_TIME],
           gain = 100 * (1 - time_s / ss_row_number(row, SS_COLUMN_TIME));
    ss_contender point = ss_contender_of_row(row);
    ss_constants k = ss_default_constants();
    if (fabs(log(time_s / ss_row_number(row, SS_COLUMN_TIME))) <= ss_least_gain(&point, &k))
        ss_append(answer, " about the same");
    else
        ss_appendf(answer, "%9s %5.1f%% %s", ss_human(time_s, SS_SECONDS).text, fabs(gain),
                   gain < 0 ? "more" : "less");
    return SS_OK;
}

static int take_doubled(void *context, const ss_job *job, ss_error *err)
{
    if (job->status != SS_OK) {
        *err = job->error;
        return SS_EFAILED;
    }
    ss_appendf(((inquiry *)context)->out, "  %-18s%s\n", doublings[job->index].name,
               job->answer.length > 0 ? job->answer.bytes : " not used");
    return SS_OK;
}

int ss_append_gains(ss_buffer *out, const ss_row *row, int workers, ss_error *err)
{
    if (!(ss_row_number(row, SS_COLUMN_TIME) > 0))
        return SS_OK;
    ss_append(out, "\nThe time with twice the speed of\n");
    return ss_run_jobs(&(ss_jobs){SS_COUNT(doublings), workers, simulate_doubled, take_doubled,
                                  &(inquiry){out, row}, NULL},
                       err);
}
