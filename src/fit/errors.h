/* The size of a set of relative errors. */
#ifndef SS_FIT_ERRORS_H
#define SS_FIT_ERRORS_H

#include "base/pool.h"

typedef struct {
    double median, p90; /* of their absolute values */
    double bias;        /* their median, with its sign */
} ss_error_summary;

/* All zeros if there are none. */
ss_error_summary ss_summarise_errors(const ss_reals *errors);

#endif
