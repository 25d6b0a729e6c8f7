/*
 * DeepEP, and its relative HybridEP. A token crosses the network once for each node that has any of
 * its experts, to the GPU of the same local index. That GPU relays it once to each of the node's
 * GPUs that has any. The two hops stream into each other, so they are one transfer.
 */
#include "base/checked.h"
#include "workload/transformer/experts/dispatcher.h"

/* An fp32 scale for each 128 elements. */
#define FP8_BYTES (1 + 4.0 / 128)

static ss_op counts(const ss_exchange *x)
{
    return ss_collective_op(x->plan, SS_COMPUTE_STREAM, x->layout->ep, SS_ALL_TO_ALL,
                            ss_to_size(SS_COUNT_BYTES * (double)x->layout->mixture->experts));
}

static double arriving_rows(const ss_exchange *x)
{
    const ss_expert_layout *layout = x->layout;
    return x->tokens * (double)(layout->ep.count * layout->etp.count) *
           ss_chance_to_reach(&layout->router, x->member, 1);
}

/* On the way out, in rows per token of one rank. A node's ranks relay for all the nodes' tokens. */
static ss_shares outward_shares(const ss_exchange *x)
{
    const ss_router *router = &x->layout->router;
    int64_t ranks = x->layout->ep.count, width = x->layout->node_width, nodes = ranks / width;
    double *sent = SS_NEW(x->plan->pool, double, 2 * (ranks + nodes)), *received = sent + ranks,
           *sent_across = received + ranks, *received_across = sent_across + nodes;
    /* Only the first rank, and so the first node, can be the busiest. */
    double to_rank[] = {ss_chance_to_reach(router, 0, 1), ss_chance_to_reach(router, 1, 1)},
           to_node[] = {ss_chance_to_reach(router, 0, width),
                        nodes > 1 ? ss_chance_to_reach(router, width, width) : 0};
    for (int64_t member = 0; member < ranks; member++) {
        sent[member] =
            (double)nodes * (to_rank[member >= width] + (double)(width - 1) * to_rank[1]);
        received[member] = (double)ranks * to_rank[member > 0];
    }
    for (int64_t node = 0; node < nodes; node++) {
        sent_across[node] = to_node[0] + (double)(nodes - 1) * to_node[1];
        received_across[node] = (double)nodes * to_node[node > 0];
    }
    return (ss_shares){sent, received, width, sent_across, received_across};
}

static void add_relay(const ss_exchange *x, ss_trip trip)
{
    const ss_expert_layout *layout = x->layout;
    if (layout->ep.count == 1)
        return;
    ss_shares out = outward_shares(x), *shares = SS_NEW(x->plan->pool, ss_shares, 1);
    *shares = trip.is_outward ? out
                              : (ss_shares){out.received, out.sent, out.relay_width,
                                            out.received_across, out.sent_across};
    double row_bytes = trip.is_outward && layout->sends_fp8
                           ? FP8_BYTES * (double)layout->mixture->hidden
                           : x->row_bytes;
    ss_add_to_trip(x, trip,
                   ss_relay_op(x->plan, x->stream, layout->ep,
                               ss_hash_text(trip.is_outward, "relay"), shares,
                               ss_to_size(x->tokens * row_bytes), x->member),
                   NULL);
}

static void travel(const ss_exchange *x, ss_trip trip)
{
    if (trip.is_outward)
        add_relay(x, trip);
    ss_add_spread(x, trip, x->layout->etp, arriving_rows(x) * x->row_bytes, NULL);
    if (!trip.is_outward)
        add_relay(x, trip);
}

const ss_dispatcher ss_dispatcher_deepep = {counts, travel, arriving_rows, .is_fused = true};
