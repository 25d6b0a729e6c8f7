/* What tensor, sequence, context and pipeline parallelism send: bytes, groups and counts. */
#include "textbook.h"

#define START COMPUTE_BOUND LLAMA

/* A micro-batch's residual stream in bf16. */
#define HIDDEN_BYTES (TOKENS * HIDDEN * 2)

TEST(tensor_parallelism_all_reduces_the_residual_stream_four_times_a_layer)
{
    const cJSON *rank = planned(START "'gpus': 8, 'tp': 4, 'train.grad_accum': 5", 6);
    const char *group = "[4,5,6,7]";
    CHECK_TRANSFERS(rank, 5 * 2, HIDDEN_BYTES, .phase = "forward", .op = "all_reduce",
                    .name = "layers.2", .group = group);
    CHECK_TRANSFERS(rank, 5 * 2, HIDDEN_BYTES, .phase = "backward", .op = "all_reduce",
                    .name = "layers.2", .group = group);
    CHECK_TRANSFERS(rank, 5, HIDDEN_BYTES, .phase = "forward", .op = "all_reduce",
                    .name = "embedding", .group = group);
    CHECK_TRANSFERS(rank, 5, HIDDEN_BYTES, .phase = "backward", .op = "all_reduce", .name = "head",
                    .group = group);
    CHECK_TRANSFERS(rank, 5 * (4 * LAYERS + 2), HIDDEN_BYTES, .group = group);
    CHECK_TRANSFERS(planned(START "'gpus': 2, 'tp': 2, 'train.param_dtype': 'fp32'", 0),
                    4 * LAYERS + 2, 2 * HIDDEN_BYTES, .op = "transfer");
}

TEST(sequence_parallelism_turns_each_into_a_gather_and_a_scatter)
{
    const cJSON *rank = planned(START "'gpus': 2, 'tp': 2, 'train.sequence_parallel': true", 1);
    static const char *const phases[] = {"forward", "backward"};
    for (int i = 0; i < SS_COUNT(phases); i++) {
        CHECK_TRANSFERS(rank, 2 * LAYERS + 1, HIDDEN_BYTES, .phase = phases[i], .op = "all_gather");
        CHECK_TRANSFERS(rank, 2 * LAYERS + 1, HIDDEN_BYTES, .phase = phases[i],
                        .op = "reduce_scatter");
    }
    CHECK_EQUAL(OPS(rank, .op = "all_reduce").count, 0);
}

TEST(recomputation_repeats_the_collectives_whose_results_it_dropped)
{
    /* The MLP's last matmul is not repeated, and so nor is the all_reduce after it. */
    const struct {
        const char *recompute;
        int all_reduces, gathers;
    } ways[] = {{"full", 5, 6}, {"attention", 4, 4}, {"op", 4, 6}, {"save_qkv", 5, 5}};
    for (int i = 0; i < SS_COUNT(ways); i++) {
        const char *start =
            TEXT(START "'gpus': 2, 'tp': 2, 'train.recompute': '%s', ", ways[i].recompute);
        CHECK_TRANSFERS(planned(start, 0), ways[i].all_reduces, HIDDEN_BYTES, .op = "transfer",
                        .name = "layers.1");
        CHECK_TRANSFERS(planned(TEXT("%s'train.sequence_parallel': true", start), 0),
                        ways[i].gathers, HIDDEN_BYTES, .op = "all_gather", .name = "layers.1");
    }
}

TEST(tensor_parallel_collectives_are_exposed_unless_they_overlap_a_matmul)
{
    use_constants("'tp_hidden_share': 0.5");
    const char *start = START "'gpus': 2, 'tp': 2, 'train.sequence_parallel': true, ";
    double collective_s = ring_pass_s(2, HIDDEN_BYTES, LINK_BYTES_PER_S);
    results plain = simulate(start), beside = simulate(TEXT("%s'train.tp_overlap': true", start));
    CHECK_SAME(VALUE(plain, EXPOSED_COMM), (8 * LAYERS + 4) * collective_s);
    CHECK_SAME(VALUE(plain, INTRA_NODE), (8 * LAYERS + 4) * HIDDEN_BYTES);
    /* Those of the embedding and the head stay exposed. */
    CHECK_SAME(VALUE(beside, EXPOSED_COMM), 4 * collective_s);
    CHECK_SAME(VALUE(beside, COMPUTE), VALUE(plain, COMPUTE));

    /* On a slow link, just that share of the matmuls hides anything. */
    results slow =
        simulate(TEXT("%s'train.tp_overlap': true, 'platform.intra_bandwidth': 1e6", start));
    CHECK_CLOSE(VALUE(slow, COMM) - VALUE(slow, EXPOSED_COMM),
                0.5 * LAYERS * TOKENS * 6 * LAYER_WEIGHTS / 2 / FLOPS_PER_S, 1e-4);
}

