/* Turns a model's stages into a whole training step. Every kind of model goes through here. */
#ifndef SS_PLAN_TRAINING_H
#define SS_PLAN_TRAINING_H

#include "plan/distributor.h"

typedef struct {
    ss_data_parallel dp;
    ss_distributor distributor;
    /* One for each pipeline stage; or with a single one, for each kind of rank, all with the same
     * parameters. */
    SS_VECTOR(ss_stage *) stages;
    int32_t *stage_of; /* per rank */
    const void *model; /* for the workload's own `describe` */
} ss_training;

/* After the layout is set. `batch_ranks` ranks each take their own samples. */
int ss_training_new(ss_training **out, ss_plan *plan, int64_t batch_ranks, ss_error *err);

/* Once the caller has added the stages. `forward_flops` is for one micro-batch. */
int ss_training_finish(ss_training *training, ss_plan *plan, double forward_flops, ss_error *err);

/* The plan's `describe`, unless the workload sets its own. */
void ss_describe_training(cJSON *json, ss_pool *pool, const ss_plan *plan, int64_t rank);

#endif
