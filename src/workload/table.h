/* The workloads of scenario/variants.h. Nothing outside this folder knows one from another. */
#ifndef SS_WORKLOAD_TABLE_H
#define SS_WORKLOAD_TABLE_H

#include "workload/kind.h"

const ss_workload_kind *ss_workload_of(const ss_scenario *scenario);

/* Has the scenario's workload plan its step. The caller sets the plan's members up to `variant`. */
int ss_plan_build(ss_plan *plan, ss_error *err);

/* Keys that bear much on a model's time, and that `search` does not vary. */
ss_integers ss_tuning_keys(ss_pool *pool, const ss_scenario *scenario);

#endif
