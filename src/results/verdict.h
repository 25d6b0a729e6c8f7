/*
 * Which of several ways to do one job to take, and which of them cannot be told apart.
 *
 * Errors that two points share cancel. What is left, their "noise", is a part of their spreads, and
 * the errors of communication, of the host and of what no measurement backs, as far as they lean on
 * those differently. Points with ranges of 12% either way may so be told apart by a gap of 4%. On
 * another GPU or framework, nothing cancels. All points within the noise of the fastest are tied,
 * and the safest of them is the best.
 */
#ifndef SS_RESULTS_VERDICT_H
#define SS_RESULTS_VERDICT_H

#include "results/rows.h"

/* What the verdict needs of a point. */
typedef struct {
    int64_t point;
    double merit;  /* more is better */
    double tier;   /* see ranking.h */
    double spread; /* see range.h */
    double comm_share, host_share;
    double busy_loss;  /* ln of how many times as long it takes on a busy network */
    double free_share; /* of the GPU with least room */
    double shard_nodes;
    uint64_t stack; /* a hash of its GPU and framework */
} ss_contender;

typedef SS_VECTOR(ss_contender) ss_contenders;

/* `values` are a point's results by column, NAN where it has none. */
ss_contender ss_contender_of(const double *values, const char *gpu, const char *framework);
ss_contender ss_contender_of_row(const ss_row *row);

/* In ln(time), the least gain that means anything when only a rate of the hardware changes. */
double ss_least_gain(const ss_contender *point, const ss_constants *k);

/* Whether `fast` is ahead of `slow` by more than their noise. */
bool ss_is_clearly_faster(const ss_contender *fast, const ss_contender *slow,
                          const ss_constants *k);

/* Why tied points lost to the best. They are looked at in this order. */
typedef enum {
    SS_MORE_ROOM,
    SS_BETTER_BACKED,
    SS_LESS_BUSY_LOSS,
    SS_FEWER_SHARD_NODES,
    SS_SAFETIES
} ss_safety;

typedef struct {
    const ss_contender *best, *fastest; /* NULL without contenders */
    const ss_contender *next;           /* the fastest that is not tied, or NULL */
    ss_integers ties;                   /* points, without the best */
    bool is_decided_by[SS_SAFETIES];
} ss_verdict;

ss_verdict ss_verdict_of(ss_pool *pool, const ss_contenders *contenders);

bool ss_is_tie(const ss_verdict *verdict, int64_t point);

#endif
