#include "refit.h"

#include <math.h>

typedef struct {
    const refit *r;
    study study;
    ss_fit fit;
} collective_fit;

static int residuals(double *out, bool is_trial, void *context, ss_error *err)
{
    const collective_fit *f = context;
    const ss_observation_list *list = &f->study.list;
    SS_TRY(ss_predict(list, (ss_prediction_options){NULL, is_trial, true, f->r->workers}, err));
    for (int64_t i = 0; i < list->count; i++)
        out[i] = log(list->items[i]->predicted.time_s / list->items[i]->measured.time_s);
    return SS_OK;
}

static int solve(void *context, ss_error *err)
{
    collective_fit *f = context;
    ss_pool *scratch = ss_pool_new();
    int status = ss_fit_solve(&f->fit, scratch, err);
    ss_pool_free(scratch);
    return status;
}

/* nccl-tests rounds shares down, so a size may fall just short of its power of two. */
static bool is_in_band(const ss_observation *item, int band)
{
    double bytes = 1.001 * ss_real(item->scenario, SS_KEY_BYTES);
    return (bytes >= 0x1p20) + (bytes >= 0x1p26) == band;
}

int refit_collectives(refit *r, ss_observation_list list, ss_error *err)
{
    static const char *const bands[] = {"below 1 MiB", "1 to 64 MiB", "64 MiB and above"};
    collective_fit f = {r, refit_study(r, list), refit_problem(r, "collectives", list.count, 0.03)};
    f.fit.residuals = residuals;
    f.fit.context = &f;
    refit_weigh(&f.fit, &list, 60);
    SS_TRY(solve(&f, err));
    f.fit.rounds = 5;
    SS_TRY(refit_validate(r, &f.study, &f.fit, true, solve, &f, err));
    ss_append(&r->report,
              "| collectives | fitted | 5-fold by run | system left out |\n|---|---|---|---|\n");
    for (int band = 0; band < SS_COUNT(bands); band++) {
        ss_appendf(&r->report, "| %s", bands[band]);
        for (regime how = 0; how < REGIMES; how++) {
            ss_reals errors = refit_time_errors(r, &f.study, how, NULL, is_in_band, band);
            refit_append_errors(&r->report, &errors, true);
        }
        ss_append(&r->report, " |\n");
    }
    refit_append_systems(r, &f.study, "system");
    return refit_plot(r, &f.study, "collectives.svg", "Collectives", err);
}
