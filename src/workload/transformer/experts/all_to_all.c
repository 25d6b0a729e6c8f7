/* Each copy goes straight to its expert's rank. With etp, the ranks of an expert then pool theirs.
 */
#include "base/checked.h"
#include "workload/transformer/experts/dispatcher.h"

static ss_op counts(const ss_exchange *x)
{
    const ss_expert_layout *layout = x->layout;
    int64_t bytes = ss_to_size(SS_COUNT_BYTES * (double)layout->mixture->experts);
    ss_axis all = {1, layout->ep.count * layout->etp.count};
    return layout->is_megatron
               ? ss_collective_op(x->plan, SS_COMPUTE_STREAM, all, SS_ALL_GATHER, bytes * all.count)
               : ss_collective_op(x->plan, SS_COMPUTE_STREAM, layout->ep, SS_ALL_TO_ALL, bytes);
}

static double arriving_rows(const ss_exchange *x)
{
    return x->copies * ss_load_of(&x->layout->router, x->member, 1) * (double)x->layout->etp.count;
}

static void carry(const ss_exchange *x, ss_trip trip, double copy_bytes, const char *name)
{
    const ss_expert_layout *layout = x->layout;
    double pooled_bytes = arriving_rows(x) * copy_bytes;
    if (!trip.is_outward)
        ss_add_spread(x, trip, layout->etp, pooled_bytes, name);
    ss_add_hop(x, trip,
               (ss_hop){x->stream, layout->ep, x->copies * copy_bytes,
                        pooled_bytes / (double)layout->etp.count, name});
    if (trip.is_outward)
        ss_add_spread(x, trip, layout->etp, pooled_bytes, name);
}

/* torchtitan applies the routing weights at home, and Megatron inside the experts. */
static void travel(const ss_exchange *x, ss_trip trip)
{
    carry(x, trip, x->row_bytes, NULL);
    if (trip.has_weights && x->layout->is_megatron)
        carry(x, trip, SS_WEIGHT_BYTES, "routing weights");
}

const ss_dispatcher ss_dispatcher_all_to_all = {counts, travel, arriving_rows,
                                                .sends_copies = true};
