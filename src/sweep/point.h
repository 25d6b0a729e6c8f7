/* From one resolved scenario to its plan and its results. */
#ifndef SS_SWEEP_POINT_H
#define SS_SWEEP_POINT_H

#include "results/outcome.h"

typedef struct {
    ss_sim_options sim;
    ss_boost boost;
} ss_point_options;

#define SS_PLAIN_RUN ((ss_point_options){.boost = {1, 1, 1}})

/* Sets up the hardware, constants and communication of a plan that is not built yet. */
int ss_point_prepare(ss_plan *out, ss_scenario *scenario, ss_boost boost, ss_error *err);

/* The same on a given machine. `hosts` is NULL unless links and routes come from XML. */
int ss_point_prepare_on(ss_plan *out, ss_scenario *scenario, ss_machine machine,
                        const ss_hosts *hosts, ss_boost boost, ss_error *err);

/* Builds the plan; of several variants, the fastest that fits, simulated in children. */
int ss_point_plan(ss_plan *out, ss_scenario *scenario, ss_point_options options, ss_error *err);

/* Plans and simulates. This starts SimGrid, so call it once, in a child process. */
int ss_point_run(ss_outcome *out, ss_scenario *scenario, ss_point_options options, ss_error *err);

#endif
