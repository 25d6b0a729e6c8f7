#include "platform/wiring.h"

#include "base/checked.h"
#include "platform/rail.h"

#include <inttypes.h>

/* One switch for all nodes needs no trunks. Each rail is a fat tree of its own. */
static const ss_network_kind *const kinds[] = {[SS_SWITCH] = NULL,
                                               [SS_FAT_TREE] = &ss_fat_tree,
                                               [SS_NODE_RING] = &ss_node_ring,
                                               [SS_RAIL] = &ss_fat_tree};

/* Where a role's wires start among those of a node. */
static int64_t start_of(const ss_node_type *type, ss_wire_role role)
{
    int64_t size = type->gpus_per_node;
    bool has_pairs = type->intra == SS_MESH || type->intra == SS_LINKS;
    return role < SS_NIC_PORT ? 2 * size * role : 4 * size + (has_pairs ? size * size : 0);
}

int64_t ss_wiring_port(ss_place gpu, ss_wire_role role, ss_direction direction)
{
    int64_t index = role == SS_NIC_PORT ? ss_bundle_of(gpu.type, gpu.local) : gpu.local;
    return ss_number_at(gpu, SS_WIRES, start_of(gpu.type, role) + 2 * index + direction);
}

bool ss_uses_pcie(const ss_node_type *type, int64_t a, int64_t b)
{
    return type->intra == SS_PCIE ||
           (type->intra == SS_LINKS && type->nvlinks[a * type->gpus_per_node + b] == 0);
}

/* Where GPUs talk over PCIe alone, intra_bandwidth is the rate of that link. */
static double pcie_bytes_per_s(const ss_node_type *type)
{
    return type->intra == SS_PCIE ? type->intra_bytes_per_s : type->host_bytes_per_s;
}

static bool has_pcie_peers(const ss_node_type *type)
{
    return type->intra == SS_PCIE || type->intra == SS_LINKS;
}

bool ss_nics_use_pcie(const ss_node_type *type)
{
    return pcie_bytes_per_s(type) > 0 && !type->gpu.has_nic_link;
}

void ss_wiring_exit(ss_integers *wires, ss_pool *pool, ss_place gpu, ss_direction direction)
{
    if (direction == SS_IN)
        SS_PUSH(pool, *wires, ss_wiring_port(gpu, SS_NIC_PORT, SS_IN));
    if (ss_nics_use_pcie(gpu.type))
        SS_PUSH(pool, *wires, ss_wiring_port(gpu, SS_PCIE_PORT, direction));
    if (direction == SS_OUT)
        SS_PUSH(pool, *wires, ss_wiring_port(gpu, SS_NIC_PORT, SS_OUT));
}

void ss_wiring_inside(ss_integers *wires, ss_pool *pool, ss_place from, ss_place to)
{
    if (from.local == to.local)
        return;
    ss_wire_role role = ss_uses_pcie(from.type, from.local, to.local) ? SS_PCIE_PORT
                        : from.type->intra == SS_NVSWITCH             ? SS_SWITCH_PORT
                                                                      : SS_PAIR;
    if (role == SS_PAIR) {
        int64_t pair = from.local * from.type->gpus_per_node + to.local;
        SS_PUSH(pool, *wires, ss_number_at(from, SS_WIRES, start_of(from.type, role) + pair));
        return;
    }
    SS_PUSH(pool, *wires, ss_wiring_port(from, role, SS_OUT));
    SS_PUSH(pool, *wires, ss_wiring_port(to, role, SS_IN));
}

static int route(ss_routing *self, ss_integers *wires, int64_t from, int64_t to, ss_error *err)
{
    (void)err;
    const ss_wiring *wiring = (const ss_wiring *)self;
    ss_place a = ss_place_of(wiring->machine, SS_GPUS, from);
    ss_place b = ss_place_of(wiring->machine, SS_GPUS, to);
    if (a.node == b.node) {
        ss_wiring_inside(wires, self->pool, a, b);
        return SS_OK;
    }
    ss_passage passage = ss_passage_of(&wiring->machine->network, a, b);
    ss_wiring_inside(wires, self->pool, a, passage.exit);
    ss_wiring_exit(wires, self->pool, passage.exit, SS_OUT);
    if (wiring->kind != NULL)
        wiring->kind->route(wiring, wires, a.node, b.node, passage.rail);
    ss_wiring_exit(wires, self->pool, passage.entry, SS_IN);
    ss_wiring_inside(wires, self->pool, passage.entry, b);
    return SS_OK;
}

