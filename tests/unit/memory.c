/* Memory of each kind, in bytes per parameter, and what the allocator adds. */
#include "textbook.h"

#define START COMPUTE_BOUND LLAMA

TEST(weights_gradients_and_adam_take_the_textbook_bytes_per_parameter)
{
    use_constants("");
    double matrices = LAYERS * LAYER_WEIGHTS + VOCAB * HIDDEN; /* which autocast copies */
    const struct {
        const char *members;
        double weights, gradients, state, buffer_bytes;
    } kinds[] = {
        {"'train.dp': 'ddp', 'train.gradient_as_bucket_view': true", 4, 4, 8, 2 * matrices},
        {"'train.dp': 'ddp', 'train.gradient_as_bucket_view': true, 'train.recompute': 'full'", 4,
         4, 8, 2 * VOCAB * HIDDEN},
        {"'train.dp': 'ddp', 'train.gradient_as_bucket_view': true, 'train.autocast': false", 4, 4,
         8, 2 * PARAMETERS},
        {"'train.dp': 'ddp', 'train.gradient_as_bucket_view': true, 'train.reduce_dtype': 'bf16'",
         4, 2, 8, 2 * matrices},
        {"'train.dp': 'ddp', 'train.grad_accum': 2, 'train.param_dtype': 'fp32'", 4, 4, 8,
         4 * PARAMETERS},
        {"'train.dp': 'zero1'", 2, 4, 12.0 / 8, 0},
        {"'train.dp': 'zero1', 'train.dtype': 'bf16'", 2, 4, 4.0 / 8, 0},
        {"'train.dp': 'zero1', 'optimizer.state_dtype': 'int8'", 2, 4, 6.0 / 8, 0},
        {"'train.dp': 'ddp', 'forward_only': true, 'train.autocast': false", 4, 0, 0,
         2 * PARAMETERS}};
    for (int i = 0; i < SS_COUNT(kinds); i++) {
        results run = simulate(TEXT(START "'gpus': 8, %s", kinds[i].members));
        CHECK_EQUAL(VALUE(run, PARAM), kinds[i].weights * PARAMETERS);
        CHECK_EQUAL(VALUE(run, GRAD), kinds[i].gradients * PARAMETERS);
        CHECK_EQUAL(VALUE(run, OPTIMIZER_BYTES), kinds[i].state * PARAMETERS);
        CHECK_EQUAL(VALUE(run, BUFFER), kinds[i].buffer_bytes);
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
    use_constants("");
    const char *start = START "'gpus': 8, 'n_shards': 4, 'train.grad_accum': 2, ";
    results kept = simulate(TEXT("%s'train.reshard_after_forward': false", start));
    CHECK_EQUAL(VALUE(kept, PARAM), 4 * PARAMETERS / 4);
    CHECK_EQUAL(VALUE(kept, OPTIMIZER_BYTES), 8 * PARAMETERS / 4);
    /* The peak is at the second loss, where the root has no gradient yet. */
    CHECK_EQUAL(VALUE(kept, GRAD), 4 * PARAMETERS / 4);
    CHECK_EQUAL(VALUE(kept, BUFFER), 2 * PARAMETERS);
    CHECK_EQUAL(VALUE(simulate(START "'n_shards': 4"), BUFFER),
                2 * ROOT_PARAMETERS); /* nothing is prefetched */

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
                        TOKENS * (OUTER_BYTES + INNER_BYTES));
    }
}

TEST(foreach_adamw_holds_one_more_copy_of_the_local_parameters_in_its_step)
{
    const struct {
        const char *members;
        double bytes;
    } steps[] = {{"'train.dp': 'ddp'", 16 + 4},
                 {"'train.dp': 'ddp', 'optimizer.implementation': 'fused'", 16},
                 {"'train.dp': 'ddp', 'optimizer.name': 'sgd'", 8},
                 {"'train.dp': 'zero1'", 8 + (8 + 4) / 2.0},
                 {"'n_shards': 2", (16 + 4) / 2.0}};
    for (int i = 0; i < SS_COUNT(steps); i++) {
        results run = simulate(
            TEXT(COMPUTE_BOUND "'gpus': 2, 'train': {'seq_len': 1, 'param_dtype': 'fp32', "
                               "'gradient_as_bucket_view': true}, 'model': {'type': 'tensors', "
                               "'units': [{'params': [[2048, 2048]], 'repeat': 20}]}, %s",
                 steps[i].members));
        CHECK_CLOSE(VALUE(run, PEAK_HBM), 20 * 2048.0 * 2048 * steps[i].bytes, 1e-3);
    }
}

TEST(the_allocator_and_the_context_come_on_top_of_the_live_tensors)
{
    use_constants(
        "'reserved_factor': 1.5, 'reserved_bytes': 1e8, 'sequence_buffers': 6, 'cached_logits': 2, "
        "'cached_units': 3, 'overhead_bytes': 3e8, 'context_bytes': 1e8");
    double logits = 2 * TOKENS * VOCAB * 2, sequences = 6 * TOKENS * HIDDEN * 2;
    const struct {
        const char *members;
        double split_bytes, whole_bytes; /* only whole blocks can be given back */
    } caches[] = {
        {"'gpus': 1", logits, 0},
        {"'gpus': 1, 'train.fused_loss': true", 0, 0},
        {"'gpus': 2, 'n_shards': 2", logits, 3 * 2 * LAYER_PARAMETERS},
        {"'gpus': 2, 'tp': 2, 'train.sequence_parallel': true", logits / 2 + sequences, 0},
        {"'gpus': 2, 'tp': 2, 'train.sequence_parallel': true, 'train.regather_inputs': true",
         logits / 2, 0}};
    for (int i = 0; i < SS_COUNT(caches); i++) {
        const char *start = TEXT(START "%s, ", caches[i].members);
        results run = simulate(start);
        double live = VALUE(run, PEAK_HBM), needed = live + 3e8 + caches[i].split_bytes;
        CHECK_SAME(VALUE(run, RESERVED_HBM),
                   1.5 * live + 1e8 + caches[i].split_bytes + caches[i].whole_bytes);
        run = simulate(TEXT("%s'platform.gpu_memory': %.0f", start, needed));
        CHECK_TEXT(CELL(run, STATUS), "ok");
        CHECK_SAME(VALUE(run, RESERVED_HBM), needed - 1e8);
        run = simulate(TEXT("%s'platform.gpu_memory': %.0f", start, needed - 1));
        CHECK_TEXT(CELL(run, STATUS), "oom");
    }
}
