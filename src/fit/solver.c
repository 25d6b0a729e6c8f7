/* Gauss-Newton in the logarithms of the parameters, reweighted for the nearly absolute loss. */
#include "fit/solver.h"

#include <math.h>

#define TRIAL_STEP 0.03
#define LONGEST_STEP 1.0

enum { REWEIGHTINGS = 12, HALVINGS = 4 };

static double log_offset(const ss_parameter *parameter)
{
    return log(*parameter->value / parameter->prior);
}

static double loss_of(const ss_fit *fit, const double *residuals)
{
    double loss = 0;
    for (int64_t row = 0; row < fit->rows; row++)
        loss += fit->weights[row] * hypot(fit->softness, residuals[row]);
    for (int64_t i = 0; i < fit->parameters.count; i++)
        loss += fit->prior_weight *
                pow(log_offset(&fit->parameters.items[i]) / fit->parameters.items[i].sigma, 2);
    return loss;
}

static int find_slopes(const ss_fit *fit, const double *residuals, ss_error *err)
{
    for (int64_t i = 0; i < fit->parameters.count; i++) {
        double *value = fit->parameters.items[i].value, kept = *value,
               *slopes = fit->slopes + i * fit->rows;
        *value *= exp(TRIAL_STEP);
        int status = fit->residuals(slopes, true, fit->context, err);
        *value = kept;
        SS_TRY(status);
        for (int64_t row = 0; row < fit->rows; row++)
            slopes[row] = (slopes[row] - residuals[row]) / TRIAL_STEP;
    }
    return SS_OK;
}

/* The matrix is positive definite, so no pivoting is needed. `x` holds the right side at first. */
static void solve_linear(double *x, double *matrix, int64_t n)
{
    for (int64_t pivot = 0; pivot < n; pivot++)
        for (int64_t row = pivot + 1; row < n; row++) {
            double factor = matrix[row * n + pivot] / matrix[pivot * n + pivot];
            for (int64_t column = pivot; column < n; column++)
                matrix[row * n + column] -= factor * matrix[pivot * n + column];
            x[row] -= factor * x[pivot];
        }
    for (int64_t row = n - 1; row >= 0; row--) {
        for (int64_t column = row + 1; column < n; column++)
            x[row] -= matrix[row * n + column] * x[column];
        x[row] /= matrix[row * n + row];
    }
}

/* Least squares with each row weighted by how far the last step would leave it. */
static void reweigh(double *step, double *matrix, double *pulls, const ss_fit *fit,
                    const double *residuals)
{
    int64_t n = fit->parameters.count, rows = fit->rows;
    for (int64_t row = 0; row < rows; row++) {
        double left = residuals[row];
        for (int64_t i = 0; i < n; i++)
            left += fit->slopes[i * rows + row] * step[i];
        pulls[row] = fit->weights[row] / hypot(fit->softness, left);
    }
    for (int64_t i = 0; i < n; i++) {
        const ss_parameter *parameter = &fit->parameters.items[i];
        double stiffness = 2 * fit->prior_weight / (parameter->sigma * parameter->sigma);
        step[i] = -stiffness * log_offset(parameter);
        for (int64_t row = 0; row < rows; row++)
            step[i] -= pulls[row] * fit->slopes[i * rows + row] * residuals[row];
        for (int64_t j = 0; j <= i; j++) {
            double sum = i == j ? stiffness : 0;
            for (int64_t row = 0; row < rows; row++)
                sum += pulls[row] * fit->slopes[i * rows + row] * fit->slopes[j * rows + row];
            matrix[i * n + j] = matrix[j * n + i] = sum;
        }
    }
    solve_linear(step, matrix, n);
}

static const double *best_step(const ss_fit *fit, ss_pool *pool, const double *residuals)
{
    int64_t n = fit->parameters.count;
    double *step = SS_NEW(pool, double, n);
    double *matrix = SS_NEW(pool, double, n *n), *pulls = SS_NEW(pool, double, fit->rows);
    for (int i = 0; i < REWEIGHTINGS; i++)
        reweigh(step, matrix, pulls, fit, residuals);
    return step;
}

/* Takes the best step along the slopes, or a part of it, if that lowers the loss. */
static int descend(bool *has_gained, const ss_fit *fit, ss_pool *pool, double *residuals,
                   ss_error *err)
{
    int64_t n = fit->parameters.count;
    const double *step = best_step(fit, pool, residuals);
    double *start = SS_NEW(pool, double, n);
    double before = loss_of(fit, residuals), longest = LONGEST_STEP;
    for (int64_t i = 0; i < n; i++) {
        start[i] = *fit->parameters.items[i].value;
        longest = fmax(longest, fabs(step[i]));
    }
    for (int halvings = 0; halvings <= HALVINGS; halvings++) {
        double share = halvings == HALVINGS ? 0 : ldexp(LONGEST_STEP / longest, -halvings);
        for (int64_t i = 0; i < n; i++)
            *fit->parameters.items[i].value = start[i] * exp(share * step[i]);
        SS_TRY(fit->residuals(residuals, false, fit->context, err));
        if (loss_of(fit, residuals) < before)
            break;
    }
    *has_gained = loss_of(fit, residuals) < before * (1 - 2e-4);
    return SS_OK;
}

int ss_fit_solve(ss_fit *fit, ss_pool *pool, ss_error *err)
{
    double *residuals = SS_NEW(pool, double, fit->rows);
    fit->slopes = SS_NEW(pool, double, fit->rows * fit->parameters.count);
    SS_TRY(fit->residuals(residuals, false, fit->context, err));
    bool has_gained = true;
    for (int round = 0; round < fit->rounds && has_gained; round++) {
        SS_TRY(find_slopes(fit, residuals, err));
        SS_TRY(descend(&has_gained, fit, pool, residuals, err));
    }
    return SS_OK;
}

void ss_fit_jump(const ss_fit *fit, ss_pool *pool, const double *residuals)
{
    const double *step = best_step(fit, pool, residuals);
    for (int64_t i = 0; i < fit->parameters.count; i++)
        *fit->parameters.items[i].value *= exp(step[i]);
}
