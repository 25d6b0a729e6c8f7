/*
 * SimGrid knows no weights, but loads a link once for each time that a route lists it. So each
 * class of links gets a unit that its flows' weights are whole multiples of, and its rate in that
 * unit.
 */
#include "sim/fold/fold.h"

#include "base/checked.h"

#include <math.h>

/* Weights that need a finer unit are rounded down to this one; a flow alone stays exact. */
enum { MOST_STEPS = 64 };

#define SLACK 1e-9

/* Flows of one class that cross a link with one weight. */
typedef struct {
    int32_t flow;
    double weight;
    int64_t count;
} share;

typedef SS_VECTOR(share) shares;

static bool divides_all(const shares *on_link, double unit)
{
    for (int64_t i = 0; i < on_link->count; i++) {
        double steps = on_link->items[i].weight / unit;
        if (fabs(steps - round(steps)) > SLACK)
            return false;
    }
    return true;
}

static double unit_of(const shares *on_link)
{
    double heaviest = 0;
    for (int64_t i = 0; i < on_link->count; i++)
        heaviest = fmax(heaviest, on_link->items[i].weight);
    int steps = 1;
    while (steps < MOST_STEPS && !divides_all(on_link, heaviest / steps))
        steps++;
    return heaviest / steps;
}

/* Flows of one class may cross a link with several weights. */
static void add_crossing(ss_crossings *route, ss_pool *pool, ss_crossing crossing)
{
    if (route->count > 0 && SS_LAST(*route)->link == crossing.link)
        SS_LAST(*route)->times += crossing.times;
    else
        SS_PUSH(pool, *route, crossing);
}

static void add_link(ss_folded *folded, ss_pool *pool, const shares *on_link, double bytes_per_s)
{
    double unit = unit_of(on_link);
    int64_t divisor = 0;
    for (share *s = on_link->items; s < on_link->items + on_link->count; s++) {
        s->count *= (int64_t)(s->weight / unit + SLACK);
        divisor = ss_gcd(divisor, s->count);
    }
    for (const share *s = on_link->items; divisor > 0 && s < on_link->items + on_link->count; s++)
        if (s->count > 0)
            add_crossing(&folded->flows.items[s->flow].route, pool,
                         (ss_crossing){(int32_t)folded->link_bytes_per_s.count,
                                       (int32_t)(s->count / divisor)});
    SS_PUSH(pool, folded->link_bytes_per_s, bytes_per_s / unit / (double)divisor);
}

static void set_crowding(ss_flow_class *flow, const double *link_bytes_per_s)
{
    flow->crowding = 1;
    for (int64_t i = 0; i < flow->route.count; i++) {
        ss_crossing crossing = flow->route.items[i];
        flow->crowding = fmax(flow->crowding,
                              crossing.times * flow->bytes_per_s / link_bytes_per_s[crossing.link]);
    }
}

void ss_fold_routes(ss_folded *folded, ss_pool *pool, const ss_graph *graph,
                    const ss_symmetry *symmetry, const ss_cluster *cluster)
{
    ss_pool *scratch = ss_pool_new();
    const ss_integers *representatives = &symmetry->links.representatives;
    shares *on_class = SS_NEW(scratch, shares, representatives->count);
    ss_map share_index = {0};
    for (int64_t flow = 0; flow < graph->flows.count; flow++)
        for (int64_t i = graph->flows.items[flow].first_crossing;
             i < graph->flows.items[flow + 1].first_crossing; i++) {
            int32_t link = graph->crossed_links.items[i], class = symmetry->links.class_of[link];
            if (representatives->items[class] != link)
                continue;
            share item = {symmetry->flows.class_of[flow], graph->weights.items[i], 0};
            uint64_t key = ss_hash_real(SS_HASH_OF(class, item.flow), item.weight);
            int64_t index = ss_map_intern(scratch, &share_index, key, on_class[class].count);
            if (index == on_class[class].count)
                SS_PUSH(scratch, on_class[class], item);
            on_class[class].items[index].count++;
        }
    for (int64_t class = 0; class < representatives->count; class ++)
        add_link(folded, pool, &on_class[class],
                 cluster->links.items[representatives->items[class]].bytes_per_s);
    for (int64_t flow = 0; flow < folded->flows.count; flow++)
        set_crowding(&folded->flows.items[flow], folded->link_bytes_per_s.items);
    ss_pool_free(scratch);
}
