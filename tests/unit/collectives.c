/* Collectives against their textbook formulas, and against a ring run message by message. */
#include "scenarios.h"

#include "base/child.h"
#include "sim/simgrid/engine.h"

#include <math.h>
#include <simgrid/actor.h>
#include <simgrid/comm.h>
#include <simgrid/engine.h>
#include <simgrid/host.h>
#include <simgrid/mailbox.h>

#define SWITCH_RATE 50e9
#define ON_SWITCH "'platform': {'gpu': 'h100', 'gpus_per_node': 16, 'intra_bandwidth': '50GBps'}, "
#define BIG_ALL_REDUCE "'collective': {'op': 'all_reduce', 'bytes': '1GiB'}, "

/* Nodes of 8 with one NIC of 12.5 GB/s, and links inside that cost next to nothing. */
#define NIC_RATE 12.5e9
#define ONE_NIC                                                                                  \
    "'platform': {'gpu': 'h100', 'intra_bandwidth': 1e18, 'nics_per_node': 1, 'nic_bandwidth': " \
    "'100Gbps'}, "

static double ring_all_reduce_s(double ranks, double bytes_per_s)
{
    return 2 * (ranks - 1) / ranks * GIB / bytes_per_s;
}

TEST(ideal_collectives_equal_their_formulas)
{
    static const int sizes[] = {2, 3, 8, 13};
    for (int i = 0; i < SS_COUNT(sizes); i++) {
        double n = sizes[i], part = (n - 1) / n, latency_s = 1e-4;
        const struct {
            double steps, buffers;
        } formulas[SS_COLLECTIVE_COUNT] = {[SS_ALL_REDUCE] = {2 * (n - 1), 2 * part},
                                           [SS_ALL_GATHER] = {n - 1, part},
                                           [SS_REDUCE_SCATTER] = {n - 1, part},
                                           [SS_ALL_TO_ALL] = {1, part},
                                           [SS_BROADCAST] = {n - 1, 1},
                                           [SS_REDUCE] = {n - 1, 1},
                                           [SS_SENDRECV] = {1, 1}};
        for (int op = 0; op < SS_COLLECTIVE_COUNT; op++) {
            results run =
                simulate(TEXT(ON_SWITCH "'comm.model': 'ideal', 'platform.intra_latency': %g, "
                                        "'gpus': %d, 'collective': {'op': '%s', 'bytes': '1GiB'}",
                              latency_s, sizes[i], ss_collective_names[op]));
            double bytes = formulas[op].buffers * GIB,
                   time_s = formulas[op].steps * latency_s + bytes / SWITCH_RATE;
            CHECK_CLOSE(VALUE(run, TIME), time_s, 1e-6);
            CHECK_CLOSE(VALUE(run, ALGBW), GIB / time_s, 1e-6);
            CHECK_CLOSE(VALUE(run, BUSBW), bytes / time_s, 1e-6);
            CHECK_CLOSE(VALUE(run, INTRA_NODE),
                        bytes * (op == SS_BROADCAST || op == SS_REDUCE ? n - 1 : n), 1e-9);
            CHECK_EQUAL(VALUE(run, INTER_NODE), 0);
        }
    }
}

TEST(a_size_is_the_full_buffer)
{
    const char *start = IDEAL ON_SWITCH "'gpus': 8, " BIG_ALL_REDUCE;
    CHECK_WITHIN(time_of(start), 37.58e-3, 5e-6);
    CHECK_WITHIN(time_of(TEXT("%s'collective.op': 'all_gather'", start)), 18.79e-3, 5e-6);
    CHECK_WITHIN(time_of(TEXT("%s'collective.op': 'reduce_scatter'", start)), 18.79e-3, 5e-6);
}

TEST(one_slow_link_paces_a_ring_and_is_named)
{
    const char *start = IDEAL ON_SWITCH BIG_ALL_REDUCE "'gpus': 8, 'comm.ring': 'rank', ";
    for (int from = 0; from < 8; from++) {
        int to = (from + 1) % 8;
        double factor = 1.0 / (from + 2);
        results run = simulate(
            TEXT("%s'slow': [{'link': [%d, %d], 'factor': %.17g}]", start, to, from, factor));
        CHECK_CLOSE(VALUE(run, TIME), ring_all_reduce_s(8, factor * SWITCH_RATE), 1e-6);
        CHECK_TEXT(CELL(run, BOTTLENECK), TEXT("link %d-%d", from, to));
    }
    CHECK_CLOSE(time_of(TEXT("%s'slow': [{'link': [0, 4], 'factor': 0.1}]", start)),
                ring_all_reduce_s(8, SWITCH_RATE), 1e-6);
}

