/* The FLOPs and the memory traffic of a transformer's passes, counted by hand. */
#include "textbook.h"

#define ONE_GPU "'gpus': 1, "

/* Per token. Scores and their product with V take 4sh, of which a causal kernel skips half. */
#define MATMULS (2 * LAYER_WEIGHTS)
#define CAUSAL_ATTENTION (2 * SEQ_LEN * HIDDEN)

static double layer_flops_per_token(const char *members, const char *work)
{
    return FLOPS(planned(TEXT(COMPUTE_BOUND LLAMA "%s", members), 0), .name = "layers.0",
                 .work = work) /
           TOKENS;
}

TEST(backward_is_twice_the_matmuls_and_five_halves_of_flash_attention)
{
    use_constants("");
    CHECK_SAME(layer_flops_per_token("'gpus': 1", "forward"), MATMULS + CAUSAL_ATTENTION);
    CHECK_SAME(layer_flops_per_token("'gpus': 1", "backward"),
               2 * MATMULS + 2.5 * CAUSAL_ATTENTION);
    CHECK_SAME(layer_flops_per_token(ONE_GPU "'model.gated_mlp': false", "forward"),
               MATMULS - 2 * HIDDEN * FFN + CAUSAL_ATTENTION);
}

TEST(plain_attention_computes_every_score_and_backward_is_twice_that)
{
    use_constants("");
    const char *plain = ONE_GPU "'train.flash_attention': false";
    CHECK_SAME(layer_flops_per_token(plain, "forward"), MATMULS + 4 * SEQ_LEN * HIDDEN);
    CHECK_SAME(layer_flops_per_token(plain, "backward"), 2 * MATMULS + 8 * SEQ_LEN * HIDDEN);
}

TEST(a_sliding_window_computes_a_band_of_the_scores)
{
    use_constants("");
    const cJSON *rank = planned(COMPUTE_BOUND LLAMA ONE_GPU
                                "'model.sliding_window': 512, 'model.full_attention_every': 3",
                                0);
    /* The causal triangle less the triangle beyond the window, at 4h for each score. */
    double scores = (SEQ_LEN * SEQ_LEN - (SEQ_LEN - 512) * (SEQ_LEN - 512)) / 2;
    for (int layer = 0; layer < 4; layer++)
        CHECK_SAME(FLOPS(rank, .name = TEXT("layers.%d", layer), .work = "forward") / TOKENS,
                   MATMULS + (layer == 2 ? CAUSAL_ATTENTION : 4 * HIDDEN * scores / SEQ_LEN));
    CHECK_SAME(layer_flops_per_token(ONE_GPU "'model.sliding_window': 4096", "forward"),
               MATMULS + CAUSAL_ATTENTION);
}

TEST(tensor_and_context_parallel_ranks_each_do_their_share)
{
    use_constants("");
    const struct {
        const char *members;
        double share;
    } layouts[] = {{"'gpus': 2, 'tp': 2", 0.5},
                   {"'gpus': 4, 'cp': 4", 0.25},
                   {"'gpus': 6, 'tp': 2, 'cp': 3", 1.0 / 6}};
    for (int i = 0; i < SS_COUNT(layouts); i++) {
        const cJSON *rank = planned(TEXT(COMPUTE_BOUND LLAMA "%s", layouts[i].members), 1);
        double tokens = TOKENS * layouts[i].share, head = 2 * VOCAB * HIDDEN;
        CHECK_SAME(FLOPS(rank, .work = "forward"),
                   tokens * (LAYERS * (MATMULS + CAUSAL_ATTENTION) + head));
        CHECK_SAME(FLOPS(rank, .work = "backward"),
                   tokens * (LAYERS * (2 * MATMULS + 2.5 * CAUSAL_ATTENTION) + 2 * head));
    }
    /* Four ranks share two key heads, so each computes half of K and V, not a quarter. */
    CHECK_SAME(layer_flops_per_token("'gpus': 4, 'tp': 4", "forward"),
               (MATMULS + CAUSAL_ATTENTION) / 4 + 2 * HIDDEN * 2 * KEY_WIDTH / 4);
}

TEST(recomputation_repeats_its_part_of_forward)
{
    use_constants("");
    const struct {
        const char *recompute;
        double flops_per_token;
    } ways[] = {{"'none'", 0},
                {"'full'", MATMULS + CAUSAL_ATTENTION},
                {"'attention'", CAUSAL_ATTENTION},
                {"'op'", MATMULS / 2},
                {"'save_qkv'", MATMULS - 2 * QKV_WEIGHTS + CAUSAL_ATTENTION},
                {"0.75", 0.75 * (MATMULS + CAUSAL_ATTENTION)}};
    for (int i = 0; i < SS_COUNT(ways); i++) {
        const cJSON *rank =
            planned(TEXT(COMPUTE_BOUND LLAMA ONE_GPU
                         "'train.recompute_early_stop': false, 'train.recompute': %s",
                         ways[i].recompute),
                    0);
        CHECK_SAME(FLOPS(rank, .phase = "backward", .work = "recompute"),
                   LAYERS * TOKENS * ways[i].flops_per_token);
    }
}

