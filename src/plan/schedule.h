/* The order of a rank's passes: 1F1B, interleaved if it has several chunks. One stage is no special
 * case. */
#ifndef SS_PLAN_SCHEDULE_H
#define SS_PLAN_SCHEDULE_H

#include "plan/passes.h"

void ss_run_schedule(ss_passes *passes, int64_t pipeline_stage);

#endif
