/* The tensors kept for backward, in bytes per token or voxel, as traced in PyTorch. */
#include "textbook.h"

#define LAYER_BYTES (OUTER_BYTES + INNER_BYTES)
#define HEAD_BYTES (4 * HIDDEN)
#define GRADIENT_BYTES (2 * HIDDEN + 4 * FFN) /* during a layer's backward */

#define AUTOCAST "'gpus': 1, 'train.autocast': true, "
#define UNFUSED "'train.fused_kernels': 'none', "
#define TP "'gpus': 2, 'tp': 2, "
#define SEQUENCE_PARALLEL TP "'train.sequence_parallel': true, "

/* With gradients in the buckets and no optimizer state, only activations come and go. */
#define STEADY "'optimizer.name': 'sgd', 'train.dp': 'ddp', 'train.gradient_as_bucket_view': true, "

typedef struct {
    const char *members;
    double bytes;
} example;

static double peak_per_token(const char *members)
{
    const char *casts = strstr(members, "autocast") != NULL ? "" : "'train.autocast': false, ";
    return VALUE(simulate(TEXT(COMPUTE_BOUND LLAMA STEADY "%s%s", casts, members)), ACTIVATION) /
           TOKENS;
}

static void check_kept_by_a_layer(const example *examples, int count)
{
    for (int i = 0; i < count; i++)
        CHECK_SAME(peak_per_token(TEXT("'model.layers': 5, %s", examples[i].members)) -
                       peak_per_token(examples[i].members),
                   examples[i].bytes);
}

TEST(a_layer_keeps_its_norms_matmul_inputs_attention_and_mlp)
{
    const example layers[] = {
        {"'gpus': 1", LAYER_BYTES},
        {"'gpus': 1, 'train.param_dtype': 'fp32'", 2 * LAYER_BYTES - 4 * HEADS},
        {"'gpus': 1, 'train.flash_attention': false",
         OUTER_BYTES + 8 * FFN + 8 * HIDDEN + 2 * HEADS * SEQ_LEN},
        {"'gpus': 1, 'train.fused_kernels': 'all'", LAYER_BYTES - 2 * FFN},
        {"'gpus': 1, 'train.compile': true", LAYER_BYTES - 2 * FFN},
        {"'gpus': 1, 'train.dropout': true", LAYER_BYTES + 2 * HIDDEN},
        /* Four matmuls keep their inputs in one byte. The attention still needs its own output. */
        {"'gpus': 1, 'train.fp8': true", LAYER_BYTES - (2 * HIDDEN + FFN) + HIDDEN},
        {"'gpus': 1, 'forward_only': true", 0},
        {AUTOCAST, 2 * 4 * HIDDEN + 10 * HIDDEN + INNER_BYTES},
        {TP, OUTER_BYTES + INNER_BYTES / 2},
        {SEQUENCE_PARALLEL, 4 * HIDDEN + (4 * HIDDEN + INNER_BYTES) / 2},
        {SEQUENCE_PARALLEL "'train.regather_inputs': true", LAYER_BYTES / 2},
        {"'gpus': 3, 'cp': 3", LAYER_BYTES / 3}};
    check_kept_by_a_layer(layers, SS_COUNT(layers));
}

TEST(norms_keep_more_when_unfused_and_some_models_have_more_of_them)
{
    double rest = 4 * HIDDEN + INNER_BYTES, qk = HIDDEN + KEY_WIDTH;
    const example layers[] = {
        {UNFUSED "'gpus': 1", rest + 6 * 2 * HIDDEN},
        {UNFUSED AUTOCAST, 10 * HIDDEN + INNER_BYTES + 8 * 2 * HIDDEN},
        {UNFUSED "'gpus': 1, 'model.architecture': 'qwen3'", rest + 6 * (2 * HIDDEN + qk)},
        {UNFUSED "'gpus': 1, 'model.architecture': 'gemma2'", rest + 8 * 4 * HIDDEN},
        {UNFUSED "'gpus': 1, 'model.architecture': 'gemma3'", rest + 8 * (4 * HIDDEN + qk)}};
    check_kept_by_a_layer(layers, SS_COUNT(layers));
}

TEST(a_recomputed_layer_keeps_its_input_and_what_was_selected)
{
    double selected = 4 * HIDDEN + 2 * KEY_WIDTH + 2 * FFN + 4 * HEADS;
    const example layers[] = {
        {"'gpus': 1, 'train.recompute': 'full'", 2 * HIDDEN},
        {AUTOCAST "'train.recompute': 'full'", 4 * HIDDEN},
        {SEQUENCE_PARALLEL "'train.recompute': 'full'", HIDDEN},
        {"'gpus': 1, 'train.recompute': 'save_qkv'", 4 * HIDDEN + 4 * KEY_WIDTH},
        {"'gpus': 1, 'train.recompute': 'op'", 4 * HIDDEN + selected},
        {SEQUENCE_PARALLEL "'train.recompute': 'op'", 2 * HIDDEN + (6 * HIDDEN + selected) / 2}};
    check_kept_by_a_layer(layers, SS_COUNT(layers));
}

