/* LoRA, quantized weights, a chunked loss and Transformers' attention, worked out by hand. */
#include "textbook.h"

#define RANK 128.0
#define START COMPUTE_BOUND LLAMA
#define LORA "'train.lora_rank': 128, "
#define ALONE "'gpus': 1, 'train.dp': 'ddp', 'train.dtype': 'bf16', "

/* The parameters of one layer's adapters. */
#define QV (RANK * (2 * HIDDEN + HIDDEN + KEY_WIDTH))
#define ATTENTION (2 * QV)
#define ALL (ATTENTION + 3 * RANK * (HIDDEN + FFN))

/* What the layers keep, from the peak with one more of them. */
static double kept_per_token(const char *members)
{
    double four = VALUE(simulate(TEXT(START "%s", members)), ACTIVATION);
    double five = VALUE(simulate(TEXT(START "%s, 'model.layers': 5", members)), ACTIVATION);
    return (five - four) / TOKENS;
}

TEST(every_wrapper_reduces_and_updates_only_the_adapters)
{
    use_constants("");
    const struct {
        const char *name;
        double parameters;
    } targets[] = {{"qv", QV}, {"attention", ATTENTION}, {"all", ALL}};
    const char *const kinds[] = {"ddp", "zero1", "zero2", "zero3", "fsdp1", "fsdp2"};
    for (int t = 0; t < SS_COUNT(targets); t++)
        for (int i = 0; i < SS_COUNT(kinds); i++) {
            double trained = LAYERS * targets[t].parameters, shards = i == 0 ? 1 : 4;
            const ss_plan *plan = plan_of(
                TEXT(START LORA
                     "'gpus': 4, 'n_shards': %.0f, 'train.dp': '%s', 'train.lora_targets': '%s', "
                     "'train.reduce_dtype': 'fp32'",
                     shards, kinds[i], targets[t].name));
            CHECK_EQUAL(plan->parameters - plan->frozen_parameters, trained);
            CHECK_EQUAL(plan->frozen_parameters, PARAMETERS);
            const cJSON *rank = rank_json(plan, 0);
            CHECK_EQUAL(OPS(rank, .op = "all_reduce").bytes +
                            OPS(rank, .op = "reduce_scatter").bytes,
                        4 * trained);
            double master_bytes = kinds[i][0] == 'z' ? 4 : 0;
            CHECK_EQUAL(ss_json_real(ss_json_get(rank, "optimizer"), "state_bytes", 0),
                        (8 + master_bytes) * trained / shards);
        }
}

TEST(backward_skips_the_gradients_of_frozen_matrices_and_so_does_mfu)
{
    use_constants("");
    double frozen_flops = 2 * TOKENS * (LAYERS * LAYER_WEIGHTS + VOCAB * HIDDEN);
    double adapter_flops = 2 * TOKENS * LAYERS * QV;
    const ss_plan *full = plan_of(START ALONE), *tuned = plan_of(START ALONE LORA);
    const cJSON *before = rank_json(full, 0), *after = rank_json(tuned, 0);
    CHECK_SAME(FLOPS(after, .work = "forward"), FLOPS(before, .work = "forward") + adapter_flops);
    CHECK_SAME(FLOPS(after, .work = "backward"),
               FLOPS(before, .work = "backward") - frozen_flops + 2 * adapter_flops);
    CHECK_SAME(tuned->model_flops, full->model_flops - frozen_flops + 3 * adapter_flops);
}

TEST(a_layer_keeps_only_the_inputs_of_its_adapters)
{
    use_constants("");
    double rest = OUTER_BYTES + INNER_BYTES - (4 * HIDDEN + 2 * FFN);
    const struct {
        const char *dtype, *members;
        double bytes;
    } cases[] = {{"bf16", "'train.lora_targets': 'qv'", 2 * HIDDEN + 4 * RANK},
                 {"bf16", "'train.lora_targets': 'attention'", 2 * HIDDEN + 8 * RANK},
                 {"bf16", "'train.lora_targets': 'all'", 4 * HIDDEN + 2 * FFN + 14 * RANK},
                 {"fp32", "'train.lora_targets': 'qv'", 4 * HIDDEN + 4 * RANK},
                 {"fp32", "'train.lora_targets': 'all'", 12 * HIDDEN + 2 * FFN + 14 * RANK},
                 /* Each frozen, unfused norm keeps 4 bytes an element in place of 2. */
                 {"bf16", "'train.fused_kernels': 'none'", 2 * HIDDEN + 4 * RANK + 4 * HIDDEN}};
    for (int i = 0; i < SS_COUNT(cases); i++)
        CHECK_EQUAL(
            kept_per_token(TEXT(LORA "'gpus': 1, 'train.dp': 'ddp', 'train.dtype': '%s', %s",
                                cases[i].dtype, cases[i].members)),
            rest + cases[i].bytes);
}

