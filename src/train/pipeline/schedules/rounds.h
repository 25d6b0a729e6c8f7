/*
 * Interleaving: micro-batches go through a rank's chunks in rounds. With 2 chunks and rounds of 3,
 * the forwards are on chunks 0 0 0 1 1 1 0 0 0 1 1 1, and the backwards on 1 1 1 0 0 0 and so on.
 *
 * PyTorch makes as many equal rounds as leave each a micro-batch per rank, and refuses if they do
 * not come out even. Megatron's rounds have one micro-batch per rank. It can be told to make them
 * longer, and then allows a shorter last round, of at least one per rank.
 */
#ifndef SS_TRAIN_PIPELINE_SCHEDULES_ROUNDS_H
#define SS_TRAIN_PIPELINE_SCHEDULES_ROUNDS_H

#include "train/pipeline/lister.h"

int ss_check_pytorch_rounds(ss_pipeline_size size, ss_error *err);

/* PyTorch's where it accepts the size, else the shortest that Megatron can. */
int64_t ss_round_size(ss_pipeline_size size);

/* The chunk of a rank's forward or backward with this number, from 0. */
int64_t ss_forward_chunk(ss_pipeline_size size, int64_t round, int64_t number);
int64_t ss_backward_chunk(ss_pipeline_size size, int64_t round, int64_t number);

#endif
