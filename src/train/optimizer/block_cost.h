/* The state of one optimizer block, and the time of its step and its refresh. */
#ifndef SS_TRAIN_OPTIMIZER_BLOCK_COST_H
#define SS_TRAIN_OPTIMIZER_BLOCK_COST_H

#include "cost/work.h"
#include "train/optimizer/kind.h"

/* Returns false, and gives Adam's work, if there is no method or it cannot take the block. */
bool ss_block_work_of(ss_block_work *out, ss_block_method *method, const ss_block_storage *storage,
                      const ss_shape *block);

ss_work ss_block_step(const ss_devices *devices, const ss_block_work *work);
ss_work ss_block_refresh(const ss_devices *devices, const ss_block_work *work);

/* The rest is for methods. */

void ss_add_fp32_state(ss_block_work *work, int64_t elements);
int64_t ss_symmetric_elements(const ss_block_storage *storage, int64_t side);

/* A side x side factor that each step adds the gradient to, and then multiplies the block by so
 * often. */
void ss_add_factor(ss_block_work *work, const ss_block_storage *storage, const ss_shape *block,
                   int64_t side, double applications);

#endif