TEST(context_parallelism_gathers_keys_and_values_and_scatters_their_gradients)
{
    const char *start = START "'gpus': 12, 'tp': 2, 'cp': 3, 'train.dp': 'ddp', ";
    const char *group = "[7,9,11]";
    const cJSON *rank = planned(start, 9);
    /* K and V of the whole sequence, for this rank's half of the key heads. */
    double bytes = 2 * TOKENS * KEY_WIDTH / 2 * 2;
    CHECK_TRANSFERS(rank, LAYERS, bytes, .phase = "forward", .op = "all_gather", .group = group);
    CHECK_TRANSFERS(rank, LAYERS, bytes, .phase = "backward", .op = "all_gather", .group = group);
    CHECK_TRANSFERS(rank, LAYERS, bytes, .phase = "backward", .op = "reduce_scatter",
                    .group = group);
    CHECK_TRANSFERS(rank, 3 * LAYERS, bytes, .group = group);
    CHECK_TRANSFERS(rank, 4 * LAYERS + 2, HIDDEN_BYTES / 3, .group = "[8,9]");
    CHECK_TRANSFERS(planned(TEXT("%s'train.recompute': 'full'", start), 9), 4 * LAYERS, bytes,
                    .group = group);
    CHECK_TRANSFERS(planned(TEXT("%s'train.recompute': 'op'", start), 9), 3 * LAYERS, bytes,
                    .group = group);

    /* Ranks that share a sequence have the same weights, and sum gradients as replicas do. */
    double norms = (2 * LAYERS + 1) * HIDDEN;
    CHECK_EQUAL(OPS(rank, .op = "all_reduce", .group = "[1,3,5,7,9,11]").bytes,
                4 * ((PARAMETERS - norms) / 2 + norms));
}

TEST(fsdp_shards_the_weights_over_context_parallel_ranks_too)
{
    const char *members = START "'gpus': 8, 'n_shards': 2, 'cp': 2";
    CHECK_TRANSFERS(planned(members, 5), 2, 2 * LAYER_PARAMETERS, .op = "all_gather",
                    .name = "layers.0", .group = "[4,5,6,7]");
    results run = simulate(members);
    CHECK_EQUAL(VALUE(run, PARAM), 4 * PARAMETERS / 4);
    CHECK_EQUAL(VALUE(run, GLOBAL_BATCH), 3 * 8 / 2.0);
}

TEST(a_stage_sends_activations_on_and_gradients_back)
{
    const char *members = START "'gpus': 8, 'pp': 4, 'train.grad_accum': 5";
    const cJSON *middle = planned(members, 3);
    CHECK_TRANSFERS(middle, 5, HIDDEN_BYTES, .phase = "forward", .op = "recv", .peer = "1");
    CHECK_TRANSFERS(middle, 5, HIDDEN_BYTES, .phase = "forward", .op = "send", .peer = "5");
    CHECK_TRANSFERS(middle, 5, HIDDEN_BYTES, .phase = "backward", .op = "recv", .peer = "5");
    CHECK_TRANSFERS(middle, 5, HIDDEN_BYTES, .phase = "backward", .op = "send", .peer = "1");
    CHECK_TRANSFERS(planned(members, 0), 5, HIDDEN_BYTES, .op = "send");
    CHECK_TRANSFERS(planned(members, 7), 5, HIDDEN_BYTES, .op = "send");
}

TEST(interleaving_sends_at_every_chunk_and_wraps_around)
{
    const char *members =
        START "'gpus': 2, 'pp': 2, 'train.virtual_stages': 2, 'train.grad_accum': 6";
    CHECK_TRANSFERS(planned(members, 0), 2 * 6, HIDDEN_BYTES, .phase = "forward", .op = "send",
                    .peer = "1");
    CHECK_TRANSFERS(planned(members, 1), 6, HIDDEN_BYTES, .phase = "forward", .op = "send",
                    .peer = "0");
    CHECK_SAME(VALUE(simulate(members), INTRA_NODE), 2 * 3 * 6 * HIDDEN_BYTES);
}

