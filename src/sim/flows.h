/* The run's own small SimGrid platform, with a one-way route for each class of flows. */
#ifndef SS_SIM_FLOWS_H
#define SS_SIM_FLOWS_H

#include "sim/fold.h"

#include <simgrid/forward.h>

typedef struct {
    sg_host_t *hosts; /* of all parts' flows, one after another */
    sg_mailbox_t *mailboxes;
    int64_t first_flow[SS_MAX_PARTS];
    double byte_scale; /* SimGrid's sizes are whole numbers, so its bytes are smaller than ours */
    double precision_s;
    sg_host_t home; /* where actors start */
} ss_flows;

/* Starts the engine. `longest_s` is about as long as the step can take. */
int ss_flows_start(ss_flows *out, ss_pool *pool, const ss_folded *parts, int part_count,
                   double longest_s, ss_error *err);

/* The calling actor sends so many bytes, and returns when they have arrived. */
void ss_flow_run(const ss_flows *flows, int part, int32_t flow, double bytes);

#endif
