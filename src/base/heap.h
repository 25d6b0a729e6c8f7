/* A priority queue of (key, index) pairs. Of equal keys, the lower index comes first. */
#ifndef SS_BASE_HEAP_H
#define SS_BASE_HEAP_H

#include "base/pool.h"

typedef struct {
    double key;
    int64_t index;
} ss_ranked;

/* For qsort. */
int ss_ranked_compare(const void *a, const void *b);

typedef SS_VECTOR(ss_ranked) ss_heap;

void ss_heap_push(ss_pool *pool, ss_heap *heap, ss_ranked item);

/* Takes the least item off a heap that is not empty. */
ss_ranked ss_heap_pop(ss_heap *heap);

#endif
