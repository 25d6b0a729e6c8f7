/* A transformer's layers laid out over the stages of a pipeline. */
#ifndef SS_PLAN_TRANSFORMER_H
#define SS_PLAN_TRANSFORMER_H

#include "plan/training.h"

/* The cheap first half of planning a transformer: its stages, before any program is written. */
int ss_transformer_stages(ss_training **out, ss_plan *plan, ss_error *err);

#endif
