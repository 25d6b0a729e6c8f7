/* The programs that end a training step: an ordinary one, and one that refreshes preconditioners.
 */
#ifndef SS_PLAN_OPTIMIZER_H
#define SS_PLAN_OPTIMIZER_H

#include "plan/distributor.h"

/* `stages` has one entry for each pipeline stage. */
int ss_plan_optimizer(ss_plan *plan, ss_distributor *distributor, ss_stage *const *stages,
                      ss_error *err);

/* Adds "optimizer" to a rank's JSON. */
void ss_describe_optimizer(cJSON *json, ss_pool *pool, ss_distributor *distributor,
                           const ss_stage *stage, int64_t rank);

#endif
