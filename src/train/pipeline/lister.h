/*
 * Writes one rank's list of actions. A schedule names only the kind and the chunk of each action;
 * every chunk takes its micro-batches in rising order, counting its forwards, input gradients and
 * weight gradients separately. So on rank 1 of 2,
 *
 *     ss_list_times(l, 2, SS_ACTION_FORWARD, 0);
 *     ss_list_deferring(l, 0);
 *     ss_list_deferring(l, 0);
 *     ss_list_all_deferred(l);
 *
 * gives 1F0 1F1 1I0 1I1 1W0 1W1: stage 1, the kind, and the micro-batch.
 */
#ifndef SS_TRAIN_PIPELINE_LISTER_H
#define SS_TRAIN_PIPELINE_LISTER_H

#include "train/pipeline/action.h"

/* A rank here is a place along the pipeline, from 0; `chunks` is its number of stages. */
typedef struct {
    int64_t ranks, chunks, micro_batches;
    bool wants_pairs; /* to hide the exchanges of experts */
} ss_pipeline_size;

typedef struct {
    int64_t forwards, input_grads, weight_grads;
} ss_chunk_progress;

typedef struct {
    ss_pool *pool;
    ss_pipeline_size size;
    int64_t rank;
    ss_actions actions;

    const int64_t *stage_of; /* per chunk */
    ss_chunk_progress *done; /* per chunk */
    ss_integers deferred;    /* the chunks of the weight gradients that were put off, in order */
    int64_t next_deferred;
} ss_lister;

ss_lister ss_lister_new(ss_pool *pool, ss_pipeline_size size, int64_t rank,
                        const int64_t *stage_of);

/* An action on a micro-batch beyond the last is left out. */
void ss_list(ss_lister *lister, ss_action_kind kind, int64_t chunk);
void ss_list_times(ss_lister *lister, int64_t times, ss_action_kind kind, int64_t chunk);

/* An input gradient, and at once its weight gradient. */
void ss_list_split(ss_lister *lister, int64_t chunk);

/* A forward and a whole backward, as a pair. */
void ss_list_pair(ss_lister *lister, int64_t forward_chunk, int64_t backward_chunk);

/* An input gradient whose weight gradient is left to the next two functions. */
void ss_list_deferring(ss_lister *lister, int64_t chunk);

/* Returns whether there was one. */
bool ss_list_oldest_deferred(ss_lister *lister);
void ss_list_all_deferred(ss_lister *lister);

#endif
