/*
 * The spreads of the ranges, fitted to the errors on systems that were left out of the other fits.
 * A miss costs four times as much as needless width, which is least when 8 runs of 10 are held.
 */
#include "refit.h"

#include "fit/errors.h"
#include "io/text.h"
#include "results/range.h"
#include "results/verdict.h"
#include "sweep/workers.h"

#include <inttypes.h>
#include <math.h>

#define HELD_SHARE 0.8
#define PRIOR_WEIGHT 0.02

enum { USUAL_ROWS = 25, ROUNDS = 40 };

typedef struct {
    ss_leaning leaning;
    ss_contender contender; /* with the merit of its left-out time, and its left-out spread */
    double time_s;          /* as fitted */
    bool can_run;
    double error; /* ln(measured / left-out time) */
} run;

typedef struct {
    refit *r;
    const study *study;
    run *runs;
    double *weights;
    const char *kind; /* of the spreads that it fits */
} range_fit;

static int simulate(ss_buffer *answer, const void *context, int64_t index, ss_error *err)
{
    ss_scenario scenario;
    ss_scenario_fork(&scenario, answer->pool,
                     ((const range_fit *)context)->study->list.items[index]->scenario);
    ss_outcome outcome;
    SS_TRY(ss_point_run(&outcome, &scenario, SS_PLAIN_RUN, err));
    SS_TRY(ss_outcome_set_range(&outcome, err));
    const char *framework = ss_text(&scenario, SS_KEY_FRAMEWORK);
    run result = {.leaning = ss_leaning_of(&outcome),
                  .contender = ss_contender_of(outcome.values, outcome.texts[SS_COLUMN_GPU],
                                               framework != NULL ? framework : ""),
                  .time_s = outcome.values[SS_COLUMN_TIME],
                  .can_run = outcome.fits && outcome.plan->refusal == NULL};
    ss_append_bytes(answer, &result, sizeof result);
    return SS_OK;
}

/* A collective that was fitted without a key that it cannot use has no weight here. */
static int take_run(void *context, const ss_job *job, ss_error *err)
{
    const range_fit *f = context;
    const ss_observation *item = f->study->list.items[job->index];
    if (job->status == SS_EINVALID) {
        fprintf(stderr, "refit: %s has no range: %s\n", item->place, job->error.message);
        f->weights[job->index] = 0;
        return SS_OK;
    }
    if (job->status != SS_OK)
        return ss_failed(err, "%s: %s", item->place, job->error.message);
    run *result = memcpy(&f->runs[job->index], job->answer.bytes, sizeof *result);
    double left_out_s = f->study->predicted[LEFT_OUT][job->index].time_s;
    result->error = log(item->measured.time_s / left_out_s);
    result->contender.merit *= result->time_s / left_out_s;
    result->contender.point = job->index;
    return SS_OK;
}

/* The least spread that holds the run. The upper end starts from the time on a busy network. */
static double spread_needed(const run *one)
{
    return fmax(0, fmax(-one->error, one->error - fmax(0, one->contender.busy_loss)));
}

/* `left_out` names a system, or is NULL. */
static double loss_of(const range_fit *f, const ss_constants *k, const char *left_out)
{
    double loss = 0;
    for (int64_t i = 0; i < f->study->list.count; i++) {
        if (left_out != NULL && ss_equal(f->study->list.items[i]->system, left_out))
            continue;
        double miss = spread_needed(&f->runs[i]) - ss_spread(&f->runs[i].leaning, k);
        loss += f->weights[i] * miss * (miss > 0 ? HELD_SHARE : HELD_SHARE - 1);
    }
    return loss;
}

static double *slot_of(ss_constants *k, const ss_constant_value *item)
{
    return (double *)k + item->index;
}

static double prior_loss(const ss_constant_value *item, double value)
{
    return PRIOR_WEIGHT * pow(log(value / item->prior) / item->sigma, 2);
}

/* Multiplies one constant by the factor if that is better. One that no run leans on stays. */
static void try_factor(const range_fit *f, ss_constants *k, const ss_constant_value *item,
                       double factor, const char *left_out)
{
    double *value = slot_of(k, item), old = *value, before = loss_of(f, k, left_out);
    *value *= factor;
    double after = loss_of(f, k, left_out);
    if (after == before || after + prior_loss(item, *value) >= before + prior_loss(item, old))
        *value = old;
}

/* The loss has corners, so each constant in turn takes a step, and the steps shrink. */
static ss_constants solve(const range_fit *f, const char *left_out)
{
    ss_constants k = ss_default_constants();
    const ss_constant_table *table = ss_constants_table();
    for (int round = 0; round < ROUNDS; round++)
        for (const ss_constant_value *item = table->items; item < table->items + table->count;
             item++)
            if (ss_equal(item->fit, f->kind)) {
                double factor = 1 + 0.5 * pow(0.88, round);
                try_factor(f, &k, item, factor, left_out);
                try_factor(f, &k, item, 1 / factor, left_out);
            }
    return k;
}

