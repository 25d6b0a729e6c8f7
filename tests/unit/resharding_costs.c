/* The bytes, time and memory of single moves between layouts. */
#include "textbook.h"

#define TENSOR "'reshard': {'shape': [4096, 8192], 'mesh': [2, 4]}, "
#define BYTES (4096.0 * 8192 * 2)

TEST(a_move_is_one_collective_along_its_axis_and_backward_undoes_it)
{
    use_constants("");
    const struct {
        const char *from, *to, *forward, *backward, *group;
        double ranks, bytes, passes;
    } moves[] = {
        {"Replicate(),Shard(0)", "Replicate(),Replicate()", "all_gather", NULL, "[4,5,6,7]", 4,
         BYTES, 1},
        {"Shard(0),Shard(1)", "Replicate(),Shard(1)", "all_gather", NULL, "[1,5]", 2, BYTES / 4, 1},
        {"Replicate(),Shard(0)", "Replicate(),Shard(1)", "all_to_all", "all_to_all", "[4,5,6,7]", 4,
         BYTES / 4, 1},
        {"Shard(1),Partial()", "Shard(1),Shard(0)", "reduce_scatter", "all_gather", "[4,5,6,7]", 4,
         BYTES / 2, 1},
        {"Shard(1),Partial()", "Shard(1),Replicate()", "all_reduce", NULL, "[4,5,6,7]", 4,
         BYTES / 2, 2}};
    for (int i = 0; i < SS_COUNT(moves); i++) {
        const char *members =
            TEXT(COMPUTE_BOUND TENSOR
                 "'reshard.planner': 'dtensor', 'reshard.from': '%s', 'reshard.to': '%s'",
                 moves[i].from, moves[i].to);
        const cJSON *rank = planned(members, 5);
        bool sends_back = moves[i].backward != NULL;
        CHECK_TRANSFERS(rank, 1, moves[i].bytes, .phase = "forward", .op = moves[i].forward,
                        .group = moves[i].group);
        CHECK_TRANSFERS(rank, sends_back, moves[i].bytes, .phase = "backward",
                        .op = sends_back ? moves[i].backward : "transfer");
        CHECK_SAME(time_of(members),
                   (moves[i].passes + sends_back) *
                       ring_pass_s(moves[i].ranks, moves[i].bytes, LINK_BYTES_PER_S));
    }
}

TEST(a_split_copies_its_piece_and_holds_both_layouts)
{
    use_constants("");
    results run = simulate(MEMORY_BOUND TENSOR "'reshard.dtype': 'fp32', 'forward_only': true");
    CHECK_SAME(VALUE(run, TIME), 2 * (2 * BYTES / 4) / BYTES_PER_S);
    CHECK_EQUAL(VALUE(run, PEAK_HBM), 2 * BYTES + 2 * BYTES / 4);
}

TEST(a_path_holds_two_layouts_at_a_time)
{
    /* From an eighth of the tensor to a half, and from that to all of it. */
    results run = simulate(COMPUTE_BOUND TENSOR "'reshard.from': 'S01,R', 'reshard.to': 'R,R'");
    CHECK_EQUAL(VALUE(run, PEAK_HBM), BYTES / 2 + BYTES);
}

TEST(the_total_is_the_slowest_forward_and_the_slowest_backward)
{
    use_constants("");
    /* One pair of ranks gathers slowly, and a rank of the other pair splits slowly. */
    CHECK_SAME(time_of(MEMORY_BOUND TENSOR
                       "'reshard.mesh': [2, 2], 'reshard.from': 'S1,R', 'reshard.to': 'R,R', "
                       "'slow': [{'link': [0, 1], 'factor': 0.1}, {'gpu': 3, 'factor': 0.5}]"),
               ring_pass_s(2, BYTES, 0.1 * LINK_BYTES_PER_S) +
                   2 * (BYTES / 2) / (0.5 * BYTES_PER_S));
}

TEST(the_solver_knows_that_all_groups_of_an_axis_share_a_nic)
{
    use_constants("");
    /* Alone, a gather between the nodes would win: 1/2 at 100 GB/s. But eight run at once. */
    CHECK_SAME(
        time_of(COMPUTE_BOUND TENSOR
                "'reshard.mesh': [2, 8], 'platform.nics_per_node': 1, 'platform.nic_bandwidth': "
                "'100GBps', "
                "'forward_only': true, 'reshard.to': 'R,R', 'reshard.via': [['S0,R', 'S1,R']]"),
        ring_pass_s(8, BYTES, LINK_BYTES_PER_S));
}
