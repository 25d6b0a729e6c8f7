#include "results/verdict.h"

#include "io/text.h"
#include "results/ranking.h"

#include <math.h>

/* In ln(time): gaps that are only rounding, and losses on a busy network that count as equal. */
#define ROUNDING 1e-7
#define EQUAL_LOSS 0.01

static double or_else(double value, double otherwise)
{
    return isnan(value) ? otherwise : value;
}

/* A row of an earlier version lacks the later columns, and gets the spread of any step. */
ss_contender ss_contender_of(const double *values, const char *gpu, const char *framework)
{
    double step_s = values[SS_COLUMN_TIME], low_s = values[SS_COLUMN_TIME_LOW];
    return (ss_contender){
        .point = (int64_t)or_else(values[SS_COLUMN_POINT], 0),
        .merit = or_else(values[SS_COLUMN_SAMPLES], 1 / step_s),
        .spread =
            isnan(low_s) ? ss_default_constants().step_spread : or_else(log(step_s / low_s), 0),
        .comm_share = or_else(values[SS_COLUMN_EXPOSED_COMM] / step_s, 0),
        .host_share = or_else(values[SS_COLUMN_HOST_BOUND] / step_s, 0),
        .busy_loss = or_else(log(values[SS_COLUMN_TIME_BUSY] / step_s), 0),
        .free_share = or_else(1 - values[SS_COLUMN_HBM_NEEDED] / values[SS_COLUMN_HBM_CAPACITY], 1),
        .shard_nodes = or_else(values[SS_COLUMN_SHARD_NODES], 1),
        .stack = ss_hash_text(ss_hash_text(0, gpu), framework)};
}

ss_contender ss_contender_of_row(const ss_row *row)
{
    double values[SS_COLUMN_COUNT];
    for (ss_column column = 0; column < SS_COLUMN_COUNT; column++)
        values[column] = ss_row_number(row, column);
    int64_t framework = ss_index_of(&row->header->names, ss_keys[SS_KEY_FRAMEWORK].path);
    ss_contender contender = ss_contender_of(values, ss_row_text(row, SS_COLUMN_GPU),
                                             framework < 0 ? "" : row->cells[framework]);
    contender.merit = ss_merit_of(row);
    contender.tier = ss_tier_of(row);
    return contender;
}

double ss_least_gain(const ss_contender *point, const ss_constants *k)
{
    return fmax(ROUNDING, k->unshared_share * point->spread);
}

/* What is left of a spread without the parts that every step has: that of unmeasured features. */
static double unbacked_spread(const ss_contender *point, const ss_constants *k)
{
    double usual = hypot(k->step_spread, hypot(k->comm_spread * point->comm_share,
                                               k->host_spread * point->host_share));
    return point->spread > 1.01 * usual ? sqrt(pow(point->spread, 2) - pow(usual, 2)) : 0;
}

/* How much of a gap an error in one part of the step can close. The slower point's larger part can
 * shrink by exp(-spread), and so at most vanish. */
static double part_noise(double fast_share, double slow_share, double spread)
{
    return (slow_share - fast_share) * (slow_share > fast_share ? -expm1(-spread) : spread);
}

static double noise(const ss_contender *fast, const ss_contender *slow, const ss_constants *k)
{
    double independent = hypot(fast->spread, slow->spread);
    if (fast->stack != slow->stack || independent == 0)
        return independent;
    double unshared = (ss_least_gain(fast, k) + ss_least_gain(slow, k)) / 2,
           comm = part_noise(fast->comm_share, slow->comm_share, k->comm_spread),
           host = part_noise(fast->host_share, slow->host_share, k->host_spread),
           unbacked = unbacked_spread(fast, k) - unbacked_spread(slow, k);
    double gap = fmin(independent, hypot(hypot(unshared, unbacked), hypot(comm, host)));
    return fast->shard_nodes > slow->shard_nodes ? fmax(gap, log1p(k->wider_shards_margin)) : gap;
}

bool ss_is_clearly_faster(const ss_contender *fast, const ss_contender *slow, const ss_constants *k)
{
    return log(fast->merit / slow->merit) > fmax(ROUNDING, noise(fast, slow, k));
}

/* Of two that differ only by rounding, the first. `first` may be NULL. */
static const ss_contender *faster_of(const ss_contender *first, const ss_contender *second)
{
    return first == NULL || log(second->merit / first->merit) > ROUNDING ? second : first;
}

typedef SS_VECTOR(const ss_contender *) field;

/* Less is safer. */
static double risk_of(const ss_contender *point, ss_safety safety, const ss_constants *k)
{
    return safety == SS_MORE_ROOM        ? fmax(0, k->memory_margin - point->free_share)
           : safety == SS_BETTER_BACKED  ? unbacked_spread(point, k)
           : safety == SS_LESS_BUSY_LOSS ? point->busy_loss
                                         : point->shard_nodes;
}

/* A small loss on a busy network is no merit in a point that is slower even there. */
static double risk_allowed(const field *left, ss_safety safety, const ss_constants *k)
{
    const ss_contender *best_if_busy = left->items[0];
    double least = INFINITY;
    for (int64_t i = 0; i < left->count; i++) {
        const ss_contender *point = left->items[i];
        least = fmin(least, risk_of(point, safety, k));
        if (point->merit / exp(point->busy_loss) >
            best_if_busy->merit / exp(best_if_busy->busy_loss))
            best_if_busy = point;
    }
    return safety == SS_LESS_BUSY_LOSS  ? best_if_busy->busy_loss + EQUAL_LOSS
           : safety == SS_BETTER_BACKED ? least + k->step_spread
                                        : least;
}

static void choose_safest(ss_verdict *verdict, field *left, const ss_constants *k)
{
    for (ss_safety safety = 0; left->count > 0 && safety < SS_SAFETIES; safety++) {
        double allowed = risk_allowed(left, safety, k);
        int64_t kept = 0;
        for (int64_t i = 0; i < left->count; i++)
            if (risk_of(left->items[i], safety, k) <= allowed)
                left->items[kept++] = left->items[i];
        verdict->is_decided_by[safety] = kept < left->count;
        left->count = kept;
    }
    for (int64_t i = 0; i < left->count; i++)
        verdict->best = faster_of(verdict->best, left->items[i]);
}

ss_verdict ss_verdict_of(ss_pool *pool, const ss_contenders *contenders)
{
    ss_verdict verdict = {0};
    const ss_contender *all = contenders->items;
    for (int64_t i = 0; i < contenders->count; i++)
        verdict.fastest = faster_of(verdict.fastest, &all[i]);
    if (verdict.fastest == NULL)
        return verdict;
    ss_constants k = ss_default_constants();
    field left = {0};
    for (int64_t i = 0; i < contenders->count; i++) {
        if (ss_is_clearly_faster(verdict.fastest, &all[i], &k))
            verdict.next = faster_of(verdict.next, &all[i]);
        else
            SS_PUSH(pool, left, &all[i]);
    }
    choose_safest(&verdict, &left, &k);
    for (int64_t i = 0; i < contenders->count; i++)
        if (&all[i] != verdict.best && !ss_is_clearly_faster(verdict.fastest, &all[i], &k))
            SS_PUSH(pool, verdict.ties, all[i].point);
    return verdict;
}

bool ss_is_tie(const ss_verdict *verdict, int64_t point)
{
    for (int64_t i = 0; i < verdict->ties.count; i++)
        if (verdict->ties.items[i] == point)
            return true;
    return false;
}
