#include "program/allocator.h"

#include <math.h>

ss_allocator_use ss_allocator_use_of(const ss_device *device, double live_bytes,
                                     ss_passing_blocks blocks)
{
    const ss_constants *k = device->k;
    double of_activations =
        k->cached_logits * blocks.logit_bytes + k->sequence_buffers * blocks.sequence_bytes;
    double pool_bytes = fmax(k->reserved_factor, 1) * live_bytes + k->reserved_bytes +
                        of_activations + k->cached_units * blocks.unit_bytes;
    double room_bytes =
        fmax(device->gpu->memory_bytes - k->context_bytes, live_bytes + k->reserved_bytes);
    return (ss_allocator_use){round(fmin(pool_bytes, room_bytes)),
                              round(live_bytes + k->overhead_bytes + of_activations)};
}
