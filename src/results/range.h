/*
 * The range that should hold the real time in 8 runs of 10.
 *
 * A "spread" is half the width of that range in ln(time). Each source of error has one, and a
 * result leans on each to some degree. They are independent, so their squares add. With a spread of
 * 0.08 for any step and 0.4 for communication, a step that is 15% exposed communication gets
 * hypot(0.08, 0.4 x 0.15) = 0.1: about 10% either way.
 */
#ifndef SS_RESULTS_RANGE_H
#define SS_RESULTS_RANGE_H

#include "results/outcome.h"

/* The weight of each constant NAME_spread in one result. */
typedef struct {
    double step, comm, host, experts;
    double small_collective, medium_collective, large_collective, network_collective;
    double unmeasured_gpu, unmeasured_fabric, unmeasured_workload, unmeasured_scale;
} ss_leaning;

ss_leaning ss_leaning_of(const ss_outcome *outcome);
double ss_spread(const ss_leaning *leaning, const ss_constants *k);

/* Sets the range of a simulated outcome. That may simulate it again, on a busy network. */
int ss_outcome_set_range(ss_outcome *outcome, ss_error *err);

#endif
