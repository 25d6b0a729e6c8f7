#include "platform/wiring.h"

#include "base/checked.h"

#include <inttypes.h>

int64_t ss_wiring_port(const ss_wiring *wiring, int64_t gpu, ss_direction direction)
{
    int64_t size = wiring->machine->gpus_per_node;
    return gpu / size * wiring->links_per_node + 2 * (gpu % size) + direction;
}

int64_t ss_wiring_nic(const ss_wiring *wiring, int64_t gpu, ss_direction direction)
{
    int64_t size = wiring->machine->gpus_per_node;
    return gpu / size * wiring->links_per_node + wiring->ports + wiring->pairs +
           2 * ss_machine_bundle_of(wiring->machine, gpu % size) + direction;
}

int64_t ss_wiring_trunk(const ss_wiring *wiring, int64_t index, ss_direction direction)
{
    return wiring->nodes * wiring->links_per_node + 2 * index + direction;
}

int64_t ss_wiring_trunk_count(const ss_wiring *wiring)
{
    const ss_machine *machine = wiring->machine;
    if (wiring->nodes == 1 || machine->network == SS_SWITCH)
        return 0;
    return machine->network == SS_NODE_RING ? wiring->nodes
                                            : ss_ceil_div(wiring->nodes, machine->nodes_per_leaf);
}

void ss_wiring_trunks(const ss_wiring *wiring, ss_integers *links, int64_t from, int64_t to)
{
    const ss_machine *machine = wiring->machine;
    ss_pool *pool = wiring->network.pool;
    int64_t nodes = wiring->nodes, leaf = machine->nodes_per_leaf;
    if (machine->network == SS_FAT_TREE && from / leaf != to / leaf) {
        SS_PUSH(pool, *links, ss_wiring_trunk(wiring, from / leaf, SS_OUT));
        SS_PUSH(pool, *links, ss_wiring_trunk(wiring, to / leaf, SS_IN));
    }
    if (machine->network != SS_NODE_RING)
        return;
    /* The shorter way round; to the opposite node, the way of rising numbers. */
    int64_t ahead = (to - from + nodes) % nodes;
    for (int64_t hop = 0; hop < ss_min(ahead, nodes - ahead); hop++)
        SS_PUSH(pool, *links,
                2 * ahead <= nodes
                    ? ss_wiring_trunk(wiring, (from + hop) % nodes, SS_OUT)
                    : ss_wiring_trunk(wiring, (from - hop - 1 + nodes) % nodes, SS_IN));
}

static int route(ss_network *self, ss_integers *links, int64_t from, int64_t to, ss_error *err)
{
    (void)err;
    const ss_wiring *wiring = (const ss_wiring *)self;
    const ss_machine *machine = wiring->machine;
    int64_t size = machine->gpus_per_node, node = from / size;
    if (node != to / size) {
        SS_PUSH(self->pool, *links, ss_wiring_nic(wiring, from, SS_OUT));
        ss_wiring_trunks(wiring, links, node, to / size);
        SS_PUSH(self->pool, *links, ss_wiring_nic(wiring, to, SS_IN));
    } else if (wiring->pairs == 0 || ss_machine_uses_pcie(machine, from % size, to % size)) {
        SS_PUSH(self->pool, *links, ss_wiring_port(wiring, from, SS_OUT));
        SS_PUSH(self->pool, *links, ss_wiring_port(wiring, to, SS_IN));
    } else {
        SS_PUSH(self->pool, *links,
                node * wiring->links_per_node + wiring->ports + from % size * size + to % size);
    }
    return SS_OK;
}

typedef struct {
    enum { PORT, PAIR, NIC, TRUNK } kind;
    int64_t node, index;
} link_place;

static link_place place_of(const ss_wiring *wiring, int64_t link)
{
    int64_t node = link / wiring->links_per_node, index = link % wiring->links_per_node;
    if (node >= wiring->nodes)
        return (link_place){TRUNK, 0, link - ss_wiring_trunk(wiring, 0, SS_OUT)};
    if (index < wiring->ports)
        return (link_place){PORT, node, index};
    if (index < wiring->ports + wiring->pairs)
        return (link_place){PAIR, node, index - wiring->ports};
    return (link_place){NIC, node, index - wiring->ports - wiring->pairs};
}

