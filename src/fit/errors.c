#include "fit/errors.h"

#include <math.h>

ss_error_summary ss_summarise_errors(const ss_reals *errors)
{
    ss_error_summary summary = {0};
    if (errors->count == 0)
        return summary;
    ss_pool *scratch = ss_pool_new();
    double *values = SS_NEW(scratch, double, errors->count);
    for (int64_t i = 0; i < errors->count; i++)
        values[i] = errors->items[i];
    summary.bias = ss_sorted_median(values, errors->count);
    for (int64_t i = 0; i < errors->count; i++)
        values[i] = fabs(values[i]);
    summary.median = ss_sorted_median(values, errors->count);
    summary.p90 = values[errors->count * 9 / 10];
    ss_pool_free(scratch);
    return summary;
}
