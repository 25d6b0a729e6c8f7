/* Memory of each kind, in bytes per parameter and bytes per token. */
#include "textbook.h"

#define START COMPUTE_BOUND LLAMA

/* With gradients in the buckets, only activations come and go during the step. */
#define STEADY START "'train.dp': 'zero1', "

/* Per token: the norms' inputs and outputs; Q, K, V and the output; three tensors of the MLP. */
#define OUTER (8 * HIDDEN)
#define INNER (4 * HIDDEN + 4 * KEY_WIDTH + 6 * FFN)

TEST(weights_gradients_and_adam_take_the_textbook_bytes_per_parameter)
{
    use_constants("");
    const struct {
        const char *members;
        double weights, gradients, state, buffers;
    } kinds[] = {
        {"'train.dp': 'ddp', 'train.gradient_as_bucket_view': true", 4, 4, 8, 2},
        {"'train.dp': 'ddp', 'train.gradient_as_bucket_view': true, 'train.reduce_dtype': 'bf16'",
         4, 2, 8, 2},
        {"'train.dp': 'ddp', 'train.grad_accum': 2, 'train.param_dtype': 'fp32'", 4, 4, 8, 4},
        {"'train.dp': 'zero1'", 2, 4, 12.0 / 8, 0},
        {"'train.dp': 'zero1', 'train.dtype': 'bf16'", 2, 4, 4.0 / 8, 0},
        {"'train.dp': 'ddp', 'forward_only': true", 4, 0, 0, 2}};
    for (int i = 0; i < SS_COUNT(kinds); i++) {
        results run = simulate(TEXT(START "'gpus': 8, %s", kinds[i].members));
        CHECK_EQUAL(VALUE(run, PARAM), kinds[i].weights * PARAMETERS);
        CHECK_EQUAL(VALUE(run, GRAD), kinds[i].gradients * PARAMETERS);
        CHECK_EQUAL(VALUE(run, OPTIMIZER_BYTES), kinds[i].state * PARAMETERS);
        CHECK_EQUAL(VALUE(run, BUFFER), kinds[i].buffers * PARAMETERS);
    }
}

TEST(each_architecture_has_its_norms_biases_and_positions)
{
    /* GPT-2 has a bias for each output of a matrix, and for each norm. */
    double biases = LAYERS * (3 * HIDDEN + 2 * KEY_WIDTH + 2 * FFN + 2 * HIDDEN) + HIDDEN;
    const struct {
        const char *members;
        double more;
    } models[] = {{"'model.positions': 2000", 2000 * HIDDEN},
                  {"'model.architecture': 'phi3'", 0},
                  {"'model.architecture': 'qwen2'", LAYERS * (HIDDEN + 2 * KEY_WIDTH)},
                  {"'model.architecture': 'qwen3'", LAYERS * 2 * HIDDEN / HEADS},
                  {"'model.architecture': 'gemma2'", LAYERS * 2 * HIDDEN},
                  {"'model.architecture': 'gpt2'", biases}};
    for (int i = 0; i < SS_COUNT(models); i++)
        CHECK_EQUAL(VALUE(simulate(TEXT(START "'gpus': 1, %s", models[i].members)), PARAM),
                    4 * (PARAMETERS + models[i].more));
}

TEST(inference_keeps_no_part_of_a_unit_for_backward)
{
    const char *start =
        START "'n_shards': 4, 'forward_only': true, 'train.reshard_after_forward': ";
    CHECK_EQUAL(VALUE(simulate(TEXT("%s2", start)), PEAK_HBM),
                VALUE(simulate(TEXT("%strue", start)), PEAK_HBM));
}

