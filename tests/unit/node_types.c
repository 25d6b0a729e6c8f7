/* Clusters of unequal nodes, built through the structs. */
#include "links.h"
#include "platform/xml/export.h"
#include "textbook.h"
#include "workload/table.h"

#include <math.h>

#define NODE(gpu, rest) "'platform': {'gpu': '" gpu "', 'intra_latency': 0, " rest "}, "
#define BIG                                                                                        \
    NODE("h100",                                                                                   \
         "'gpus_per_node': 4, 'intra_bandwidth': 100e9, 'nics_per_node': 4, "                      \
         "'nic_bandwidth': 10e9, 'nic_latency': 2e-6, 'host_bandwidth': 32e9, 'gpu_flops': 2e12, " \
         "'gpu_memory_bandwidth': 1e21")
#define SMALL                                                                                     \
    NODE("a100-80gb",                                                                             \
         "'gpus_per_node': 2, 'intra': 'pcie', 'host_bandwidth': 20e9, 'nics_per_node': 1, "      \
         "'nic_bandwidth': 5e9, 'nic_latency': 6e-6, 'gpu_flops': 1e12, 'gpu_memory_bandwidth': " \
         "1e21")
#define QUAD(gpu, rest) \
    NODE(gpu, "'gpus_per_node': 4, 'nics_per_node': 4, 'nic_bandwidth': 10e9, " rest)

#define GATHER "'comm': {'model': 'ideal'}, 'collective': {'op': 'all_gather', 'bytes': 12e9}, "

#define NETWORK(...)                                    \
    {                                                   \
        .fabric = "infiniband", .topology = __VA_ARGS__ \
    }

static const ss_network one_switch = NETWORK(SS_SWITCH, .oversubscription = 1);
static const ss_network fat_tree = NETWORK(SS_FAT_TREE, .nodes_per_leaf = 3, .oversubscription = 2);
static const ss_network ring = NETWORK(SS_NODE_RING, .oversubscription = 1);
static const ss_network rails = NETWORK(SS_RAIL, .nodes_per_leaf = 3, .oversubscription = 2);

/* Two nodes of each of two descriptions. */
static ss_plan *prepare(const char *first, const char *second, ss_network network, const char *job)
{
    ss_machine machine = {SS_NEW(pool, ss_node_type, 2), 2, network, 0}, one;
    for (int i = 0; i < 2; i++) {
        REQUIRE_OK(
            ss_machine_read(&one, scenario_of(TEXT("%s%s", i == 0 ? first : second, job)), &error));
        machine.types[i] = one.types[0];
        machine.types[i].count = 2;
    }
    ss_plan *plan = SS_NEW(pool, ss_plan, 1);
    REQUIRE_OK(ss_point_prepare_on(plan, scenario_of(TEXT("%s%s", first, job)), machine, NULL,
                                   SS_NO_BOOST, &error));
    return plan;
}

/* Ranks 0-3 and 4-7 are on big nodes, 8-9 and 10-11 on small ones. NICs 8 and 9 are the latter's.
 */
static ss_plan *mixed(ss_network network, const char *job)
{
    ss_plan *plan = prepare(BIG, SMALL, network, job);
    REQUIRE_OK(ss_plan_build(plan, &error));
    return plan;
}

static const ss_group all = {0, 1, 12};

TEST(ranks_fill_unequal_nodes_in_order)
{
    const ss_cluster *cluster = mixed(one_switch, GATHER)->cluster;
    CHECK_EQUAL(cluster->ranks, 12);
    for (int rank = 0; rank < 12; rank++) {
        CHECK_EQUAL(ss_cluster_node(cluster, rank), "000011112233"[rank] - '0');
        CHECK_EQUAL(ss_cluster_gpu_type(cluster, rank), rank >= 8);
    }
    CHECK_EQUAL(ss_cluster_node_end(cluster, 8), 10);
    CHECK_EQUAL(cluster->most_ranks_per_node, 4);
    CHECK_EQUAL(cluster->common_ranks_per_node, 2);
    CHECK(!ss_cluster_has_like_groups(cluster, 1, 2));
    CHECK_EQUAL(mixed(one_switch, GATHER "'gpus': 8")->devices.count, 1);
    CHECK_EQUAL(prepare(BIG, BIG, one_switch, GATHER)->devices.count, 1);
    CHECK_TEXT(route_of(mixed(one_switch, GATHER "'ranks_per_node': 1"), 1, 3),
               "gpu4-pcie-out 32, nic4-out 10, nic9-in 5, gpu10-pcie-in 20");
}

