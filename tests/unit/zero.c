/* ZeRO's stages, and what else changes which weights are gathered, worked out by hand. */
#include "textbook.h"

/* Four layers of one matrix each. */
#define MATRIX 4194304.0
#define WEIGHTS (4 * MATRIX)
#define START     \
    COMPUTE_BOUND \
    "'model': {'type': 'tensors', 'units': [{'params': [[2048, 2048]], 'repeat': 4}]}, "
#define DEEPSPEED START "'train.framework': 'deepspeed', 'train.clip_grad_norm': false, "

TEST(each_stage_splits_one_more_thing)
{
    use_constants("");
    const struct {
        const char *dp;
        double weights, gradients;  /* bytes per parameter */
        double reductions, gathers; /* of the whole model, in three micro-batches */
    } stages[] = {
        {"zero1", 2, 2, 1, 1}, {"zero2", 2, 2.0 / 8, 3, 1}, {"zero3", 2.0 / 8, 2.0 / 8, 3, 6}};
    for (int i = 0; i < SS_COUNT(stages); i++) {
        const ss_plan *plan =
            plan_of(TEXT(DEEPSPEED "'train.grad_accum': 3, 'train.dp': '%s'", stages[i].dp));
        const cJSON *rank = rank_json(plan, 0);
        CHECK_TRANSFERS(rank, stages[i].reductions, 2 * WEIGHTS, .op = "reduce_scatter",
                        .group = "[0,1,2,3,4,5,6,7]");
        CHECK_EQUAL(OPS(rank, .op = "all_gather").bytes, stages[i].gathers * 2 * WEIGHTS);
        results run = simulate_plan(plan);
        CHECK_EQUAL(VALUE(run, PARAM), stages[i].weights * WEIGHTS);
        CHECK_EQUAL(VALUE(run, GRAD), stages[i].gradients * WEIGHTS);
        CHECK_EQUAL(VALUE(run, OPTIMIZER_BYTES), 12 * WEIGHTS / 8);
    }
}

TEST(n_shards_makes_groups_that_sum_their_slices)
{
    use_constants("");
    const char *const kinds[] = {"zero1", "zero2", "zero3"};
    for (int i = 0; i < SS_COUNT(kinds); i++) {
        const ss_plan *plan = plan_of(TEXT(DEEPSPEED "'n_shards': 4, 'train.dp': '%s'", kinds[i]));
        const cJSON *rank = rank_json(plan, 5);
        CHECK_TRANSFERS(rank, 1, 2 * WEIGHTS, .op = "reduce_scatter", .group = "[4,5,6,7]");
        CHECK_TRANSFERS(rank, 1, 2 * WEIGHTS / 4, .op = "all_reduce", .group = "[1,5]");
        CHECK_EQUAL(VALUE(simulate_plan(plan), OPTIMIZER_BYTES), 12 * WEIGHTS / 4);
    }
}

TEST(zero2_waits_for_each_bucket_unless_it_overlaps)
{
    use_constants("");
    const char *start = DEEPSPEED "'train.dp': 'zero2', 'train.bucket_cap_mb': 1, ";
    double matrix_s = ring_pass_s(8, 2 * MATRIX, LINK_BYTES_PER_S);
    CHECK_CLOSE(VALUE(simulate(start), EXPOSED_COMM), (4 + 4) * matrix_s, 1e-5);
    CHECK_CLOSE(VALUE(simulate(TEXT("%s'train.overlap_grad_reduce': true", start)), EXPOSED_COMM),
                (1 + 4) * matrix_s, 1e-5);
}

TEST(zero3_hides_only_the_first_5e7_elements_of_a_tensor)
{
    use_constants("");
    results run = simulate(DEEPSPEED "'train.dp': 'zero3', 'forward_only': true, 'model.units': "
                                     "[{'params': [[20000, 10000]], 'repeat': 4}]");
    CHECK_CLOSE(VALUE(run, EXPOSED_COMM), ring_pass_s(8, 2 * (2e8 + 3 * 1.5e8), LINK_BYTES_PER_S),
                1e-5);
}

