/*
 * Fitting a machine's few multipliers (platform.calibration) to measurements made on it. Each
 * scales one constant of the model, and a prior holds it near 1 unless the data say otherwise.
 * Collectives are fitted first, then training steps. Wild rows are left out of a second fit.
 *
 * If large all_reduces between nodes take 25% longer than predicted and small ones are right,
 * network_rate falls to about 0.8 and the latencies stay near 1.
 */
#ifndef SS_FIT_CALIBRATE_H
#define SS_FIT_CALIBRATE_H

#include "fit/observations.h"

/* Gives a complete machine description. Adds the errors before and after to the remarks. */
int ss_calibrate(const cJSON **out, ss_observations *all, int workers, ss_error *err);

#endif