TEST(each_node_has_the_wires_of_its_type)
{
    const ss_plan *plan = mixed(fat_tree, GATHER);
    CHECK_TEXT(route_of(plan, 5, 6), "gpu5-nvlink-out 100, gpu6-nvlink-in 100");
    CHECK_TEXT(route_of(plan, 11, 10), "gpu11-pcie-out 20, gpu10-pcie-in 20");
    /* The leaves have room for 40 + 40 + 5 and for 3 x 5 GB/s, and are oversubscribed twice. */
    CHECK_TEXT(route_of(plan, 7, 11), "gpu7-pcie-out 32, nic7-out 10, leaf0-uplink-out 42.5, "
                                      "leaf1-uplink-in 7.5, nic9-in 5, gpu11-pcie-in 20");
    CHECK_TEXT(route_of(mixed(ring, GATHER), 0, 9),
               "gpu0-pcie-out 32, nic0-out 10, cable0-node0-node1 40, cable1-node1-node2 5, "
               "nic8-in 5, gpu9-pcie-in 20");
}

TEST(a_gpu_reaches_host_memory_over_its_pcie_link)
{
    ss_cluster *cluster = mixed(one_switch, GATHER)->cluster;
    REQUIRE_OK(ss_cluster_host_route(cluster, 5, SS_OUT, &error));
    CHECK_TEXT(route_text(cluster), "gpu5-pcie-out 32");
    REQUIRE_OK(ss_cluster_host_route(cluster, 10, SS_IN, &error));
    int64_t from_host = cluster->route.items[0];
    REQUIRE_OK(ss_cluster_route(cluster, 11, 10, &error));
    CHECK_EQUAL(*SS_LAST(cluster->route), from_host);
}

TEST(rings_and_trees_cross_on_all_nics_of_each_node)
{
    const ss_plan *plan = mixed(one_switch, GATHER);
    const ss_tracer *tracer = trace(plan, SS_PATTERN_RING, all);
    CHECK_SAME(load_on(tracer, "nic5-out"), 0.25);
    CHECK_SAME(load_on(tracer, "gpu5-nvlink-out"), 0.75);
    CHECK_SAME(load_on(tracer, "nic8-in"), 1);
    CHECK_SAME(load_on(tracer, "gpu9-pcie-out"), 0.5 + 0.5); /* to its peer, and to the NIC */
    /* 11 of the 12 GB cross a small node's NIC, in 11 steps that each wait for two such NICs. */
    CHECK_SAME(VALUE(simulate_plan(plan), TIME), 11e9 / 5e9 + 11 * 6e-6);

    /* Node 2 has three neighbours in one tree and one in the other; node 0 has one in each. */
    trace(plan, SS_PATTERN_TREE, all);
    CHECK_SAME(load_on(tracer, "nic8-out"), 4 * 0.5);
    CHECK_SAME(load_on(tracer, "nic0-out"), 2 * 0.5 / 4);
}

TEST(each_matrix_has_its_own_rings)
{
    const ss_plan *plan = prepare(
        QUAD("h100", "'links': [['X', 'NV1', 'SYS', 'NV1'], ['NV1', 'X', 'NV1', 'SYS'], ['SYS', "
                     "'NV1', 'X', 'NV1'], ['NV1', 'SYS', 'NV1', 'X']], 'host_bandwidth': 1e9"),
        QUAD("h100", "'links': [['X', 'SYS', 'NV1', 'NV1'], ['SYS', 'X', 'NV1', 'NV1'], ['NV1', "
                     "'NV1', 'X', 'SYS'], ['NV1', 'NV1', 'SYS', 'X']], 'host_bandwidth': 1e9"),
        one_switch, GATHER);
    CHECK_SAME(load_on(trace(plan, SS_PATTERN_RING, (ss_group){0, 1, 4}), "nvlink-0-1"), 0.5);
    CHECK_SAME(load_on(trace(plan, SS_PATTERN_RING, (ss_group){8, 1, 4}), "nvlink-8-10"), 0.5);
}