TEST(a_stage_sends_only_its_part_of_a_split_residual_stream)
{
    const struct {
        const char *members;
        double share;
        int gathers;
    } splits[] = {{"'tp': 2", 1, 0},
                  {"'cp': 2", 0.5, 0},
                  {"'tp': 2, 'train.sequence_parallel': true", 0.5, 0},
                  {"'tp': 2, 'train.scatter_pipeline_sends': true", 0.5, 1}};
    for (int i = 0; i < SS_COUNT(splits); i++) {
        const cJSON *rank = planned(TEXT(START "'gpus': 4, 'pp': 2, %s", splits[i].members), 3);
        CHECK_TRANSFERS(rank, 1, splits[i].share * HIDDEN_BYTES, .op = "recv", .peer = "1");
        CHECK_TRANSFERS(rank, splits[i].gathers, HIDDEN_BYTES, .op = "all_gather",
                        .name = "activations");
    }
}

TEST(one_micro_batch_passes_through_the_stages_one_at_a_time)
{
    use_constants("");
    CHECK_SAME(time_of(START "'gpus': 4, 'pp': 4"),
               time_of(START "'gpus': 1") + 2 * 3 * HIDDEN_BYTES / LINK_BYTES_PER_S);
}

TEST(the_bubble_is_one_micro_batch_for_each_further_stage)
{
    use_constants("");
    /* With one word, only a tile of 128 logits tells the last stage from the others. */
    const char *start = START "'model.vocab': 1, 'model.layers': 96, 'gpus': 4, 'pp': 4, "
                              "'platform.intra_bandwidth': 1e21, 'train.grad_accum': 8, ";
    double stage_s = 24 * TOKENS * (6 * LAYER_WEIGHTS + 7 * SEQ_LEN * HIDDEN) / FLOPS_PER_S;
    for (int chunks = 1; chunks <= 3; chunks++)
        CHECK_CLOSE(time_of(TEXT("%s'train.virtual_stages': %d", start, chunks)),
                    (8 + 3.0 / chunks) * stage_s, 1e-3);
}

TEST(layers_are_dealt_to_stages_by_count_by_slots_or_by_work)
{
    const struct {
        const char *members;
        int layers[3];
    } deals[] = {
        {"'model.layers': 10", {4, 3, 3}},
        {"'model.layers': 10, 'train.embeddings_as_layers': true", {3, 4, 3}},
        /* The head weighs 3.7 layers, so a third of the work ends in layer 5 of 10. */
        {"'model.layers': 10, 'model.vocab': 49152, 'train.balance_stages': true", {5, 5, 0}}};
    for (int i = 0; i < SS_COUNT(deals); i++)
        for (int stage = 0; stage < 3; stage++) {
            const cJSON *rank =
                planned(TEXT(START "'gpus': 3, 'pp': 3, %s", deals[i].members), stage);
            double layers = 0;
            for (int layer = 0; layer < 10; layer++)
                layers += OPS(rank, .name = TEXT("layers.%d", layer), .work = "forward").count;
            CHECK_EQUAL(layers, deals[i].layers[stage]);
        }
}

TEST(the_first_and_last_stage_sum_the_gradients_of_a_tied_embedding)
{
    const char *start =
        START "'gpus': 16, 'pp': 4, 'tp': 2, 'n_shards': 2, 'train.grad_accum': 4, ";
    const char *tied = TEXT("%s'model.tied_embeddings': true", start);
    /* Once a step, in fp32, for the quarter of the table that a rank holds. */
    double bytes = VOCAB * HIDDEN / 4 * 4;
    CHECK_TRANSFERS(planned(tied, 1), 1, bytes, .op = "all_reduce", .group = "[1,13]");
    CHECK_TRANSFERS(planned(tied, 13), 1, bytes, .op = "all_reduce", .group = "[1,13]");
    CHECK_EQUAL(OPS(planned(start, 1), .group = "[1,13]").count, 0);
    CHECK_SAME(VALUE(simulate(tied), INTER_NODE) - VALUE(simulate(start), INTER_NODE), 8 * bytes);
}

TEST(a_tied_embedding_is_stored_once_on_each_stage_that_uses_it)
{
    const char *start = START "'train.dp': 'ddp', 'model.tied_embeddings': true, ";
    CHECK_EQUAL(OPS(planned(TEXT("%s'gpus': 2", start), 0), .op = "all_reduce").bytes,
                4 * (PARAMETERS - VOCAB * HIDDEN));
    CHECK_EQUAL(OPS(planned(TEXT("%s'gpus': 4, 'pp': 2", start), 3), .group = "[2,3]").bytes,
                4 * (2 * LAYER_PARAMETERS + HIDDEN + VOCAB * HIDDEN));
}
