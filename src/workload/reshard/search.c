/* Searches by cost: the shortest path between two placements, and through a chain of choices. */
#include "workload/reshard/paths.h"

#include "base/heap.h"
#include "base/map.h"

#include <math.h>

enum { MOST_PLACEMENTS = 200000 };

typedef struct {
    ss_move arrival;
    int64_t previous;
    double cost;
    bool is_settled;
} visit;

typedef struct {
    ss_pool *pool;
    SS_VECTOR(visit) visits;
    ss_map index_of;
    ss_heap queue;
} search;

static void reach(search *s, const ss_move *move, int64_t previous, double cost)
{
    uint64_t halves[2];
    memcpy(halves, &move->to, sizeof halves);
    uint64_t key = ss_hash(ss_hash(0, halves[0]), halves[1]);
    int64_t index = ss_map_intern(s->pool, &s->index_of, key, s->visits.count);
    if (index == s->visits.count)
        SS_PUSH(s->pool, s->visits, (visit){.cost = INFINITY});
    /* Rounding must not make a detour look shorter. */
    if (cost < s->visits.items[index].cost * (1 - 1e-13)) {
        s->visits.items[index] = (visit){*move, previous, cost, false};
        ss_heap_push(s->pool, &s->queue, (ss_ranked){cost, index});
    }
}

static void append_path(ss_moves *path, ss_pool *pool, const search *s, int64_t index)
{
    if (s->visits.items[index].previous < 0)
        return;
    append_path(path, pool, s, s->visits.items[index].previous);
    SS_PUSH(pool, *path, s->visits.items[index].arrival);
}

static int dijkstra(ss_moves *path, search *s, const ss_resharder *resharder,
                    const ss_placement *goal, ss_error *err)
{
    ss_moves moves = {0};
    while (s->queue.count > 0 && s->visits.count <= MOST_PLACEMENTS) {
        int64_t index = ss_heap_pop(&s->queue).index;
        visit here = s->visits.items[index];
        if (here.is_settled)
            continue;
        s->visits.items[index].is_settled = true;
        if (ss_placement_equal(&here.arrival.to, goal)) {
            append_path(path, resharder->pool, s, index);
            return SS_OK;
        }
        moves.count = 0;
        resharder->moves(&moves, s->pool, resharder->space, &here.arrival.to, goal);
        for (int64_t i = 0; i < moves.count; i++)
            reach(s, &moves.items[i], index,
                  here.cost + resharder->cost(&moves.items[i], resharder->context));
    }
    return ss_invalid(err,
                      "the planner optimal finds no path within its limit of %d layouts; use "
                      "dtensor, or fewer mesh axes",
                      MOST_PLACEMENTS);
}

int ss_plan_shortest(ss_moves *path, const ss_resharder *resharder, const ss_placement *from,
                     const ss_placement *to, ss_error *err)
{
    search s = {.pool = ss_pool_new()};
    reach(&s, &(ss_move){.to = *from}, -1, 0);
    int status = dijkstra(path, &s, resharder, to, err);
    ss_pool_free(s.pool);
    return status;
}

/* The cheapest way found to one placement of one stage. */
typedef struct {
    double cost;
    int64_t previous;
} arrival;

static bool keeps_partials(const ss_placement *from, const ss_placement *to)
{
    for (int axis = 0; axis < SS_MAX_DIMS; axis++)
        if (to->dim[axis] == SS_PARTIAL && from->dim[axis] != SS_PARTIAL)
            return false;
    return true;
}

/* Infinite, with the reason in err, if the planner has no path. */
static double path_cost(const ss_resharder *resharder, ss_planner *planner,
                        const ss_placement *from, const ss_placement *to, ss_error *err)
{
    if (!keeps_partials(from, to)) {
        ss_error_set(err, "Partial() can be kept or reduced, but no resharding makes it");
        return INFINITY;
    }
    ss_resharder trial = *resharder;
    trial.pool = ss_pool_new();
    ss_moves path = {0};
    double cost = planner(&path, &trial, from, to, err) == SS_OK ? 0 : INFINITY;
    for (int64_t i = 0; i < path.count; i++)
        cost += resharder->cost(&path.items[i], resharder->context);
    ss_pool_free(trial.pool);
    return cost;
}

static arrival best_arrival(const ss_resharder *resharder, ss_planner *planner,
                            const ss_placements *before, const arrival *arrivals,
                            const ss_placement *to, ss_error *err)
{
    arrival best = {INFINITY, 0};
    for (int64_t i = 0; i < before->count; i++) {
        if (arrivals[i].cost >= best.cost)
            continue;
        double cost = arrivals[i].cost + path_cost(resharder, planner, &before->items[i], to, err);
        if (cost < best.cost)
            best = (arrival){cost, i};
    }
    return best;
}

int ss_plan_through(ss_moves *path, ss_placements *chosen, const ss_resharder *resharder,
                    ss_planner *planner, const ss_placements *stages, int64_t stage_count,
                    ss_error *err)
{
    ss_pool *pool = resharder->pool;
    arrival **arrivals = SS_NEW(pool, arrival *, stage_count);
    *chosen = (ss_placements){0};
    for (int64_t stage = 0; stage < stage_count; stage++) {
        arrivals[stage] = SS_NEW(pool, arrival, stages[stage].count);
        SS_PUSH(pool, *chosen, ss_replicated());
        for (int64_t i = 0; stage > 0 && i < stages[stage].count; i++)
            arrivals[stage][i] = best_arrival(resharder, planner, &stages[stage - 1],
                                              arrivals[stage - 1], &stages[stage].items[i], err);
    }
    if (isinf(arrivals[stage_count - 1][0].cost))
        return SS_EINVALID;
    for (int64_t stage = stage_count - 1, pick = 0; stage >= 0; stage--) {
        chosen->items[stage] = stages[stage].items[pick];
        pick = arrivals[stage][pick].previous;
    }
    for (int64_t stage = 1; stage < stage_count; stage++)
        SS_TRY(planner(path, resharder, &chosen->items[stage - 1], &chosen->items[stage], err));
    return SS_OK;
}
