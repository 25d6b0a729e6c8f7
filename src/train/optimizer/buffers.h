/* The one greedy assignment of blocks to the members of a group, used by every distributor. */
#ifndef SS_TRAIN_OPTIMIZER_BUFFERS_H
#define SS_TRAIN_OPTIMIZER_BUFFERS_H

#include "program/shape.h"

typedef struct {
    double (*of)(const ss_shape *block, const void *context);
    const void *context;
} ss_block_cost;

typedef struct {
    int64_t element_bytes, alignment_bytes;
} ss_memory_cost;

typedef struct {
    int count;
    double coefficients[8], min_cost;
} ss_polynomial_cost;

/* Costs to put in an ss_block_cost, with the structs above as their contexts. */
double ss_cost_by_memory(const ss_shape *block, const void *memory_cost);
double ss_cost_by_polynomial(const ss_shape *block, const void *polynomial_cost);

/* A block's place in the gather buffer. */
enum { SS_SLOT_ALIGNMENT_BYTES = 64 };
int64_t ss_slot_bytes(const ss_shape *block, int64_t element_bytes);

typedef struct {
    int64_t *owners;    /* per block */
    int64_t send_bytes; /* of the fullest member, which all members send */
} ss_distribution;

/* Gives each block, dearest first, to the member with the least load so far. */
ss_distribution ss_distribute(ss_pool *pool, const ss_shapes *blocks, int64_t members,
                              int64_t element_bytes, ss_block_cost cost);

#endif
