/* What a checkpoint holds: one copy of the trained weights and of the optimizer's state. */
#ifndef SS_TRAIN_CHECKPOINT_H
#define SS_TRAIN_CHECKPOINT_H

#include "program/plan.h"

/* The plan must be a model's. */
double ss_checkpoint_bytes(const ss_plan *plan);

#endif
