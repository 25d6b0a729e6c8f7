/*
 * What a pipeline schedule is: where the stages lie, and each rank's list of actions.
 *
 * The model is cut into ranks x chunks stages, numbered from its input. An action is one stage
 * working on one micro-batch. With 2 ranks, 1 chunk each and 3 micro-batches, 1F1B is
 *
 *     rank 0:  F0 F1 B0 F2 B1 B2
 *     rank 1:  F0 B0 F1 B1 F2 B2
 *
 * A schedule says no more than that. Sends, receives, gathers and reductions are added by emit.h.
 */
#ifndef SS_TRAIN_PIPELINE_SCHEDULE_H
#define SS_TRAIN_PIPELINE_SCHEDULE_H

#include "base/pool.h"

#include <stdbool.h>

typedef enum {
    SS_ACTION_FORWARD,
    SS_ACTION_BACKWARD, /* or, in a schedule that splits backward, the next two */
    SS_ACTION_INPUT_GRAD,
    SS_ACTION_WEIGHT_GRAD
} ss_action_kind;

static inline bool ss_makes_gradients(ss_action_kind kind)
{
    return kind == SS_ACTION_BACKWARD || kind == SS_ACTION_WEIGHT_GRAD;
}

typedef struct {
    ss_action_kind kind;
    int64_t stage, micro_batch;
} ss_action;

typedef SS_VECTOR(ss_action) ss_actions;

/* A rank here is a place along the pipeline, from 0; `chunks` is its number of stages. */
typedef struct {
    int64_t ranks, chunks, micro_batches;
} ss_pipeline_size;

typedef struct {
    /* Appends one rank's actions, in order: each of its stages on each micro-batch, forward and
     * back. */
    void (*list)(ss_actions *out, ss_pool *pool, ss_pipeline_size size, int64_t rank);

    /* The rank that holds a stage. NULL deals them out in turn: stage s lies on rank s mod ranks.
     */
    int64_t (*rank_of)(ss_pipeline_size size, int64_t stage);

    /* Refuses sizes that it cannot run. May be NULL. */
    int (*check)(ss_pipeline_size size, ss_error *err);

    bool splits_backward;
} ss_schedule;

#endif
