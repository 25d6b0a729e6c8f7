/* Rails and tiers: the links that a message crosses, and the bytes on each. */
#include "links.h"
#include "textbook.h"

/* Nodes of 4 GPUs, each with a 100 GB/s switch port, a 32 GB/s PCIe port and a 10 GB/s NIC. */
#define NODES(gpus, network)                                                                  \
    "'platform': {'gpu': 'h100', 'gpus_per_node': 4, 'intra_bandwidth': 100e9, "              \
    "'host_bandwidth': 32e9, 'nics_per_node': 4, 'nic_bandwidth': 10e9, " network "}, " IDEAL \
    "'gpus': " #gpus ", 'collective': {'op': 'all_to_all', 'bytes': 32e9}, "
#define RAILS "'network': 'rail'"

/* 2 nodes to a leaf at 2:1, and 4 to a switch of the tier at 4:1. */
#define LEVELS \
    ", 'nodes_per_leaf': 2, 'oversubscription': 2, 'tiers': [{'nodes': 4, 'oversubscription': 4}]"
#define TIERS "'network': 'fat_tree'" LEVELS

TEST(a_route_climbs_until_both_nodes_are_under_one_switch)
{
    const ss_plan *plan = plan_of(NODES(32, TIERS));
    CHECK_TEXT(route_of(plan, 0, 4), "gpu0-pcie-out 32, nic0-out 10, nic4-in 10, gpu4-pcie-in 32");
    CHECK_TEXT(route_of(plan, 0, 8), "gpu0-pcie-out 32, nic0-out 10, leaf0-uplink-out 40, "
                                     "leaf1-uplink-in 40, nic8-in 10, gpu8-pcie-in 32");
    /* A switch of the tier has two leaves of 40 GB/s under it, and a quarter of that above. */
    CHECK_TEXT(route_of(plan, 8, 31),
               "gpu8-pcie-out 32, nic8-out 10, leaf1-uplink-out 40, tier0-switch0-uplink-out 20, "
               "tier0-switch1-uplink-in 20, leaf3-uplink-in 40, nic31-in 10, gpu31-pcie-in 32");
}

TEST(each_tier_carries_what_leaves_its_nodes)
{
    const ss_plan *plan = plan_of(NODES(32, TIERS));
    const ss_group all = {0, 1, 32};
    const ss_tracer *tracer = trace(plan, SS_PATTERN_ALL_TO_ALL, all);
    CHECK_SAME(load_on(tracer, "nic0-out"), 28 / 32.0);
    CHECK_SAME(load_on(tracer, "leaf2-uplink-in"), 8 * 24 / 32.0);
    CHECK_SAME(load_on(tracer, "tier0-switch1-uplink-out"), 16 * 16 / 32.0);
    CHECK_SAME(VALUE(simulate_plan(plan), TIME), 16 * 16 * 1e9 / 20e9);

    /* A ring leaves each switch once. */
    trace(plan, SS_PATTERN_RING, all);
    CHECK_SAME(load_on(tracer, "leaf2-uplink-in"), 1);
    CHECK_SAME(load_on(tracer, "tier0-switch1-uplink-out"), 1);
}

TEST(a_message_changes_rails_in_the_senders_node)
{
    const ss_plan *plan = plan_of(NODES(32, RAILS LEVELS));
    CHECK_TEXT(route_of(plan, 1, 5), "gpu1-pcie-out 32, nic1-out 10, nic5-in 10, gpu5-pcie-in 32");
    CHECK_TEXT(route_of(plan, 1, 19),
               "gpu1-nvlink-out 100, gpu3-nvlink-in 100, gpu3-pcie-out 32, nic3-out 10, "
               "rail3-leaf0-uplink-out 10, rail3-tier0-switch0-uplink-out 5, "
               "rail3-tier0-switch1-uplink-in 5, rail3-leaf2-uplink-in 10, nic19-in 10, "
               "gpu19-pcie-in 32");
}

