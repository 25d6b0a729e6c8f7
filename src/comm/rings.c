#include "comm/rings.h"

#include <math.h>
#include <string.h>

#define MOST SS_MAX_MATRIX_GPUS
#define TOLERANCE 1e-9

enum { MOST_ROWS = MOST * MOST + 2 * MOST, MOST_PIVOTS = 2000 };

typedef struct {
    int count;
    double of[MOST][MOST]; /* infinite where a ring may not go */
} hop_costs;

typedef double combine_costs(double path, double hop);

static double sum_of(double path, double hop)
{
    return path + hop;
}

/* Held and Karp's search over sets of visited members. Returns the ring's cost. */
static double cheapest_ring(int64_t *order, const hop_costs *costs, combine_costs *combine)
{
    int n = costs->count, all = (1 << (n - 1)) - 1; /* member 0 starts, and has no bit */
    ss_pool *scratch = ss_pool_new();
    double *best = SS_NEW(scratch, double, (int64_t)(all + 1) * n);
    int8_t *next = SS_NEW(scratch, int8_t, (int64_t)(all + 1) * n);
    for (int seen = all; seen >= 0; seen--)
        for (int at = 0; at < n; at++) {
            double *rest = &best[seen * n + at];
            *rest = seen == all ? costs->of[at][0] : INFINITY;
            bool is_reachable = at == 0 ? seen == 0 : (seen >> (at - 1) & 1) != 0;
            for (int to = 1; is_reachable && to < n; to++) {
                int with = seen | 1 << (to - 1);
                if (with == seen || isinf(costs->of[at][to]))
                    continue;
                double cost = combine(best[with * n + to], costs->of[at][to]);
                if (cost < *rest) {
                    *rest = cost;
                    next[seen * n + at] = (int8_t)to;
                }
            }
        }
    double cost = best[0];
    order[0] = 0;
    for (int i = 1, seen = 0; i < n && !isinf(cost); i++) {
        order[i] = (int64_t)next[(int64_t)seen * n + order[i - 1]];
        seen |= 1 << order[i] >> 1;
    }
    ss_pool_free(scratch);
    return cost;
}

static int64_t nvlinks(const ss_members *members, int64_t a, int64_t b)
{
    return members->type
        ->nvlinks[members->gpus[a] * members->type->gpus_per_node + members->gpus[b]];
}

double ss_improve_ring(int64_t *order, const ss_members *members)
{
    int n = members->count;
    hop_costs costs = {.count = n}; /* minus the rate, so that the slowest hop costs most */
    for (int hop = 0; hop < n * n; hop++) {
        double links = (double)nvlinks(members, hop / n, hop % n);
        costs.of[hop / n][hop % n] = -(links > 0 ? links * members->type->nvlink_bytes_per_s
                                                 : members->type->host_bytes_per_s);
    }
    double slowest = -INFINITY;
    for (int i = 0; i < n; i++)
        slowest = fmax(slowest, costs.of[order[i]][order[(i + 1) % n]]);
    return cheapest_ring(order, &costs, fmax) / slowest;
}

/* A row per link: one for each ordered pair, then each member's PCIe out and in. */
typedef struct {
    const ss_members *members;
    bool may_use_pcie;
    int rows;
    double inverse[MOST_ROWS][MOST_ROWS], rates[MOST_ROWS]; /* of the basis, in NVLinks */
    bool is_ring[MOST_ROWS];                                /* else a link's slack */
    int64_t orders[MOST_ROWS][MOST];
} program;

/* The rows that a hop uses; -1 for none. */
static void rows_of_hop(int rows[2], const program *p, int a, int b)
{
    int n = p->members->count;
    bool has_nvlink = nvlinks(p->members, a, b) > 0;
    rows[0] = has_nvlink ? a * n + b : p->may_use_pcie && a != b ? n * n + a : -1;
    rows[1] = has_nvlink || rows[0] < 0 ? -1 : n * n + n + b;
}