TEST(the_slowest_nic_paces_a_collective_and_is_named)
{
    results run =
        simulate(IDEAL ONE_NIC BIG_ALL_REDUCE
                 "'gpus': 32, 'platform.nics_per_node': 4, 'slow': [{'nic': 6, 'factor': 0.5}]");
    CHECK_CLOSE(VALUE(run, TIME), ring_all_reduce_s(32, 4 * 0.5 * NIC_RATE), 1e-6);
    CHECK_CONTAINS(CELL(run, BOTTLENECK), "nic6-");
}

TEST(a_tree_can_have_a_bus_bandwidth_above_the_wire)
{
    CHECK_WITHIN(time_of(IDEAL ONE_NIC BIG_ALL_REDUCE "'gpus': 16"), 161.06e-3, 5e-6);
    results tree = simulate(IDEAL ONE_NIC BIG_ALL_REDUCE "'gpus': 16, 'comm.algorithm': 'tree'");
    CHECK_CLOSE(VALUE(tree, TIME), GIB / NIC_RATE, 1e-6);
    CHECK(VALUE(tree, BUSBW) > 1.8 * NIC_RATE);
}

TEST(collectives_that_share_a_link_divide_its_rate)
{
    for (int groups = 1; groups <= 8; groups++)
        CHECK_CLOSE(
            time_of(TEXT(
                IDEAL ONE_NIC BIG_ALL_REDUCE
                "'collective.group': 'replica', 'n_shards': %d, 'ranks_per_node': %d, 'gpus': %d",
                groups, groups, 3 * groups)),
            groups * ring_all_reduce_s(3, NIC_RATE), 1e-6);
}

TEST(an_all_to_all_is_held_to_the_oversubscribed_uplink)
{
    /* A leaf's 16 ranks send half of their buffers through an uplink of 2 NICs / 4. */
    results run = simulate(
        IDEAL ONE_NIC
        "'gpus': 32, 'collective': {'op': 'all_to_all', 'bytes': '1GiB'}, 'platform.network': "
        "'fat_tree', 'platform.nodes_per_leaf': 2, 'platform.oversubscription': 4");
    CHECK_CLOSE(VALUE(run, TIME), 8 * GIB / (NIC_RATE / 2), 1e-6);
    CHECK_CLOSE(VALUE(run, INTER_NODE), 24 * GIB, 1e-9);
    CHECK_CONTAINS(CELL(run, BOTTLENECK), "uplink");
}

TEST(one_gpu_sends_nothing_and_has_no_bandwidth)
{
    for (int op = 0; op < SS_COLLECTIVE_COUNT; op++) {
        results run = simulate(TEXT(ON_SWITCH BIG_ALL_REDUCE "'gpus': 1, 'collective.op': '%s'",
                                    ss_collective_names[op]));
        CHECK_EQUAL(VALUE(run, TIME), 0);
        CHECK_EQUAL(VALUE(run, COMM), 0);
        CHECK_EQUAL(VALUE(run, PERF_KL), 0);
        CHECK(isnan(VALUE(run, ALGBW)) && isnan(VALUE(run, BUSBW)));
    }
}

static results on_nvlinks(const char *platform, int gpus, const char *ring)
{
    return simulate(TEXT(IDEAL BIG_ALL_REDUCE "'platform': '%s', 'gpus': %d, 'comm.ring': %s",
                         platform, gpus, ring));
}