/* Also gives the wire's node, with `local` counted from the start of the role. */
static ss_wire_role role_of(ss_place *at, const ss_wiring *wiring, int64_t wire)
{
    *at = ss_place_of(wiring->machine, SS_WIRES, wire);
    ss_wire_role role = SS_NIC_PORT;
    while (at->local < start_of(at->type, role))
        role--;
    at->local -= start_of(at->type, role);
    return role;
}

ss_wire_role ss_wiring_role(const ss_wiring *wiring, int64_t wire)
{
    ss_place at;
    return wire < wiring->trunks ? SS_NIC_PORT : role_of(&at, wiring, wire);
}

bool ss_wiring_joins_gpus(const ss_wiring *wiring, int64_t wire)
{
    ss_place at;
    ss_wire_role role = role_of(&at, wiring, wire);
    if (role == SS_PCIE_PORT && wiring->nodes > 1 && ss_nics_use_pcie(at.type))
        return true;
    return role == SS_NIC_PORT    ? wiring->nodes > 1
           : role == SS_PAIR      ? at.local % (at.type->gpus_per_node + 1) != 0 /* not to itself */
           : role == SS_PCIE_PORT ? has_pcie_peers(at.type)
                                  : at.type->intra == SS_NVSWITCH;
}

static double bundle_bytes_per_s(const ss_node_type *type)
{
    return (double)type->nics_per_node * type->nic_bytes_per_s / (double)ss_bundles(type);
}

static ss_wire wire(const ss_routing *self, int64_t number)
{
    const ss_wiring *wiring = (const ss_wiring *)self;
    if (number < wiring->trunks)
        return wiring->kind->wire(wiring, number);
    ss_place at;
    ss_wire_role role = role_of(&at, wiring, number);
    const ss_node_type *t = at.type;
    bool is_cabled = wiring->kind != NULL && wiring->kind->cables != NULL;
    if (role == SS_NIC_PORT)
        return (ss_wire){bundle_bytes_per_s(t), is_cabled ? 0 : t->nic_latency_s / 2, true};
    if (role == SS_PAIR)
        return (ss_wire){t->intra == SS_LINKS
                             ? (double)t->nvlinks[at.local] * t->nvlink_bytes_per_s
                             : t->intra_bytes_per_s / (double)(t->gpus_per_node - 1),
                         t->intra_latency_s, true};
    if (role == SS_SWITCH_PORT)
        return (ss_wire){t->intra_bytes_per_s, t->intra_latency_s / 2, true};
    /* intra_latency is from GPU to GPU, so a port that leads only to the host and NIC has none. */
    return (ss_wire){pcie_bytes_per_s(t), has_pcie_peers(t) ? t->intra_latency_s / 2 : 0, true};
}

static const char *name(const ss_routing *self, int64_t number)
{
    const ss_wiring *wiring = (const ss_wiring *)self;
    if (number < wiring->trunks)
        return wiring->kind->name(wiring, number);
    ss_place at;
    ss_wire_role role = role_of(&at, wiring, number);
    int64_t size = at.type->gpus_per_node, gpu = ss_number_at(at, SS_GPUS, 0);
    int64_t nic = at.local / 2 * at.type->nics_per_node / ss_bundles(at.type);
    const char *way = at.local % 2 == SS_OUT ? "out" : "in";
    if (role == SS_NIC_PORT)
        return ss_format(self->pool, "nic%" PRId64 "-%s", ss_number_at(at, SS_NICS, nic), way);
    if (role == SS_PAIR)
        return ss_format(self->pool, "nvlink-%" PRId64 "-%" PRId64, gpu + at.local / size,
                         gpu + at.local % size);
    return ss_format(self->pool, "gpu%" PRId64 "-%s-%s", gpu + at.local / 2,
                     role == SS_PCIE_PORT ? "pcie" : "nvlink", way);
}

