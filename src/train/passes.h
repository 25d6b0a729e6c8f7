/* One rank's forward and backward passes: its blocks' operations, inside the data-parallel wrapper.
 */
#ifndef SS_TRAIN_PASSES_H
#define SS_TRAIN_PASSES_H

#include "train/dp/kind.h"
#include "train/pipeline/schedule.h"

typedef struct {
    ss_builder *builder;
    const ss_data_parallel *dp;
    const ss_local_model *model;
    void *wrapper_state;
    unsigned detached_streams; /* that run beside compute until the next join */
} ss_passes;

/* Also holds the memory that lasts the whole step. */
ss_passes ss_passes_start(ss_builder *builder, const ss_data_parallel *dp,
                          const ss_local_model *model);

void ss_run_pass(ss_passes *passes, ss_action_kind kind, int64_t chunk, bool is_last_micro_batch);

/* Has compute wait for the reductions issued so far. */
void ss_await_reductions(ss_passes *passes);

void ss_close_step(ss_passes *passes);

#endif
