/* The rings that an irregular matrix of NVLinks allows among some GPUs of a node. */
#ifndef SS_COMM_RINGS_H
#define SS_COMM_RINGS_H

#include "platform/machine.h"

typedef struct {
    int count;
    int64_t gpus[SS_MAX_MATRIX_GPUS]; /* places in the node */
} ss_members;

/* Of all that a member sends, the share that goes to each other member. */
typedef struct {
    double share[SS_MAX_MATRIX_GPUS][SS_MAX_MATRIX_GPUS];
} ss_ring_set;

/* The rings that together carry the most. They leave NVLink only if that is faster. */
void ss_best_ring_set(ss_ring_set *out, const ss_machine *machine, const ss_members *members);

/* The rate of one ring's slowest hop. `order` lists members, not GPUs. */
double ss_ring_bytes_per_s(const ss_machine *machine, const ss_members *members,
                           const int64_t *order);

void ss_best_ring_order(int64_t *order, const ss_machine *machine, const ss_members *members);

#endif
