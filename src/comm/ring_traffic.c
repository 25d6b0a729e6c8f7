/* Rings and trees. Both visit every member in a node, and cross to the next on all their NICs. */
#include "comm/traffic.h"

#include <math.h>

#define CRUMB 1e-12

typedef struct {
    ss_tracer *tracer;
    ss_group group;
    ss_error *err;
} walk;

static int64_t local_gpu(const walk *w, ss_run run, int64_t member)
{
    return ss_member(w->group, run.first + member) % w->tracer->cluster->ranks_per_node;
}

static bool is_single_ring(const walk *w, ss_run run)
{
    return w->tracer->is_rank_order || w->tracer->order.count == run.count;
}

/* The member at a place in the node's ring. */
static int64_t member_at(const walk *w, ss_run run, int64_t place)
{
    const ss_integers *order = &w->tracer->order;
    return order->count == run.count ? order->items[place % run.count] : place % run.count;
}

/* The share of the traffic that each member's NIC carries: even over NICs, then over its users. */
static void nic_shares(double *shares, const walk *w, ss_run run)
{
    const ss_machine *machine = &w->tracer->cluster->machine;
    double nics = 0;
    shares[0] = 1;
    for (int64_t start = 0, end = 0; run.count > 1 && start < run.count; start = end, nics++) {
        int64_t bundle = ss_machine_bundle_of(machine, local_gpu(w, run, start));
        while (end < run.count && ss_machine_bundle_of(machine, local_gpu(w, run, end)) == bundle)
            end++;
        for (int64_t member = start; member < end; member++)
            shares[member] = 1 / (double)(end - start);
    }
    for (int64_t member = 0; run.count > 1 && member < run.count; member++)
        shares[member] /= nics;
}

/* The share of the rings that leave the node, or enter it, at each member. */
static void gate_shares(double *shares, const walk *w, ss_run run, ss_direction direction)
{
    if (!is_single_ring(w, run)) {
        nic_shares(shares, w, run);
        return;
    }
    for (int64_t place = 0; place < run.count; place++)
        shares[member_at(w, run, place)] = place == (direction == SS_OUT ? run.count - 1 : 0);
}

/* A ring that entered at member m leaves at m - 1, so exits are paired with entries one further. */
static int connect_runs(const walk *w, ss_run from, ss_run to, double bytes)
{
    double exits[SS_MAX_GPUS_PER_NODE], entries[SS_MAX_GPUS_PER_NODE];
    gate_shares(exits, w, from, SS_OUT);
    gate_shares(entries, w, to, SS_IN);
    for (int64_t turn = 0, entry = 0; turn < from.count && entry < to.count;) {
        int64_t exit = turn == 0 ? from.count - 1 : turn - 1;
        double share = fmin(exits[exit], entries[entry]);
        if (share > CRUMB)
            SS_TRY(ss_trace_send(w->tracer, ss_member(w->group, from.first + exit),
                                 ss_member(w->group, to.first + entry), share * bytes, w->err));
        exits[exit] -= share;
        entries[entry] -= share;
        turn += exits[exit] <= CRUMB;
        entry += entries[entry] <= CRUMB;
    }
    return SS_OK;
}

static ss_members members_of(const walk *w, ss_run run)
{
    ss_members members = {.count = (int)run.count};
    for (int64_t member = 0; member < run.count; member++)
        members.gpus[member] = local_gpu(w, run, member);
    return members;
}

static void advise(const walk *w, ss_run run, const ss_members *members)
{
    const ss_cluster *cluster = w->tracer->cluster;
    int64_t chosen[SS_MAX_MATRIX_GPUS], best[SS_MAX_MATRIX_GPUS];
    for (int64_t place = 0; place < run.count; place++)
        chosen[place] = member_at(w, run, place);
    ss_best_ring_order(best, &cluster->machine, members);
    double gain = ss_ring_bytes_per_s(&cluster->machine, members, best) /
                  ss_ring_bytes_per_s(&cluster->machine, members, chosen);
    if (gain <= 1 || w->tracer->advice != NULL)
        return;
    ss_buffer text = ss_buffer_new(cluster->pool);
    ss_append(&text, "the ring order ");
    ss_append_list(&text, best, run.count);
    ss_appendf(&text, " has %.3g times the bandwidth", gain);
    w->tracer->advice = text.bytes;
}

/* For a matrix of links; worked out once for each set of members. */
static const ss_ring_set *ring_set_of(const walk *w, ss_run run)
{
    ss_tracer *tracer = w->tracer;
    ss_pool *pool = tracer->cluster->pool;
    ss_members members = members_of(w, run);
    int64_t index =
        ss_map_intern(pool, &tracer->ring_set_index, ss_hash_ints(members.gpus, members.count),
                      tracer->ring_sets.count);
    if (index < tracer->ring_sets.count)
        return tracer->ring_sets.items[index];
    ss_ring_set *set = SS_NEW(pool, ss_ring_set, 1);
    SS_PUSH(pool, tracer->ring_sets, set);
    if (!is_single_ring(w, run)) {
        ss_best_ring_set(set, &tracer->cluster->machine, &members);
        return set;
    }
    for (int64_t place = 0; place < run.count; place++)
        set->share[member_at(w, run, place)][member_at(w, run, place + 1)] = 1;
    if (tracer->footprint.nodes == 1)
        advise(w, run, &members);
    return set;
}

