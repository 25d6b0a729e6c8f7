/* Runs a plan on SimGrid. Call it in a child process. */
#ifndef SS_SIM_RUN_SIMULATE_H
#define SS_SIM_RUN_SIMULATE_H

#include "sim/run/result.h"
#include "sim/simgrid/flows.h"

#define SS_MAX_TRACE_EVENTS 2000000

typedef struct {
    bool keeps_everything; /* no folding, skipping or private transfers, and SimGrid gets every flow
                            */
    bool records_events;
} ss_sim_options;

typedef struct {
    ss_part_result parts[SS_MAX_PARTS];
    ss_reals link_busy_s; /* by the cluster's link numbers */
    ss_flows *flows;
    ss_sim_options options;
} ss_sim_result;

int ss_simulate(ss_sim_result *out, const ss_plan *plan, ss_sim_options options, ss_error *err);

/* The most times that any rank pays platform.network_wait in a step, hidden or not. */
double ss_most_waits(const ss_sim_result *result, const ss_plan *plan);

/* Runs the step of `first` again in its engine, with a platform.network_wait so much longer. */
int ss_simulate_waiting(ss_sim_result *out, const ss_sim_result *first, const ss_plan *plan,
                        double extra_wait_s, ss_error *err);

const ss_class_result *ss_last_to_end(const ss_part_result *part);

#endif
