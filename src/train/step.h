/*
 * Turns a model's blocks into a whole training step. Every kind of model goes through here:
 *
 *     ss_plan_set_plain_mesh(plan, err);
 *     ss_training_new(&training, plan, ranks, err);
 *     ss_add_block(ss_training_add_model(training), "layer", kind);
 *     ss_training_finish(training, forward_flops, err);
 */
#ifndef SS_TRAIN_STEP_H
#define SS_TRAIN_STEP_H

#include "train/dp/table.h"
#include "train/optimizer/update.h"
#include "train/pipeline/pipeline.h"

typedef struct {
    ss_plan *plan;
    ss_train_settings settings;
    ss_data_parallel dp;
    ss_storage weights;  /* the usual storage */
    double frozen_flops; /* of the forward FLOPs, those in matmuls whose weights get no gradient */
    ss_pipeline pipeline;
    ss_optimizer_settings optimizer;

    /* Ranks at one place in the pipeline may run different models, but with the same parameters. */
    SS_VECTOR(ss_local_model *) models;
    int32_t *model_of;             /* per rank; 0 unless the workload says otherwise */
    ss_distributors *distributors; /* per place in the pipeline */
    const void *own;               /* the workload's, for its `describe` */
} ss_training;

/* What the ranks of a workload's mesh share. */
typedef struct {
    ss_data_ranks data;
    int64_t batch_ranks; /* how many take samples of their own */
} ss_training_ranks;

/* After the mesh is set. Reads the keys of training, and becomes the plan's state. */
int ss_training_new(ss_training **out, ss_plan *plan, ss_training_ranks ranks, ss_error *err);

/* An empty local model, at the end of `models`. */
ss_local_model *ss_training_add_model(ss_training *training);

/* Writes every rank's programs. `forward_flops` is the whole model's, for one micro-batch. */
int ss_training_finish(ss_training *training, double forward_flops, ss_error *err);

/* A workload's `describe`: the rank's pieces of the parameters, and its share of the optimizer. */
void ss_describe_training(cJSON *json, ss_pool *pool, const ss_plan *plan, int64_t rank);

#endif
