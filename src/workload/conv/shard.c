#include "workload/conv/shard.h"

#include "base/checked.h"

int64_t ss_activation_bytes(const ss_activation *tensor)
{
    return ss_mul(ss_elements(&tensor->shape), tensor->element_bytes);
}

int64_t ss_keep(ss_activation *tensor)
{
    int64_t bytes = tensor->is_kept ? 0 : ss_activation_bytes(tensor);
    tensor->is_kept = true;
    return bytes;
}

ss_activation *ss_last_saved(const ss_conv_shard *shard)
{
    return shard->saved[shard->saved_count - 1];
}

/* Its first place on the stack, or the stack's size. */
static int place_of(const ss_conv_shard *shard, const ss_activation *tensor)
{
    int place = 0;
    while (place < shard->saved_count && shard->saved[place] != tensor)
        place++;
    return place;
}

bool ss_is_saved(const ss_conv_shard *shard, const ss_activation *tensor)
{
    return place_of(shard, tensor) < shard->saved_count;
}

int64_t ss_waiting_bytes(const ss_conv_shard *shard, const ss_activation *counted)
{
    int64_t bytes = 0;
    for (int i = 0; i < shard->saved_count; i++) {
        const ss_activation *tensor = shard->saved[i];
        bool is_held = tensor == counted || (tensor->is_kept && shard->train->is_training);
        if (!is_held && place_of(shard, tensor) == i)
            bytes = ss_add(bytes, ss_activation_bytes(tensor));
    }
    return bytes;
}

int64_t ss_waiting_gradient_bytes(const ss_conv_shard *shard)
{
    int64_t bytes = 0;
    for (int i = 0; i < shard->saved_count; i++)
        if (shard->saved[i]->needs_grad && place_of(shard, shard->saved[i]) == i)
            bytes = ss_add(bytes, ss_activation_bytes(shard->saved[i]));
    return bytes;
}
