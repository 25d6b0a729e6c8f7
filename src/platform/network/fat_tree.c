/* Nodes hang in order from leaf switches. Leaf i's uplink is the trunks 2i (out) and 2i + 1 (in).
 */
#include "base/checked.h"
#include "platform/wiring.h"

#include <inttypes.h>

static int count_trunks(ss_wiring *wiring, const ss_scenario *scenario, ss_error *err)
{
    int64_t size = wiring->machine->network.nodes_per_leaf;
    if (size > 0)
        wiring->trunks = 2 * ss_ceil_div(wiring->nodes, size);
    else
        SS_TRY_IN(ss_require(scenario, SS_KEY_NODES_PER_LEAF, err), err, "for a fat_tree");
    return SS_OK;
}

static void route(const ss_wiring *wiring, ss_integers *trunks, int64_t from, int64_t to)
{
    int64_t size = wiring->machine->network.nodes_per_leaf;
    for (ss_direction way = SS_OUT; from / size != to / size && way <= SS_IN; way++)
        SS_PUSH(wiring->routing.pool, *trunks, 2 * ((way == SS_OUT ? from : to) / size) + way);
}

static ss_wire wire(const ss_wiring *wiring, int64_t trunk)
{
    const ss_network *network = &wiring->machine->network;
    int64_t first = trunk / 2 * network->nodes_per_leaf, end = first + network->nodes_per_leaf;
    return (ss_wire){ss_nics_bytes_per_s(wiring, first, end) / network->oversubscription, 0, true};
}

static const char *name(const ss_wiring *wiring, int64_t trunk)
{
    return ss_format(wiring->routing.pool, "leaf%" PRId64 "-uplink-%s", trunk / 2,
                     trunk % 2 == SS_OUT ? "out" : "in");
}

static void spread(const ss_wiring *wiring, const ss_demand *demand)
{
    int64_t size = wiring->machine->network.nodes_per_leaf;
    int64_t first = demand->first / size, last = (demand->end - 1) / size;
    for (int64_t leaf = first; first != last && leaf <= last; leaf++) {
        ss_totals below = ss_demand_of(demand, leaf * size, (leaf + 1) * size);
        demand->load(demand, 2 * leaf + SS_OUT, below.sent * (demand->total - below.received));
        demand->load(demand, 2 * leaf + SS_IN, (demand->total - below.sent) * below.received);
    }
}

const ss_network_kind ss_fat_tree = {count_trunks, route, wire, name, spread, NULL};
