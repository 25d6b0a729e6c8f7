/*
 * The run's own small SimGrid platform, with a one-way route for each class of flows.
 *
 * A flow is a whole collective as one transfer, which loads each link that the collective uses with
 * a weight. SimGrid shares links between flows, and so gives the contention between collectives. It
 * knows no weights, but loads a link once for each time that a route lists it. So a flow that puts
 * twice as many bytes on an uplink as on a NIC gets the route [nic, uplink, uplink].
 */
#ifndef SS_SIM_SIMGRID_FLOWS_H
#define SS_SIM_SIMGRID_FLOWS_H

#include "sim/fold/fold.h"

typedef struct {
    struct ss_flow_site *sites; /* of all parts' flows, one after another */
    int64_t first_flow[SS_MAX_PARTS];
    double byte_scale; /* SimGrid's sizes are whole numbers, so its bytes are smaller than ours */
    double precision_s;
    void *home; /* the host where actors start */
} ss_flows;

/* Starts the engine. `longest_s` is about as long as the step can take. */
int ss_flows_start(ss_flows *out, ss_pool *pool, const ss_folded *parts, int part_count,
                   double longest_s, ss_error *err);

/* The calling actor sends so many bytes, and returns when they have arrived. */
void ss_flow_run(const ss_flows *flows, int part, int32_t flow, double bytes);

#endif
