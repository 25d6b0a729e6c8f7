/* The child's side of a probe. */
#ifndef SS_SIM_SIMGRID_PROBE_SERVER_H
#define SS_SIM_SIMGRID_PROBE_SERVER_H

#include "base/child.h"
#include "sim/simgrid/engine.h"

typedef struct {
    int64_t links;
    double extra_latency_s; /* beyond that of the links */
} ss_route_header;

/*
 * Sends a length and that much JSON: "hosts" as [name, speed] in natural order, and "links" as
 * [name, rate, latency, shared]. Then answers each pair of host numbers with a header and so many
 * link numbers. The length and all those numbers are int64_t.
 */
_Noreturn void ss_serve_platform(const ss_child *parent, const ss_engine_setup *setup);

#endif