double ss_nics_bytes_per_s(const ss_wiring *wiring, int64_t first, int64_t end, int64_t rail)
{
    ss_machine whole = *wiring->machine;
    whole.type_count += whole.idle_types;
    double sum = 0;
    while (end > first) {
        const ss_node_type *type = ss_place_of(&whole, SS_NODES, end - 1).type;
        int64_t nodes = end - ss_max(first, type->first[SS_NODES]);
        if (whole.network.topology != SS_RAIL)
            sum += (double)type->nics_per_node * type->nic_bytes_per_s * (double)nodes;
        else if (rail < ss_bundles(type))
            sum += bundle_bytes_per_s(type) * (double)nodes;
        end -= nodes;
    }
    return sum;
}

ss_totals ss_demand_of(const ss_demand *demand, int64_t first, int64_t end)
{
    ss_totals low = demand->before[ss_clamp(first, demand->first, demand->end) - demand->first];
    ss_totals high = demand->before[ss_clamp(end, demand->first, demand->end) - demand->first];
    return (ss_totals){high.sent - low.sent, high.received - low.received};
}

static int check_type(const ss_node_type *type, int64_t ranks, const ss_wiring *wiring,
                      ss_error *err)
{
    const ss_scenario *scenario = type->keys;
    int64_t nodes = wiring->nodes;
    bool has_gates =
        nodes > 1 && wiring->machine->network.topology == SS_RAIL && ss_bundles(type) > 1;
    bool has_peers = has_gates || ss_min(ranks - type->first[SS_RANKS], type->each[SS_RANKS]) > 1;
    if (has_peers)
        SS_TRY_IN(ss_require(scenario, SS_KEY_INTRA_BANDWIDTH, err), err, "without platform.gpu");
    if (has_peers && type->intra == SS_LINKS)
        SS_TRY_IN(ss_require(scenario, SS_KEY_HOST_BANDWIDTH, err), err,
                  "for pairs of GPUs without NVLink");
    if (nodes > 1)
        SS_TRY_IN(ss_require(scenario, SS_KEY_NIC_BANDWIDTH, err), err, "for %" PRId64 " nodes",
                  nodes);
    if (nodes > 1 && type->nics_per_node == 0)
        return ss_invalid(
            err, "for %" PRId64 " nodes: platform.nics_per_node is needed, and must be at least 1",
            nodes);
    if (type->intra == SS_MESH && type->gpus_per_node > 64)
        return ss_invalid(err, "platform.gpus_per_node: a mesh is limited to 64 GPUs");
    return SS_OK;
}

int ss_wiring_new(ss_wiring **out, ss_machine *machine, int64_t ranks, const ss_scenario *scenario,
                  ss_error *err)
{
    int64_t nodes = ss_place_of(machine, SS_RANKS, ranks - 1).node + 1;
    const ss_network_kind *kind = nodes > 1 ? kinds[machine->network.topology] : NULL;
    *out = SS_NEW(scenario->pool, ss_wiring, 1);
    **out = (ss_wiring){{route, wire, name, scenario->pool}, machine, kind, nodes, .rails = 1};
    SS_EACH_NODE_TYPE (type, machine) {
        SS_TRY(ss_blame_node(type, check_type(type, ranks, *out, err), err));
        if (machine->network.topology == SS_RAIL)
            (*out)->rails = ss_max((*out)->rails, ss_bundles(type));
        type->each[SS_WIRES] = start_of(type, SS_NIC_PORT) + 2 * ss_bundles(type);
    }
    if (kind != NULL)
        SS_TRY(kind->count_trunks(*out, scenario, err));
    ss_machine_number(machine, SS_WIRES, (*out)->trunks);
    return SS_OK;
}