TEST(fsdp_holds_its_shards_and_the_units_that_it_keeps_gathered)
{
    use_constants("'logit_bytes': 12");
    const char *start = START "'gpus': 8, 'n_shards': 4, 'train.grad_accum': 2, ";
    results kept = simulate(TEXT("%s'train.reshard_after_forward': false", start));
    CHECK_EQUAL(VALUE(kept, PARAM), 4 * PARAMETERS / 4);
    CHECK_EQUAL(VALUE(kept, OPTIMIZER_BYTES), 8 * PARAMETERS / 4);
    /* The peak is at the loss. Its exact make-up there may differ by a unit or two. */
    CHECK_WITHIN(VALUE(kept, GRAD), 4 * PARAMETERS / 4 + ROOT_PARAMETERS, ROOT_PARAMETERS);
    CHECK_WITHIN(VALUE(kept, BUFFER), 2 * PARAMETERS + LAYER_PARAMETERS, LAYER_PARAMETERS);

    /* Each further layer adds its shards, its activations, and what stays gathered. */
    const struct {
        const char *reshard;
        double gathered_bytes;
    } ways[] = {{"true", 0}, {"2", 1}, {"false", 2}};
    for (int i = 0; i < SS_COUNT(ways); i++) {
        const char *way = TEXT("%s'train.reshard_after_forward': %s, ", start, ways[i].reshard);
        CHECK_EQUAL(VALUE(simulate(TEXT("%s'model.layers': 5", way)), PEAK_HBM) -
                        VALUE(simulate(way), PEAK_HBM),
                    LAYER_PARAMETERS * (16.0 / 4 + ways[i].gathered_bytes) +
                        TOKENS * (OUTER + INNER));
    }
}

static double activations_per_token(const char *members)
{
    return VALUE(simulate(TEXT(STEADY "%s", members)), ACTIVATION) / TOKENS;
}

static double kept_by_a_layer(const char *members)
{
    return activations_per_token(TEXT("'model.layers': 5, %s", members)) -
           activations_per_token(members);
}

TEST(a_layer_keeps_the_textbook_bytes_for_each_token)
{
    use_constants("");
    const struct {
        const char *members;
        double bytes;
    } cases[] = {
        {"'gpus': 1", OUTER + INNER},
        {"'gpus': 1, 'train.param_dtype': 'fp32'", 2 * (OUTER + INNER)},
        {"'gpus': 2, 'tp': 2", OUTER + INNER / 2},
        {"'gpus': 2, 'tp': 2, 'train.sequence_parallel': true", (OUTER + INNER) / 2},
        {"'gpus': 3, 'cp': 3", (OUTER + INNER) / 3},
        {"'gpus': 1, 'train.recompute': 'full'", 2 * HIDDEN},
        {"'gpus': 2, 'tp': 2, 'train.sequence_parallel': true, 'train.recompute': 'full'", HIDDEN},
        {"'gpus': 1, 'train.recompute': 'save_qkv'", 4 * HIDDEN + 4 * KEY_WIDTH},
        {"'gpus': 1, 'train.recompute': 'op'", 8 * HIDDEN + 2 * KEY_WIDTH + 2 * FFN},
        {"'gpus': 1, 'forward_only': true", 0}};
    for (int i = 0; i < SS_COUNT(cases); i++)
        CHECK_SAME(kept_by_a_layer(cases[i].members), cases[i].bytes);
}

/* Korthikanti et al., arXiv:2205.05198, table 2. */
TEST(a_gpt_layer_keeps_34h_and_its_scores)
{
    use_constants("");
    const char *gpt = "'model.gated_mlp': false, 'model.ffn': 4096, 'model.kv_heads': 8, "
                      "'train.flash_attention': false, ";
    double scores = 5 * HEADS * SEQ_LEN;
    CHECK_SAME(kept_by_a_layer(TEXT("%s'gpus': 1", gpt)), 34 * HIDDEN + scores);
    CHECK_SAME(kept_by_a_layer(TEXT("%s'gpus': 4, 'tp': 4", gpt)),
               10 * HIDDEN + (24 * HIDDEN + scores) / 4);
    CHECK_SAME(kept_by_a_layer(TEXT("%s'gpus': 1, 'train.recompute': 'attention'", gpt)),
               34 * HIDDEN);
}

