/* Each term of the NCCL model alone: with all other constants at textbook values. */
#include "textbook.h"

#include <math.h>

typedef struct {
    const char *constants, *members;
    double time_s;
} term;

#define OP(name) "'collective.op': '" name "', "
#define USING(algorithm, protocol) \
    "'comm.algorithm': '" algorithm "', 'comm.protocol': '" protocol "', "
#define RING OP("all_reduce") USING("ring", "simple")
#define TREE OP("all_reduce") USING("tree", "simple")
#define NODE "'gpus': 8"
#define NODES "'gpus': 32"
#define SPARSE_NODES "'gpus': 4, 'ranks_per_node': 1"

static double collective_s(const char *members, double bytes)
{
    return time_of(
        TEXT(COMPUTE_BOUND "'comm.model': 'nccl', 'collective.bytes': %.0f, %s", bytes, members));
}

static void check_terms(const term *terms, int count, double bytes)
{
    for (int i = 0; i < count; i++) {
        use_constants(terms[i].constants);
        double time_s = collective_s(terms[i].members, bytes);
        in_case("%s with %s", terms[i].members, terms[i].constants);
        CHECK_SAME(time_s, terms[i].time_s);
    }
}

TEST(an_empty_collective_pays_a_launch_and_its_hops)
{
    const char *launches =
        "'latency_scale': 2, 'launch_s': 1, 'launch_ll128_s': 10, 'launch_simple_s': 20";
    const char *hops = "'hop_ll_s': 1, 'hop_ll128_s': 2, 'hop_simple_s': 3, 'network_hop_s': 100, "
                       "'network_simple_s': 50, 'broadcast_hop_factor': 0.25";
    const char *peers = "'p2p_launch_s': 1, 'p2p_local_peer_s': 2, 'network_hop_s': 100, "
                        "'p2p_remote_peer': 0.5";
    const term terms[] = {
        {launches, OP("all_reduce") USING("ring", "ll") NODE, 2},
        {launches, OP("all_reduce") USING("ring", "ll128") NODE, 2 + 10},
        {launches, RING NODE, 2 + 20},
        {hops, OP("all_gather") USING("ring", "ll") NODE, 7},
        {hops, OP("all_gather") USING("ring", "ll128") NODE, 7 * 2},
        {hops, RING NODE, 2 * 7 * 3},
        {hops, OP("broadcast") USING("ring", "simple") NODE, 7 * 3 * 0.25},
        {hops, RING NODES, 2 * (28 * 3 + 3 * 150)},
        {hops, TREE NODES, 2 * (7 * 3 + 2 * 150)},
        {hops, OP("all_gather") "'comm.algorithm': 'pat', " SPARSE_NODES, 2 * 150},
        {"'network_simple_s': 50, 'ring_protocol_factor': 0.2", RING NODES, 2 * 3 * 10},
        {"'network_simple_s': 50, 'ring_protocol_factor': 0.2", TREE NODES, 2 * 2 * 50},

        {"'network_hop_s': 1, 'network_growth': 0.25", RING "'gpus': 64",
         2 * 7 * (1 + 0.25 * 2 * 2)},
        {"'nvls_launch_s': 3, 'network_hop_s': 100, 'nvls_hop_factor': 1.5",
         OP("all_reduce") "'comm.algorithm': 'nvls_tree', " NODES, 3 + 1.5 * 2 * 100},
        {"", RING NODES ", 'platform.intra_latency': 0.001, 'platform.nic_latency': 0.1",
         2 * (28 * 0.001 + 3 * 0.1)},
        {"'network_hop_s': 1, 'tree_hop_factor': 0.75", TREE NODES, 2 * 2 * 0.75},
        {"'pat_rank_s': 3", OP("all_gather") "'comm.algorithm': 'pat', " SPARSE_NODES, 4 * 3},
        {"'hop_simple_s': 1, 'pcie_hop_factor': 1.5", RING NODE ", 'platform.intra': 'pcie'",
         2 * 7 * 1.5},
        {peers, OP("all_to_all") NODE, 1 + 7 * 2},
        {peers, OP("all_to_all") NODES, 1 + 7 * 2 + 100 * (1 + 0.5 * 24)},
        {peers, OP("sendrecv") SPARSE_NODES, 1 + 100}};
    check_terms(terms, SS_COUNT(terms), 0);
}

