/*
 * What an optimizer is. A plain one, such as AdamW, keeps some values for each element, and costs a
 * pass over them. A block one, such as Shampoo, cuts tensors into blocks, and says what one block
 * keeps and multiplies. Which rank does what is the same for all: see distributor.h.
 */
#ifndef SS_TRAIN_OPTIMIZER_KIND_H
#define SS_TRAIN_OPTIMIZER_KIND_H

#include "program/shape.h"
#include "scenario/keys.h"

/* How a block's state is stored. */
typedef struct {
    bool is_packed;    /* symmetric matrices keep one triangle */
    int extra_buffers; /* of the block's size: first moment, momentum, Adam grafting */
    int64_t param_bytes, factor_bytes;
    ss_dtype gradient_dtype, factor_dtype; /* as matmuls take them */
} ss_block_storage;

/* `times` products of an m x k by a k x n matrix. */
typedef struct {
    double times, m, n, k;
} ss_product;

typedef struct {
    int64_t state_bytes;
    int moments;                   /* buffers of the block's size that a step passes over */
    ss_dtype dtype, refresh_dtype; /* of the products */
    int operators;                 /* that the host issues in a step */
    int step_count, refresh_count;
    ss_product step[2 * SS_MAX_DIMS], refresh[SS_MAX_DIMS]; /* refresh comes on top of step */
    ss_shape eigh_sizes, qr_sizes;                          /* decomposed at a refresh */
} ss_block_work;

/* Adds the method's own state and work to those of the extra buffers. False if it cannot take the
 * block. */
typedef bool ss_block_method(ss_block_work *work, const ss_block_storage *storage,
                             const ss_shape *block);

typedef struct {
    /* Of a plain optimizer. */
    int states_per_element, states_per_row;
    bool has_denominator; /* which foreach works out for all parameters at once */
    bool takes_momentum;  /* optimizer.momentum adds a state */

    /* Of a block one. What it leaves out, or cannot take, goes to AdamW. */
    ss_block_method *method;
    int least_dims;            /* that merging a tensor's dimensions must leave */
    bool wants_whole_matrices; /* cutting them makes it another method than the usual one */
    bool refreshes;            /* every optimizer.precondition_frequency steps */
} ss_optimizer_kind;

#endif
