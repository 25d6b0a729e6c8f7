/* How unevenly a load is spread over devices, in TorchRec's statistics. */
#ifndef SS_RESULTS_IMBALANCE_H
#define SS_RESULTS_IMBALANCE_H

#include <stdint.h>

typedef enum {
    SS_TOTAL_VARIATION,
    SS_TOTAL_DISTANCE,
    SS_CHI_DIVERGENCE,
    SS_KL_DIVERGENCE,
    SS_MAX_OVER_MEAN,
    SS_CHI_RAW,
    SS_KL_RAW,
    SS_STATISTIC_COUNT
} ss_statistic;

extern const char *const ss_statistic_names[SS_STATISTIC_COUNT];

typedef struct {
    double of[SS_STATISTIC_COUNT];
} ss_imbalance;

/* Of non-negative loads. No load at all counts as balanced. */
/* Each load stands for so many equal ones. */
ss_imbalance ss_imbalance_of(const double *loads, int64_t count, int64_t repeats);

#endif
