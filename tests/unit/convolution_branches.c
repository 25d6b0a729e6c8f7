/* Skips, residuals and recomputation in convolutional networks. */
#include "textbook.h"

/* Two samples of 16 channels, in bf16. */
#define VOLUME                                                  \
    "'model': {'type': 'conv', 'input': [2, 16, 32, 24, 40]}, " \
    "'train.gradient_as_bucket_view': true, "
#define VOXELS (2.0 * 32 * 24 * 40)
#define INPUT_BYTES (2 * 16 * VOXELS)
#define PLANE_BYTES (INPUT_BYTES / 32)

#define CONV(channels, more) "{'op': 'conv', 'out_channels': " #channels ", " more "}, "
#define POINTWISE(channels) CONV(channels, "'kernel': 1")
#define SAME(channels) CONV(channels, "'kernel': 3, 'padding': 'same'")
#define SAME_FLOPS (2 * 16 * 16 * 27 * VOXELS)

static const char *network(const char *machine, const char *layers, const char *more)
{
    return TEXT("%s" VOLUME "'model.layers': [%s], %s", machine, layers, more);
}

static double activation_bytes(const char *layers, const char *more)
{
    return VALUE(simulate(network(COMPUTE_BOUND, layers, more)), ACTIVATION);
}

TEST(a_join_stacks_channels_and_an_add_keeps_them)
{
    const struct {
        const char *layers;
        int64_t parameters;
    } nets[] = {{"'save', " POINTWISE(8) "'join', " POINTWISE(1), 16 * 8 + 24},
                {"'save', " POINTWISE(16) "'add', " POINTWISE(1), 16 * 16 + 16},
                /* The last tensor saved is the first popped. */
                {"'save', " POINTWISE(8) "'save', " POINTWISE(4) "'join', " POINTWISE(
                     2) "'join', " POINTWISE(1),
                 16 * 8 + 8 * 4 + 12 * 2 + 18},
                {"'save', " POINTWISE(4) POINTWISE(8) "'swap', " POINTWISE(8) "'add'",
                 16 * 4 + 4 * 8 + 16 * 8}};
    for (int i = 0; i < SS_COUNT(nets); i++)
        CHECK_EQUAL(plan_of(network(COMPUTE_BOUND, nets[i].layers, ""))->parameters,
                    nets[i].parameters);
}

TEST(adds_and_upsamples_only_move_memory)
{
    use_constants("");
    const char *more = "'n_shards': 4, 'model.input_grad': true";
    const cJSON *add = planned(network(MEMORY_BOUND, "'save', 'add'", more), 1);
    CHECK_SAME(MEMORY_TRAFFIC(add, .work = "forward"), 3 * INPUT_BYTES / 4);
    CHECK_SAME(MEMORY_TRAFFIC(add, .work = "backward"), 3 * INPUT_BYTES / 4);
    const cJSON *up =
        planned(network(MEMORY_BOUND, "{'op': 'upsample', 'scale_factor': [3, 2, 1]}", more), 1);
    CHECK_SAME(MEMORY_TRAFFIC(up, .work = "forward"), (1 + 6) * INPUT_BYTES / 4);
    CHECK_SAME(MEMORY_TRAFFIC(up, .work = "backward"), (1 + 6) * INPUT_BYTES / 4);
    CHECK_EQUAL(OPS(up, .op = "send").count, 0);
}

TEST(same_padding_leaves_the_extent_to_the_stride)
{
    use_constants("");
    /* H goes from 24 to 24, though its kernel is even, and W from 40 to 14. */
    const char *layer = CONV(1, "'kernel': [5, 4, 3], 'dilation': [2, 1, 1], 'stride': [1, 1, 3], "
                                "'padding': 'same'");
    const cJSON *rank = planned(network(COMPUTE_BOUND, layer, "'n_shards': 2"), 0);
    CHECK_SAME(FLOPS(rank, .work = "forward"), 2.0 * 16 * (5 * 4 * 3) * (2 * 16 * 24 * 14));
    CHECK_TRANSFERS(rank, 1, 4 * PLANE_BYTES, .phase = "forward", .op = "send");
}