TEST(quantized_matrices_are_stored_and_gathered_with_their_scales)
{
    use_constants("");
    double rows = 2 * HIDDEN + 2 * KEY_WIDTH + 2 * FFN + HIDDEN;
    const struct {
        const char *type;
        double layer_bytes;
    } types[] = {{"bf16", 2 * LAYER_WEIGHTS},
                 {"int8", LAYER_WEIGHTS + 4 * rows},
                 {"nf4", LAYER_WEIGHTS * (0.5 + 4.0 / 64)}};
    for (int i = 0; i < SS_COUNT(types); i++) {
        const ss_plan *plan = plan_of(
            TEXT(START LORA "'gpus': 4, 'n_shards': 4, 'train.frozen_dtype': '%s'", types[i].type));
        double frozen_bytes = types[i].layer_bytes + 2 * 2 * HIDDEN;
        CHECK_SAME(VALUE(simulate_plan(plan), PARAM),
                   (LAYERS * (frozen_bytes + 4 * QV) + 2 * ROOT_PARAMETERS) / 4);
        CHECK_SAME(
            OPS(rank_json(plan, 0), .phase = "forward", .op = "all_gather", .name = "layers.1")
                .bytes,
            frozen_bytes + 2 * QV);
    }
}

TEST(a_quantized_matrix_is_expanded_for_each_use)
{
    use_constants("");
    const char *start = MEMORY_BOUND LLAMA ALONE LORA "'train.recompute': 'full', ";
    const cJSON *plain = planned(start, 0),
                *packed = planned(TEXT("%s'train.frozen_dtype': 'nf4'", start), 0);
    const char *const works[] = {"forward", "recompute", "backward"};
    for (int i = 0; i < SS_COUNT(works); i++)
        CHECK_SAME(MEMORY_TRAFFIC(packed, .work = works[i]) -
                       MEMORY_TRAFFIC(plain, .work = works[i]),
                   LAYERS * LAYER_WEIGHTS * (0.5625 + 2));
}

TEST(tp_ranks_sum_the_halves_of_adapters_that_they_all_hold)
{
    const cJSON *rank = planned(START LORA "'gpus': 2, 'tp': 2, 'train.lora_targets': 'all'", 0);
    CHECK_TRANSFERS(rank, 1, 4 * LAYERS * 7 * RANK * HIDDEN, .op = "all_reduce",
                    .name = "adapters");
}

TEST(a_stage_without_adapters_still_joins_the_gradient_norm)
{
    results run =
        simulate(START LORA "'gpus': 6, 'pp': 6, 'train.embeddings_as_layers': true, "
                            "'train.clip_grad_norm': true, 'model.tied_embeddings': true");
    CHECK_TEXT(CELL(run, STATUS), "ok");
}

TEST(a_chunked_loss_holds_one_chunk_of_logits_and_does_the_same_flops)
{
    use_constants("");
    const char *start =
        START ALONE "'model.vocab': 131072, 'train.gradient_as_bucket_view': true, ";
    const ss_plan *whole = plan_of(start),
                  *chunked = plan_of(TEXT("%s'train.loss_chunks': 4", start));
    /* The loss takes 12 bytes a logit. The chunks leave their input's gradient behind. */
    CHECK_EQUAL(VALUE(simulate_plan(whole), ACTIVATION) - VALUE(simulate_plan(chunked), ACTIVATION),
                TOKENS * (12 * 131072 * 0.75 - 2 * HIDDEN));
    CHECK_SAME(FLOPS(rank_json(chunked, 0), .name = "head"), 6 * TOKENS * 131072 * HIDDEN);
}

TEST(transformers_attention_keeps_a_mask_or_fp32_scores)
{
    use_constants("");
    double rest = OUTER_BYTES + 8 * FFN;
    const char *start = ALONE "'train.gradient_as_bucket_view': true, 'model.vocab': 131072, ";
    CHECK_EQUAL(
        kept_per_token(TEXT("%s'model.sliding_window': 512, 'train.masked_window': true", start)),
        rest + 8 * HIDDEN + 2 * SEQ_LEN + 4 * HEADS);
    CHECK_EQUAL(
        kept_per_token(TEXT("%s'train.flash_attention': false, 'train.fp32_softmax': true", start)),
        rest + 8 * HIDDEN + 6 * HEADS * SEQ_LEN);
}

TEST(fsdp_prefetches_a_layer_during_a_loss_that_is_in_the_model)
{
    use_constants("");
    const char *start = START "'n_shards': 8, 'model.vocab': 131072, 'train.loss_in_model': ";
    CHECK_EQUAL(VALUE(simulate(TEXT("%strue", start)), PEAK_HBM) -
                    VALUE(simulate(TEXT("%sfalse", start)), PEAK_HBM),
                2 * LAYER_PARAMETERS);
}
