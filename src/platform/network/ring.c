/* Each node is cabled to the next. Trunk 2i goes from node i to the next, and 2i + 1 comes back. */
#include "base/checked.h"
#include "platform/wiring.h"

#include <inttypes.h>
#include <math.h>

static int count_trunks(ss_wiring *wiring, const ss_scenario *scenario, ss_error *err)
{
    (void)scenario, (void)err;
    wiring->trunks = 2 * wiring->nodes;
    return SS_OK;
}

static int64_t cables(const ss_wiring *wiring, int64_t from, int64_t to)
{
    int64_t ahead = (to - from + wiring->nodes) % wiring->nodes;
    return ss_min(ahead, wiring->nodes - ahead);
}

/* A message takes the shorter way round. To the opposite node, it goes by rising numbers. */
static void route(const ss_wiring *wiring, ss_integers *trunks, int64_t from, int64_t to,
                  int64_t rail)
{
    (void)rail;
    int64_t nodes = wiring->nodes, hops = cables(wiring, from, to);
    ss_direction way = (from + hops) % nodes == to ? SS_OUT : SS_IN;
    for (int64_t hop = 0; hop < hops; hop++)
        SS_PUSH(wiring->routing.pool, *trunks,
                2 * ((from + (way == SS_OUT ? hop : nodes - 1 - hop)) % nodes) + way);
}

/* A cable is as fast as the NICs at its slower end. */
static ss_wire wire(const ss_wiring *wiring, int64_t trunk)
{
    ss_wire cable = {INFINITY, 0, true};
    for (int end = 0; end < 2; end++) {
        int64_t node = (trunk / 2 + end) % wiring->nodes;
        cable.bytes_per_s = fmin(cable.bytes_per_s, ss_nics_bytes_per_s(wiring, node, node + 1, 0));
        cable.latency_s += ss_place_of(wiring->machine, SS_NODES, node).type->nic_latency_s / 2;
    }
    return cable;
}

static const char *name(const ss_wiring *wiring, int64_t trunk)
{
    int64_t ends[] = {trunk / 2, (trunk / 2 + 1) % wiring->nodes};
    return ss_format(wiring->routing.pool, "cable%" PRId64 "-node%" PRId64 "-node%" PRId64, ends[0],
                     ends[trunk % 2], ends[1 - trunk % 2]);
}

/* The sums of the node that a walk round the ring reaches at this step; nothing before step 0. */
static ss_totals at_step(const ss_demand *demand, int64_t nodes, ss_direction way, int64_t step)
{
    int64_t node = way == SS_OUT ? step % nodes : nodes - 1 - step % nodes;
    return ss_demand_of(demand, node, node + (step >= 0));
}

/* A cable carries what the one before did, plus what its node sends on, less what that receives. */
static void spread(const ss_wiring *wiring, const ss_demand *demand)
{
    for (ss_direction way = SS_OUT; way <= SS_IN; way++) {
        int64_t nodes = wiring->nodes, reach = way == SS_OUT ? nodes / 2 : (nodes - 1) / 2;
        double load = 0, sent_behind = 0, received_ahead = 0; /* both within reach */
        for (int64_t step = -reach; step < 2 * nodes; step++) {
            ss_totals here = at_step(demand, nodes, way, step);
            received_ahead += at_step(demand, nodes, way, step + reach).received - here.received;
            load += here.sent * received_ahead - here.received * sent_behind;
            sent_behind += here.sent - at_step(demand, nodes, way, step - reach).sent;
            int64_t cable = (way == SS_OUT ? step : 3 * nodes - 2 - step) % nodes;
            if (step >= nodes) /* the first lap only fills the ring */
                demand->load(demand, 2 * cable + way, load);
        }
    }
}

const ss_network_kind ss_node_ring = {count_trunks, route, wire, name, spread, cables};
