#include "workload/transformer/experts/dispatcher.h"

#include "base/checked.h"

static void add(const ss_exchange *x, ss_trip trip, ss_op op, const char *name)
{
    op.name = name != NULL ? name : trip.is_outward ? "to experts" : "from experts";
    ss_ops_add(trip.ops, x->plan->pool, op);
}

void ss_add_hop(const ss_exchange *x, ss_trip trip, ss_hop hop)
{
    int64_t sent = ss_to_size(trip.is_outward ? hop.sent_bytes : hop.received_bytes),
            received = ss_to_size(trip.is_outward ? hop.received_bytes : hop.sent_bytes);
    uint64_t identity = ss_hash_text(trip.is_outward, hop.name != NULL ? hop.name : "tokens");
    if (x->layout->router.skew == 1)
        add(x, trip, ss_collective_op(x->plan, hop.stream, hop.axis, SS_ALL_TO_ALL, sent),
            hop.name);
    else if (hop.sent_bytes > 0)
        add(x, trip, ss_uneven_op(x->plan, hop.stream, hop.axis, identity, sent, received),
            hop.name);
}

void ss_add_spread(const ss_exchange *x, ss_trip trip, ss_axis axis, double whole_bytes,
                   const char *name)
{
    add(x, trip,
        ss_collective_op(x->plan, x->stream, axis,
                         trip.is_outward ? SS_ALL_GATHER : SS_REDUCE_SCATTER,
                         ss_to_size(whole_bytes)),
        name);
}

void ss_await_transfers(const ss_exchange *x, ss_trip trip)
{
    bool is_any_beside = false;
    for (int64_t i = trip.ops->count - 1; i >= 0 && trip.ops->items[i].kind == SS_TRANSFER; i--)
        is_any_beside |= trip.ops->items[i].stream != SS_COMPUTE_STREAM;
    if (is_any_beside)
        ss_ops_join(trip.ops, x->plan->pool);
}
