/*
 * What a pipeline schedule is: where the stages lie, and each rank's list of actions.
 *
 * The model is cut into ranks x chunks stages, numbered from its input. An action is one stage
 * working on one micro-batch. With 2 ranks, 1 chunk each and 3 micro-batches, 1F1B is
 *
 *     rank 0:  F0 F1 B0 F2 B1 B2
 *     rank 1:  F0 B0 F1 B1 F2 B2
 *
 * A schedule says no more than that. Sends, receives, gathers and reductions are added by emit.h.
 */
#ifndef SS_TRAIN_PIPELINE_SCHEDULE_H
#define SS_TRAIN_PIPELINE_SCHEDULE_H

#include "train/pipeline/lister.h"

/* The two chunks of a V: stages go out along the ranks, and the later ones come back. */
enum { SS_OUTWARD, SS_RETURNING };

typedef struct {
    /* Lists one rank's actions: each of its chunks on each micro-batch, forward and back. */
    void (*list)(ss_lister *lister);
    /* The rest may be left out. */
    int (*check)(ss_pipeline_size size, ss_error *err); /* refuses sizes that it cannot run */
    int64_t chunks;                                     /* if only one number will do */
    bool is_v_shaped;                                   /* else stage s lies on rank s mod ranks */
    bool splits_backward;
    bool has_pairs;      /* when the size asks for them, or always */
    bool has_plain_form; /* with one chunk, PyTorch runs it without gathering ahead */
} ss_schedule;

#endif
