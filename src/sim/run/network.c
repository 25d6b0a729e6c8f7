#include "sim/run/network.h"

#include <math.h>

typedef struct {
    uint64_t flows_hash;
    int32_t group;               /* of the last flow that was added */
    double of_group, of_earlier; /* the bytes per second that its flows may ask for, and others' */
    int64_t kept;                /* in the network; -1 if it is left out */
} link_use;

/* The classes of one group's flows are numbered in a row. */
static link_use *survey(ss_pool *pool, const ss_folded *folded)
{
    link_use *uses = SS_NEW(pool, link_use, folded->link_bytes_per_s.count);
    for (int64_t index = 0; index < folded->flows.count; index++) {
        const ss_flow_class *flow = &folded->flows.items[index];
        for (int64_t i = 0; i < flow->route.count; i++) {
            ss_crossing crossing = flow->route.items[i];
            link_use *use = &uses[crossing.link];
            use->flows_hash =
                ss_hash(use->flows_hash, (uint64_t)index << 32 | (uint64_t)crossing.times);
            if (use->group != flow->group) {
                use->of_earlier += use->of_group;
                use->of_group = 0;
            }
            use->group = flow->group;
            use->of_group =
                fmax(use->of_group, crossing.times * flow->bytes_per_s / flow->crowding);
        }
    }
    return uses;
}

static void choose_links(ss_flow_network *network, ss_pool *pool, link_use *uses,
                         const ss_reals *bytes_per_s, bool keeps_every_link)
{
    ss_map alike = {0};
    ss_reals *kept = &network->link_bytes_per_s;
    for (int64_t link = 0; link < bytes_per_s->count; link++) {
        link_use *use = &uses[link];
        double rate = bytes_per_s->items[link];
        use->kept = -1;
        if (!keeps_every_link &&
            !(use->of_earlier > 0 && ss_is_overloaded(use->of_earlier + use->of_group, rate)))
            continue;
        int64_t index = ss_map_intern(pool, &alike, use->flows_hash, kept->count);
        if (index == kept->count) {
            use->kept = index;
            SS_PUSH(pool, *kept, rate);
        }
        kept->items[index] = fmin(kept->items[index], rate);
    }
}

void ss_add_to_network(ss_flow_network *network, ss_pool *pool, ss_part_result *part,
                       bool keeps_every_link)
{
    const ss_folded *folded = &part->folded;
    link_use *uses = survey(pool, folded);
    choose_links(network, pool, uses, &folded->link_bytes_per_s, keeps_every_link);
    part->route_of = SS_NEW(pool, int64_t, folded->flows.count);
    for (int64_t index = 0; index < folded->flows.count; index++) {
        const ss_flow_class *flow = &folded->flows.items[index];
        ss_route route = {.bytes_per_s = flow->bytes_per_s / flow->crowding};
        for (int64_t i = 0; i < flow->route.count; i++) {
            ss_crossing crossing = flow->route.items[i];
            if (uses[crossing.link].kept >= 0)
                SS_PUSH(pool, route.crossings,
                        (ss_crossing){(int32_t)uses[crossing.link].kept, crossing.times});
        }
        part->route_of[index] = route.crossings.count > 0 ? network->routes.count : -1;
        if (route.crossings.count > 0)
            SS_PUSH(pool, network->routes, route);
    }
    for (const ss_priced *price = folded->prices.items;
         price < folded->prices.items + folded->prices.count; price++)
        network->largest_bytes = fmax(network->largest_bytes,
                                      price->wire_s * folded->flows.items[price->flow].bytes_per_s);
}
