/* Pipeline schedules: PyTorch's orders, and the bubbles and activations that follow from them. */
#include "textbook.h"
#include "vectors.h"

#include "io/text.h"
#include "train/pipeline/sharding.h"
#include "train/step.h"

#include <inttypes.h>

static const char *our_name(const char *theirs)
{
    static const char *const names[][2] = {{"GPipe", "gpipe"},
                                           {"LoopedBFS", "looped_bfs"},
                                           {"InterleavedZeroBubble", "zero_bubble"},
                                           {"ZBVZeroBubble", "zbv"},
                                           {"DualPipeV", "dualpipe_v"}};
    for (int i = 0; i < SS_COUNT(names); i++)
        if (ss_equal(theirs, names[i][0]))
            return names[i][1];
    return "1f1b";
}

static const char *members_of_case(const cJSON *input)
{
    int64_t ranks = int_in(input, "pp");
    return TEXT(COMPUTE_BOUND LLAMA "'model.layers': 64, 'gpus': %" PRId64 ", 'pp': %" PRId64
                                    ", 'train.schedule': '%s', 'train.virtual_stages': %" PRId64
                                    ", 'train.grad_accum': %" PRId64,
                ranks, ranks, our_name(text_in(input, "schedule")),
                int_in(input, "stages_per_rank"), int_in(input, "microbatches"));
}

static const char *spelled(const ss_actions *actions)
{
    static const char *const kinds[] = {"F", "B", "I", "W", "UNSHARD", "RESHARD", "REDUCE_GRAD"};
    ss_buffer text = ss_buffer_new(pool);
    for (const ss_action *action = actions->items; action <= SS_LAST(*actions); action++) {
        if (action > actions->items)
            ss_append(&text, action[-1].starts_pair ? "+" : " ");
        ss_appendf(&text, "%" PRId64 "%s", action->stage, kinds[action->kind]);
        if ((int)action->kind < SS_PASS_KINDS)
            ss_appendf(&text, "%" PRId64, action->micro_batch);
    }
    return text.bytes;
}

static void check_orders(const vector_case *vector)
{
    const ss_training *training = plan_of(members_of_case(vector->input))->state;
    for (int rank = 0; rank < training->pipeline.size.ranks; rank++) {
        ss_actions actions;
        REQUIRE_OK(ss_pipeline_actions(&actions, pool, &training->pipeline, rank, &error));
        const cJSON *sharded =
            cJSON_GetArrayItem(ss_json_get(vector->expected, "order_with_fsdp"), rank);
        CHECK_TEXT(spelled(&actions),
                   cJSON_GetArrayItem(ss_json_get(vector->expected, "order"), rank)->valuestring);
        actions = ss_with_sharding(pool, &training->pipeline, &actions);
        if (sharded != NULL)
            CHECK_TEXT(spelled(&actions), sharded->valuestring);
    }
}

/* With one chunk our 1f1b is the plain one. It also runs what only Megatron's accepts. */
TEST(every_rank_runs_pytorchs_order)
{
    FOR_EACH_CASE (vector, "schedules") {
        const char *schedule = text_in(vector.input, "schedule");
        if (ss_equal(schedule, "Interleaved1F1B") && int_in(vector.input, "stages_per_rank") == 1)
            continue;
        if (ss_json_get(vector.expected, "refused") == NULL)
            check_orders(&vector);
        else if (!ss_ends_with(schedule, "1F1B"))
            CHECK(is_refused(members_of_case(vector.input)));
    }
}

/* Stages of one layer each, whose work is nearly all in matmuls with weights. Sends are free. */
#define RANKS 4
#define MICRO_BATCHES 8
static results run_schedule(const char *schedule, int chunks)
{
    use_constants("");
    return simulate(TEXT(COMPUTE_BOUND
                         "'platform.intra_bandwidth': 1e18, 'model': {'type': 'transformer', "
                         "'layers': %d, 'hidden': 8192, 'heads': 64, 'vocab': 1}, 'train': {'dp': "
                         "'ddp', 'seq_len': 16, 'micro_batch': 64, 'schedule': '%s', "
                         "'virtual_stages': %d, 'grad_accum': %d}, 'gpus': %d, 'pp': %d",
                         RANKS * chunks, schedule, chunks, MICRO_BATCHES, RANKS, RANKS));
}