TEST(a_ring_runs_at_its_narrowest_hop)
{
    static const double nvlink = 25e9, pcie = 16e9;
    const struct {
        const char *platform, *ring;
        int gpus;
        double bytes_per_s;
    } rings[] = {{"dgx1-v100", "[0, 1, 2, 3]", 4, nvlink},
                 {"dgx1-v100", "[0, 1, 3, 2]", 4, nvlink},
                 {"dgx1-v100", "'auto'", 4, 4 * nvlink},
                 {"dgx1-v100", "'rank'", 8, pcie},
                 {"dgx1-v100", "[0, 3, 2, 1, 5, 6, 7, 4]", 8, 2 * nvlink},
                 {"dgx1-v100", "'auto'", 8, 6 * nvlink},
                 {"square-v100", "[0, 1, 2, 3]", 4, pcie},
                 {"square-v100", "[0, 1, 3, 2]", 4, nvlink},
                 {"square-v100", "'auto'", 4, 2 * nvlink}};
    for (int i = 0; i < SS_COUNT(rings); i++)
        CHECK_CLOSE(VALUE(on_nvlinks(rings[i].platform, rings[i].gpus, rings[i].ring), TIME),
                    ring_all_reduce_s(rings[i].gpus, rings[i].bytes_per_s), 1e-6);
}

TEST(a_better_ring_order_is_named_only_where_there_is_one)
{
    CHECK_CONTAINS(CELL(on_nvlinks("square-v100", 4, "'rank'"), MESSAGE), "[0,1,3,2]");
    CHECK_TEXT(CELL(on_nvlinks("dgx1-v100", 4, "'rank'"), MESSAGE), "");
}

typedef struct {
    int rank, ranks;
    long bytes;
} ring_member;

static void pass_pieces_on(int argc, char **argv)
{
    (void)argc, (void)argv;
    ring_member *me = sg_actor_self_get_data();
    sg_mailbox_t own = sg_mailbox_by_name(ss_exact(me->rank).text);
    sg_mailbox_t next = sg_mailbox_by_name(ss_exact((me->rank + 1) % me->ranks).text);
    for (int step = 0; step < 2 * (me->ranks - 1); step++) {
        sg_comm_t sending = sg_mailbox_put_async(next, me, me->bytes / me->ranks);
        sg_mailbox_get(own);
        sg_comm_wait(sending);
    }
}

typedef struct {
    const char *platform;
    int gpus;
    long bytes;
} ring_case;

static int run_ring(ss_buffer *answer, const void *context, int64_t index, ss_error *err)
{
    const ring_case *ring = (const ring_case *)context + index;
    ss_engine_setup setup = {.xml = platform_xml(ring->platform, ring->gpus), .precision_s = 1e-12};
    SS_TRY(ss_engine_start(pool, &setup, err));
    ring_member *members = SS_NEW(pool, ring_member, ring->gpus);
    for (int rank = 0; rank < ring->gpus; rank++) {
        members[rank] = (ring_member){rank, ring->gpus, ring->bytes};
        sg_actor_t actor = sg_actor_init("member", sg_host_by_name(TEXT("gpu%d", rank)));
        sg_actor_set_data(actor, &members[rank]);
        sg_actor_start(actor, pass_pieces_on, 0, NULL);
    }
    simgrid_run();
    ss_append(answer, ss_exact(simgrid_get_clock()).text);
    return SS_OK;
}

TEST(one_flow_per_ring_agrees_with_a_message_per_step)
{
    static const ring_case rings[] = {
        {"'platform': 'dgx-h100', ", 8, 1 << 30},
        {"'platform': 'dgx-h100', ", 8, 1 << 13},
        {"'platform': 'dgx-h100', ", 32, 1 << 30},
        {"'platform': 'dgx-a100', ", 20, 1 << 20},
        {"'platform': 'dgx1-v100', ", 8, 1 << 28},
        {"'platform': {'base': 'dgx-h100', 'network': 'fat_tree', 'nodes_per_leaf': 2, "
         "'oversubscription': 64}, ",
         32, 1 << 30},
        {"'platform': {'base': 'dgx-h100', 'network': 'ring'}, ", 40, 1 << 30}};
    for (int i = 0; i < SS_COUNT(rings); i++) {
        ss_buffer answer = ss_buffer_new(pool);
        double messages_s;
        REQUIRE_OK(ss_child_call(&answer, run_ring, rings, i, &error));
        CHECK(ss_parse_number(&messages_s, answer.bytes));
        CHECK_CLOSE(time_of(TEXT("%s'gpus': %d, 'comm': {'model': 'ideal', 'ring': 'rank'}, "
                                 "'collective': {'op': 'all_reduce', 'bytes': %ld}",
                                 rings[i].platform, rings[i].gpus, rings[i].bytes)),
                    messages_s, 0.02);
    }
}
