#include "sweep/sweep.h"

#include "base/checked.h"
#include "results/range.h"

typedef struct {
    const ss_sweep *sweep;
    int64_t start;
} stretch;

static int64_t point_at(const stretch *s, int64_t index)
{
    return s->sweep->first + (s->start + index) * s->sweep->step;
}

int64_t ss_sweep_length(const ss_sweep *sweep)
{
    return ss_ceil_div(ss_max(0, sweep->header->study->count - sweep->first), sweep->step);
}

void ss_sweep_answer(ss_buffer *answer, const ss_sweep *sweep, const ss_outcome *outcome,
                     int64_t point)
{
    ss_row row = ss_row_of_outcome(sweep->header, point, outcome);
    ss_row_pack(answer, &row);
    for (int i = 0; i < SS_ATTACHMENTS; i++) {
        if (sweep->attach[i] != NULL)
            sweep->attach[i](answer, sweep, outcome, point);
        ss_append_bytes(answer, "", 1);
    }
}

int ss_sweep_deliver(const ss_sweep *sweep, const char *answer, int64_t point, ss_error *err)
{
    ss_pool *pool = ss_pool_new();
    ss_row row = ss_row_unpack(pool, sweep->header, &answer);
    if (point >= 0)
        row.cells[sweep->header->place_of[SS_COLUMN_POINT]] =
            ss_format(pool, "%lld", (long long)point);
    const char *attachments[SS_ATTACHMENTS];
    for (int i = 0; i < SS_ATTACHMENTS; i++) {
        attachments[i] = answer;
        answer += strlen(answer) + 1;
    }
    int status = sweep->sink(sweep->sink_context, &row, attachments, err);
    ss_pool_free(pool);
    return status;
}

static int simulate_point(ss_buffer *answer, const void *context, int64_t index, ss_error *err)
{
    const stretch *s = context;
    ss_scenario scenario;
    ss_outcome outcome;
    SS_TRY(
        ss_study_point(&scenario, answer->pool, s->sweep->header->study, point_at(s, index), err));
    SS_TRY(ss_point_run(&outcome, &scenario, s->sweep->options, err));
    SS_TRY(ss_outcome_set_range(&outcome, err));
    ss_sweep_answer(answer, s->sweep, &outcome, point_at(s, index));
    return SS_OK;
}

static int take_point(void *context, const ss_job *job, ss_error *err)
{
    const stretch *s = context;
    const ss_sweep *sweep = s->sweep;
    if (job->status == SS_OK)
        return ss_sweep_deliver(sweep, job->answer.bytes, -1, err);
    ss_pool *pool = ss_pool_new();
    ss_scenario scenario;
    ss_error unused; /* the worker has reported any failure to resolve */
    ss_study_point(&scenario, pool, sweep->header->study, point_at(s, job->index), &unused);
    ss_row row = ss_row_of_failure(sweep->header, point_at(s, job->index), &scenario, job->status,
                                   job->error.message);
    int status = sweep->sink(sweep->sink_context, &row, SS_NO_ATTACHMENTS, err);
    ss_pool_free(pool);
    return status;
}

int ss_sweep_run(const ss_sweep *sweep, int64_t start, int64_t count, ss_error *err)
{
    ss_constants_table(); /* read here once, not in every worker */
    return ss_run_jobs(&(ss_jobs){count, sweep->workers, simulate_point, take_point,
                                  &(stretch){sweep, start}, NULL},
                       err);
}