TEST(a_step_is_its_flops_and_the_rates_follow_from_it)
{
    use_constants("");
    const char *start = COMPUTE_BOUND LLAMA "'gpus': 2, 'platform.intra_bandwidth': 1e21, "
                                            "'train.grad_accum': 50, ";
    double forward = LAYERS * (MATMULS + CAUSAL_ATTENTION) + 2 * VOCAB * HIDDEN;
    double backward = 2 * forward + LAYERS * 0.5 * CAUSAL_ATTENTION;
    double model_flops = 6 * (LAYERS * LAYER_WEIGHTS + VOCAB * HIDDEN) +
                         12 * LAYERS * SEQ_LEN * HIDDEN; /* what MFU counts */
    results run = simulate(TEXT("%s'forward_only': false", start));
    CHECK_SAME(VALUE(run, FORWARD), 50 * TOKENS * forward / FLOPS_PER_S);
    CHECK_SAME(VALUE(run, BACKWARD), 50 * TOKENS * backward / FLOPS_PER_S);
    CHECK_SAME(VALUE(run, TOKENS), 2 * FLOPS_PER_S / (forward + backward));
    CHECK_SAME(VALUE(run, SAMPLES), 2 * FLOPS_PER_S / (forward + backward) / SEQ_LEN);
    CHECK_SAME(VALUE(run, MFU), model_flops / (forward + backward));
    results inference = simulate(TEXT("%s'forward_only': true", start));
    CHECK_SAME(VALUE(inference, TIME), 50 * TOKENS * forward / FLOPS_PER_S);
    CHECK_SAME(VALUE(inference, MFU), model_flops / 3 / forward);
}

TEST(fp8_speeds_up_only_the_linear_layers)
{
    use_constants("");
    const cJSON *rank = planned(COMPUTE_BOUND LLAMA ONE_GPU "'train.fp8': true", 0);
    CHECK_CLOSE(FLOPS(rank, .name = "layers.0", .work = "forward"),
                TOKENS * (MATMULS / 2 + CAUSAL_ATTENTION), 1e-3);
    CHECK_SAME(FLOPS(rank, .name = "head", .work = "forward"), TOKENS * 2 * VOCAB * HIDDEN);
}

TEST(flash_attention_pays_for_its_launch_its_efficiency_and_its_partial_work)
{
    double tiles = 3 * HEADS * SEQ_LEN / 128; /* of 128 queries, on 132 SMs */
    const struct {
        const char *constants;
        double factor;
    } costs[] = {
        {"'attention_efficiency': 0.5", 2},
        {"'attention_time': 2, 'flash2_time': 3", 6},
        {"'attention_prologue': 768", (SEQ_LEN + 768) / SEQ_LEN},
        {"'attention_tail_waves': 0.5", (tiles + 66) / tiles},
        {"'attention_launch_s': 0.01", 1 + 0.01 * FLOPS_PER_S / TOKENS / CAUSAL_ATTENTION}};
    for (int i = 0; i < SS_COUNT(costs); i++) {
        use_constants(costs[i].constants);
        CHECK_SAME(layer_flops_per_token("'gpus': 1", "forward"),
                   MATMULS + costs[i].factor * CAUSAL_ATTENTION);
    }
}

TEST(the_softmax_of_narrow_heads_weighs_more)
{
    use_constants("'softmax_width': 32");
    /* Twice the heads, each of 64 + 32 against 128 + 32. The projections stay as wide. */
    const char *narrow = "'gpus': 1, 'model.heads': 16, 'model.kv_heads': 4";
    CHECK_SAME(layer_flops_per_token(narrow, "forward"), MATMULS + 1.2 * CAUSAL_ATTENTION);
}

TEST(recomputing_stops_before_a_last_matmul_whose_output_is_not_needed)
{
    use_constants("");
    const char *whole[] = {"'train.recompute_early_stop': false", "'train.dropout': true",
                           "'model.architecture': 'olmo2'", "'model.architecture': 'gemma2'"};
    for (int i = 0; i < SS_COUNT(whole); i++)
        CHECK_SAME(layer_flops_per_token(TEXT("'gpus': 1, 'train.recompute': 'full', %s", whole[i]),
                                         "recompute"),
                   MATMULS + CAUSAL_ATTENTION);
    CHECK_SAME(layer_flops_per_token("'gpus': 1, 'train.recompute': 'full'", "recompute"),
               MATMULS + CAUSAL_ATTENTION - 2 * FFN * HIDDEN);
}

