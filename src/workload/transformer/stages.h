/* A transformer's layers laid out over the stages of a pipeline. */
#ifndef SS_WORKLOAD_TRANSFORMER_STAGES_H
#define SS_WORKLOAD_TRANSFORMER_STAGES_H

#include "train/step.h"
#include "workload/transformer/blocks.h"

typedef struct {
    bool has_end_slots; /* the embedding and the head each take a layer's place */
    bool balances_work, scatters_sends;
} ss_stage_options;

/* Adds a local model for each place in the pipeline. */
int ss_stack_layers(ss_training *training, const ss_block_maker *maker, ss_stage_options options,
                    ss_error *err);

#endif
