/*
 * DeepEP, and its relative HybridEP. A token crosses the network once for each node that has any of
 * its experts, to the GPU of the same local index. That GPU relays it once to each of the node's
 * GPUs that has any. The two hops stream into each other, so they run at the same time.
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

/* Among `count` runs of `width` ranks from `first` on, where only the first can be the busiest. */
static ss_hop hop_among(const ss_exchange *x, int64_t first, int64_t count, int64_t width,
                        double bytes)
{
    const ss_router *router = &x->layout->router;
    double reached = ss_chance_to_reach(router, first, width) +
                     (double)(count - 1) * ss_chance_to_reach(router, first + width, width);
    return (ss_hop){.sent_bytes = bytes * reached,
                    .received_bytes =
                        bytes * (double)count * ss_chance_to_reach(router, x->member, width)};
}

static void add_hops(const ss_exchange *x, ss_trip trip)
{
    const ss_expert_layout *layout = x->layout;
    int64_t width = layout->node_width, nodes = layout->ep.count / width;
    double bytes = x->tokens * (trip.is_outward && layout->sends_fp8
                                    ? FP8_BYTES * (double)layout->mixture->hidden
                                    : x->row_bytes);
    ss_hop inside = hop_among(x, x->member / width * width, width, 1, bytes * (double)nodes);
    inside.stream = nodes > 1 ? SS_MODEL_STREAM : x->stream;
    inside.axis = (ss_axis){layout->ep.stride, width};
    ss_add_hop(x, trip, inside);
    ss_hop across = hop_among(x, 0, nodes, width, bytes);
    across.stream = x->stream;
    across.axis = (ss_axis){layout->ep.stride * width, nodes};
    ss_add_hop(x, trip, across);
}

static void travel(const ss_exchange *x, ss_trip trip)
{
    ss_axis etp = x->layout->etp;
    if (trip.is_outward)
        add_hops(x, trip);
    else
        ss_add_spread(x, trip, etp, arriving_rows(x) * x->row_bytes, NULL);
    if (etp.count > 1)
        ss_await_transfers(x, trip);
    if (trip.is_outward)
        ss_add_spread(x, trip, etp, arriving_rows(x) * x->row_bytes, NULL);
    else
        add_hops(x, trip);
}

const ss_dispatcher ss_dispatcher_deepep = {counts, travel, arriving_rows, .is_fused = true};
