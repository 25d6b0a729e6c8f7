/*
 * One rank's forward and backward passes: its blocks' operations, inside the data-parallel wrapper.
 *
 * A forward and a backward can also run as a pair, to hide the exchanges of experts. Whenever one
 * has to wait for its exchange, the other goes on until it has started one of its own:
 *
 *     compute:  attention F | experts B | experts F | attention B
 *     experts:  combine B   | dispatch F | dispatch B | combine F
 */
#ifndef SS_TRAIN_PASSES_H
#define SS_TRAIN_PASSES_H

#include "train/dp/kind.h"

typedef struct {
    ss_builder *builder;
    const ss_data_parallel *dp;
    const ss_local_model *model;
    void *wrapper_state;
} ss_passes;

/* Also holds the memory that lasts the whole step. */
ss_passes ss_passes_start(ss_builder *builder, const ss_data_parallel *dp,
                          const ss_local_model *model);

/* An action, as the rank that runs it sees it. */
typedef struct {
    ss_action_kind kind;
    int64_t chunk;
    bool is_last_micro_batch; /* and so it reduces the gradients that were kept */
} ss_turn;

void ss_run_pass(ss_passes *passes, ss_turn turn);
void ss_run_pair(ss_passes *passes, ss_turn forward, ss_turn backward);

/* Gathers, frees or reduces a whole chunk, for a wrapper that leaves this to the pipeline. */
void ss_tend_chunk(ss_passes *passes, ss_turn turn);

/* Has compute wait for the reductions issued so far. */
void ss_await_reductions(ss_passes *passes);
void ss_close_step(ss_passes *passes);

#endif
