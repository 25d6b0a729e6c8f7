/*
 * From live tensors to what a GPU must have.
 *
 * PyTorch's allocator keeps freed blocks in a pool for each stream, and reuses them only for
 * requests of about their size. So it reserves more than is live. Before it fails it gives whole
 * blocks back. Large freed activations get split for smaller requests, and so cannot be.
 */
#ifndef SS_PROGRAM_ALLOCATOR_H
#define SS_PROGRAM_ALLOCATOR_H

#include "cost/kernels.h"

/* The sizes of large blocks that come and go in a step. */
typedef struct {
    double logit_bytes;    /* which an unfused loss copies */
    double sequence_bytes; /* that sequence parallelism gathers */
    double unit_bytes;     /* that FSDP gathers */
} ss_passing_blocks;

typedef struct {
    double reserved_bytes;
    double needed_bytes; /* with the context, NCCL's buffers and fragments; it fits if the GPU has
                            as much */
} ss_allocator_use;

ss_allocator_use ss_allocator_use_of(const ss_device *device, double live_bytes,
                                     ss_passing_blocks blocks);

#endif