TEST(each_extent_is_periodic_by_itself)
{
    const char *in_d = CONV(1, "'kernel': 3, 'padding': 1, 'periodic': [true, false, false]");
    const char *in_w = CONV(1, "'kernel': 3, 'padding': 1, 'periodic': [false, false, true]");
    CHECK_TRANSFERS(planned(network(COMPUTE_BOUND, in_d, "'n_shards': 4"), 0), 2, PLANE_BYTES,
                    .op = "send");
    CHECK_TRANSFERS(planned(network(COMPUTE_BOUND, in_w, "'n_shards': 4"), 0), 1,
                    PLANE_BYTES * 42 / 40, .op = "send");
}

TEST(a_global_pool_sums_over_the_shards_and_ends_the_halos)
{
    const cJSON *rank =
        planned(network(COMPUTE_BOUND, "'global_pool', " SAME(8), "'n_shards': 4"), 5);
    CHECK_TRANSFERS(rank, 1, 2 * 16 * 2, .phase = "forward", .op = "all_reduce",
                    .group = "[4,5,6,7]");
    CHECK_EQUAL(OPS(rank, .op = "send").count, 0);
}

TEST(a_saved_tensor_is_held_once_until_it_is_popped)
{
    /* The second convolution reads one tensor and writes another, while the input waits. */
    const char *block = "'save', " POINTWISE(16) POINTWISE(16) "'add'";
    CHECK_EQUAL(activation_bytes(block, "'forward_only': true"), 3 * INPUT_BYTES);
    /* Both branches keep the same input; backward has two gradients, and the other branch's. */
    CHECK_EQUAL(activation_bytes("'save', " POINTWISE(16) "'swap', " POINTWISE(16) "'add'", ""),
                (1 + 2 + 1) * INPUT_BYTES);
}

#define PAIR SAME(16) "'norm', " SAME(16) "'norm', "

TEST(recomputation_repeats_the_forward_with_its_halos)
{
    use_constants("");
    const struct {
        const char *recompute;
        int convs;
    } cases[] = {{"'none'", 0}, {"0.5", 4}, {"'full'", 8}};
    for (int i = 0; i < SS_COUNT(cases); i++) {
        const char *more = TEXT("'n_shards': 2, 'train.recompute': %s", cases[i].recompute);
        const cJSON *rank = planned(network(COMPUTE_BOUND, PAIR PAIR PAIR PAIR, more), 0);
        CHECK_WITHIN(FLOPS(rank, .work = "recompute"), cases[i].convs * SAME_FLOPS / 2, 1e3);
        CHECK_TRANSFERS(rank, 8, PLANE_BYTES, .phase = "forward", .op = "send");
        CHECK_TRANSFERS(rank, 7 + cases[i].convs, PLANE_BYTES, .phase = "backward", .op = "send");
    }
}

TEST(recomputation_keeps_the_inputs_of_modules_and_all_of_one)
{
    /* Rank 0 has all 32 planes. A pair keeps 34, 32, 34 and 32, and two gradients pass through. */
    const char *layers = PAIR PAIR PAIR PAIR;
    CHECK_EQUAL(activation_bytes(layers, ""), PLANE_BYTES * (4 * 132 + 2 * 32));
    CHECK_EQUAL(activation_bytes(layers, "'train.recompute': 'full'"),
                PLANE_BYTES * (4 * 32 + 132 + 2 * 32));
}

TEST(a_residual_block_is_recomputed_as_a_whole)
{
    use_constants("");
    /* Half of two modules is the first: all three of its convolutions. */
    const char *layers = "'save', " SAME(16) SAME(16) SAME(16) "'add', " SAME(16);
    const cJSON *rank = planned(network(COMPUTE_BOUND, layers, "'train.recompute': 0.5"), 0);
    CHECK_SAME(FLOPS(rank, .work = "recompute"), 3 * SAME_FLOPS);
}