typedef struct {
    double bytes;
    const double *leaving; /* per member, the share that leaves the node in place of this hop */
    bool is_two_way;
    bool is_open; /* nothing returns to the first member */
} local_flow;

static int hop(const walk *w, ss_run run, int64_t a, int64_t b, double share,
               const local_flow *flow)
{
    share *= flow->leaving == NULL ? 1 : 1 - flow->leaving[a];
    if (share <= CRUMB || (flow->is_open && b == member_at(w, run, 0)))
        return SS_OK;
    int64_t from = ss_member(w->group, run.first + a), to = ss_member(w->group, run.first + b);
    SS_TRY(ss_trace_send(w->tracer, from, to, share * flow->bytes, w->err));
    return flow->is_two_way ? ss_trace_send(w->tracer, to, from, share * flow->bytes, w->err)
                            : SS_OK;
}

static int walk_node(const walk *w, ss_run run, const local_flow *flow)
{
    ss_intra intra = w->tracer->cluster->machine.intra;
    w->tracer->order_was_used |= w->tracer->order.count == run.count;
    if (run.count == 1)
        return SS_OK;
    const ss_ring_set *set = intra == SS_LINKS ? ring_set_of(w, run) : NULL;
    if (set == NULL && (intra != SS_MESH || is_single_ring(w, run))) {
        for (int64_t place = 0; place < run.count; place++)
            SS_TRY(hop(w, run, member_at(w, run, place), member_at(w, run, place + 1), 1, flow));
        return SS_OK;
    }
    for (int64_t a = 0; a < run.count; a++)
        for (int64_t b = 0; b < run.count; b++)
            SS_TRY(hop(w, run, a, b,
                       set != NULL ? set->share[a][b] : (a != b) / (double)(run.count - 1), flow));
    return SS_OK;
}

int ss_trace_ring(ss_tracer *tracer, ss_group group, bool is_closed, ss_error *err)
{
    walk w = {tracer, group, err};
    ss_run first = ss_run_at(tracer->cluster, group, 0);
    if (first.count == group.count)
        return walk_node(&w, first, &(local_flow){.bytes = 1, .is_open = !is_closed});
    double leaving[SS_MAX_GPUS_PER_NODE];
    for (ss_run run = first;;) {
        gate_shares(leaving, &w, run, SS_OUT);
        SS_TRY(walk_node(&w, run, &(local_flow){.bytes = 1, .leaving = leaving}));
        if (run.first + run.count == group.count)
            return is_closed ? connect_runs(&w, run, first, 1) : SS_OK;
        ss_run next = ss_run_at(tracer->cluster, group, run.first + run.count);
        SS_TRY(connect_runs(&w, run, next, 1));
        run = next;
    }
}

/* NCCL's binary tree: node 0 is the root, and the odd nodes are the leaves. */
static int64_t parent_of(int64_t node, int64_t nodes)
{
    int64_t bit = node & -node, up = (node ^ bit) | bit << 1;
    return up < nodes ? up : node ^ bit;
}

/* The second tree is the first mirrored or shifted, so that its inner nodes are the first's leaves.
 */
static int64_t in_tree(int tree, int64_t node, int64_t nodes)
{
    return tree == 0 ? node : nodes % 2 == 0 ? nodes - 1 - node : (node + 1) % nodes;
}

static int walk_trees(const walk *w, const ss_run *runs, int64_t nodes)
{
    for (int tree = 0; tree < 2; tree++)
        for (int64_t node = 1; node < nodes; node++) {
            ss_run child = runs[in_tree(tree, node, nodes)];
            ss_run parent = runs[in_tree(tree, parent_of(node, nodes), nodes)];
            SS_TRY(connect_runs(w, child, parent, 0.5));
            SS_TRY(connect_runs(w, parent, child, 0.5));
        }
    return SS_OK;
}

int ss_trace_tree(ss_tracer *tracer, ss_group group, bool uses_nvls, ss_error *err)
{
    walk w = {tracer, group, err};
    int64_t nodes = (int64_t)tracer->footprint.nodes;
    ss_pool *scratch = ss_pool_new();
    ss_run *runs = SS_NEW(scratch, ss_run, nodes);
    double leaving[SS_MAX_GPUS_PER_NODE];
    int status = SS_OK;
    for (int64_t node = 0, position = 0; node < nodes && status == SS_OK; node++) {
        ss_run run = runs[node] = ss_run_at(tracer->cluster, group, position);
        position += run.count;
        gate_shares(leaving, &w, run, SS_OUT);
        /* With NVLS a GPU sends its buffer to the switch, then its reduced share once more. */
        local_flow through_switch = {.bytes = 1 + 1 / (double)run.count};
        local_flow up_and_down = {.bytes = 1, .leaving = leaving, .is_two_way = true};
        status = walk_node(&w, run, uses_nvls ? &through_switch : &up_and_down);
    }
    if (status == SS_OK)
        status = walk_trees(&w, runs, nodes);
    ss_pool_free(scratch);
    return status;
}
