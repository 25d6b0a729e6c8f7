/*
 * Turns a rank's list of actions into its program. A forward receives its input from the rank of
 * the stage before and sends its output on; a backward does the reverse. The stretch of the list
 * that repeats, such as the F B F B ... in the middle of 1F1B, is written once, as the program's
 * loop.
 */
#ifndef SS_TRAIN_PIPELINE_EMIT_H
#define SS_TRAIN_PIPELINE_EMIT_H

#include "train/passes.h"
#include "train/pipeline/pipeline.h"

int ss_emit_schedule(ss_passes *passes, const ss_pipeline *pipeline, int64_t rank, ss_error *err);

#endif
