/* The hosts, links and routes of a user's XML platform, as SimGrid itself reads them. */
#ifndef SS_SIM_SIMGRID_PROBE_H
#define SS_SIM_SIMGRID_PROBE_H

#include "platform/cluster.h"

/*
 * Loads the scenario's XML platform in a child, which answers for routes until the scenario's pool
 * is freed. The file's props become the scenario's `platform` keys.
 */
int ss_probe_platform(ss_hosts *out, ss_scenario *scenario, ss_error *err);

#endif
