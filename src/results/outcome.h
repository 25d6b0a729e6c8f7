/* One point's results as numbers: what its plan and its simulation come to. */
#ifndef SS_RESULTS_OUTCOME_H
#define SS_RESULTS_OUTCOME_H

#include "results/columns.h"
#include "sim/run/simulate.h"

typedef struct {
    double *compute_s, *exposed_s, *optimizer_s, *hbm_bytes,
        *ddr_bytes; /* per rank that the plan's window keeps */
} ss_rank_figures;

typedef struct {
    const ss_plan *plan;
    ss_sim_result sim;
    ss_rank_figures kept;
    int64_t slowest_rank, fullest_rank;  /* by compute time, and by memory */
    double needed_bytes, capacity_bytes; /* of the fullest rank's GPU */
    bool fits;
    double values[SS_COLUMN_COUNT];     /* NAN where a column does not apply */
    const char *texts[SS_COLUMN_COUNT]; /* NULL likewise */
} ss_outcome;

/* Where a rank's figures are. */
static inline int64_t ss_figures_index(const ss_outcome *outcome, int64_t rank)
{
    return ss_kept_index(outcome->plan->window, rank);
}

/* The two halves of an outcome. Memory needs no simulation, and comes first. */
void ss_outcome_from_plan(ss_outcome *out, const ss_plan *plan);
int ss_outcome_simulate(ss_outcome *outcome, ss_sim_options options, ss_error *err);

/* The time of a step, averaged over the ways in which it can end. */
double ss_step_s(const ss_plan *plan, const ss_sim_result *sim);

/* The part of that time that the critical path spends on an activity. */
double ss_path_s(const ss_outcome *outcome, int activity);

/* The step's time less the rank's compute and exposed communication; 0 if only rounding is left. */
double ss_idle_s(const ss_outcome *outcome, int64_t rank);

/* The index of the greatest value. Of values that differ only by rounding, the first wins. */
int64_t ss_first_of_most(const double *values, int64_t count);

/* Sets the five imbalance columns that start at `first`. */
void ss_set_imbalance(ss_outcome *outcome, ss_column first, const double *loads);

/* What no measurement backs in a plan. */
typedef struct {
    const char *workload; /* or NULL */
    bool gpu;             /* any of them */
    bool fabric;      /* or how the nodes are joined: by rails or tiers, or unequal ones at all */
    double doublings; /* of the largest measured cluster */
} ss_unmeasured;

ss_unmeasured ss_unmeasured_in(const ss_plan *plan);

/* Whether the result is a textbook figure, which claims nothing about real machines. */
bool ss_is_formula(const ss_plan *plan);

/* Sets `status` and `message`, with a line on whatever no measurement backs. */
void ss_outcome_conclude(ss_outcome *outcome);

#endif