TEST(a_node_with_fewer_nics_is_on_the_first_rails)
{
    const ss_plan *plan =
        plan_of(NODES(8, RAILS ", 'nodes': [{'count': 1}, {'nics_per_node': 2}]"));
    /* GPUs 4 and 5 are on rail 0, and 6 and 7 on rail 1. */
    CHECK_TEXT(route_of(plan, 1, 7), "gpu1-pcie-out 32, nic1-out 10, nic5-in 10, gpu7-pcie-in 32");
    CHECK_TEXT(route_of(plan, 5, 3),
               "gpu5-nvlink-out 100, gpu7-nvlink-in 100, gpu7-pcie-out 32, nic5-out 10, "
               "nic1-in 10, gpu1-pcie-in 32, gpu1-nvlink-out 100, gpu3-nvlink-in 100");
}

TEST(an_all_to_all_on_rails_also_loads_the_nodes_links)
{
    const ss_plan *plan = plan_of(NODES(32, RAILS LEVELS));
    const ss_tracer *tracer = trace(plan, SS_PATTERN_ALL_TO_ALL, (ss_group){0, 1, 32});
    /* To its 3 neighbours, and through them to the 3 GPUs on other rails in each of 7 nodes. */
    CHECK_SAME(load_on(tracer, "gpu0-nvlink-out"), (3 + 3 * 7) / 32.0);
    CHECK_SAME(load_on(tracer, "nic0-out"), 4 * 7 / 32.0);
    CHECK_SAME(load_on(tracer, "rail2-leaf0-uplink-out"), 8 * 6 / 32.0);
    CHECK_SAME(load_on(tracer, "rail2-tier0-switch0-uplink-in"), 16 * 4 / 32.0);
    results run = simulate_plan(plan);
    CHECK_SAME(VALUE(run, INTRA_NODE), 32 * 24e9);
    CHECK_SAME(VALUE(run, INTER_NODE), 32 * 28e9);
    CHECK_SAME(VALUE(run, TIME), 16 * 4 * 1e9 / 5e9);
}

TEST(rings_and_trees_stay_on_their_rails)
{
    const ss_plan *plan = plan_of(NODES(16, RAILS));
    const ss_tracer *tracer = trace(plan, SS_PATTERN_RING, (ss_group){0, 1, 16});
    CHECK_SAME(load_on(tracer, "nic5-out"), 0.25);
    CHECK_SAME(load_on(tracer, "gpu5-nvlink-out"), 0.75);
    trace(plan, SS_PATTERN_TREE, (ss_group){0, 1, 16});
    CHECK_SAME(tracer->footprint.intra_node_bytes, 4 * 2 * 3); /* down and up each node's chain */

    /* GPUs 2 and 3 are on other rails than 4 and 5, so all that crosses passes a gate. */
    trace(plan, SS_PATTERN_RING, (ss_group){2, 1, 4});
    CHECK_SAME(load_on(tracer, "nic0-out"), 0.5);
    CHECK_SAME(load_on(tracer, "gpu2-nvlink-out"), 0.5 + 0.5);
}

TEST(a_slow_nic_slows_its_rail)
{
    const ss_plan *plan = plan_of(NODES(8, RAILS) "'slow': [{'nic': 2, 'factor': 0.5}]");
    CHECK_TEXT(route_of(plan, 2, 6), "gpu2-pcie-out 32, nic2-out 5, nic6-in 10, gpu6-pcie-in 32");
    CHECK_TEXT(route_of(plan, 6, 2), "gpu6-pcie-out 32, nic6-out 10, nic2-in 5, gpu2-pcie-in 32");
    CHECK_TEXT(route_of(plan, 0, 4), "gpu0-pcie-out 32, nic0-out 10, nic4-in 10, gpu4-pcie-in 32");
}

TEST(nodes_without_ranks_still_size_their_leafs_uplink)
{
    const ss_plan *plan = plan_of(NODES(12, "'network': 'fat_tree', 'nodes_per_leaf': 2, 'nodes': "
                                            "[{'count': 3}, {'nics_per_node': 1}]"));
    CHECK_TEXT(route_of(plan, 0, 8), "gpu0-pcie-out 32, nic0-out 10, leaf0-uplink-out 80, "
                                     "leaf1-uplink-in 50, nic8-in 10, gpu8-pcie-in 32");
}
