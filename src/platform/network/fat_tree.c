/*
 * Nodes hang in order from leaf switches, and those from the switches of each tier in turn. A route
 * climbs until both nodes lie under one switch. A switch's uplinks act as one link: the rate of
 * what hangs from it, over its oversubscription. So with 2:1 leaves under a 3:1 tier, a sixth of
 * the NICs' rate gets above that tier.
 *
 * Each rail has such a tree of its own. Trunks are numbered by level, switch, rail and direction.
 */
#include "base/checked.h"
#include "platform/wiring.h"

#include <inttypes.h>

typedef struct {
    int64_t level, index, rail; /* the index among the level's switches */
} uplink;

static int64_t trunks_of_level(const ss_wiring *wiring, int64_t level)
{
    return 2 * wiring->rails * ss_ceil_div(wiring->nodes, wiring->levels.items[level].nodes);
}

static int64_t trunk_of(const ss_wiring *wiring, uplink up, ss_direction way)
{
    int64_t trunk = 2 * (up.index * wiring->rails + up.rail) + way;
    for (int64_t level = 0; level < up.level; level++)
        trunk += trunks_of_level(wiring, level);
    return trunk;
}

static uplink uplink_of(const ss_wiring *wiring, int64_t trunk)
{
    int64_t level = 0;
    while (trunk >= trunks_of_level(wiring, level))
        trunk -= trunks_of_level(wiring, level++);
    return (uplink){level, trunk / 2 / wiring->rails, trunk / 2 % wiring->rails};
}

static void add_level(ss_wiring *wiring, ss_tier level)
{
    if (level.nodes == 0 || level.nodes >= wiring->nodes)
        return;
    SS_PUSH(wiring->routing.pool, wiring->levels, level);
    wiring->trunks += trunks_of_level(wiring, wiring->levels.count - 1);
}

static int count_trunks(ss_wiring *wiring, const ss_scenario *scenario, ss_error *err)
{
    const ss_network *network = &wiring->machine->network;
    int64_t below = network->nodes_per_leaf;
    if (below == 0 && (network->topology == SS_FAT_TREE || network->oversubscription != 1))
        SS_TRY_IN(ss_require(scenario, SS_KEY_NODES_PER_LEAF, err), err, "for %s",
                  network->topology == SS_FAT_TREE ? "a fat_tree" : "oversubscribed rails");
    add_level(wiring, (ss_tier){below, network->oversubscription});
    for (int64_t i = 0; i < network->tiers.count; i++) {
        ss_tier tier = network->tiers.items[i];
        if (below > 0 && tier.nodes % below != 0)
            return ss_invalid(err,
                              "platform.tiers.%" PRId64 ".nodes: %" PRId64
                              " is not a multiple of the %" PRId64 " nodes under %s",
                              i, tier.nodes, below,
                              i == 0 ? "a leaf" : "the tier before; list tiers from the lowest up");
        add_level(wiring, tier);
        below = tier.nodes;
    }
    return SS_OK;
}

static void route(const ss_wiring *wiring, ss_integers *trunks, int64_t from, int64_t to,
                  int64_t rail)
{
    const ss_tier *levels = wiring->levels.items;
    int64_t level = 0;
    for (; level < wiring->levels.count && from / levels[level].nodes != to / levels[level].nodes;
         level++)
        SS_PUSH(wiring->routing.pool, *trunks,
                trunk_of(wiring, (uplink){level, from / levels[level].nodes, rail}, SS_OUT));
    while (level-- > 0)
        SS_PUSH(wiring->routing.pool, *trunks,
                trunk_of(wiring, (uplink){level, to / levels[level].nodes, rail}, SS_IN));
}

static ss_wire wire(const ss_wiring *wiring, int64_t trunk)
{
    uplink up = uplink_of(wiring, trunk);
    int64_t size = wiring->levels.items[up.level].nodes;
    double bytes_per_s =
        ss_nics_bytes_per_s(wiring, up.index * size, (up.index + 1) * size, up.rail);
    for (int64_t level = 0; level <= up.level; level++)
        bytes_per_s /= wiring->levels.items[level].oversubscription;
    return (ss_wire){bytes_per_s, 0, true};
}

static const char *name(const ss_wiring *wiring, int64_t trunk)
{
    const ss_network *network = &wiring->machine->network;
    uplink up = uplink_of(wiring, trunk);
    int64_t tier = up.level - (network->nodes_per_leaf > 0);
    ss_buffer text = ss_buffer_new(wiring->routing.pool);
    if (network->topology == SS_RAIL)
        ss_appendf(&text, "rail%" PRId64 "-", up.rail);
    if (tier >= 0)
        ss_appendf(&text, "tier%" PRId64 "-", tier);
    ss_appendf(&text, "%s%" PRId64 "-uplink-%s", tier >= 0 ? "switch" : "leaf", up.index,
               trunk % 2 == SS_OUT ? "out" : "in");
    return text.bytes;
}

static void spread(const ss_wiring *wiring, const ss_demand *demand)
{
    for (int64_t level = 0; level < wiring->levels.count; level++) {
        int64_t size = wiring->levels.items[level].nodes;
        int64_t first = demand->first / size, last = (demand->end - 1) / size;
        for (uplink up = {level, first, demand->rail}; first != last && up.index <= last;
             up.index++) {
            ss_totals below = ss_demand_of(demand, up.index * size, (up.index + 1) * size);
            demand->load(demand, trunk_of(wiring, up, SS_OUT),
                         below.sent * (demand->all.received - below.received));
            demand->load(demand, trunk_of(wiring, up, SS_IN),
                         (demand->all.sent - below.sent) * below.received);
        }
    }
}

const ss_network_kind ss_fat_tree = {count_trunks, route, wire, name, spread, NULL};
