/* Distributed Shampoo's way from tensors to the blocks that it preconditions. */
#ifndef SS_TRAIN_OPTIMIZER_BLOCKS_H
#define SS_TRAIN_OPTIMIZER_BLOCKS_H

#include "program/shape.h"

#define SS_UNLIMITED INT64_MAX

/* Joins neighbouring dimensions, from the last, while above `target_dims` and within `max_dim`. */
ss_shape ss_merge_dims(const ss_shape *shape, int64_t max_dim, int64_t target_dims);

int64_t ss_block_count(const ss_shape *merged, int64_t max_dim);

/* Appends the blocks of a merged shape, the first dimension varying slowest. */
void ss_append_blocks(ss_shapes *out, ss_pool *pool, const ss_shape *merged, int64_t max_dim);

/* One row of a matrix, or one matrix of a stack. */
ss_shape ss_without_first(const ss_shape *shape);

/* Appends the fewest whole sub-tensors that make up flat elements [start, end) of a tensor. */
void ss_recover_tensors(ss_shapes *out, ss_pool *pool, const ss_shape *shape, int64_t start,
                        int64_t end);

#endif
