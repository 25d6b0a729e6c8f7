/*
 * MINPACK's Levenberg-Marquardt, in the logarithms of the parameters. It minimises a sum of
 * squares, so it is given the signed square root of each term of the loss: a term for each row, and
 * then one for each prior.
 */
#include "fit/solver.h"

#include <cminpack.h>
#include <math.h>
#include <string.h>

#define TRIAL_STEP 0.03 /* wide enough to step over a change of algorithm */
#define FIRST_STEP 1.0
#define LONGEST_WAY 7.0 /* from a start, so that every prediction stays finite */
#define TOLERANCE 1e-5
#define TAIL 4.0

/* Far starts are tried from 2^-9 to 2^4 times the value, in factors of the square root of 2. */
enum {
    LEAST_HALF_DOUBLINGS = -18,
    MOST_HALF_DOUBLINGS = 8,
    CALLS_PER_ROUND = 4,
    LINEAR_ROUNDS = 50
};

typedef struct {
    const ss_fit *fit;
    const double *start;  /* the parameters' values where x is 0 */
    const double *linear; /* if not NULL, the residuals there, which then just follow the slopes */
    double *residuals;    /* at the last x */
    int rounds_left, status;
    ss_error *err;
} search;

static double row_term(const ss_fit *fit, int64_t row, double residual)
{
    return residual * sqrt(fit->weights[row] / (hypot(fit->softness, residual) + fit->softness));
}

static double prior_term(const ss_fit *fit, int64_t index, double log_offset)
{
    const ss_parameter *parameter = &fit->parameters.items[index];
    double z = (log(*parameter->value / parameter->prior) + log_offset) / parameter->sigma;
    double square = parameter->may_be_far ? TAIL * log1p(z * z / TAIL) : z * z;
    return copysign(sqrt(fit->prior_weight * square), z);
}

static double *values_of(const ss_fit *fit, ss_pool *pool)
{
    double *values = SS_NEW(pool, double, fit->parameters.count);
    for (int64_t i = 0; i < fit->parameters.count; i++)
        values[i] = *fit->parameters.items[i].value;
    return values;
}

/* Sets the parameters to start * exp(x), or to the start if x is NULL. */
static void move_to(const ss_fit *fit, const double *start, const double *x)
{
    for (int64_t i = 0; i < fit->parameters.count; i++)
        *fit->parameters.items[i].value =
            start[i] * (x == NULL ? 1 : exp(fmax(-LONGEST_WAY, fmin(LONGEST_WAY, x[i]))));
}