TEST(every_step_across_nodes_waits_behind_other_jobs)
{
#define BUSY ", 'platform.network_wait': 0.01"
    double wait_s = 0.01 * (1 - exp(-3.0 / 8)); /* on 4 nodes */
    const term terms[] = {
        {"", RING NODE BUSY, 0},
        {"", RING NODES BUSY, 2 * 31 * wait_s},
        {"'network_wait_s': 0.01", RING NODES, 2 * 31 * wait_s},
        {"'network_wait_s': 0.01", RING NODES ", 'platform.network_wait': 0", 0},
        {"'ll_wait_share': 0.3", OP("all_gather") USING("ring", "ll") NODES BUSY,
         31 * 0.3 * wait_s},
        {"", OP("broadcast") NODES BUSY, 3 * wait_s},
        {"", TREE NODES BUSY, 2 * 2 * wait_s},
        {"", OP("all_gather") "'comm.algorithm': 'pat', " SPARSE_NODES BUSY, 2 * wait_s},
        {"", OP("all_to_all") NODES BUSY, wait_s},
        /* NCCL cannot see the wait, and keeps the ring although PAT would now be faster. */
        {"'pat_rank_s': 1e-6", OP("all_gather") SPARSE_NODES BUSY, 3 * wait_s},
        {"'pat_rank_s': 1e-6, 'expected_wait_s': 1e-4", OP("all_gather") SPARSE_NODES BUSY,
         4e-6 + 2 * wait_s}};
    check_terms(terms, SS_COUNT(terms), 0);
    CHECK_SAME(time_of(COMPUTE_BOUND "'collective.bytes': 0, " OP("all_gather") NODES BUSY), 0);
}

TEST(a_large_collective_runs_at_a_share_of_its_busiest_link)
{
    double link_s = GIB / LINK_BYTES_PER_S, nic_s = GIB / NIC_BYTES_PER_S;
    double ring_s = 2 * 7.0 / 8 * link_s, sparse_ring_s = 2 * 3.0 / 4 * nic_s;
    const term terms[] = {
        {"'nvswitch_efficiency': 0.8", RING NODE, ring_s / 0.8},
        {"'ll_efficiency': 0.5", OP("all_reduce") USING("ring", "ll") NODE, ring_s / 0.5},
        {"'ll128_efficiency': 0.9", OP("all_reduce") USING("ring", "ll128") NODE, ring_s / 0.9},
        {"'local_copy_all_reduce': 0.5", RING NODE, ring_s + 0.5 * link_s / 8},
        {"'local_copy': 0.5", OP("all_gather") NODE, (7 + 0.5) / 8 * link_s},
        {"'launch_s': 0.01, 'ramp': 0.5", RING NODE, 0.01 + ring_s + 0.5 * sqrt(0.01 * ring_s)},
        {"'nic_efficiency': 0.8", RING SPARSE_NODES, sparse_ring_s / 0.8},
        {"'ll_network_efficiency': 0.1", OP("all_reduce") USING("ring", "ll") SPARSE_NODES,
         sparse_ring_s / 0.1},
        {"'launch_s': 0.01, 'network_ramp': 0.5", RING SPARSE_NODES,
         0.01 + sparse_ring_s + 0.5 * sqrt(0.01 * sparse_ring_s)},
        {"'shared_nic_factor': 0.8", RING NODES ", 'platform.nics_per_node': 2",
         2 * 31.0 / 32 * nic_s / 2 / 0.8},
        /* Of 8 rings, each GPU passes 7 on inside its node. */
        {"'multi_node_link_factor': 0.5", RING NODES, 2 * 31.0 / 32 * 7 / 8 * link_s / 0.5},
        {"'tree_nic_factor': 0.8", TREE "'gpus': 16, 'ranks_per_node': 1", 2 * nic_s / 0.8},
        {"'nvls_efficiency': 0.75", OP("all_reduce") "'comm.algorithm': 'nvls', " NODE,
         (1 + 1.0 / 8) * link_s / 0.75},
        {"'pat_efficiency': 0.5", OP("all_gather") "'comm.algorithm': 'pat', " SPARSE_NODES,
         3.0 / 4 * nic_s / 0.5},
        {"'all_to_all_link_efficiency': 0.8", OP("all_to_all") NODE, 7.0 / 8 * link_s / 0.8},
        {"'all_to_all_nic_efficiency': 0.8", OP("all_to_all") NODES, 24.0 / 32 * nic_s / 0.8},
        {"'local_copy': 0.5", OP("all_to_all") NODE, (7 + 0.5) / 8 * link_s},
        {"'p2p_launch_s': 0.01, 'all_to_all_ramp': 2", OP("all_to_all") NODE,
         0.01 + ring_s / 2 + 2 * sqrt(0.01 * ring_s / 2)},
        {"'launch_s': 0.01, 'tree_ramp': 2", TREE "'gpus': 2, 'ranks_per_node': 1",
         0.01 + nic_s + 2 * sqrt(0.01 * nic_s)},
        {"'send_link_efficiency': 0.8", OP("sendrecv") NODE, link_s / 0.8},
        {"'send_channel_bytes_per_s': 1e9", OP("sendrecv") NODE, 0x1p26 / 1e9},
        {"'send_nic_efficiency': 0.5", OP("sendrecv") SPARSE_NODES, nic_s / 0.5},
        {"'send_nic_efficiency': 0.5", OP("sendrecv") NODES, nic_s / 0.5}};
    check_terms(terms, SS_COUNT(terms), GIB);
}

