/* Rings and trees. Both visit every member in a node, and cross to the next on all their NICs. */
#include "comm/traffic.h"

#include <math.h>

#define CRUMB 1e-12

static int64_t local_gpu(const ss_tracer *tracer, ss_run run, int64_t member)
{
    return run.at.local + member * tracer->group.stride;
}

static bool is_single_ring(const ss_tracer *tracer, ss_run run)
{
    return tracer->is_rank_order || tracer->order.count == run.count;
}

/* The member at a place in the node's ring. */
static int64_t member_at(const ss_tracer *tracer, ss_run run, int64_t place)
{
    const ss_integers *order = &tracer->order;
    return order->count == run.count ? order->items[place % run.count] : place % run.count;
}

/* The share of the rings that leave the node, or enter it, at each member. */
static void gate_shares(double *shares, const ss_tracer *tracer, ss_run run, ss_direction direction)
{
    if (is_single_ring(tracer, run) || run.count == 1) {
        for (int64_t place = 0; place < run.count; place++)
            shares[member_at(tracer, run, place)] =
                place == (direction == SS_OUT ? run.count - 1 : 0);
        return;
    }
    /* Traffic is split evenly over the members' NICs, and a NIC's part evenly over its users. */
    double nics = 0;
    for (int64_t start = 0, end = 0; start < run.count; start = end, nics++) {
        int64_t bundle = ss_bundle_of(run.at.type, local_gpu(tracer, run, start));
        while (end < run.count && ss_bundle_of(run.at.type, local_gpu(tracer, run, end)) == bundle)
            end++;
        for (int64_t member = start; member < end; member++)
            shares[member] = 1 / (double)(end - start);
    }
    for (int64_t member = 0; member < run.count; member++)
        shares[member] /= nics;
}

/*
 * A ring that entered at member m leaves at m - 1, so exits are paired with entries one further. On
 * rails NCCL keeps a ring on its rail, so there each exit is paired with the entry in its own
 * place.
 */
static int connect_runs(ss_tracer *tracer, ss_run from, ss_run to, double bytes)
{
    double exits[SS_MAX_GPUS_PER_NODE], entries[SS_MAX_GPUS_PER_NODE];
    gate_shares(exits, tracer, from, SS_OUT);
    gate_shares(entries, tracer, to, SS_IN);
    int64_t lag = tracer->cluster->machine.network.topology == SS_RAIL ? 0 : 1;
    for (int64_t turn = 0, entry = 0; turn < from.count && entry < to.count;) {
        int64_t exit = (turn - lag + from.count) % from.count;
        double share = fmin(exits[exit], entries[entry]);
        if (share > CRUMB)
            SS_TRY(ss_trace_send(tracer, from.first + exit, to.first + entry, share * bytes));
        exits[exit] -= share;
        entries[entry] -= share;
        turn += exits[exit] <= CRUMB;
        entry += entries[entry] <= CRUMB;
    }
    return SS_OK;
}

static void advise(ss_tracer *tracer, ss_run run, const ss_members *members)
{
    int64_t order[SS_MAX_MATRIX_GPUS];
    for (int64_t place = 0; place < run.count; place++)
        order[place] = member_at(tracer, run, place);
    double gain = ss_improve_ring(order, members);
    if (gain <= 1 || tracer->advice != NULL)
        return;
    ss_buffer text = ss_buffer_new(tracer->cluster->pool);
    ss_append(&text, "the ring order ");
    ss_append_list(&text, order, run.count);
    ss_appendf(&text, " has %.3g times the bandwidth", gain);
    tracer->advice = text.bytes;
}

/* The rings on a matrix of links, worked out once for each set of GPUs of a node type. */
static const ss_ring_set *ring_set_of(ss_tracer *tracer, ss_run run)
{
    ss_pool *pool = tracer->cluster->pool;
    ss_members members = {.type = run.at.type, .count = (int)run.count};
    for (int64_t member = 0; member < run.count; member++)
        members.gpus[member] = local_gpu(tracer, run, member);
    uint64_t key = ss_hash(ss_hash_ints(members.gpus, members.count), (uintptr_t)run.at.type);
    int64_t index = ss_map_intern(pool, &tracer->ring_set_index, key, tracer->ring_sets.count);
    if (index < tracer->ring_sets.count)
        return tracer->ring_sets.items[index];
    ss_ring_set *set = SS_NEW(pool, ss_ring_set, 1);
    SS_PUSH(pool, tracer->ring_sets, set);
    if (!is_single_ring(tracer, run)) {
        ss_best_ring_set(set, &members);
        return set;
    }
    for (int64_t place = 0; place < run.count; place++)
        set->share[member_at(tracer, run, place)][member_at(tracer, run, place + 1)] = 1;
    if (tracer->footprint.nodes == 1)
        advise(tracer, run, &members);
    return set;
}

typedef struct {
    double bytes;
    const double *leaving; /* per member, the share that leaves the node in place of this hop */
    bool is_two_way;
    bool is_open; /* nothing returns to the first member */
} local_flow;

