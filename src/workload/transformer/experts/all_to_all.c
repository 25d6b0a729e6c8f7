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

/* Each rank sends as many copies out, and gets as many as its load says. */
static ss_op exchange_op(const ss_exchange *x, ss_trip trip, double copy_bytes)
{
    const ss_expert_layout *layout = x->layout;
    int64_t own = ss_to_size(x->copies * copy_bytes),
            hosted = ss_to_size(x->copies * copy_bytes * ss_load_of(&layout->router, x->member, 1));
    if (layout->router.skew == 1)
        return ss_collective_op(x->plan, x->stream, layout->ep, SS_ALL_TO_ALL, own);
    return ss_uneven_op(x->plan, x->stream, layout->ep,
                        SS_HASH_OF(SS_COLLECTIVE_COUNT, trip.is_outward, own),
                        trip.is_outward ? own : hosted, trip.is_outward ? hosted : own);
}

static void carry(const ss_exchange *x, ss_trip trip, double copy_bytes, const char *name)
{
    const ss_expert_layout *layout = x->layout;
    double pooled_bytes = arriving_rows(x) * copy_bytes;
    if (!trip.is_outward)
        ss_add_spread(x, trip, layout->etp, pooled_bytes, name);
    ss_add_to_trip(x, trip, exchange_op(x, trip, copy_bytes), name);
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
