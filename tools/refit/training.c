/* Step times and memory. Simulating is dear, so slopes come from steps with fewer micro-batches. */
#include "refit.h"

#include "base/checked.h"
#include "io/text.h"

#include <math.h>

/* How far a prediction should be on the right side of the capacity, and what a failure counts for.
 */
#define VERDICT_MARGIN 0.02
#define OOM_WEIGHT 3

enum { LAYER_PASSES_IN_SHORT_STEP = 600 };

/* The constants of memory act on these, so each run is planned only once. */
typedef struct {
    double live_bytes;
    ss_passing_blocks passing;
} planned_memory;

typedef struct {
    refit *r;
    const char *kind; /* of the constants that the times are fitted with */
    planned_memory *planned;
    study times, memory;
    ss_observation_list short_steps;
    ss_fit time_fit, memory_fit;
    double *residuals; /* of time, at the last call that was no trial */
} training_fit;

static ss_observation *shortened(ss_pool *pool, const ss_observation *item)
{
    ss_observation *copy = SS_NEW(pool, ss_observation, 1);
    *copy = *item;
    copy->scenario = SS_NEW(pool, ss_scenario, 1);
    ss_scenario_fork(copy->scenario, pool, item->scenario);
    int64_t most =
        ss_max(2, LAYER_PASSES_IN_SHORT_STEP / ss_max(1, ss_int(item->scenario, SS_KEY_LAYERS)));
    if (!ss_is(item->scenario, SS_KEY_SCHEDULE, "1f1b")) /* the others refuse some numbers */
        most = ss_round_up(most, 2 * ss_max(1, ss_int(item->scenario, SS_KEY_PP)));
    if (ss_int(item->scenario, SS_KEY_GRAD_ACCUM) > most &&
        !ss_given(item->scenario, SS_KEY_GLOBAL_BATCH))
        copy->scenario->slots[SS_KEY_GRAD_ACCUM].value =
            ss_json_own(pool, cJSON_CreateNumber((double)most));
    return copy;
}

static int time_residuals(double *out, bool is_trial, void *context, ss_error *err)
{
    const training_fit *f = context;
    ss_prediction_options options = {NULL, is_trial, true, f->r->workers};
    SS_TRY(ss_predict(&f->short_steps, options, err));
    if (!is_trial)
        SS_TRY(ss_predict(&f->times.list, options, err));
    for (int64_t i = 0; i < f->times.list.count; i++) {
        const ss_observation *item = f->times.list.items[i], *brief = f->short_steps.items[i];
        if (!is_trial)
            f->residuals[i] = log(item->predicted.time_s / item->measured.time_s);
        out[i] = f->residuals[i] + log(brief->predicted.time_s / brief->known.time_s);
    }
    return SS_OK;
}

static int time_fold(void *context, ss_error *err)
{
    training_fit *f = context;
    return ss_fit_jump(&f->time_fit, f->r->pool, f->residuals, err);
}

/* Predicted over measured, or NAN. */
static double memory_ratio(const ss_figures *predicted, const ss_figures *measured)
{
    return isnan(measured->live_bytes) ? predicted->reserved_bytes / measured->reserved_bytes
                                       : predicted->live_bytes / measured->live_bytes;
}

/* Sizes first, then verdicts, which cost only on the wrong side. */
static int memory_residuals(double *out, bool is_trial, void *context, ss_error *err)
{
    (void)is_trial, (void)err;
    const training_fit *f = context;
    const ss_observation_list *list = &f->memory.list;
    for (int64_t i = 0; i < list->count; i++) {
        const ss_observation *item = list->items[i];
        const ss_device *device = &item->prepared->devices.of[0];
        ss_constants_for((ss_constants *)item->prepared->k, item->scenario,
                         &item->prepared->cluster->machine);
        ss_allocator_use use =
            ss_allocator_use_of(device, f->planned[i].live_bytes, f->planned[i].passing);
        double ratio = memory_ratio(&(ss_figures){.live_bytes = f->planned[i].live_bytes,
                                                  .reserved_bytes = use.reserved_bytes},
                                    &item->measured),
               side = log(use.needed_bytes / device->gpu->memory_bytes);
        out[i] = isnan(ratio) ? 0 : log(ratio);
        out[list->count + i] = isnan(item->measured.fullness) ? 0
                               : item->measured.fullness > 1  ? fmin(0, side - VERDICT_MARGIN)
                                                              : fmax(0, side + VERDICT_MARGIN);
    }
    return SS_OK;
}

static int memory_fold(void *context, ss_error *err)
{
    training_fit *f = context;
    return f->memory_fit.parameters.count == 0 ? SS_OK
                                               : ss_fit_solve(&f->memory_fit, f->r->pool, err);
}

static int plan_memory(planned_memory *out, const ss_observation *item, ss_error *err)
{
    ss_pool *scratch = ss_pool_new();
    ss_scenario scenario;
    ss_scenario_fork(&scenario, scratch, item->scenario);
    ss_plan plan;
    int status = ss_point_plan(&plan, &scenario, SS_PLAIN_RUN, err);
    if (status == SS_OK) {
        ss_outcome outcome;
        ss_outcome_from_plan(&outcome, &plan);
        *out = (planned_memory){outcome.values[SS_COLUMN_PEAK_HBM], plan.passing};
    }
    ss_pool_free(scratch);
    return status;
}