static double hop_sum(const program *p, const double *per_row, int a, int b)
{
    int rows[2];
    rows_of_hop(rows, p, a, b);
    return rows[0] < 0 ? INFINITY : per_row[rows[0]] + (rows[1] < 0 ? 0 : per_row[rows[1]]);
}

/* Finds a ring or a slack that would raise the total rate. `order[0]` is -1 for a slack. */
static bool choose_column(double *column, int64_t *order, const program *p)
{
    int n = p->members->count;
    double prices[MOST_ROWS] = {0};
    for (int row = 0; row < p->rows; row++)
        for (int link = 0; p->is_ring[row] && link < p->rows; link++)
            prices[link] += p->inverse[row][link];
    for (int link = 0; link < p->rows; link++)
        if (prices[link] < -TOLERANCE) {
            for (int row = 0; row < p->rows; row++)
                column[row] = p->inverse[row][link];
            order[0] = -1;
            return true;
        }
    hop_costs costs = {.count = n};
    for (int hop = 0; hop < n * n; hop++)
        costs.of[hop / n][hop % n] = hop_sum(p, prices, hop / n, hop % n);
    if (cheapest_ring(order, &costs, sum_of) > 1 - TOLERANCE)
        return false;
    for (int row = 0; row < p->rows; row++)
        for (int i = 0; i < n; i++)
            column[row] += hop_sum(p, p->inverse[row], (int)order[i], (int)order[(i + 1) % n]);
    return true;
}

static bool pivot(program *p)
{
    double column[MOST_ROWS] = {0};
    int64_t order[MOST] = {0};
    if (!choose_column(column, order, p))
        return false;
    int leaving = -1;
    for (int row = 0; row < p->rows; row++)
        if (column[row] > TOLERANCE &&
            (leaving < 0 || p->rates[row] / column[row] < p->rates[leaving] / column[leaving]))
            leaving = row;
    if (leaving < 0)
        return false;
    for (int link = 0; link < p->rows; link++)
        p->inverse[leaving][link] /= column[leaving];
    p->rates[leaving] /= column[leaving];
    for (int row = 0; row < p->rows; row++) {
        if (row == leaving || column[row] == 0)
            continue;
        for (int link = 0; link < p->rows; link++)
            p->inverse[row][link] -= column[row] * p->inverse[leaving][link];
        p->rates[row] = fmax(0, p->rates[row] - column[row] * p->rates[leaving]);
    }
    p->is_ring[leaving] = order[0] == 0;
    memcpy(p->orders[leaving], order, sizeof order);
    return true;
}

/* Returns the rings' total rate. */
static double solve(ss_ring_set *out, const ss_members *members, bool may_use_pcie)
{
    ss_pool *scratch = ss_pool_new();
    program *p = SS_NEW(scratch, program, 1);
    int n = members->count;
    p->members = members;
    p->may_use_pcie = may_use_pcie;
    p->rows = n * n + 2 * n;
    for (int row = 0; row < p->rows; row++) {
        p->inverse[row][row] = 1;
        p->rates[row] = row < n * n
                            ? (double)nvlinks(members, row / n, row % n)
                            : members->type->host_bytes_per_s / members->type->nvlink_bytes_per_s;
    }
    for (int pivots = 0; pivots < MOST_PIVOTS && pivot(p); pivots++)
        continue;
    double total = 0;
    for (int row = 0; row < p->rows; row++)
        total += p->is_ring[row] && p->rates[row] > TOLERANCE ? p->rates[row] : 0;
    *out = (ss_ring_set){0};
    for (int row = 0; row < p->rows; row++)
        for (int i = 0; p->is_ring[row] && p->rates[row] > TOLERANCE && i < n; i++)
            out->share[p->orders[row][i]][p->orders[row][(i + 1) % n]] += p->rates[row] / total;
    ss_pool_free(scratch);
    return total * members->type->nvlink_bytes_per_s;
}

void ss_best_ring_set(ss_ring_set *out, const ss_members *members)
{
    if (solve(out, members, false) < members->type->host_bytes_per_s)
        solve(out, members, true);
}
