/*
 * NCCL as it behaves. A transfer costs L + x + r sqrt(L x): its latency L, its time x on the
 * busiest link, and a ramp while the pipeline fills.
 */
#include "comm/price.h"

#include <math.h>

/* From this size on, a send inside a node has all its channels. */
#define FULL_CHANNELS_BYTES 0x1p26

/* What the formulas of all algorithms are made of. */
typedef struct {
    const ss_constants *k;
    const ss_footprint *f;
    double bytes, volume;
    bool is_multi_node;
    double launch_s, local_hop_s, network_hop_s;
    double link_s, nic_s; /* per byte of volume, inside and between nodes */
    double copy_s;        /* per byte that a rank copies to itself */
    double protocol_efficiency;
} terms;

static double by_protocol(ss_protocol protocol, double ll, double ll128, double simple)
{
    return protocol == SS_LL128 ? ll128 : protocol == SS_SIMPLE ? simple : ll;
}

static void set_latencies(terms *t, ss_algorithm algorithm, ss_protocol protocol)
{
    const ss_constants *k = t->k;
    const ss_footprint *f = t->f;
    t->launch_s = k->latency_scale * k->launch_s +
                  by_protocol(protocol, 0, k->launch_ll128_s, k->launch_simple_s);
    t->local_hop_s = f->local_latency_s +
                     k->latency_scale *
                         by_protocol(protocol, k->hop_ll_s, k->hop_ll128_s, k->hop_simple_s) *
                         (f->pcie_peers_s > 0 ? k->pcie_hop_factor : 1);
    double protocol_s = by_protocol(protocol, 0, k->network_ll128_s, k->network_simple_s) *
                        (algorithm == SS_RING ? k->ring_protocol_factor : 1);
    double doublings = fmax(log2(f->nodes) - 1, 0);
    t->network_hop_s = f->network_latency_s + (k->network_hop_s + protocol_s) *
                                                  (1 + k->network_growth * doublings * doublings);
}

double ss_intra_efficiency(const ss_node_type *type, const ss_constants *k)
{
    return type->intra == SS_MESH    ? k->mesh_efficiency
           : type->intra == SS_LINKS ? k->matrix_efficiency
           : type->intra == SS_PCIE  ? k->pcie_efficiency
                                     : k->nvswitch_efficiency;
}

/* The slowest of the network's links, the PCIe ports before them, and the CPU behind a socket. */
static double network_s(const ss_footprint *f, const ss_node_type *type, const ss_constants *k)
{
    double nics_per_bundle = fmax(1, (double)type->nics_per_node / (double)type->gpus_per_node);
    double shared = ss_bundles(type) < type->gpus_per_node ? k->shared_nic_factor : 1;
    return fmax(f->busy_s[SS_NETWORK_LINK] / (k->nic_efficiency * shared),
                fmax(f->busy_s[SS_PCIE_LINK] / k->pcie_nic_efficiency,
                     f->nic_bytes / (nics_per_bundle * k->socket_bytes_per_s)));
}

static void set_rates(terms *t, ss_protocol protocol, const ss_node_type *type)
{
    const ss_constants *k = t->k;
    const ss_footprint *f = t->f;
    double nvlink = ss_intra_efficiency(type, k);
    /* GPUs that talk over PCIe meet in the host, which keeps up with only so many ports. */
    double hosts = f->nodes > f->nvlink_nodes ? f->nodes - f->nvlink_nodes : f->nodes;
    double pcie_s = f->pcie_peers_s > 0 ? fmax(f->busy_s[SS_PCIE_LINK],
                                               f->pcie_peers_s / hosts / k->pcie_host_ports) /
                                              k->pcie_efficiency
                                        : 0;
    t->link_s = fmax(f->busy_s[SS_NVLINK] / nvlink, pcie_s);
    t->copy_s = f->nominal_s[SS_NVLINK] / nvlink;
    t->nic_s = t->is_multi_node ? network_s(f, type, k) : 0;
    t->protocol_efficiency =
        by_protocol(protocol, t->is_multi_node ? k->ll_network_efficiency : k->ll_efficiency,
                    k->ll128_efficiency, 1);
}

static ss_price with_ramp(double latency_s, double wire_s, double ramp)
{
    return (ss_price){latency_s + ramp * sqrt(latency_s * wire_s), wire_s, 0};
}

static ss_price ring_price(const terms *t, ss_collective op)
{
    const ss_constants *k = t->k;
    const ss_footprint *f = t->f;
    bool is_chain = op == SS_BROADCAST || op == SS_REDUCE;
    double local_s =
        (f->ranks - f->nodes) * t->local_hop_s * (is_chain ? k->broadcast_hop_factor : 1);
    double latency_s =
        t->launch_s + (op == SS_ALL_REDUCE ? 2 : 1) * (local_s + (f->nodes - 1) * t->network_hop_s);
    double copies = is_chain ? 0 : op == SS_ALL_REDUCE ? k->local_copy_all_reduce : k->local_copy;
    double link_s = (t->volume * t->link_s + copies * t->bytes / f->ranks * t->copy_s) /
                    (t->is_multi_node ? k->multi_node_link_factor : 1);
    double wire_s = fmax(link_s, t->volume * t->nic_s) / t->protocol_efficiency;
    return with_ramp(latency_s, wire_s, t->is_multi_node ? k->network_ramp : k->ramp);
}

