/*
 * The rings that an irregular matrix of NVLinks allows among some GPUs of a node.
 *
 * NCCL runs several rings at once, so as to use every link. We give each possible ring a rate,
 * within what its links carry, so that the sum is largest. That is a linear program with too many
 * rings to list, so at each pivot the simplex method searches for the cheapest ring at the links'
 * prices.
 *
 * Take 4 GPUs in a square, with one NVLink on each side and none across. The rings 0-1-2-3 and
 * 0-3-2-1 each get one link's rate, so a GPU sends half of its bytes to each of its neighbours.
 */
#ifndef SS_COMM_RINGS_H
#define SS_COMM_RINGS_H

#include "platform/machine.h"

typedef struct {
    const ss_node_type *type;
    int count;
    int64_t gpus[SS_MAX_MATRIX_GPUS]; /* places in the node */
} ss_members;

/* Of all that a member sends, the share that goes to each other member. */
typedef struct {
    double share[SS_MAX_MATRIX_GPUS][SS_MAX_MATRIX_GPUS];
} ss_ring_set;

/* The rings that together carry the most. They leave NVLink only if that is faster. */
void ss_best_ring_set(ss_ring_set *out, const ss_members *members);

/* Replaces an order of members by the best single ring, and returns how much faster that is. */
double ss_improve_ring(int64_t *order, const ss_members *members);

#endif
