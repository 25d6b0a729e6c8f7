/* The schedule that train.schedule names, at the size of one run. No pipeline is one of one rank.
 */
#ifndef SS_TRAIN_PIPELINE_PIPELINE_H
#define SS_TRAIN_PIPELINE_PIPELINE_H

#include "program/plan.h"
#include "train/pipeline/schedule.h"
#include "train/settings.h"

/* The most of a rank's stages that PyTorch keeps gathered. */
enum { SS_GATHERED_STAGES = 3 };

typedef struct {
    const ss_schedule *schedule;
    ss_pipeline_size size;
    ss_axis axis; /* the mesh's "pp" */
    bool is_training;
    int64_t stages;
    int64_t *rank_of, *chunk_of; /* per stage: its rank, and its place among that rank's stages */
} ss_pipeline;

/* Whether PyTorch runs it by a plain loop, and not from a list of actions. */
static inline bool ss_is_plain(const ss_pipeline *pipeline)
{
    return pipeline->schedule->has_plain_form && pipeline->size.chunks == 1;
}

/* By its place among the words of train.schedule. */
const ss_schedule *ss_schedule_at(int index);

/* Why the scenario's framework would not run that schedule, or NULL. */
const char *ss_schedule_objection(const ss_scenario *scenario, int index);

/* Settles train.virtual_stages in the scenario. */
int ss_pipeline_read(ss_pipeline *out, ss_plan *plan, const ss_train_settings *train,
                     ss_error *err);

/* Inference keeps only the forwards. Fails if the schedule leaves work out. */
int ss_pipeline_actions(ss_actions *out, ss_pool *pool, const ss_pipeline *pipeline, int64_t rank,
                        ss_error *err);

/* In PyTorch's notation, such as ["0F0", "0F1+1B0"]: stage, kind, micro-batch, and + for a pair. */
cJSON *ss_actions_to_json(ss_pool *pool, const ss_actions *actions);

#endif