/* Gives each run the spread of a fit that has not seen its system, then keeps the fit to all. */
static void fit_spreads(const range_fit *f)
{
    const ss_observation_list *list = &f->study->list;
    ss_texts systems = refit_systems(f->r, list);
    for (int64_t system = 0; system < systems.count; system++) {
        ss_constants k = solve(f, systems.items[system]);
        for (int64_t i = 0; i < list->count; i++)
            if (ss_equal(list->items[i]->system, systems.items[system]))
                f->runs[i].contender.spread = ss_spread(&f->runs[i].leaning, &k);
    }
    ss_constants k = solve(f, NULL);
    ss_constant_table *table = ss_constants_table();
    for (ss_constant_value *item = table->items; item < table->items + table->count; item++)
        if (ss_equal(item->fit, f->kind))
            item->value = *slot_of(&k, item);
}

static bool has_experts(const study *s)
{
    return ss_int(s->list.items[0]->scenario, SS_KEY_EXPERTS) > 0;
}

static void append_coverage(const range_fit *f)
{
    ss_reals half_widths = {0};
    double held = 0;
    for (int64_t i = 0; i < f->study->list.count; i++) {
        const ss_contender *c = &f->runs[i].contender;
        if (f->weights[i] == 0)
            continue;
        held += spread_needed(&f->runs[i]) <= c->spread;
        SS_PUSH(f->r->pool, half_widths,
                (exp(fmax(0, c->busy_loss) + c->spread) - exp(-c->spread)) / 2 /
                    exp(f->runs[i].error));
    }
    ss_appendf(&f->r->report, "| %s | %" PRId64 " | %.0f%% | %.1f%%",
               f->study->list.items[0]->scenario->workload == SS_COLLECTIVE ? "collectives"
               : has_experts(f->study)                                      ? "steps with experts"
                                                                            : "training steps",
               half_widths.count, 100 * held / fmax(1, (double)half_widths.count),
               100 * ss_summarise_errors(&half_widths).median);
}

/* How much slower the verdict's best was than the best measured; NAN for a group of one. */
static double loss_in_contest(const range_fit *f, const char *contest)
{
    const ss_observation_list *list = &f->study->list;
    ss_contenders contenders = {0};
    double least_s = INFINITY, most_s = 0;
    int entries = 0;
    for (int64_t i = 0; i < list->count; i++) {
        if (!ss_equal(list->items[i]->contest, contest))
            continue;
        entries++;
        least_s = fmin(least_s, list->items[i]->measured.time_s);
        most_s = fmax(most_s, list->items[i]->measured.time_s);
        if (f->runs[i].can_run)
            SS_PUSH(f->r->pool, contenders, f->runs[i].contender);
    }
    const ss_contender *best = ss_verdict_of(f->r->pool, &contenders).best;
    return entries < 2
               ? NAN
               : (best != NULL ? list->items[best->point]->measured.time_s : most_s) / least_s - 1;
}

static void append_verdict_loss(const range_fit *f)
{
    ss_texts contests = {0};
    for (int64_t i = 0; i < f->study->list.count; i++)
        if (f->study->list.items[i]->contest[0] != '\0')
            ss_add_once(f->r->pool, &contests, "%s", f->study->list.items[i]->contest);
    double sum = 0, worst = 0;
    int count = 0;
    for (int64_t i = 0; i < contests.count; i++) {
        double loss = loss_in_contest(f, contests.items[i]);
        count += !isnan(loss);
        sum += isnan(loss) ? 0 : loss;
        worst = fmax(worst, loss);
    }
    if (count == 0)
        ss_append(&f->r->report, " | - |\n");
    else
        ss_appendf(&f->r->report, " | %.1f%% in %d groups, at worst %.0f%% |\n", 100 * sum / count,
                   count, 100 * worst);
}

int refit_ranges(refit *r, ss_error *err)
{
    ss_append(&r->report, "| left out | runs | inside the range | median half width | time lost by "
                          "following the verdict |\n|---|---|---|---|---|\n");
    for (const study *s = r->timed->items; s < r->timed->items + r->timed->count; s++) {
        ss_fit weighed = refit_problem(r, "ranges", s->list.count, 0);
        refit_weigh(&weighed, &s->list, USUAL_ROWS);
        range_fit f = {r, s, SS_NEW(r->pool, run, s->list.count), weighed.weights,
                       has_experts(s) ? "expert ranges" : "ranges"};
        SS_TRY(
            ss_run_jobs(&(ss_jobs){s->list.count, r->workers, simulate, take_run, &f, NULL}, err));
        fit_spreads(&f);
        append_coverage(&f);
        append_verdict_loss(&f);
    }
    return SS_OK;
}
