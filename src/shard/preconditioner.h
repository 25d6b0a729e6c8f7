/* The state and the work of one block under Shampoo, SOAP, Muon or plain Adam. */
#ifndef SS_SHARD_PRECONDITIONER_H
#define SS_SHARD_PRECONDITIONER_H

#include "shard/shape.h"

typedef enum { SS_METHOD_SHAMPOO, SS_METHOD_SOAP, SS_METHOD_MUON, SS_METHOD_ADAM } ss_method;

typedef struct {
    ss_method method;
    bool is_packed;    /* symmetric matrices keep one triangle */
    int extra_buffers; /* of the block's size: first moment, momentum, Adam grafting */
    int64_t param_bytes, factor_bytes;
} ss_preconditioner;

/* `times` products of an m x k by a k x n matrix. */
typedef struct {
    double times, m, n, k;
} ss_product;

typedef struct {
    int64_t state_bytes;
    int step_count, refresh_count;
    ss_product step[2 * SS_MAX_DIMS], refresh[SS_MAX_DIMS]; /* refresh comes on top of step */
    ss_shape eigh_sizes, qr_sizes;                          /* decomposed at a refresh */
} ss_block_work;

/* False if the method cannot take the block: Muon needs a matrix. */
bool ss_block_work_of(ss_block_work *out, const ss_preconditioner *preconditioner,
                      const ss_shape *block);

#endif
