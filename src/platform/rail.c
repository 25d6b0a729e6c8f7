#include "platform/rail.h"

int64_t ss_rail_to(ss_place gpu, int64_t senders_rails)
{
    return ss_bundle_of(gpu.type, gpu.local) % senders_rails;
}

/* Where GPUs share a NIC, the second of one NIC's GPUs goes through the second of the other's. */
ss_place ss_rail_gate(ss_place gpu, int64_t rail)
{
    int64_t offset = gpu.local - ss_first_gpu_of(gpu.type, ss_bundle_of(gpu.type, gpu.local));
    int64_t first = ss_first_gpu_of(gpu.type, rail);
    gpu.local = first + offset % (ss_first_gpu_of(gpu.type, rail + 1) - first);
    return gpu;
}

ss_passage ss_passage_of(const ss_network *network, ss_place from, ss_place to)
{
    if (network->topology != SS_RAIL)
        return (ss_passage){0, from, to};
    int64_t rail = ss_rail_to(to, ss_bundles(from.type));
    return (ss_passage){rail, ss_rail_gate(from, rail), ss_rail_gate(to, rail)};
}
