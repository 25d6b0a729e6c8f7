#include "fit/errors.h"

#include <math.h>

static int compare_reals(const void *a, const void *b)
{
    return SS_COMPARE(*(const double *)a, *(const double *)b);
}

static double sorted_median(double *values, int64_t count)
{
    ss_sort(values, count, sizeof *values, compare_reals);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

ss_error_summary ss_summarise_errors(const ss_reals *errors)
{
    ss_error_summary summary = {0};
    if (errors->count == 0)
        return summary;
    ss_pool *scratch = ss_pool_new();
    double *values = SS_NEW(scratch, double, errors->count);
    for (int64_t i = 0; i < errors->count; i++)
        values[i] = errors->items[i];
    summary.bias = sorted_median(values, errors->count);
    for (int64_t i = 0; i < errors->count; i++)
        values[i] = fabs(values[i]);
    summary.median = sorted_median(values, errors->count);
    summary.p90 = values[errors->count * 9 / 10];
    ss_pool_free(scratch);
    return summary;
}
