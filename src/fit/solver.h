/* Fits positive parameters so that predictions meet measurements, and resists outliers. */
#ifndef SS_FIT_SOLVER_H
#define SS_FIT_SOLVER_H

#include "base/pool.h"

#include <stdbool.h>

typedef struct {
    double *value;       /* what the predictions read; the fit starts from it and changes it */
    double prior, sigma; /* a log-normal prior */
    bool may_be_far;     /* the prior has heavy tails, and the fit also starts far from it */
} ss_parameter;

/*
 * The loss is the sum of weight x sqrt(softness^2 + residual^2), which is nearly the absolute
 * error, plus prior_weight x z^2 for each parameter, with z = ln(value / prior) / sigma. Heavy
 * tails put 4 ln(1 + z^2 / 4) in place of z^2.
 */
typedef struct {
    SS_VECTOR(ss_parameter) parameters;
    int64_t rows;
    double *weights;
    double softness, prior_weight;
    int rounds; /* at most, from each start; each takes a prediction per parameter */

    /* Gives ln(predicted / measured) per row. A "trial" differs in just one parameter from the
     * last call that was not a trial. */
    int (*residuals)(double *out, bool is_trial, void *context, ss_error *err);
    void *context;

    /* Left by the last round, a row of slopes for each parameter. */
    double *slopes;
} ss_fit;

int ss_fit_solve(ss_fit *fit, ss_pool *pool, ss_error *err);

/* Moves to the best values by the slopes that the last solve left, predicting nothing. */
int ss_fit_jump(const ss_fit *fit, ss_pool *pool, const double *residuals, ss_error *err);

#endif
