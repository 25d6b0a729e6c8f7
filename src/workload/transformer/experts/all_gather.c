/* Every rank gathers all tokens with their rows of the routing tables, and picks out its own. */
#include "base/checked.h"
#include "workload/transformer/experts/dispatcher.h"

static ss_axis all_ranks(const ss_exchange *x)
{
    return (ss_axis){1, x->layout->ep.count * x->layout->etp.count};
}

static double arriving_rows(const ss_exchange *x)
{
    return x->tokens * (double)all_ranks(x).count;
}

static double table_entries(const ss_exchange *x)
{
    return arriving_rows(x) * (double)x->layout->mixture->experts;
}

/* The table of who chose what, at a byte an entry. */
static ss_op counts(const ss_exchange *x)
{
    return ss_collective_op(x->plan, SS_COMPUTE_STREAM, all_ranks(x), SS_ALL_GATHER,
                            ss_to_size(table_entries(x)));
}

static void travel(const ss_exchange *x, ss_trip trip)
{
    ss_add_spread(x, trip, all_ranks(x), arriving_rows(x) * x->row_bytes, NULL);
    if (trip.has_weights)
        ss_add_spread(x, trip, all_ranks(x), table_entries(x) * SS_WEIGHT_BYTES, "routing weights");
}

const ss_dispatcher ss_dispatcher_all_gather = {counts, travel, arriving_rows,
                                                .sends_copies = false};