static void check_against_all_pairs(const ss_plan *plan, ss_group group, const ss_shares *shares)
{
    ss_cluster *cluster = plan->cluster;
    double expected[200] = {0}, total = 0, latency_s = 0;
    for (int64_t i = 0; i < group.count; i++)
        total += shares->sent[i];
    for (int64_t pair = 0; pair < group.count * group.count; pair++) {
        int64_t i = pair / group.count, j = pair % group.count;
        if (i == j)
            continue;
        REQUIRE_OK(ss_cluster_route(cluster, ss_member(group, i), ss_member(group, j), &error));
        double route_s = 0;
        for (int64_t hop = 0; hop < cluster->route.count; hop++) {
            expected[cluster->route.items[hop]] += shares->sent[i] * shares->received[j] / total;
            route_s += cluster->links.items[cluster->route.items[hop]].latency_s;
        }
        latency_s = fmax(latency_s, route_s);
    }
    ss_tracer *tracer = &plan->comm->tracer;
    REQUIRE_OK(ss_trace(tracer, SS_PATTERN_ALL_TO_ALL, group, shares, &error));
    for (int64_t link = 0; link < cluster->links.count; link++)
        CHECK_WITHIN(link < tracer->loads.count ? tracer->loads.items[link] : 0, expected[link],
                     1e-9);
    CHECK_SAME(tracer->footprint.network_latency_s, latency_s);
}

TEST(an_all_to_all_loads_links_as_its_pairs_do)
{
    const ss_tracer *tracer = trace(mixed(fat_tree, GATHER), SS_PATTERN_ALL_TO_ALL, all);
    CHECK_SAME(load_on(tracer, "nic0-out"), 8 / 12.0);
    CHECK_SAME(load_on(tracer, "nic8-out"), 2 * 10 / 12.0);
    CHECK_SAME(load_on(tracer, "leaf1-uplink-in"), 10 * 2 / 12.0);

    /* The first 3 have equal sums too. */
    static const double sent[] = {1, 2, 3, 0, 5, 1, 1, 4, 2, 7, 1, 3},
                        received[] = {4, 0, 2, 3, 1, 1, 6, 2, 2, 0, 5, 4};
    const ss_network networks[] = {one_switch, fat_tree, ring, rails};
    for (int i = 0; i < SS_COUNT(networks); i++) {
        const ss_plan *plan =
            mixed(networks[i], GATHER "'slow': [{'link': [1, 11], 'factor': 0.5}]");
        check_against_all_pairs(plan, all, &(ss_shares){.sent = sent, .received = received});
        check_against_all_pairs(plan, (ss_group){1, 5, 3},
                                &(ss_shares){.sent = sent, .received = received});
    }
}

static ss_algorithm algorithm_of(const ss_plan *plan, ss_group group)
{
    ss_transfer transfer = {.op = SS_ALL_REDUCE, .bytes = 1e9};
    REQUIRE_OK(ss_comm_choose(plan->comm, &transfer, group, &error));
    return transfer.algorithm;
}

TEST(nvls_needs_every_member_to_have_it)
{
    const ss_plan *plan = prepare(QUAD("a100-80gb", "'intra': 'nvswitch'"), BIG, one_switch,
                                  GATHER "'comm.algorithm': 'nvls_tree'");
    CHECK_EQUAL(algorithm_of(plan, (ss_group){8, 1, 8}), SS_NVLS_TREE);
    CHECK_EQUAL(algorithm_of(plan, (ss_group){0, 1, 8}), SS_RING);
    CHECK_EQUAL(algorithm_of(plan, (ss_group){4, 1, 8}), SS_RING);
}

static double wire_s_of(const ss_plan *plan, ss_group group)
{
    ss_price price;
    REQUIRE_OK(ss_comm_typical(&price, plan->comm,
                               &(ss_transfer){.op = SS_ALL_GATHER, .bytes = 2e9}, group, &error));
    return price.wire_s;
}

