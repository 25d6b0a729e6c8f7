/*
 * The run's own small SimGrid platform, with a one-way route for each flow that can meet a rival.
 *
 * A flow is a whole collective as one transfer, which loads each link that the collective uses with
 * a weight. SimGrid shares links between flows, and so gives the contention between collectives. It
 * knows no weights, but loads a link once for each time that a route lists it. So a flow that puts
 * twice as many bytes on an uplink as on a NIC gets the route [nic, uplink, uplink].
 *
 * The platform is loaded once in a process. Later runs give its links their own rates. One that has
 * other routes starts over in a new process, but only if it comes to send a flow.
 */
#ifndef SS_SIM_SIMGRID_FLOWS_H
#define SS_SIM_SIMGRID_FLOWS_H

#include "sim/fold/fold.h"

typedef struct {
    ss_crossings crossings;
    double bytes_per_s; /* alone */
} ss_route;

typedef struct {
    SS_VECTOR(ss_route) routes;
    ss_reals link_bytes_per_s;
    double largest_bytes; /* of any one flow */
} ss_flow_network;

typedef struct {
    const ss_flow_network *network;
    double tick_s;     /* SimGrid's unit of time */
    double byte_scale; /* SimGrid's sizes are whole numbers, so its bytes are smaller than ours */
    int64_t rates_set; /* of so many links */
    bool has_own_engine;
} ss_flows;

/* Starts the engine, unless it runs already. `longest_s` is about as long as the step can take. */
int ss_flows_start(ss_flows *out, const ss_flow_network *network, double longest_s, ss_error *err);

/* For a job that will want other routes: starts over at once if a platform is loaded. */
void ss_want_new_platform(void);

/* Where actors start. */
void *ss_home_host(void);

/* The calling actor sends so many bytes, and returns when they have arrived. */
void ss_flow_run(ss_flows *flows, int64_t route, double bytes);

#endif