static int find_loss(double *loss, double *residuals, const ss_fit *fit, ss_error *err)
{
    SS_TRY(fit->residuals(residuals, false, fit->context, err));
    *loss = 0;
    for (int64_t row = 0; row < fit->rows; row++)
        *loss += pow(row_term(fit, row, residuals[row]), 2);
    for (int64_t i = 0; i < fit->parameters.count; i++)
        *loss += pow(prior_term(fit, i, 0), 2);
    return SS_OK;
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

static int find_terms(double *terms, const search *s, const double *x)
{
    const ss_fit *fit = s->fit;
    if (s->linear == NULL) {
        SS_TRY(fit->residuals(s->residuals, false, fit->context, s->err));
    } else {
        memcpy(s->residuals, s->linear, (size_t)fit->rows * sizeof(double));
        for (int64_t i = 0; i < fit->parameters.count; i++)
            for (int64_t row = 0; row < fit->rows; row++)
                s->residuals[row] += fit->slopes[i * fit->rows + row] * x[i];
    }
    for (int64_t row = 0; row < fit->rows; row++)
        terms[row] = row_term(fit, row, s->residuals[row]);
    for (int64_t i = 0; i < fit->parameters.count; i++)
        terms[fit->rows + i] = prior_term(fit, i, 0);
    return SS_OK;
}

/* A column for each parameter, at the x of the last terms. */
static int find_jacobian(double *jacobian, const search *s)
{
    static const double h = 1e-6;
    const ss_fit *fit = s->fit;
    int64_t n = fit->parameters.count, height = fit->rows + n;
    if (s->linear == NULL)
        SS_TRY(find_slopes(fit, s->residuals, s->err));
    memset(jacobian, 0, (size_t)(n * height) * sizeof *jacobian);
    for (int64_t row = 0; row < fit->rows; row++) {
        double residual = s->residuals[row];
        double gain = (row_term(fit, row, residual + h) - row_term(fit, row, residual)) / h;
        for (int64_t i = 0; i < n; i++)
            jacobian[i * height + row] = gain * fit->slopes[i * fit->rows + row];
    }
    for (int64_t i = 0; i < n; i++)
        jacobian[i * height + fit->rows + i] = (prior_term(fit, i, h) - prior_term(fit, i, 0)) / h;
    return SS_OK;
}

/* MINPACK asks for the terms with 1 and for the Jacobian with 2, and stops at a negative answer. */
static int answer(void *context, int m, int n, const double *x, double *terms, double *jacobian,
                  int height, int question)
{
    (void)m, (void)n, (void)height;
    search *s = context;
    if (question == 2 && s->rounds_left-- == 0)
        return -1;
    move_to(s->fit, s->start, x);
    s->status = question == 2 ? find_jacobian(jacobian, s) : find_terms(terms, s, x);
    return s->status == SS_OK ? 0 : -1;
}

/* Moves the parameters downhill from where they are. */
static int descend(const ss_fit *fit, ss_pool *pool, const double *linear, int rounds,
                   ss_error *err)
{
    int n = (int)fit->parameters.count, m = (int)fit->rows + n, calls, jacobians;
    search s = {fit, values_of(fit, pool), linear, SS_NEW(pool, double, fit->rows), rounds, SS_OK,
                err};
    double *x = SS_NEW(pool, double, n), *scales = SS_NEW(pool, double, n);
    for (int i = 0; i < n; i++)
        scales[i] = 1;
    if (rounds > 0)
        lmder(answer, &s, m, n, x, SS_NEW(pool, double, m), SS_NEW(pool, double, (int64_t)m *n), m,
              TOLERANCE, TOLERANCE, 0, CALLS_PER_ROUND * rounds, scales, 2, FIRST_STEP, 0, &calls,
              &jacobians, SS_NEW(pool, int, n), SS_NEW(pool, double, n), SS_NEW(pool, double, n),
              SS_NEW(pool, double, n), SS_NEW(pool, double, n), SS_NEW(pool, double, m));
    move_to(fit, s.start, x);
    return s.status;
}

int ss_fit_jump(const ss_fit *fit, ss_pool *pool, const double *residuals, ss_error *err)
{
    return descend(fit, pool, residuals, LINEAR_ROUNDS, err);
}

/* The best values so far. */
typedef struct {
    const double *values;
    double loss;
} record;

/* Leaves the parameters as they are if they beat the record, and else goes back to it. */
static int keep_better(record *best, double *residuals, const ss_fit *fit, ss_pool *pool,
                       ss_error *err)
{
    double loss;
    SS_TRY(find_loss(&loss, residuals, fit, err));
    if (best->values == NULL || loss < best->loss)
        *best = (record){values_of(fit, pool), loss};
    move_to(fit, best->values, NULL);
    return SS_OK;
}

/* Predictions are nearly linear and may be costly, so the first round goes all the way along the
 * slopes. */
static int solve_from_here(const ss_fit *fit, ss_pool *pool, double *residuals, ss_error *err)
{
    record best = {0};
    SS_TRY(keep_better(&best, residuals, fit, pool, err));
    SS_TRY(find_slopes(fit, residuals, err));
    SS_TRY(ss_fit_jump(fit, pool, residuals, err));
    SS_TRY(keep_better(&best, residuals, fit, pool, err));
    return descend(fit, pool, NULL, fit->rounds - 1, err);
}

/* Tries a wide range of values for each parameter that may be far, and keeps the best. */
static int scan(bool *has_moved, const ss_fit *fit, ss_pool *pool, double *residuals, ss_error *err)
{
    record best = {0};
    *has_moved = false;
    for (int64_t i = fit->parameters.count - 1; i >= 0; i--) {
        double *value = fit->parameters.items[i].value, first = *value;
        if (!fit->parameters.items[i].may_be_far)
            continue;
        for (int step = LEAST_HALF_DOUBLINGS; step <= MOST_HALF_DOUBLINGS; step++) {
            *value = first * exp2(step / 2.0);
            SS_TRY(keep_better(&best, residuals, fit, pool, err));
        }
        *has_moved |= *value != first;
    }
    return SS_OK;
}

int ss_fit_solve(ss_fit *fit, ss_pool *pool, ss_error *err)
{
    double *residuals = SS_NEW(pool, double, fit->rows);
    const double *given = values_of(fit, pool);
    fit->slopes = SS_NEW(pool, double, fit->rows * fit->parameters.count);
    bool has_far_start;
    record best = {0};
    SS_TRY(scan(&has_far_start, fit, pool, residuals, err));
    if (has_far_start) {
        SS_TRY(solve_from_here(fit, pool, residuals, err));
        SS_TRY(keep_better(&best, residuals, fit, pool, err));
        move_to(fit, given, NULL);
    }
    SS_TRY(solve_from_here(fit, pool, residuals, err));
    if (has_far_start)
        SS_TRY(keep_better(&best, residuals, fit, pool, err));
    return fit->residuals(residuals, false, fit->context, err);
}