TEST(a_group_pays_the_price_of_its_worst_member)
{
    use_constants("'shared_nic_factor': 0.5"); /* only the small nodes share a NIC */
    const ss_plan *plan =
        mixed(one_switch, GATHER "'comm.model': 'nccl', 'comm.algorithm': 'ring'");
    CHECK_SAME(wire_s_of(plan, (ss_group){3, 1, 2}), 1e9 / 10e9);
    CHECK_SAME(wire_s_of(plan, (ss_group){7, 1, 2}), 1e9 / 5e9 / 0.5);
    CHECK_SAME(wire_s_of(plan, (ss_group){10, 1, 2}), 1e9 / 20e9);
}

TEST(slow_parts_are_numbered_through_the_types)
{
    const ss_plan *plan = mixed(
        one_switch, GATHER "'slow': [{'nic': 9, 'factor': 0.5}, {'link': [8, 9], 'factor': 0.25}]");
    CHECK_TEXT(route_of(plan, 8, 10),
               "gpu8-pcie-out 20, nic8-out 5, nic9-in 2.5, gpu10-pcie-in 20");
    CHECK_TEXT(route_of(plan, 9, 8), "gpu9-pcie-out 20, gpu8-pcie-in 20, link 9-8 5");
}

TEST(each_gpu_has_its_own_rates_and_constants)
{
    const char *job = "'comm.model': 'ideal', 'forward_only': true, 'train.dp': 'ddp', 'model': "
                      "{'type': 'tensors', 'units': [{'params': [[1]], 'flops': 1e12}]}, ";
    const ss_plan *plan = mixed(one_switch, job),
                  *alone = plan_of(TEXT(SMALL "'platform.fabric': 'infiniband', %s", job));
    const double *own = (const double *)ss_device_of_rank(plan, 8)->k,
                 *expected = (const double *)alone->k;
    int differences = 0;
    for (size_t i = 0; i < sizeof(ss_constants) / sizeof(double); i++) {
        CHECK_EQUAL(own[i], expected[i]);
        differences += own[i] != ((const double *)plan->k)[i];
    }
    CHECK(differences > 0);

    use_constants("");
    results run = simulate_plan(mixed(one_switch, job));
    CHECK_SAME(run.compute_s[7], 0.5);
    CHECK_SAME(run.compute_s[8], 1);
}

TEST(folding_changes_nothing_on_unequal_nodes)
{
    static const char *const jobs[] = {"'n_shards': 2", "'n_shards': 3",
                                       "'tp': 2, 'pp': 2, 'train.grad_accum': 2",
                                       "'n_shards': 4, 'slow': [{'nic': 8, 'factor': 0.5}]"};
    const ss_network networks[] = {one_switch, fat_tree, ring, rails};
    for (int i = 0; i < SS_COUNT(jobs); i++) {
        const ss_plan *plan = mixed(networks[i], TEXT(LLAMA "%s", jobs[i]));
        results folded = simulate_plan(plan), unfolded = simulate_plan_unfolded(plan);
        REQUIRE_OK(folded.status);
        REQUIRE_OK(unfolded.status);
        CHECK_SAME(VALUE(folded, TIME), VALUE(unfolded, TIME));
        for (int rank = 0; rank < 12; rank++)
            CHECK_SAME(folded.compute_s[rank], unfolded.compute_s[rank]);
    }
}

TEST(the_xml_has_each_nodes_hosts_and_routes)
{
    const ss_plan *plan = mixed(fat_tree, GATHER);
    ss_buffer xml = ss_buffer_new(pool);
    REQUIRE_OK(ss_platform_xml(&xml, plan->cluster, plan->scenario, &error));
    ss_plan loaded;
    const char *members = TEXT("'platform': '%s', " GATHER, temporary_file(".xml", xml.bytes));
    REQUIRE_OK(ss_point_prepare(&loaded, scenario_of(members), SS_NO_BOOST, &error));
    CHECK_EQUAL(loaded.cluster->ranks, 12);
    CHECK_SAME(ss_device_of_rank(&loaded, 8)->gpu->flops_per_s, 1e12);
    CHECK_EQUAL(ss_cluster_node(loaded.cluster, 10), 3);
    CHECK_TEXT(route_of(&loaded, 11, 10), "gpu11-pcie-out 20, gpu10-pcie-in 20");
    CHECK_TEXT(route_of(&loaded, 7, 11), route_of(plan, 7, 11));
}