TEST(bubbles_follow_the_formulas)
{
    /* In forwards of one stage, for each rank but the first. */
    const struct {
        const char *schedule;
        int chunks;
        double least, most;
    } ways[] = {{"gpipe", 1, 3, 3},         {"1f1b", 1, 3, 3},          {"1f1b", 2, 3, 3},
                {"looped_bfs", 2, 3, 3},    {"zero_bubble", 2, 1, 1.4}, {"zbv", 2, 1, 1.4},
                {"dualpipe_v", 2, 1.6, 2.4}};
    for (int i = 0; i < SS_COUNT(ways); i++) {
        results run = run_schedule(ways[i].schedule, ways[i].chunks);
        double forward_s = VALUE(run, COMPUTE) / (3 * ways[i].chunks * MICRO_BATCHES);
        double bubble = (VALUE(run, TIME) - VALUE(run, COMPUTE)) / forward_s / (RANKS - 1);
        CHECK_AT_MOST(0.97 * ways[i].least, bubble);
        CHECK_AT_MOST(bubble, 1.03 * ways[i].most);
    }
}

static double held_bytes(const char *schedule, int chunks)
{
    return VALUE(run_schedule(schedule, chunks), ACTIVATION);
}

TEST(activations_are_held_until_the_weight_gradient)
{
    double plain_bytes = held_bytes("1f1b", 1),
           each_bytes = (held_bytes("gpipe", 1) - plain_bytes) / (MICRO_BATCHES - RANKS);
    const struct {
        const char *schedule;
        int held;
    } ways[] = {{"looped_bfs", 2 * MICRO_BATCHES},
                {"1f1b", RANKS + 2 * (RANKS - 1) + 1},
                {"zero_bubble", 2 * RANKS},
                {"zbv", 2 * RANKS},
                {"dualpipe_v", 2 * RANKS + 1}};
    for (int i = 0; i < SS_COUNT(ways); i++)
        CHECK_EQUAL(RANKS +
                        (int)((held_bytes(ways[i].schedule, 2) - plain_bytes) / each_bytes + 0.01),
                    ways[i].held); /* the rest is scratch */
}

TEST(fsdp_reduces_once_and_gathers_again_only_beyond_three_stages)
{
    const char *start =
        COMPUTE_BOUND LLAMA "'model.layers': 8, 'gpus': 4, 'pp': 2, 'n_shards': 2, "
                            "'train.framework': 'torchtitan', 'train.grad_accum': 4, ";
    const cJSON *few = planned(TEXT("%s'train.virtual_stages': 2", start), 0);
    const cJSON *many = planned(TEXT("%s'train.virtual_stages': 4", start), 0);
    CHECK_EQUAL(OPS(few, .op = "all_gather", .name = "layers.0").count, 1);
    CHECK(OPS(many, .op = "all_gather", .name = "layers.0").count > 1);
    CHECK_TRANSFERS(few, 1, 4 * LAYER_PARAMETERS, .op = "reduce_scatter", .name = "layers.0");
    CHECK_TRANSFERS(many, 1, 4 * LAYER_PARAMETERS, .op = "reduce_scatter", .name = "layers.0");
}

/* With tp_overlap, a stage's first and last operations are collectives on a stream of their own. */
TEST(overlapped_collectives_lie_between_a_stages_receive_and_its_send)
{
    use_constants("'tp_hidden_share': 0");
    const char *start = COMPUTE_BOUND LLAMA
        "'gpus': 4, 'pp': 2, 'tp': 2, 'train.sequence_parallel': true, 'train.virtual_stages': 2, ";
    CHECK_SAME(time_of(TEXT("%s'train.tp_overlap': true", start)), time_of(start));
}