TEST(traffic_to_a_nic_crosses_pcie)
{
#define NARROW ", 'platform.host_bandwidth': '4GBps'"
    double ring_bytes = 2 * 3.0 / 4 * GIB;
    const term terms[] = {
        {"", RING SPARSE_NODES NARROW, ring_bytes / 4e9},
        {"'pcie_nic_efficiency': 0.8, 'pcie_efficiency': 0.1", RING SPARSE_NODES NARROW,
         ring_bytes / 3.2e9},
        {"", OP("all_to_all") NODES NARROW, 24.0 / 32 * GIB / 4e9},
        /* The port is not the NIC, so a NIC at 5 GB/s still holds nothing up, and one at 2 does. */
        {"", RING SPARSE_NODES NARROW ", 'slow': [{'nic': 8, 'factor': 0.5}]", ring_bytes / 4e9},
        {"", RING SPARSE_NODES NARROW ", 'slow': [{'nic': 8, 'factor': 0.2}]", ring_bytes / 2e9},
        /* NVLink still joins the GPUs of a node, so LL128 is allowed and no hop is PCIe's. */
        {"'hop_ll128_s': 1, 'pcie_hop_factor': 2",
         OP("all_gather") USING("ring", "ll128") NODES NARROW, 28 + 31.0 / 32 * GIB / 8 / 4e9},
        {"", RING SPARSE_NODES NARROW ", 'platform.gpu': 'mi250x'", ring_bytes / NIC_BYTES_PER_S}};
    check_terms(terms, SS_COUNT(terms), GIB);
}

TEST(a_host_serves_only_so_many_pcie_ports)
{
#define PCIE_GATHER OP("all_gather") "'platform.intra': 'pcie', "
    const term terms[] = {
        {"'pcie_host_ports': 5", PCIE_GATHER "'gpus': 4", ring_pass_s(4, GIB, LINK_BYTES_PER_S)},
        {"'pcie_host_ports': 5", PCIE_GATHER "'gpus': 6",
         ring_pass_s(6, GIB, LINK_BYTES_PER_S * 5 / 6)},
        {"'pcie_host_ports': 5", PCIE_GATHER NODE, ring_pass_s(8, GIB, LINK_BYTES_PER_S * 5 / 8)}};
    check_terms(terms, SS_COUNT(terms), GIB);
}

TEST(sockets_limit_each_nic_to_what_the_cpu_moves)
{
    const char *sockets = "'socket_bytes_per_s': 3e9";
    double ring_bytes = 2 * 3.0 / 4 * GIB;
    const term terms[] = {
        {sockets, RING SPARSE_NODES, ring_bytes / 3e9},
        {sockets, RING SPARSE_NODES ", 'platform.nic_bandwidth': '2GBps'", ring_bytes / 2e9},
        {sockets, RING SPARSE_NODES ", 'platform.nics_per_node': 16", ring_bytes / 6e9},
        {sockets, RING SPARSE_NODES ", 'slow': [{'nic': 8, 'factor': 0.5}]", ring_bytes / 1.5e9},
        {sockets, OP("all_to_all") NODES ", 'platform.nics_per_node': 2",
         4 * 24.0 / 32 * GIB / 3e9},
        {sockets,
         RING SPARSE_NODES ", 'platform.fabric': 'ethernet', 'platform.calibration': {'version': "
                           "1, 'network_rate': 0.5}",
         ring_bytes / 5e9},
        {sockets,
         RING SPARSE_NODES ", 'platform.fabric': 'ethernet', 'platform.calibration': {'version': "
                           "2, 'network_rate': 0.5}",
         ring_bytes / 1.5e9}};
    check_terms(terms, SS_COUNT(terms), GIB);
}