#define NORMED(channels) SAME(channels) "{'op': 'norm', 'groups': 8}, 'relu', "
#define LEVEL(channels) NORMED(channels) NORMED(channels)
#define UP(channels) \
    CONV(channels, "'kernel': 2, 'stride': 2, 'transposed': true, 'bias': true") "'join', "

TEST(a_unet_written_out_is_the_built_in_one)
{
    const char *layers = LEVEL(32) "'save', 'pool', " LEVEL(64) "'save', 'pool', " LEVEL(128) UP(64)
        LEVEL(64) UP(32) LEVEL(32) CONV(6, "'kernel': 1, 'bias': true");
    const char *const settings[] = {"", "'train.recompute': 'full'", "'train.recompute': 0.5",
                                    "'train.compile': true", "'forward_only': true"};
    for (int i = 0; i < SS_COUNT(settings); i++) {
        const char *start =
            "'platform': 'dgx-h100', 'n_shards': 2, 'model.input': [1, 4, 240, 240, 160], ";
        results own = simulate(
            TEXT("%s'model.type': 'conv', 'model.layers': [%s], %s", start, layers, settings[i]));
        results unet =
            simulate(TEXT("%s'model.type': 'unet3d', 'model.levels': 2, 'model.channels': 32, %s",
                          start, settings[i]));
        CHECK_SAME(VALUE(own, TIME), VALUE(unet, TIME));
        CHECK_EQUAL(VALUE(own, ACTIVATION), VALUE(unet, ACTIVATION));
    }
}

TEST(the_unet_takes_a_width_for_each_level)
{
    /* A pair from a to b channels has 27 b (a + b) + 4 b parameters. */
    int64_t pairs = 27 * (8 * (4 + 8) + 24 * (8 + 24) + 8 * (16 + 8)) + 4 * (8 + 24 + 8);
    CHECK_EQUAL(
        plan_of("'platform': 'dgx-h100', 'model': {'type': 'unet3d', 'input': [1, 4, 8, 6, 2], "
                "'channels': [8, 24], 'classes': 3}")
            ->parameters,
        pairs + (8 * 24 * 8 + 8) + (8 * 3 + 3));
}

/* torchvision's figures: 25,557,032 parameters, and 4.09 billion multiply-adds for an image. */
TEST(resnet50_has_the_size_of_the_real_one)
{
    const ss_plan *plan = plan_of("'platform': 'dgx-h100', 'gpus': 1, 'model': 'resnet50'");
    CHECK_EQUAL(plan->parameters, 25557032);
    CHECK_CLOSE(plan->model_flops, 3 * 32 * 2 * 4.09e9, 0.001);
}

TEST(branches_that_do_not_meet_are_refused_with_the_reason)
{
    const struct {
        const char *layers, *more, *reason;
    } cases[] = {
        {"'relu', 'save', 'relu'", "", "layers.1: the tensor saved here is never used"},
        {"'save', 'add', 'join'", "", "layers.2: join finds no saved tensor"},
        {"'swap'", "", "swap finds no saved tensor"},
        {"'save', 'pool', 'join'", "", "is [2,16,16,12,20] and layers.0 saved [2,16,32,24,40]"},
        {"'save', " POINTWISE(8) "'add'", "", "add needs equal shapes"},
        {"'save', 'global_pool', {'op': 'upsample', 'scale_factor': [32, 24, 40]}, 'add'",
         "'n_shards': 2", "cut differently"},
        {"{'op': 'upsample', 'kernel': 2}", "", "expected scale_factor"},
        {CONV(1, "'kernel': 1, 'periodic': [true, false]"), "", "periodic has 2 entries"},
        {"'relu'", "'train.recompute': 'op'", "needs a transformer"}};
    for (int i = 0; i < SS_COUNT(cases); i++)
        if (CHECK(is_refused(network(COMPUTE_BOUND, cases[i].layers, cases[i].more))))
            CHECK_CONTAINS(error.message, cases[i].reason);
}
