/* From one resolved scenario to its plan and its results. */
#ifndef SS_SWEEP_POINT_H
#define SS_SWEEP_POINT_H

#include "sim/simulate.h"
#include "sweep/columns.h"

typedef struct {
    ss_sim_options sim;
    ss_boost boost;
} ss_point_options;

#define SS_PLAIN_RUN ((ss_point_options){.boost = {1, 1, 1}})

/* Sets up the hardware, constants and communication of a plan that is not built yet. */
int ss_point_prepare(ss_plan *out, ss_scenario *scenario, ss_boost boost, ss_error *err);

/* Builds the plan; of several variants, the fastest that fits, simulated in children. */
int ss_point_plan(ss_plan *out, ss_scenario *scenario, ss_point_options options, ss_error *err);

typedef struct {
    double *compute_s, *exposed_s, *optimizer_s, *hbm_bytes, *ddr_bytes; /* one per rank */
} ss_rank_figures;

typedef struct {
    const ss_plan *plan;
    ss_sim_result sim;
    ss_rank_figures ranks;
    int64_t slowest_rank, fullest_rank; /* by compute time, and by memory */
    bool fits;
    double values[SS_COLUMN_COUNT];     /* NAN where a column does not apply */
    const char *texts[SS_COLUMN_COUNT]; /* NULL likewise */
} ss_outcome;

/* Plans and simulates. This starts SimGrid, so call it once, in a child process. */
int ss_point_run(ss_outcome *out, ss_scenario *scenario, ss_point_options options, ss_error *err);

/* The two halves of an outcome. Memory needs no simulation, and comes first. */
void ss_outcome_from_plan(ss_outcome *out, const ss_plan *plan);
int ss_outcome_simulate(ss_outcome *outcome, ss_sim_options options, ss_error *err);

/* A rank's memory by kind, at its peak. */
void ss_rank_memory(int64_t bytes[SS_MEMORY_KINDS], const ss_plan *plan, int64_t rank);

/* What is left of the step, with the crumbs of rounding swept up. */
double ss_idle_s(const ss_outcome *outcome, int64_t rank);

/* The first of the greatest values, taking those within rounding of it for equal. */
int64_t ss_first_of_most(const double *values, int64_t count);

/* Sets the five imbalance columns that start at `first`. */
void ss_set_imbalance(ss_outcome *outcome, ss_column first, const double *loads);

/* Sets `status` and `message`, with a line on whatever no measurement backs. */
void ss_outcome_conclude(ss_outcome *outcome);

#endif
