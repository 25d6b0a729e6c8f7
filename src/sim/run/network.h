/*
 * The links on which flows can get in each other's way.
 *
 * A flow alone goes at the pace of its tightest link, and a group has one flow under way at a time.
 * So a link that can carry all its groups' flows at that pace never slows one, and is left out. Of
 * links that the same flows cross equally often, only the slowest is kept. In HSDP, gathers stay on
 * NVLink while all-reduces cross the network: often no link is left at all.
 */
#ifndef SS_SIM_RUN_NETWORK_H
#define SS_SIM_RUN_NETWORK_H

#include "sim/run/result.h"
#include "sim/simgrid/flows.h"

/* Whether a link is asked for more than it has, by more than rounding. */
static inline bool ss_is_overloaded(double asked_bytes_per_s, double bytes_per_s)
{
    return asked_bytes_per_s > bytes_per_s * (1 + 1e-12);
}

/* Adds one part's links and routes, and sets its `route_of`. */
void ss_add_to_network(ss_flow_network *network, ss_pool *pool, ss_part_result *part,
                       bool keeps_every_link);

#endif
