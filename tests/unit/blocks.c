/* Models built block by block, for what no workload uses yet: several storages, a split backward.
 */
#include "textbook.h"

#include "train/step.h"

enum { ELEMENTS = 1024 * 1024, RANKS = 8 };

/* Four shards and two replicas. Weights are stored in fp32 and gathered in bf16. */
static ss_training *start_training(const char *dp)
{
    use_constants("");
    ss_plan *plan = SS_NEW(pool, ss_plan, 1);
    int64_t shards = strcmp(dp, "ddp") == 0 ? 1 : 4;
    ss_scenario *scenario = scenario_of(
        TEXT(COMPUTE_BOUND "'model.type': 'tensors', 'gpus': %d, 'n_shards': %d, 'train.dp': '%s'",
             RANKS, (int)shards, dp));
    REQUIRE_OK(ss_point_prepare(plan, scenario, SS_NO_BOOST, &error));
    REQUIRE_OK(ss_plan_set_plain_mesh(plan, &error));
    ss_training *training;
    REQUIRE_OK(
        ss_training_new(&training, plan, (ss_training_ranks){{{1, RANKS}, shards}, RANKS}, &error));
    return training;
}

/* One layer with a usual matrix, and an equal one that is kept in the `other` way. */
static const ss_plan *plan_with(ss_training *training, const ss_storage *other)
{
    ss_block_kind *kind = SS_NEW(pool, ss_block_kind, 1);
    ss_params_add(&kind->params, pool, "usual", SS_SHAPE(1024, 1024));
    ss_params_add(&kind->params, pool, "other", SS_SHAPE(1024, 1024));
    SS_LAST(kind->params)->storage = other;
    ss_add_block(ss_training_add_model(training), "layer", kind);
    REQUIRE_OK(ss_training_finish(training, 0, &error));
    return training->plan;
}

TEST(frozen_weights_are_gathered_but_have_no_gradient_or_state)
{
    ss_training *training = start_training("fsdp2");
    ss_storage frozen = training->weights;
    frozen.is_trained = false;
    frozen.element_bytes = 2;
    const ss_plan *plan = plan_with(training, &frozen);
    const cJSON *rank = rank_json(plan, 0);
    CHECK_TRANSFERS(rank, 2, 2 * ELEMENTS, .phase = "forward", .op = "all_gather");
    CHECK_TRANSFERS(rank, 1, 4 * ELEMENTS, .op = "reduce_scatter");
    results run = simulate_plan(plan);
    CHECK_EQUAL(VALUE(run, PARAM), (4 + 2) * ELEMENTS / 4.0);
    CHECK_EQUAL(VALUE(run, OPTIMIZER_BYTES), 2 * 4 * ELEMENTS / 4.0);
}

TEST(each_storage_is_sharded_and_replicated_along_its_own_axes)
{
    ss_training *training = start_training("fsdp2");
    ss_storage experts = ss_storage_on(&training->dp, (ss_data_ranks){{1, RANKS}, 2});
    const cJSON *rank = rank_json(plan_with(training, &experts), 1);
    CHECK_TRANSFERS(rank, 1, 4 * ELEMENTS, .op = "reduce_scatter", .group = "[0,1,2,3]");
    CHECK_TRANSFERS(rank, 1, 4 * ELEMENTS / 4.0, .op = "all_reduce", .group = "[1,5]");
    CHECK_TRANSFERS(rank, 1, 4 * ELEMENTS, .op = "reduce_scatter", .group = "[0,1]");
    CHECK_TRANSFERS(rank, 1, 4 * ELEMENTS / 2.0, .op = "all_reduce", .group = "[1,3,5,7]");
}

TEST(whole_weights_of_each_storage_have_buckets_of_their_own)
{
    ss_training *training = start_training("ddp");
    ss_storage experts = ss_storage_on(&training->dp, (ss_data_ranks){{4, 2}, 1});
    const cJSON *rank = rank_json(plan_with(training, &experts), 1);
    CHECK_TRANSFERS(rank, 1, 4 * ELEMENTS, .op = "all_reduce", .group = "[0,1,2,3,4,5,6,7]");
    CHECK_TRANSFERS(rank, 1, 4 * ELEMENTS, .op = "all_reduce", .group = "[1,5]");
}

/* All forwards, then all input gradients, then all weight gradients. */
static void list_in_three_rounds(ss_lister *l)
{
    ss_list_times(l, l->size.micro_batches, SS_ACTION_FORWARD, 0);
    ss_list_times(l, l->size.micro_batches, SS_ACTION_INPUT_GRAD, 0);
    ss_list_times(l, l->size.micro_batches, SS_ACTION_WEIGHT_GRAD, 0);
}

TEST(weight_gradients_that_a_schedule_puts_off_leave_the_critical_path)
{
    enum { STAGES = 4, MICRO_BATCHES = 6, FORWARD_S = 1, INPUT_GRAD_S = 2, WEIGHT_GRAD_S = 5 };
    use_constants("");
    ss_plan *plan = SS_NEW(pool, ss_plan, 1);
    REQUIRE_OK(
        ss_point_prepare(plan,
                         scenario_of(TEXT(COMPUTE_BOUND LLAMA "'gpus': %d, 'train.grad_accum': %d",
                                          STAGES, MICRO_BATCHES)),
                         SS_NO_BOOST, &error));
    REQUIRE_OK(ss_plan_set_mesh(
        plan, (ss_mesh){.count = 1, .axes = {{.name = "pp", .size = STAGES}}}, &error));
    ss_training *training;
    REQUIRE_OK(ss_training_new(&training, plan, (ss_training_ranks){{{1, 1}, 1}, 1}, &error));
    training->pipeline.schedule =
        &(ss_schedule){.list = list_in_three_rounds, .splits_backward = true};
    ss_block_kind kind = {0};
    ss_ops_add(&kind.forward, pool, ss_kernel_op(SS_FORWARD_WORK, (ss_work){.gpu_s = {FORWARD_S}}));
    ss_ops_add(&kind.backward, pool,
               ss_kernel_op(SS_BACKWARD_WORK, (ss_work){.gpu_s = {INPUT_GRAD_S}}));
    ss_ops_add(&kind.weight_backward, pool,
               ss_kernel_op(SS_BACKWARD_WORK, (ss_work){.gpu_s = {WEIGHT_GRAD_S}}));
    for (int32_t stage = 0; stage < STAGES; stage++) {
        ss_local_model *model = ss_training_add_model(training);
        ss_add_block(model, "layer", &kind);
        model->boundary_bytes = 1;
        training->model_of[stage] = stage;
    }
    REQUIRE_OK(ss_training_finish(training, 0, &error));
    results run = simulate_plan(plan);
    /* The first stage leaves its whole backward to the weight gradients. */
    CHECK_SAME(VALUE(run, TIME), (MICRO_BATCHES + STAGES - 1) * FORWARD_S +
                                     (MICRO_BATCHES + STAGES - 2) * INPUT_GRAD_S +
                                     MICRO_BATCHES * (INPUT_GRAD_S + WEIGHT_GRAD_S));
}
