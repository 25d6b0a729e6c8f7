/* The schedule that train.schedule names, at the size of one run. No pipeline is one of a single
 * rank. */
#ifndef SS_TRAIN_PIPELINE_PIPELINE_H
#define SS_TRAIN_PIPELINE_PIPELINE_H

#include "program/plan.h"
#include "train/pipeline/schedule.h"
#include "train/settings.h"

typedef struct {
    const ss_schedule *schedule;
    ss_pipeline_size size;
    ss_axis axis; /* the mesh's "pp" */
    bool is_training;
    int64_t stages;
    int64_t *rank_of, *chunk_of; /* per stage: its rank, and its place among that rank's stages */
} ss_pipeline;

int ss_pipeline_read(ss_pipeline *out, const ss_plan *plan, const ss_train_settings *train,
                     ss_error *err);

/* Replaces the list in *out. Inference keeps only the forwards. Fails if the schedule leaves work
 * out. */
int ss_pipeline_actions(ss_actions *out, ss_pool *pool, const ss_pipeline *pipeline, int64_t rank,
                        ss_error *err);

#endif
