#include "comm/price.h"

#include <math.h>

const char *ss_algorithm_name(ss_algorithm algorithm)
{
    return algorithm == SS_DIRECT ? "direct" : ss_keys[SS_KEY_ALGORITHM].type->words[algorithm];
}

const char *ss_protocol_name(ss_protocol protocol)
{
    return protocol == SS_ANY_PROTOCOL ? "ideal" : ss_keys[SS_KEY_PROTOCOL].type->words[protocol];
}

ss_pattern ss_pattern_of(const ss_transfer *transfer)
{
    static const ss_pattern patterns[] = {[SS_TREE] = SS_PATTERN_TREE,
                                          [SS_NVLS] = SS_PATTERN_NVLS,
                                          [SS_NVLS_TREE] = SS_PATTERN_NVLS,
                                          [SS_PAT] = SS_PATTERN_PAT};
    if (transfer->halo != SS_NO_HALO)
        return transfer->halo == SS_OPEN_HALO ? SS_PATTERN_HALO : SS_PATTERN_PERIODIC_HALO;
    if (transfer->algorithm == SS_DIRECT)
        return transfer->op == SS_ALL_TO_ALL ? SS_PATTERN_ALL_TO_ALL
               : transfer->is_pair           ? SS_PATTERN_PAIR
                                             : SS_PATTERN_SHIFT;
    if (transfer->algorithm > SS_RING)
        return patterns[transfer->algorithm];
    return transfer->op == SS_BROADCAST || transfer->op == SS_REDUCE ? SS_PATTERN_CHAIN
                                                                     : SS_PATTERN_RING;
}

double ss_volume_of(const ss_transfer *transfer, double ranks)
{
    ss_pattern pattern = ss_pattern_of(transfer);
    if (pattern != SS_PATTERN_RING && pattern != SS_PATTERN_PAT)
        return transfer->bytes;
    return (transfer->op == SS_ALL_REDUCE ? 2 : 1) * transfer->bytes * (ranks - 1) / ranks;
}

static double ideal_latency_s(const ss_transfer *transfer, const ss_footprint *f)
{
    double step_s = fmax(f->local_latency_s, f->network_latency_s);
    double levels_s = ceil(log2(f->nodes)) * f->network_latency_s;
    switch (ss_pattern_of(transfer)) {
    case SS_PATTERN_RING: /* in lock step, so every step is as slow as the slowest hop */
        return (transfer->op == SS_ALL_REDUCE ? 2 : 1) * (f->ranks - 1) * step_s;
    case SS_PATTERN_CHAIN:
        return (f->ranks - f->nodes) * f->local_latency_s + (f->nodes - 1) * f->network_latency_s;
    case SS_PATTERN_TREE:
        return 2 * ((f->ranks_per_node - 1) * f->local_latency_s + levels_s);
    case SS_PATTERN_NVLS:
        return 2 * (f->local_latency_s + levels_s);
    case SS_PATTERN_PAT:
        return levels_s;
    default:
        return step_s;
    }
}

ss_price ss_ideal_price(const ss_transfer *transfer, const ss_footprint *footprint)
{
    double busy_s = 0;
    for (int kind = 0; kind < SS_LINK_KINDS; kind++)
        busy_s = fmax(busy_s, footprint->busy_s[kind]);
    return (ss_price){ideal_latency_s(transfer, footprint),
                      busy_s * ss_volume_of(transfer, footprint->ranks), 0};
}
