#include "results/whole_run.h"

#include "scenario/idle_keys.h"
#include "train/checkpoint.h"

#include <math.h>

#define SECONDS_PER_HOUR 3600
#define LENGTH_KEYS "run.tokens, run.samples or run.steps"

/* Below this goodput a run is said never to end. */
#define LEAST_GOODPUT 1e-6

typedef struct {
    double mtbf_s; /* of the whole cluster; 0 without failures */
    double checkpoint_s, interval_s, restart_s;
} interruptions;

static int lengths_given(const ss_scenario *scenario)
{
    return ss_given(scenario, SS_KEY_RUN_TOKENS) + ss_given(scenario, SS_KEY_RUN_SAMPLES) +
           ss_given(scenario, SS_KEY_RUN_STEPS);
}

static bool has_checkpoints(const ss_scenario *scenario)
{
    return ss_given(scenario, SS_KEY_MTBF) || ss_given(scenario, SS_KEY_CHECKPOINT_INTERVAL);
}

const char *ss_run_column_need(const ss_scenario *scenario, ss_column column)
{
    if (column == SS_COLUMN_CHECKPOINT_INTERVAL ||
        (column == SS_COLUMN_GOODPUT && lengths_given(scenario) == 0))
        return has_checkpoints(scenario) ? NULL : "platform.mtbf or run.checkpoint_interval";
    if (column < SS_COLUMN_STEPS || column > SS_COLUMN_COST)
        return NULL;
    if (lengths_given(scenario) == 0)
        return LENGTH_KEYS;
    return column == SS_COLUMN_COST && !ss_given(scenario, SS_KEY_GPU_HOUR_PRICE)
               ? "platform.gpu_hour_price"
               : NULL;
}

static void note_idle_keys(const ss_scenario *scenario)
{
    SS_KEYS_NEED(scenario, lengths_given(scenario) > 0, LENGTH_KEYS, SS_KEY_GPU_HOUR_PRICE);
    SS_KEYS_NEED(scenario, ss_given(scenario, SS_KEY_MTBF), "platform.mtbf", SS_KEY_RESTART_TIME);
    SS_KEYS_NEED(scenario, !ss_given(scenario, SS_KEY_CHECKPOINT_TIME), "no run.checkpoint_time",
                 SS_KEY_STORAGE_BANDWIDTH);
    SS_KEYS_NEED(scenario, has_checkpoints(scenario), "platform.mtbf or run.checkpoint_interval",
                 SS_KEY_CHECKPOINT_TIME, SS_KEY_STORAGE_BANDWIDTH);
}

/* NAN if the scenario gives no length. */
static int count_steps(double *out, const ss_plan *plan, ss_error *err)
{
    const ss_scenario *scenario = plan->scenario;
    *out = NAN;
    if (lengths_given(scenario) > 1)
        return ss_invalid(err, "a run has one length; give only one of " LENGTH_KEYS);
    if (ss_given(scenario, SS_KEY_RUN_TOKENS) && plan->tokens == 0)
        return ss_invalid(err,
                          "run.tokens: this model has no tokens; give run.samples or run.steps");
    if (ss_given(scenario, SS_KEY_RUN_TOKENS))
        *out = ceil(ss_real(scenario, SS_KEY_RUN_TOKENS) / plan->tokens);
    else if (ss_given(scenario, SS_KEY_RUN_SAMPLES))
        *out = ceil(ss_real(scenario, SS_KEY_RUN_SAMPLES) / (double)plan->global_batch);
    else if (ss_given(scenario, SS_KEY_RUN_STEPS))
        *out = ss_real(scenario, SS_KEY_RUN_STEPS);
    return SS_OK;
}

/* The run is shortest where x = I/M solves x + ln(1 - x) + C/M = 0. */
static double best_interval_s(const interruptions *stops)
{
    double low = 0, high = 1;
    for (int round = 0; round < 60; round++) {
        double x = (low + high) / 2;
        *(x + log1p(-x) + stops->checkpoint_s / stops->mtbf_s > 0 ? &low : &high) = x;
    }
    return low * stops->mtbf_s;
}

static double checkpoint_s(const ss_plan *plan)
{
    const ss_scenario *scenario = plan->scenario;
    if (ss_given(scenario, SS_KEY_CHECKPOINT_TIME))
        return ss_real(scenario, SS_KEY_CHECKPOINT_TIME);
    if (ss_given(scenario, SS_KEY_STORAGE_BANDWIDTH))
        return ss_checkpoint_bytes(plan) / ss_real(scenario, SS_KEY_STORAGE_BANDWIDTH);
    ss_note(scenario, "checkpoints cost nothing here, for lack of run.checkpoint_time or "
                      "platform.storage_bandwidth");
    return 0;
}

/* A checkpoint cannot come more often than every step. */
static interruptions interruptions_of(const ss_plan *plan, double step_s)
{
    const ss_scenario *scenario = plan->scenario;
    interruptions stops = {ss_real(scenario, SS_KEY_MTBF) / (double)plan->mesh.ranks,
                           checkpoint_s(plan), ss_real(scenario, SS_KEY_CHECKPOINT_INTERVAL),
                           ss_real(scenario, SS_KEY_RESTART_TIME)};
    if (stops.interval_s == 0)
        stops.interval_s = fmax(step_s, best_interval_s(&stops));
    return stops;
}

static double goodput_of(const interruptions *stops)
{
    double cycle_s = stops->interval_s + stops->checkpoint_s;
    if (stops->mtbf_s > 0)
        cycle_s =
            stops->mtbf_s * exp(stops->restart_s / stops->mtbf_s) * expm1(cycle_s / stops->mtbf_s);
    return stops->interval_s / cycle_s;
}

int ss_outcome_set_run(ss_outcome *outcome, ss_error *err)
{
    const ss_plan *plan = outcome->plan;
    const ss_scenario *scenario = plan->scenario;
    double *values = outcome->values, steps;
    SS_KEYS_NEED(scenario, plan->grad_accum > 0, "a model", SS_KEY_MTBF, SS_KEY_GPU_HOUR_PRICE,
                 SS_KEY_STORAGE_BANDWIDTH);
    if (plan->grad_accum == 0)
        return SS_OK;
    note_idle_keys(scenario);
    SS_TRY(count_steps(&steps, plan, err));
    values[SS_COLUMN_STEPS] = steps;
    values[SS_COLUMN_GOODPUT] = isnan(steps) ? NAN : 1;
    if (has_checkpoints(scenario)) {
        interruptions stops = interruptions_of(plan, values[SS_COLUMN_TIME]);
        values[SS_COLUMN_CHECKPOINT_INTERVAL] = stops.interval_s;
        values[SS_COLUMN_GOODPUT] = goodput_of(&stops);
        if (!(values[SS_COLUMN_GOODPUT] >= LEAST_GOODPUT)) {
            values[SS_COLUMN_GOODPUT] = 0;
            ss_note(scenario, "the run would never end, since stops leave no time to train");
            return SS_OK;
        }
    }
    values[SS_COLUMN_RUN] = steps * values[SS_COLUMN_TIME] / values[SS_COLUMN_GOODPUT];
    values[SS_COLUMN_GPU_HOURS] =
        values[SS_COLUMN_RUN] * (double)plan->mesh.ranks / SECONDS_PER_HOUR;
    if (ss_given(scenario, SS_KEY_GPU_HOUR_PRICE))
        values[SS_COLUMN_COST] =
            values[SS_COLUMN_GPU_HOURS] * ss_real(scenario, SS_KEY_GPU_HOUR_PRICE);
    return SS_OK;
}