static ss_price tree_price(const terms *t, bool uses_nvls)
{
    const ss_constants *k = t->k;
    const ss_footprint *f = t->f;
    double levels_s = log2(f->nodes) * t->network_hop_s;
    double latency_s = uses_nvls ? k->latency_scale * k->nvls_launch_s + 2 * f->local_latency_s +
                                       k->nvls_hop_factor * levels_s
                                 : t->launch_s + 2 * ((f->ranks_per_node - 1) * t->local_hop_s +
                                                      k->tree_hop_factor * levels_s);
    double link_s = t->link_s / (uses_nvls ? k->nvls_efficiency : k->tree_link_factor);
    double nic_s = t->nic_s / (f->nodes > 2 ? k->tree_nic_factor : 1);
    return with_ramp(latency_s, t->volume * fmax(link_s, nic_s) / t->protocol_efficiency,
                     t->is_multi_node ? k->tree_ramp : k->ramp);
}

static ss_price pat_price(const terms *t)
{
    const ss_constants *k = t->k;
    double latency_s =
        t->launch_s + ceil(log2(t->f->nodes)) * t->network_hop_s + k->pat_rank_s * t->f->ranks;
    return with_ramp(latency_s, t->volume * t->nic_s / k->pat_efficiency, k->network_ramp);
}

static ss_price all_to_all_price(const terms *t)
{
    const ss_constants *k = t->k;
    const ss_footprint *f = t->f;
    double local_peers = f->ranks_per_node - 1, remote_peers = f->ranks - f->ranks_per_node;
    double latency_s =
        k->latency_scale * k->p2p_launch_s + f->local_latency_s +
        local_peers * k->p2p_local_peer_s +
        t->is_multi_node * t->network_hop_s * (1 + k->p2p_remote_peer * remote_peers);
    double link_s = (t->link_s + k->local_copy * t->copy_s / fmax(local_peers, 1)) /
                    k->all_to_all_link_efficiency;
    double nic_s = t->nic_s / k->all_to_all_nic_efficiency;
    double wire_s = t->volume * fmax(link_s, nic_s);
    return with_ramp(latency_s, wire_s, t->is_multi_node ? 0 : k->all_to_all_ramp);
}

/* A peer gets few channels, so a send is slower than its links and leaves them partly free. */
static ss_price send_price(const terms *t, ss_halo halo)
{
    const ss_constants *k = t->k;
    double latency_s = k->latency_scale * k->p2p_launch_s +
                       (t->is_multi_node ? t->network_hop_s : t->f->local_latency_s);
    double link_s = t->bytes * t->link_s / k->send_link_efficiency, nic_s = t->bytes * t->nic_s;
    /* Each of a halo's neighbours has channels of its own. */
    double to_one_link_s =
               link_s /
               (halo == SS_PERIODIC_HALO || (halo == SS_OPEN_HALO && t->f->ranks_per_node > 2) ? 2
                                                                                               : 1),
           to_one_nic_s = nic_s / (halo != SS_NO_HALO ? fmax(1, t->f->nic_bytes) : 1);
    double channels_s = fmax(fmin(t->bytes, FULL_CHANNELS_BYTES) / k->send_channel_bytes_per_s,
                             to_one_nic_s / k->send_nic_efficiency);
    return (ss_price){latency_s + fmax(0, channels_s - fmax(to_one_link_s, to_one_nic_s)),
                      fmax(link_s, nic_s), 0};
}

/* The steps, one after another, in which some member sends to another node. */
static double steps_across_nodes(const ss_transfer *transfer, const ss_footprint *f)
{
    switch (ss_pattern_of(transfer)) {
    case SS_PATTERN_RING:
        return (transfer->op == SS_ALL_REDUCE ? 2 : 1) * (f->ranks - 1);
    case SS_PATTERN_CHAIN:
        return f->nodes - 1;
    case SS_PATTERN_TREE:
    case SS_PATTERN_NVLS:
        return 2 * log2(f->nodes);
    case SS_PATTERN_PAT:
        return ceil(log2(f->nodes));
    default:
        return 1;
    }
}

/* A step is as late as its latest message, so it waits the more surely the more nodes it has. */
static double waits_of(const ss_transfer *transfer, const ss_footprint *f, const ss_constants *k)
{
    return steps_across_nodes(transfer, f) * -expm1(-(f->nodes - 1) / k->wait_nodes) *
           (transfer->protocol == SS_LL && transfer->algorithm != SS_DIRECT ? k->ll_wait_share : 1);
}

static ss_price price_of(const terms *t, const ss_transfer *transfer)
{
    switch (transfer->algorithm) {
    case SS_DIRECT:
        return transfer->op == SS_ALL_TO_ALL ? all_to_all_price(t) : send_price(t, transfer->halo);
    case SS_TREE:
    case SS_NVLS:
    case SS_NVLS_TREE:
        return tree_price(t, transfer->algorithm != SS_TREE);
    case SS_PAT:
        return pat_price(t);
    default:
        return ring_price(t, transfer->op);
    }
}

ss_price ss_nccl_price(const ss_transfer *transfer, const ss_footprint *footprint,
                       const ss_node_type *type, const ss_constants *k)
{
    terms t = {.k = k,
               .f = footprint,
               .bytes = transfer->bytes,
               .volume = ss_volume_of(transfer, footprint->ranks),
               .is_multi_node = footprint->nodes > 1};
    set_latencies(&t, transfer->algorithm,
                  transfer->algorithm == SS_DIRECT ? SS_LL : transfer->protocol);
    set_rates(&t, transfer->protocol, type);
    ss_price price = price_of(&t, transfer);
    price.waits = waits_of(transfer, footprint, k);
    return price;
}
