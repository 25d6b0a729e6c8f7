/*
 * What the host takes over from the GPU: saved activations, and the optimizer's arithmetic.
 *
 * A layer's activations leave for the host while the next block runs forward, and come back while
 * that block runs backward. So the GPU holds those of two blocks, and compute waits whenever a copy
 * takes longer than the block beside it. The root's and the loss's stay, since they are needed
 * next.
 */
#ifndef SS_TRAIN_OFFLOAD_H
#define SS_TRAIN_OFFLOAD_H

#include "train/block.h"
#include "train/settings.h"

/* Of a block's saved activations, those that wait in host memory. */
int64_t ss_offloaded_bytes(const ss_train_settings *train, const ss_block *block);

/* The copy of activations that is under way in a pass. All zeros is none. */
typedef struct {
    const ss_block *block;
    ss_mark end;
} ss_activation_copy;

/* After a block's forward: frees what left beside it, and sends its own off. NULL ends the pass. */
void ss_send_activations(ss_activation_copy *copy, ss_builder *builder,
                         const ss_train_settings *train, const ss_block *block);

/* Before a block's backward: waits for its activations, and sends for those of `next`, if any. */
void ss_fetch_activations(ss_activation_copy *copy, ss_builder *builder,
                          const ss_train_settings *train, const ss_block *block,
                          const ss_block *next);

/* A rank's pass over so many bytes of host memory, while the others on its CPU do the same. */
ss_work ss_cpu_work(const ss_plan *plan, double bytes);

#endif