TEST(older_attention_kernels_are_slower_and_flash3_needs_hopper)
{
    use_constants("'flash2_time': 2, 'flash1_time': 3");
    const char *rates = "'platform.gpu_flops': 1e12, 'platform.gpu_memory_bandwidth': 1e21";
    const struct {
        const char *kernel, *gpu;
        double factor;
    } kernels[] = {{"flash1", "h100", 6},
                   {"flash2", "h100", 2},
                   {"flash3", "h100", 1},
                   {"cudnn", "h100", 1},
                   {"flash3", "b200", 2}};
    for (int i = 0; i < SS_COUNT(kernels); i++)
        CHECK_SAME(
            layer_flops_per_token(TEXT(ONE_GPU "'train.attention': '%s', 'platform.gpu': '%s', %s",
                                       kernels[i].kernel, kernels[i].gpu, rates),
                                  "forward"),
            MATMULS + kernels[i].factor * CAUSAL_ATTENTION);
    CHECK_SAME(layer_flops_per_token(TEXT(ONE_GPU "'platform.gpu': 'b200', %s", rates), "forward"),
               MATMULS + CAUSAL_ATTENTION);
}

TEST(a_power_cap_slows_matmuls_and_attention_alike)
{
    use_constants("'throttled_time': 1.25");
    CHECK_SAME(layer_flops_per_token("'gpus': 1", "forward"), 1.25 * (MATMULS + CAUSAL_ATTENTION));
}

/* The memory traffic that the constants add to a block, per token. */
static double added_bytes(const char *constants, const char *members, const char *name,
                          const char *work)
{
    const char *scenario = TEXT(MEMORY_BOUND LLAMA "%s", members);
    use_constants("");
    double without = MEMORY_TRAFFIC(planned(scenario, 0), .name = name, .work = work);
    use_constants(constants);
    return (MEMORY_TRAFFIC(planned(scenario, 0), .name = name, .work = work) - without) / TOKENS;
}

TEST(norms_and_residuals_shrink_only_with_sequence_parallelism)
{
    const char *constants = "'residual_bytes': 40, 'inner_bytes': 7, 'compiled_traffic': 0.25, "
                            "'fused_traffic': 0.5, 'unfused_norm_bytes': 64";
    double outer = 40 * HIDDEN, inner = 7 * (HIDDEN + KEY_WIDTH + 2 * FFN);
    const struct {
        const char *members, *work;
        double bytes;
    } cases[] = {
        {"'gpus': 1", "forward", outer + inner},
        {"'gpus': 1", "backward", 2 * (outer + inner)},
        {ONE_GPU "'train.recompute': 'full'", "recompute", outer + inner},
        {ONE_GPU "'train.recompute': 'op'", "recompute", outer + inner},
        {ONE_GPU "'train.compile': true", "forward", (outer + inner) / 4},
        {ONE_GPU "'train.fused_kernels': 'all'", "forward", (outer + inner) / 2},
        {ONE_GPU "'train.fused_kernels': 'none'", "forward", outer + inner + 64 * HIDDEN},
        {ONE_GPU "'train.fused_kernels': 'none', 'train.compile': true", "forward",
         (outer + inner) / 4},
        {ONE_GPU "'train.param_dtype': 'fp32'", "forward", 2 * (outer + inner)},
        {"'gpus': 2, 'tp': 2", "forward", outer + inner / 2},
        {"'gpus': 2, 'tp': 2, 'train.sequence_parallel': true", "forward", (outer + inner) / 2}};
    for (int i = 0; i < SS_COUNT(cases); i++)
        CHECK_SAME(added_bytes(constants, cases[i].members, "layers.0", cases[i].work),
                   cases[i].bytes);
}

TEST(scores_logits_and_embeddings_pass_through_memory)
{
    const char *split = "'gpus': 2, 'tp': 2, 'train.flash_attention': false";
    CHECK_SAME(added_bytes("'scores_bytes': 14", split, "layers.0", "forward"),
               14 * HEADS / 2 * SEQ_LEN);
    CHECK_SAME(added_bytes("'loss_bytes': 42", split, "loss", NULL), 42 * VOCAB / 2);
    const char *slow = "'loss_bytes': 42, 'residual_bytes': 40, 'elementwise_time': 3";
    CHECK_SAME(added_bytes(slow, split, "loss", NULL), 3 * 42 * VOCAB / 2);
    CHECK_SAME(added_bytes(slow, split, "layers.0", "forward"), 3 * 40 * HIDDEN);
    CHECK_EQUAL(added_bytes(slow, ONE_GPU "'forward_only': true", "loss", NULL), 0);
    CHECK_SAME(added_bytes("'loss_bytes': 42, 'fused_loss_bytes': 12",
                           ONE_GPU "'train.fused_loss': true", "loss", NULL),
               12 * VOCAB);
    /* Forward reads and writes a row. Backward clears the table, then adds a row to another. */
    const cJSON *rank = planned(MEMORY_BOUND LLAMA "'gpus': 1", 0);
    CHECK_SAME(MEMORY_TRAFFIC(rank, .name = "embedding", .work = "forward"),
               2 * TOKENS * HIDDEN * 2);
    CHECK_SAME(MEMORY_TRAFFIC(rank, .name = "embedding", .work = "backward"),
               (VOCAB + 3 * TOKENS) * HIDDEN * 2);
}