#define GPT                                                                                       \
    "'model.gated_mlp': false, 'model.ffn': 4096, 'model.kv_heads': 8, 'train.flash_attention': " \
    "false, 'train.dropout': true, "

/* Korthikanti et al., arXiv:2205.05198, table 2. */
TEST(a_gpt_layer_keeps_34h_and_its_scores)
{
    double scores = 5 * HEADS * SEQ_LEN;
    const example layers[] = {
        {GPT "'gpus': 1", 34 * HIDDEN + scores},
        {GPT TP, 10 * HIDDEN + (24 * HIDDEN + scores) / 2},
        {GPT SEQUENCE_PARALLEL "'train.regather_inputs': true", (34 * HIDDEN + scores) / 2},
        {GPT "'gpus': 1, 'train.recompute': 'attention'", 34 * HIDDEN}};
    check_kept_by_a_layer(layers, SS_COUNT(layers));
}

TEST(the_peak_has_the_loss_or_one_recomputed_layer_on_top)
{
    double whole = LAYERS * LAYER_BYTES + HEAD_BYTES, split = whole - LAYERS * INNER_BYTES / 2;
    const example peaks[] = {
        {"'gpus': 1", whole + (4 + 8) * VOCAB},
        {"'gpus': 1, 'model.architecture': 'gemma2'",
         whole + LAYERS * 4 * HIDDEN + (6 + 8) * VOCAB},
        {"'gpus': 1, 'train.fused_loss': true", whole + (2 + 2) * VOCAB},
        {TP, split + (4 + 12) * VOCAB / 2},
        {TP "'train.dtensor': false", split + (4 + 8) * VOCAB / 2},
        {"'gpus': 1, 'forward_only': true, 'model.vocab': 51200", HEAD_BYTES + 2 * 51200},
        {"'gpus': 1, 'train.recompute': 'full', 'model.vocab': 128",
         (LAYERS - 1) * 2 * HIDDEN + LAYER_BYTES + GRADIENT_BYTES}};
    for (int i = 0; i < SS_COUNT(peaks); i++)
        CHECK_SAME(peak_per_token(peaks[i].members), peaks[i].bytes);
}

TEST(the_first_stage_holds_a_micro_batch_for_each_stage)
{
    const struct {
        const char *members;
        double micro_batches;
    } peaks[] = {{"'train.grad_accum': 3", 3},
                 {"'train.grad_accum': 16", 4},
                 {"'train.grad_accum': 16, 'train.virtual_stages': 2", 4 * (1 + 3.0 / (4 * 2))}};
    for (int i = 0; i < SS_COUNT(peaks); i++)
        CHECK_SAME(
            peak_per_token(TEXT("'gpus': 4, 'pp': 4, 'model.layers': 8, %s", peaks[i].members)),
            peaks[i].micro_batches * 2 * LAYER_BYTES + GRADIENT_BYTES);
}

TEST(a_unit_of_tensors_keeps_the_inputs_of_its_matmuls)
{
    const char *start = COMPUTE_BOUND STEADY
        "'gpus': 1, 'train': {'autocast': false, 'seq_len': 100}, 'model': {'type': 'tensors', "
        "'units': [{'params': [[70, 30], [30, 70]], 'repeat': 5}]}, ";
    CHECK_EQUAL(VALUE(simulate(start), ACTIVATION), 100 * 2 * 5 * (30 + 70));
    CHECK_EQUAL(VALUE(simulate(TEXT("%s'train.recompute': 'full'", start)), ACTIVATION),
                100 * 2 * (5 * 30 + 70));
}

TEST(a_unet_keeps_its_norms_and_relus_in_fp32_and_the_indices_of_its_pools)
{
    /* Per voxel of its two levels: the convolutions' inputs, then the norms and ReLUs. */
    double fine = 2 * (3 + 64 + 128 + 64 + 64) + 4 * (4 + 4) * 64;
    double coarse = 2 * (64 + 128 + 128) + 2 * (4 + 4) * 128, pool_indices = 8 * 64;
    /* A convolution of width 3 keeps two planes of halo, even on one rank. */
    fine += 2 * (3 + 64 + 128 + 64) * 2.0 / 64;
    coarse += 2 * (64 + 128) * 2.0 / 32;
    double loss = 4 * 6, more_at_the_peak = 488;
    results run = simulate(
        COMPUTE_BOUND STEADY
        "'gpus': 1, 'model': {'type': 'unet3d', 'problem_scale': 6, 'bottleneck_scale': 5}");
    CHECK_SAME(VALUE(run, ACTIVATION) / (64 * 64 * 64),
               fine + (coarse + pool_indices) / 8 + loss + more_at_the_peak);
}
