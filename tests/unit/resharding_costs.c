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
