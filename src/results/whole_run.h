/*
 * From one step to a whole run: days, GPU-hours and cost, under failures and checkpoints.
 *
 * Training stops for C after every I of work, to write a checkpoint. A failure comes on average
 * every M, loses the work since the last checkpoint, and costs a restart of R. By Daly (2006), work
 * W then takes W (M/I) e^(R/M) (e^((I+C)/M) - 1). With M = 12 h, I = 1 h, C = 1 min and R = 10 min,
 * that is 1.075 W: a "goodput" of 93%.
 */
#ifndef SS_RESULTS_WHOLE_RUN_H
#define SS_RESULTS_WHOLE_RUN_H

#include "results/outcome.h"

/* Sets the run's columns from the step's time, as far as the `run` keys are given. */
int ss_outcome_set_run(ss_outcome *outcome, ss_error *err);

/* The keys that a scenario lacks for this column to have a value, or NULL. */
const char *ss_run_column_need(const ss_scenario *scenario, ss_column column);

#endif
