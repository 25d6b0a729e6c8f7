/* Fitting a machine's few multipliers to measurements made on it. */
#ifndef SS_FIT_CALIBRATE_H
#define SS_FIT_CALIBRATE_H

#include "fit/observations.h"

/* Gives a complete machine description. Errors before and after, and any doubts, join the remarks.
 */
int ss_calibrate(const cJSON **out, ss_observations *all, int workers, ss_error *err);

#endif