TEST(each_kind_of_link_has_its_own_efficiency)
{
    const struct {
        const char *constant, *members;
    } links[] = {
        {"mesh_efficiency", RING NODE ", 'platform.intra': 'mesh'"},
        {"matrix_efficiency",
         RING "'platform.links': [['X', 'NV2', 'NV1'], ['NV2', 'X', 'NV1'], ['NV1', 'NV1', 'X']]"},
        {"pcie_efficiency", RING NODE ", 'platform.intra': 'pcie'"},
        {"tree_link_factor", TREE NODE}};
    for (int i = 0; i < SS_COUNT(links); i++) {
        use_constants("");
        double full_rate_s = collective_s(links[i].members, GIB);
        check_terms(
            &(term){TEXT("'%s': 0.5", links[i].constant), links[i].members, 2 * full_rate_s}, 1,
            GIB);
    }
}

TEST(the_cheapest_protocol_is_chosen)
{
    const char *constants = "'hop_ll128_s': 0.001, 'hop_simple_s': 0.001, 'll_efficiency': 0.5";
    const char *members = OP("all_gather") NODE;
    double small_s = ring_pass_s(8, 1e6, LINK_BYTES_PER_S), large_s = 1e4 * small_s;
    check_terms(&(term){constants, members, small_s / 0.5}, 1, 1e6);
    check_terms(&(term){constants, members, 7 * 0.001 + large_s}, 1, 1e10);
}

TEST(only_what_the_hardware_offers_is_chosen)
{
    const char *constants =
        "'hop_ll_s': 5, 'hop_ll128_s': 1, 'hop_simple_s': 3, 'nvls_launch_s': 0.5";
    const term terms[] = {
        {constants, OP("all_reduce") NODE, 0.5},
        {constants, OP("all_reduce") "'gpus': 2", 2 * 1}, /* too few for NVLS */
        {constants, OP("all_reduce") NODE ", 'platform.intra': 'pcie'", 2 * 7 * 3}}; /* nor LL128 */
    check_terms(terms, SS_COUNT(terms), 0);
}

TEST(rings_use_every_link_of_a_mesh_and_a_slow_path_holds_up_an_all_to_all)
{
    const term terms[] = {
        {"", RING NODE ", 'platform.intra': 'mesh'", 2 * ring_pass_s(8, GIB, LINK_BYTES_PER_S)},
        {"", OP("all_to_all") SPARSE_NODES ", 'slow': [{'link': [0, 2], 'factor': 0.1}]",
         GIB / 4 / (0.1 * NIC_BYTES_PER_S)}};
    check_terms(terms, SS_COUNT(terms), GIB);
}

TEST(ideal_trees_and_chains_pay_the_latency_of_their_depth)
{
    const char *start = COMPUTE_BOUND "'collective.bytes': 0, 'platform.intra_latency': 0.001, "
                                      "'platform.nic_latency': 0.1, ";
    CHECK_SAME(time_of(TEXT("%s" OP("all_reduce") "'comm.algorithm': 'tree', " NODES, start)),
               2 * (7 * 0.001 + 2 * 0.1));
    CHECK_SAME(time_of(TEXT("%s" OP("all_reduce") "'comm.algorithm': 'nvls_tree', " NODES, start)),
               2 * (0.001 + 2 * 0.1));
    CHECK_SAME(time_of(TEXT("%s" OP("broadcast") NODES, start)), 28 * 0.001 + 3 * 0.1);
    CHECK_SAME(time_of(TEXT("%s" OP("all_gather") "'comm.algorithm': 'pat', " SPARSE_NODES, start)),
               2 * 0.1);
}
