/* An action is one pipeline stage working on one micro-batch, or something done to its weights. */
#ifndef SS_TRAIN_PIPELINE_ACTION_H
#define SS_TRAIN_PIPELINE_ACTION_H

#include "base/pool.h"

#include <stdbool.h>

typedef enum {
    SS_ACTION_FORWARD,
    SS_ACTION_BACKWARD, /* or, in a schedule that splits backward, the next two */
    SS_ACTION_INPUT_GRAD,
    SS_ACTION_WEIGHT_GRAD,

    /* No schedule lists these; sharding.h adds them. */
    SS_ACTION_UNSHARD,
    SS_ACTION_RESHARD,
    SS_ACTION_REDUCE_GRAD
} ss_action_kind;

enum { SS_PASS_KINDS = SS_ACTION_WEIGHT_GRAD + 1 };

static inline bool ss_makes_gradients(ss_action_kind kind)
{
    return kind == SS_ACTION_BACKWARD || kind == SS_ACTION_WEIGHT_GRAD;
}

typedef struct {
    ss_action_kind kind;
    bool
        starts_pair; /* this forward and the next action receive before both, and send after both */
    int64_t stage, micro_batch;
} ss_action;

typedef SS_VECTOR(ss_action) ss_actions;

#endif