TEST(eager_kernels_and_gathered_inputs_keep_more)
{
    use_constants("'unfused_share': 0.5, 'activation_factor': 1.25");
    CHECK_SAME(kept_by_a_layer("'gpus': 1"),
               1.25 * (OUTER + INNER + 0.5 * (12 * HIDDEN + 2 * FFN)));
    CHECK_SAME(kept_by_a_layer("'gpus': 1, 'train.compile': true"), 1.25 * (OUTER + INNER));
    /* The other half of the inputs of two matmuls. */
    use_constants("'gathered_input_share': 1");
    CHECK_SAME(kept_by_a_layer("'gpus': 2, 'tp': 2, 'train.sequence_parallel': true"),
               (OUTER + INNER) / 2 + 2 * 2 * HIDDEN / 2);
}

TEST(the_peak_has_the_logits_or_one_recomputed_layer_on_top)
{
    use_constants("'logit_bytes': 12");
    CHECK_SAME(activations_per_token("'gpus': 2, 'tp': 2"),
               LAYERS * (OUTER + INNER / 2) + 4 * HIDDEN + 12 * VOCAB / 2);
    CHECK_SAME(activations_per_token("'gpus': 2, 'tp': 2, 'train.sequence_parallel': true"),
               (LAYERS * (OUTER + INNER) + 4 * HIDDEN + 12 * VOCAB) / 2);
    CHECK_SAME(activations_per_token("'gpus': 1, 'forward_only': true, 'model.vocab': 51200"),
               4 * HIDDEN + 2 * 51200);
    use_constants("'backward_workspace': 0.5");
    CHECK_SAME(activations_per_token("'gpus': 1, 'train.recompute': 'full'"),
               (LAYERS - 1) * 2 * HIDDEN + 1.5 * (OUTER + INNER));
}

TEST(the_first_stage_holds_a_micro_batch_for_each_stage)
{
    use_constants("");
    const char *start = "'gpus': 4, 'pp': 4, 'model.layers': 8, ";
    double stage = 2 * (OUTER + INNER);
    CHECK_SAME(activations_per_token(TEXT("%s'train.grad_accum': 3", start)), 3 * stage);
    CHECK_SAME(activations_per_token(TEXT("%s'train.grad_accum': 16", start)), 4 * stage);
    CHECK_SAME(
        activations_per_token(TEXT("%s'train.grad_accum': 16, 'train.virtual_stages': 2", start)),
        4 * stage * (1 + 3.0 / (4 * 2)));
}

TEST(a_unit_of_tensors_keeps_the_inputs_of_its_matmuls)
{
    const char *start = COMPUTE_BOUND
        "'gpus': 1, 'train': {'dp': 'zero1', 'seq_len': 100}, 'model': {'type': 'tensors', "
        "'units': [{'params': [[70, 30], [30, 70]], 'repeat': 5}]}, ";
    CHECK_EQUAL(VALUE(simulate(start), ACTIVATION), 100 * 2 * 5 * (30 + 70));
    CHECK_EQUAL(VALUE(simulate(TEXT("%s'train.recompute': 'full'", start)), ACTIVATION),
                100 * 2 * (5 * 30 + 70));
}

TEST(the_allocator_and_the_context_come_on_top_of_the_live_tensors)
{
    use_constants("'reserved_factor': 1.5, 'reserved_bytes': 1e8, 'sequence_buffers': 6, "
                  "'overhead_bytes': 3e9");
    const char *start = STEADY "'gpus': 2, 'tp': 2, 'train.sequence_parallel': true, ";
    results run = simulate(start);
    double live = VALUE(run, PEAK_HBM);
    CHECK_SAME(VALUE(run, RESERVED_HBM), 1.5 * live + 1e8 + 6 * TOKENS * HIDDEN * 2);
    for (int spare = -1; spare <= 1; spare += 2)
        CHECK_TEXT(CELL(simulate(TEXT("%s'platform.gpu_memory': %.0f", start, live + 3e9 + spare)),
                        STATUS),
                   spare < 0 ? "oom" : "ok");
}
