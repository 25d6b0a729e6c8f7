/* Setting up a fit, and repeating it with some of the measurements held out. */
#include "refit.h"

#include "base/map.h"
#include "io/text.h"

#include <math.h>

#define PRIOR_WEIGHT 0.05

enum { FOLDS = 5 };

ss_fit refit_problem(const refit *r, const char *kind, int64_t rows, double softness)
{
    ss_fit fit = {.rows = rows,
                  .weights = SS_NEW(r->pool, double, rows),
                  .softness = softness,
                  .prior_weight = PRIOR_WEIGHT,
                  .rounds = 40};
    for (int64_t row = 0; row < rows; row++)
        fit.weights[row] = 1;
    ss_constant_table *table = ss_constants_table();
    for (ss_constant_value *item = table->items; item < table->items + table->count; item++)
        if (ss_equal(item->fit, kind))
            SS_PUSH(r->pool, fit.parameters,
                    (ss_parameter){&item->value, item->prior, item->sigma, false});
    return fit;
}

double *refit_save(const refit *r, const ss_fit *fit)
{
    double *saved = SS_NEW(r->pool, double, fit->parameters.count);
    for (int64_t i = 0; i < fit->parameters.count; i++)
        saved[i] = *fit->parameters.items[i].value;
    return saved;
}

void refit_restore(const ss_fit *fit, const double *saved)
{
    for (int64_t i = 0; i < fit->parameters.count; i++)
        *fit->parameters.items[i].value = saved[i];
}

void refit_weigh(ss_fit *fit, const ss_observation_list *list, double usual_rows)
{
    for (int64_t row = 0; row < list->count; row++) {
        double rows = 0;
        for (int64_t other = 0; other < list->count; other++)
            rows += ss_equal(list->items[other]->system, list->items[row]->system);
        fit->weights[row] *= fmin(1, pow(usual_rows / rows, 0.25));
    }
}

study refit_study(const refit *r, ss_observation_list list)
{
    study s = {.list = list};
    for (regime how = 0; how < REGIMES; how++)
        s.predicted[how] = SS_NEW(r->pool, ss_figures, list.count);
    return s;
}

ss_texts refit_systems(const refit *r, const ss_observation_list *list)
{
    ss_texts systems = {0};
    for (int64_t row = 0; row < list->count; row++)
        if (!ss_contains(&systems, list->items[row]->system))
            SS_PUSH(r->pool, systems, list->items[row]->system);
    return systems;
}

/* Sizes of one benchmark run are near copies of each other, so they stay in one fold. */
static int64_t fold_of(const study *s, regime how, const ss_texts *systems, int64_t row)
{
    const ss_observation *item = s->list.items[row];
    int64_t system = 0;
    while (system < systems->count && !ss_equal(systems->items[system], item->system))
        system++;
    const ss_cluster *cluster = item->prepared->cluster;
    uint64_t run = item->scenario->workload == SS_COLLECTIVE
                       ? SS_HASH_OF(system, cluster->ranks, cluster->nodes,
                                    ss_choice(item->scenario, SS_KEY_OP))
                       : ss_hash_int(0, row);
    return how == LEFT_OUT ? system : (int64_t)(run % FOLDS);
}

int refit_validate(const refit *r, study *s, ss_fit *fit, bool needs_time, refit_fold *fold,
                   void *context, ss_error *err)
{
    ss_texts systems = refit_systems(r, &s->list);
    const double *saved = refit_save(r, fit);
    double *weights = fit->weights;
    fit->weights = SS_NEW(r->pool, double, fit->rows);
    for (regime how = FITTED; how < (r->validates ? REGIMES : FIVE_FOLD); how++)
        for (int64_t held = 0; held < (how == FITTED      ? 1
                                       : how == FIVE_FOLD ? FOLDS
                                                          : systems.count);
             held++) {
            ss_observation_list unseen = {0};
            ss_integers rows = {0};
            /* A fit may have several rows for each observation, a whole list after another. */
            for (int64_t row = 0; row < fit->rows; row++) {
                bool is_held =
                    how == FITTED || fold_of(s, how, &systems, row % s->list.count) == held;
                fit->weights[row] = is_held ? 0 : weights[row];
                if (is_held && row < s->list.count) {
                    SS_PUSH(r->pool, unseen, s->list.items[row]);
                    SS_PUSH(r->pool, rows, row);
                }
            }
            if (how != FITTED)
                SS_TRY(fold(context, err));
            SS_TRY(ss_predict(&unseen, (ss_prediction_options){NULL, true, needs_time, r->workers},
                              err));
            for (int64_t i = 0; i < rows.count; i++)
                s->predicted[how][rows.items[i]] = unseen.items[i]->predicted;
            refit_restore(fit, saved);
        }
    fit->weights = weights;
    if (needs_time)
        SS_PUSH(r->pool, *r->timed, *s);
    return SS_OK;
}
