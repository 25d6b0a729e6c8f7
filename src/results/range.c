#include "results/range.h"

#include <math.h>

/* A busy network that can cost no more than this share of the step is not simulated. */
#define NEGLIGIBLE 1e-3

/* What is left of the error in a part of the machine, given the multipliers that act on it. */
static double left_by_calibration(const ss_plan *plan, const char *const *multipliers)
{
    const cJSON *calibration = ss_value(plan->scenario, SS_KEY_CALIBRATION);
    for (; *multipliers != NULL; multipliers++)
        if (ss_json_real(calibration, *multipliers, 1) != 1)
            return plan->k->calibrated_share;
    return 1;
}

static double links_error_left(const ss_plan *plan)
{
    static const char *const in_node[] = {"intra_rate", "local_hop_time", "launch_time", NULL},
                             *const network[] = {"network_rate", "network_hop_time", NULL};
    return left_by_calibration(plan, plan->cluster->nodes > 1 ? network : in_node);
}

/* nccl-tests rounds shares down, so a size may fall just short of its power of two. */
static void lean_as_collective(ss_leaning *leaning, const ss_outcome *outcome, bool is_new_gpu)
{
    double bytes = 1.001 * outcome->plan->collective_bytes, left = links_error_left(outcome->plan);
    *(bytes < 0x1p20   ? &leaning->small_collective
      : bytes < 0x1p26 ? &leaning->medium_collective
                       : &leaning->large_collective) = left;
    leaning->network_collective = left * (outcome->values[SS_COLUMN_INTER_NODE] > 0);
    leaning->unmeasured_gpu = left * is_new_gpu;
}

static void lean_as_step(ss_leaning *leaning, const ss_outcome *outcome, bool is_new_gpu)
{
    static const char *const kernels[] = {"matmul_time", "attention_time", "elementwise_time",
                                          NULL},
                             *const host[] = {"host_time", NULL};
    const ss_plan *plan = outcome->plan;
    const double *values = outcome->values, step_s = values[SS_COLUMN_TIME];
    leaning->step = left_by_calibration(plan, kernels);
    leaning->comm = links_error_left(plan) * values[SS_COLUMN_EXPOSED_COMM] / step_s;
    leaning->host = left_by_calibration(plan, host) * values[SS_COLUMN_HOST_BOUND] / step_s;
    leaning->experts = leaning->step * (plan->active_parameters > 0);
    leaning->unmeasured_gpu = leaning->step * is_new_gpu;
}

ss_leaning ss_leaning_of(const ss_outcome *outcome)
{
    const ss_plan *plan = outcome->plan;
    const double *values = outcome->values;
    if (ss_is_formula(plan) || values[SS_COLUMN_TIME] == 0)
        return (ss_leaning){0};
    ss_unmeasured unmeasured = ss_unmeasured_in(plan);
    ss_leaning leaning = {.unmeasured_fabric = unmeasured.fabric * links_error_left(plan) *
                                               values[SS_COLUMN_COMM] / values[SS_COLUMN_TIME],
                          .unmeasured_workload =
                              unmeasured.workload != NULL ? 1 : plan->unmeasured_share,
                          .unmeasured_scale = unmeasured.doublings};
    if (plan->scenario->workload == SS_COLLECTIVE)
        lean_as_collective(&leaning, outcome, unmeasured.gpu);
    else
        lean_as_step(&leaning, outcome, unmeasured.gpu);
    return leaning;
}

double ss_spread(const ss_leaning *leaning, const ss_constants *k)
{
    const double terms[] = {leaning->step * k->step_spread,
                            leaning->comm * k->comm_spread,
                            leaning->host * k->host_spread,
                            leaning->experts * k->experts_spread,
                            leaning->small_collective * k->small_collective_spread,
                            leaning->medium_collective * k->medium_collective_spread,
                            leaning->large_collective * k->large_collective_spread,
                            leaning->network_collective * k->network_collective_spread,
                            leaning->unmeasured_gpu * k->unmeasured_gpu_spread,
                            leaning->unmeasured_fabric * k->unmeasured_fabric_spread,
                            leaning->unmeasured_workload * k->unmeasured_workload_spread,
                            leaning->unmeasured_scale * k->unmeasured_scale_spread};
    double variance = 0;
    for (int i = 0; i < SS_COUNT(terms); i++)
        variance += terms[i] * terms[i];
    return sqrt(variance);
}

static int set_busy_time(ss_outcome *outcome, ss_error *err)
{
    const ss_plan *plan = outcome->plan;
    if (plan->comm->is_ideal || plan->cluster->machine.network.has_wait ||
        (double)plan->cluster->nodes < plan->k->busy_from_nodes)
        return SS_OK;
    double step_s = outcome->values[SS_COLUMN_TIME],
           extra_wait_s = plan->k->busy_wait_s - ss_comm_wait_s(plan->comm);
    outcome->values[SS_COLUMN_TIME_BUSY] = step_s;
    if (ss_most_waits(&outcome->sim, plan) * extra_wait_s <= NEGLIGIBLE * step_s)
        return SS_OK;
    ss_sim_result busy;
    SS_TRY(ss_simulate_waiting(&busy, &outcome->sim, plan, extra_wait_s, err));
    outcome->values[SS_COLUMN_TIME_BUSY] = ss_step_s(plan, &busy);
    return SS_OK;
}

int ss_outcome_set_range(ss_outcome *outcome, ss_error *err)
{
    SS_TRY(set_busy_time(outcome, err));
    ss_leaning leaning = ss_leaning_of(outcome);
    double *values = outcome->values, factor = exp(ss_spread(&leaning, outcome->plan->k));
    values[SS_COLUMN_TIME_LOW] = values[SS_COLUMN_TIME] / factor;
    values[SS_COLUMN_TIME_HIGH] =
        fmax(values[SS_COLUMN_TIME], values[SS_COLUMN_TIME_BUSY]) * factor;
    return SS_OK;
}
