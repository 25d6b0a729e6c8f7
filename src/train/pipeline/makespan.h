/* The least time that a schedule takes: the longest chain of its actions, with nothing in their
 * way. */
#ifndef SS_TRAIN_PIPELINE_MAKESPAN_H
#define SS_TRAIN_PIPELINE_MAKESPAN_H

#include "train/pipeline/pipeline.h"

/* Of one stage. */
typedef struct {
    double of[SS_PASS_KINDS];
    double unpack_s;           /* more, for the first pass after it was gathered */
    double pack_s, reductions; /* in its REDUCE_GRAD; the latter are those that compute waits for */
} ss_action_times;

typedef struct {
    double send_s, reduction_s;
} ss_link_times;

typedef struct {
    double time_s, reductions;
} ss_chain;

/*
 * `lists` has each rank's actions, and `times_s` is per stage. A pair counts as one after the
 * other. The chain's time leaves out its reductions, so that it also serves for others' sizes of
 * group.
 */
ss_chain ss_makespan(const ss_pipeline *pipeline, const ss_actions *lists,
                     const ss_action_times *times_s, ss_link_times links);

#endif