static int fit_memory(training_fit *f, ss_error *err)
{
    const ss_observation_list *list = &f->memory.list;
    f->planned = SS_NEW(f->r->pool, planned_memory, list->count);
    for (int64_t i = 0; i < list->count; i++)
        SS_TRY_IN(plan_memory(&f->planned[i], list->items[i], err), err, "%s",
                  list->items[i]->place);
    f->memory_fit = refit_problem(f->r, "memory", 2 * list->count, 0.02);
    if (!ss_equal(f->kind, "training")) /* the allocator is held, like all else */
        f->memory_fit.parameters.count = 0;
    f->memory_fit.residuals = memory_residuals;
    f->memory_fit.context = f;
    for (int64_t i = 0; i < list->count; i++)
        f->memory_fit.weights[list->count + i] =
            list->items[i]->measured.fullness > 1 ? OOM_WEIGHT : 1;
    SS_TRY(memory_fold(f, err));
    f->memory_fit.rounds = 3;
    return refit_validate(f->r, &f->memory, &f->memory_fit, false, memory_fold, f, err);
}

static int fit_times(training_fit *f, ss_error *err)
{
    const ss_observation_list *list = &f->times.list;
    for (int64_t i = 0; i < list->count; i++)
        SS_PUSH(f->r->pool, f->short_steps, shortened(f->r->pool, list->items[i]));
    f->residuals = SS_NEW(f->r->pool, double, list->count);
    f->time_fit = refit_problem(f->r, f->kind, list->count, 0.03);
    f->time_fit.residuals = time_residuals;
    f->time_fit.context = f;
    f->time_fit.rounds = ss_equal(f->kind, "training") ? 1 : 3; /* few constants are cheap to fit */
    refit_weigh(&f->time_fit, list, 25);
    SS_TRY(ss_fit_solve(&f->time_fit, f->r->pool, err));
    return refit_validate(f->r, &f->times, &f->time_fit, true, time_fold, f, err);
}

static bool is_fsdp(const ss_observation *item, int only_fsdp)
{
    return !only_fsdp || ss_choice(item->scenario, SS_KEY_DP) < SS_DDP;
}

static void append_sizes(const training_fit *f, regime how)
{
    ss_reals errors = {0};
    for (int64_t i = 0; i < f->memory.list.count; i++) {
        double ratio =
            memory_ratio(&f->memory.predicted[how][i], &f->memory.list.items[i]->measured);
        if (ratio > 0)
            SS_PUSH(f->r->pool, errors, ratio - 1);
    }
    refit_append_errors(&f->r->report, &errors, true);
}

static void append_verdicts(const training_fit *f, regime how, bool of_failures)
{
    int wrong = 0, count = 0;
    for (int64_t i = 0; i < f->memory.list.count; i++) {
        double measured = f->memory.list.items[i]->measured.fullness;
        bool counts = !isnan(measured) && (measured > 1) == of_failures;
        count += counts;
        wrong += counts && (f->memory.predicted[how][i].fullness > 1) != of_failures;
    }
    ss_appendf(&f->r->report, " | %d of %d", wrong, count);
}

/* In each note.group, how much slower the layout predicted best is than the one measured best. */
static void append_choice_loss(const training_fit *f, regime how)
{
    const ss_observation_list *list = &f->times.list;
    const ss_figures *predicted = f->times.predicted[how];
    ss_texts seen = {0};
    double loss = 0, contests = 0;
    for (int64_t first = 0; first < list->count; first++) {
        const char *contest = list->items[first]->contest;
        if (contest[0] == '\0' || ss_contains(&seen, contest))
            continue;
        SS_PUSH(f->r->pool, seen, contest);
        int64_t chosen = first, entries = 0;
        double best_s = INFINITY;
        for (int64_t i = first; i < list->count; i++)
            if (ss_equal(list->items[i]->contest, contest)) {
                chosen = predicted[i].time_s < predicted[chosen].time_s ? i : chosen;
                best_s = fmin(best_s, list->items[i]->measured.time_s);
                entries++;
            }
        loss += list->items[chosen]->measured.time_s / best_s - 1;
        contests += entries > 1;
    }
    ss_appendf(&f->r->report, " | %.1f%%", 100 * loss / fmax(contests, 1));
}

static void append_summary(const training_fit *f)
{
    static const char *const lines[] = {"step time",
                                        "step time, FSDP and HSDP",
                                        "peak memory",
                                        "runs that fit but are called oom",
                                        "oom runs that are said to fit",
                                        "time lost by trusting the predicted best layout"};
    ss_buffer *out = &f->r->report;
    ss_appendf(out, "| %s | fitted | 5-fold by run | family left out |\n|---|---|---|---|\n",
               f->kind);
    for (int line = 0; line < SS_COUNT(lines); line++) {
        ss_appendf(out, "| %s", lines[line]);
        for (regime how = 0; how < (f->r->validates ? REGIMES : FIVE_FOLD); how++) {
            ss_reals errors = refit_time_errors(f->r, &f->times, how, NULL, is_fsdp, line);
            if (line < 2)
                refit_append_errors(out, &errors, true);
            else if (line == 2)
                append_sizes(f, how);
            else if (line < 5)
                append_verdicts(f, how, line == 4);
            else
                append_choice_loss(f, how);
        }
        ss_append(out, " |\n");
    }
}

int refit_training(refit *r, ss_observation_list list, const char *kind, ss_error *err)
{
    ss_observation_list timed = {0};
    for (int64_t i = 0; i < list.count; i++)
        if (!isnan(list.items[i]->measured.time_s))
            SS_PUSH(r->pool, timed, list.items[i]);
    training_fit f = {
        .r = r, .kind = kind, .times = refit_study(r, timed), .memory = refit_study(r, list)};
    SS_TRY(fit_memory(&f, err));
    if (timed.count > 0)
        SS_TRY(fit_times(&f, err));
    append_summary(&f);
    refit_append_systems(r, &f.times, "family");
    return ss_equal(kind, "training")
               ? refit_plot(r, &f.times, "training.svg", "Training steps", err)
               : SS_OK;
}
