#include "results/imbalance.h"

#include <math.h>

const char *const ss_statistic_names[SS_STATISTIC_COUNT] = {
    "total_variation", "total_distance", "chi_divergence", "kl_divergence",
    "max_over_mean",   "chi_raw",        "kl_raw"};

/* x ln x - x + 1 at x = 1 + excess. These sum to k times KL, and unlike its terms never cancel. */
static double kl_term(double excess)
{
    return excess <= -1 ? 1 : fmax(0, (1 + excess) * log1p(excess) - excess);
}

ss_imbalance ss_imbalance_of(const double *loads, int64_t count, int64_t repeats)
{
    double k = (double)(count * repeats), listed = (double)count, most = 0, least = INFINITY,
           mean = 0;
    for (int64_t i = 0; i < count; i++) {
        most = loads[i] > most ? loads[i] : most;
        least = loads[i] < least ? loads[i] : least;
    }
    if (most - least <= 1e-11 * most)
        return (ss_imbalance){.of[SS_MAX_OVER_MEAN] = 1};
    /* In units of the largest load, so that the sum cannot overflow. */
    for (int64_t i = 0; i < count; i++)
        mean += loads[i] / most;
    mean /= listed;
    double distance = 0, chi = 0, kl = 0, term = 0;
    for (int64_t i = 0; i < count; i++) {
        double excess = loads[i] / most / mean - 1;
        if (i == 0 || loads[i] != loads[i - 1])
            term = kl_term(excess);
        distance += fabs(excess) / listed;
        chi += excess * excess / listed;
        kl += term / listed;
    }
    return (ss_imbalance){{
        [SS_TOTAL_VARIATION] = fmax(1 / mean - 1, 1 - least / most / mean) / k,
        [SS_TOTAL_DISTANCE] = distance,
        [SS_CHI_DIVERGENCE] = chi / (k - 1),
        [SS_KL_DIVERGENCE] = kl / log(k),
        [SS_MAX_OVER_MEAN] = 1 / mean,
        [SS_CHI_RAW] = distance,
        [SS_KL_RAW] = kl,
    }};
}