TEST(zero3_leaves_small_tensors_whole_and_gathers_them_once)
{
    use_constants("");
    const ss_plan *plan =
        plan_of(DEEPSPEED "'train.dp': 'zero3', 'model.units': [[[100000], [99992]]]");
    const cJSON *rank = rank_json(plan, 1), *shards = ss_json_get(rank, "shards");
    CHECK_TRANSFERS(rank, 1, 2 * 100000, .phase = "forward", .op = "all_gather");
    CHECK_TRANSFERS(rank, 1, 2 * 99992, .phase = "optimizer", .op = "all_gather");
    CHECK_TEXT(ss_json_print(pool, ss_json_get(shards->child, "offset")), "[12500]");
    CHECK_TEXT(ss_json_print(pool, ss_json_get(shards->child->next, "shape")), "[99992]");
    CHECK_EQUAL(VALUE(simulate_plan(plan), PARAM), 2 * (12500 + 99992));
}

TEST(interleaved_stages_reduce_every_micro_batch_under_zero2)
{
    const cJSON *rank = planned(
        COMPUTE_BOUND LLAMA "'gpus': 4, 'pp': 2, 'train.virtual_stages': 2, 'train.grad_accum': 4, "
                            "'train.dp': 'zero2', 'train.bucket_cap_mb': 1",
        0);
    CHECK_EQUAL(OPS(rank, .op = "reduce_scatter").bytes,
                4 * 2 * (2 * LAYER_PARAMETERS + VOCAB * HIDDEN));
}

TEST(n_shards_of_minus_one_takes_the_ranks_that_are_left)
{
    results run = simulate(COMPUTE_BOUND LLAMA "'gpus': 24, 'tp': 2, 'pp': 2, 'n_shards': -1");
    CHECK_EQUAL(VALUE(run, N_SHARDS), 6);
    CHECK_EQUAL(VALUE(run, N_REPLICAS), 1);
}

TEST(weights_that_are_kept_after_backward_are_not_gathered_again)
{
    const struct {
        const char *members;
        double gathers; /* of each unit, in three micro-batches */
    } cases[] = {
        {"'train.reshard_after_backward': true", 6},
        {"'train.reshard_after_backward': false", 4},
        {"'train.reshard_after_backward': false, 'train.reshard_after_forward': false", 1}};
    for (int i = 0; i < SS_COUNT(cases); i++)
        CHECK_TRANSFERS(
            planned(TEXT(START "'n_shards': 8, 'train.grad_accum': 3, %s", cases[i].members), 0),
            4 * cases[i].gathers, 2 * MATRIX, .op = "all_gather");
}

TEST(only_linear_layers_are_gathered_in_fp8)
{
    const char *start = COMPUTE_BOUND LLAMA "'n_shards': 8, ";
    const cJSON *rank = planned(TEXT("%s'train.param_dtype': 'fp8'", start), 0);
    CHECK_TRANSFERS(rank, 2, LAYER_WEIGHTS + 2 * 2 * HIDDEN, .op = "all_gather",
                    .name = "layers.1");
    CHECK_TRANSFERS(rank, 1, 2 * ROOT_PARAMETERS, .op = "all_gather", .name = "root");
    CHECK_EQUAL(time_of(TEXT("%s'train.param_dtype': 'fp8'", start)),
                time_of(TEXT("%s'train.fp8': true, 'train.fp8_gather': true", start)));
    rank = planned(TEXT("%s'train.param_dtype': 'fp8', 'train.dp': 'zero1'", start), 0);
    CHECK_EQUAL(OPS(rank, .op = "all_gather").bytes, 2 * PARAMETERS - LAYERS * LAYER_WEIGHTS);
}

TEST(muon_says_when_its_matrices_are_cut)
{
    const char *start = START "'gpus': 2, 'optimizer.name': 'muon', ";
    CHECK_CONTAINS(CELL(simulate(start), MESSAGE), "cut into blocks");
    start = TEXT("%s'optimizer.max_preconditioner_dim': 'inf', 'n_shards': 2, ", start);
    CHECK_CONTAINS(CELL(simulate(start), MESSAGE), "cut by the shards");
    const ss_plan *plan = plan_of(TEXT("%s'optimizer.assignment': 'round_robin'", start));
    CHECK_TEXT(
        ss_json_print(pool, ss_json_get(ss_json_get(rank_json(plan, 0), "optimizer"), "blocks")),
        "[[2048,2048],[2048,2048]]");
    CHECK_TEXT(CELL(simulate_plan(plan), MESSAGE), "");
}