static ss_wire wire(const ss_network *self, int64_t link)
{
    const ss_wiring *wiring = (const ss_wiring *)self;
    const ss_machine *m = wiring->machine;
    link_place place = place_of(wiring, link);
    double node_rate = (double)m->nics_per_node * m->nic_bytes_per_s;
    bool is_matrix = m->intra == SS_LINKS, is_ring = m->network == SS_NODE_RING;
    if (place.kind == PORT)
        return (ss_wire){is_matrix ? m->host_bytes_per_s : m->intra_bytes_per_s,
                         m->intra_latency_s / 2, true};
    if (place.kind == PAIR)
        return (ss_wire){is_matrix ? (double)m->nvlinks[place.index] * m->nvlink_bytes_per_s
                                   : m->intra_bytes_per_s / (double)(m->gpus_per_node - 1),
                         m->intra_latency_s, true};
    if (place.kind == NIC)
        return (ss_wire){node_rate / (double)wiring->bundles, is_ring ? 0 : m->nic_latency_s / 2,
                         true};
    if (is_ring)
        return (ss_wire){node_rate, m->nic_latency_s, true};
    return (ss_wire){node_rate * (double)m->nodes_per_leaf / m->oversubscription, 0, true};
}

static const char *name(const ss_network *self, int64_t link)
{
    const ss_wiring *wiring = (const ss_wiring *)self;
    const ss_machine *machine = wiring->machine;
    link_place place = place_of(wiring, link);
    int64_t size = machine->gpus_per_node, first = place.node * size, index = place.index / 2;
    bool is_out = place.index % 2 == SS_OUT;
    const char *direction = is_out ? "out" : "in";
    if (place.kind == PORT)
        return ss_format(self->pool, "gpu%" PRId64 "-%s-%s", first + index,
                         machine->intra == SS_NVSWITCH ? "nvlink" : "pcie", direction);
    if (place.kind == PAIR)
        return ss_format(self->pool, "nvlink-%" PRId64 "-%" PRId64, first + place.index / size,
                         first + place.index % size);
    if (place.kind == NIC)
        return ss_format(self->pool, "nic%" PRId64 "-%s",
                         place.node * machine->nics_per_node +
                             index * machine->nics_per_node / wiring->bundles,
                         direction);
    int64_t next = (index + 1) % wiring->nodes;
    if (machine->network == SS_NODE_RING)
        return ss_format(self->pool, "cable%" PRId64 "-node%" PRId64 "-node%" PRId64, index,
                         is_out ? index : next, is_out ? next : index);
    return ss_format(self->pool, "leaf%" PRId64 "-uplink-%s", index, direction);
}

static int require_rates(const ss_scenario *scenario, const ss_machine *machine, int64_t nodes,
                         int64_t gpus_used_per_node, ss_error *err)
{
    if (gpus_used_per_node > 1) {
        SS_TRY_IN(ss_require(scenario, SS_KEY_INTRA_BANDWIDTH, err), err, "without platform.gpu");
        if (machine->intra == SS_LINKS)
            SS_TRY_IN(ss_require(scenario, SS_KEY_HOST_BANDWIDTH, err), err,
                      "for pairs of GPUs without NVLink");
    }
    if (nodes == 1)
        return SS_OK;
    SS_TRY_IN(ss_require(scenario, SS_KEY_NIC_BANDWIDTH, err), err, "for %" PRId64 " nodes", nodes);
    if (machine->nics_per_node == 0)
        return ss_invalid(err,
                          "for %" PRId64 " nodes: platform.nics_per_node is needed, and must be "
                          "at least 1",
                          nodes);
    if (machine->network == SS_FAT_TREE)
        SS_TRY_IN(ss_require(scenario, SS_KEY_NODES_PER_LEAF, err), err, "for a fat_tree");
    return SS_OK;
}

int ss_wiring_new(ss_wiring **out, const ss_scenario *scenario, const ss_machine *machine,
                  int64_t nodes, int64_t gpus_used_per_node, ss_error *err)
{
    SS_TRY(require_rates(scenario, machine, nodes, gpus_used_per_node, err));
    int64_t size = machine->gpus_per_node;
    ss_wiring *wiring = *out = SS_NEW(scenario->pool, ss_wiring, 1);
    *wiring = (ss_wiring){
        .network = {route, wire, name, scenario->pool},
        .machine = machine,
        .nodes = nodes,
        .bundles = ss_machine_bundles(machine),
        .ports = machine->intra == SS_MESH ? 0 : 2 * size,
        .pairs = machine->intra == SS_MESH || machine->intra == SS_LINKS ? size * size : 0,
    };
    wiring->links_per_node = wiring->ports + wiring->pairs + 2 * wiring->bundles;
    if (machine->intra == SS_MESH && size > 64)
        return ss_invalid(err, "platform.gpus_per_node: a mesh is limited to 64 GPUs");
    return SS_OK;
}
