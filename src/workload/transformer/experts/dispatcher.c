#include "workload/transformer/experts/dispatcher.h"

#include "base/checked.h"

void ss_add_to_trip(const ss_exchange *x, ss_trip trip, ss_op op, const char *name)
{
    op.name = name != NULL ? name : trip.is_outward ? "to experts" : "from experts";
    ss_ops_add(trip.ops, x->plan->pool, op);
}

void ss_add_spread(const ss_exchange *x, ss_trip trip, ss_axis axis, double whole_bytes,
                   const char *name)
{
    ss_add_to_trip(x, trip,
                   ss_collective_op(x->plan, x->stream, axis,
                                    trip.is_outward ? SS_ALL_GATHER : SS_REDUCE_SCATTER,
                                    ss_to_size(whole_bytes)),
                   name);
}
