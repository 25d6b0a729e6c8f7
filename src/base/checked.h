/* Arithmetic on non-negative sizes. An overflow gives SS_TOO_LARGE, which callers check for. */
#ifndef SS_BASE_CHECKED_H
#define SS_BASE_CHECKED_H

#include <stdint.h>

/* Far above any real size, yet low enough that a few such values can still be added. */
#define SS_TOO_LARGE (INT64_C(1) << 59)

static inline int64_t ss_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t ss_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t ss_clamp(int64_t value, int64_t low, int64_t high)
{
    return ss_max(low, ss_min(value, high));
}

static inline int64_t ss_add(int64_t a, int64_t b)
{
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? SS_TOO_LARGE : ss_min(sum, SS_TOO_LARGE);
}

static inline int64_t ss_mul(int64_t a, int64_t b)
{
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? SS_TOO_LARGE : ss_min(product, SS_TOO_LARGE);
}

static inline int64_t ss_ceil_div(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

static inline int64_t ss_round_up(int64_t value, int64_t multiple)
{
    return ss_mul(ss_ceil_div(value, multiple), multiple);
}

static inline int64_t ss_gcd(int64_t a, int64_t b)
{
    return b == 0 ? a : ss_gcd(b, a % b);
}

/* A size that was worked out in floating point. */
static inline int64_t ss_to_size(double value)
{
    return value < (double)SS_TOO_LARGE ? (int64_t)(value + 0.5) : SS_TOO_LARGE;
}

#endif