static int hop(ss_tracer *tracer, ss_run run, int64_t a, int64_t b, double share,
               const local_flow *flow)
{
    share *= flow->leaving == NULL ? 1 : 1 - flow->leaving[a];
    if (share <= CRUMB || (flow->is_open && b == member_at(tracer, run, 0)))
        return SS_OK;
    int64_t from = run.first + a, to = run.first + b;
    SS_TRY(ss_trace_send(tracer, from, to, share * flow->bytes));
    return flow->is_two_way ? ss_trace_send(tracer, to, from, share * flow->bytes) : SS_OK;
}

static int walk_node(ss_tracer *tracer, ss_run run, const local_flow *flow)
{
    ss_intra intra = run.at.type->intra;
    tracer->order_was_used |= tracer->order.count == run.count;
    if (run.count == 1)
        return SS_OK;
    const ss_ring_set *set = intra == SS_LINKS ? ring_set_of(tracer, run) : NULL;
    if (set == NULL && (intra != SS_MESH || is_single_ring(tracer, run))) {
        for (int64_t place = 0; place < run.count; place++)
            SS_TRY(hop(tracer, run, member_at(tracer, run, place),
                       member_at(tracer, run, place + 1), 1, flow));
        return SS_OK;
    }
    for (int64_t a = 0; a < run.count; a++)
        for (int64_t b = 0; b < run.count; b++)
            SS_TRY(hop(tracer, run, a, b,
                       set != NULL ? set->share[a][b] : (a != b) / (double)(run.count - 1), flow));
    return SS_OK;
}

int ss_trace_ring(ss_tracer *tracer, bool is_closed)
{
    const ss_run *runs = tracer->runs.items;
    int64_t nodes = tracer->runs.count;
    if (nodes == 1)
        return walk_node(tracer, runs[0], &(local_flow){.bytes = 1, .is_open = !is_closed});
    double leaving[SS_MAX_GPUS_PER_NODE];
    for (int64_t node = 0; node < nodes; node++) {
        gate_shares(leaving, tracer, runs[node], SS_OUT);
        SS_TRY(walk_node(tracer, runs[node], &(local_flow){.bytes = 1, .leaving = leaving}));
        if (is_closed || node + 1 < nodes)
            SS_TRY(connect_runs(tracer, runs[node], runs[(node + 1) % nodes], 1));
    }
    return SS_OK;
}

/* NCCL's binary tree: node 0 is the root, and the odd nodes are the leaves. */
static int64_t parent_of(int64_t node, int64_t nodes)
{
    int64_t bit = node & -node, up = (node ^ bit) | bit << 1;
    return up < nodes ? up : node ^ bit;
}

/* The second tree mirrors or shifts the first, so that the first's leaves become inner nodes. */
static int64_t in_tree(int tree, int64_t node, int64_t nodes)
{
    return tree == 0 ? node : nodes % 2 == 0 ? nodes - 1 - node : (node + 1) % nodes;
}

/* Over both trees an inner node has four neighbours, each for half of the buffer. */
static int connect_evenly(ss_tracer *tracer)
{
    const ss_run *runs = tracer->runs.items;
    for (int64_t node = 0, nodes = tracer->runs.count; node < nodes; node++) {
        SS_TRY(connect_runs(tracer, runs[node], runs[(node + 1) % nodes], 1));
        SS_TRY(connect_runs(tracer, runs[(node + 1) % nodes], runs[node], 1));
    }
    tracer->footprint.inter_node_bytes *=
        1 - 1 / tracer->footprint.nodes; /* the roots have no parents */
    return SS_OK;
}

int ss_trace_tree(ss_tracer *tracer, bool uses_nvls)
{
    const ss_run *runs = tracer->runs.items;
    int64_t nodes = tracer->runs.count;
    double leaving[SS_MAX_GPUS_PER_NODE];
    for (const ss_run *run = runs; run < runs + nodes; run++) {
        gate_shares(leaving, tracer, *run, SS_OUT);
        /* With NVLS a GPU sends its buffer to the switch, then its reduced share once more. */
        local_flow through_switch = {.bytes = 1 + 1 / (double)run->count};
        local_flow up_and_down = {.bytes = 1, .leaving = leaving, .is_two_way = true};
        SS_TRY(walk_node(tracer, *run, uses_nvls ? &through_switch : &up_and_down));
    }
    if (tracer->cluster->is_uniform && tracer->footprint.nodes >= SS_EVEN_TREE_NODES)
        return connect_evenly(tracer);
    for (int tree = 0; tree < 2; tree++)
        for (int64_t node = 1; node < nodes; node++) {
            ss_run child = runs[in_tree(tree, node, nodes)];
            ss_run parent = runs[in_tree(tree, parent_of(node, nodes), nodes)];
            SS_TRY(connect_runs(tracer, child, parent, 0.5));
            SS_TRY(connect_runs(tracer, parent, child, 0.5));
        }
    return SS_OK;
}
