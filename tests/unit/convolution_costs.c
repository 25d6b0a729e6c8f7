/* The work, halos and memory of convolutional layers and of the U-Net. */
#include "textbook.h"

/* Two samples of 16 channels. */
#define VOLUME "'model': {'type': 'conv', 'input': [2, 16, 32, 24, 40]}, "
#define VOXELS (2.0 * 32 * 24 * 40)
#define INPUT_BYTES (2 * 16 * VOXELS)
#define CONV "{'op': 'conv', 'out_channels': 48, 'kernel': 3, 'padding': 1}"
#define CONV_FLOPS (2 * 16 * 48 * 27 * VOXELS)

/* A halo of one plane of D. */
#define PLANE_BYTES (INPUT_BYTES / 32)

TEST(a_convolution_multiplies_every_window_by_every_filter)
{
    use_constants("");
    const struct {
        const char *layer;
        double flops;
    } layers[] = {
        {CONV, CONV_FLOPS},
        {"{'op': 'conv', 'out_channels': 48, 'kernel': 3, 'padding': 1, 'groups': 4}",
         CONV_FLOPS / 4},
        {"{'op': 'conv', 'out_channels': 48, 'kernel': 3, 'padding': 1, 'stride': 2}",
         CONV_FLOPS / 8},
        {"{'op': 'conv', 'out_channels': 48, 'kernel': 2, 'stride': 2, 'transposed': true}",
         2 * 16 * 48 * 8 * VOXELS}};
    for (int i = 0; i < SS_COUNT(layers); i++)
        for (int shards = 1; shards <= 4; shards *= 4)
            CHECK_SAME(
                FLOPS(planned(TEXT(COMPUTE_BOUND VOLUME "'model.layers': [%s], 'n_shards': %d",
                                   layers[i].layer, shards),
                              1),
                      .work = "forward"),
                layers[i].flops / shards);
}

TEST(backward_computes_the_gradient_of_the_input_only_if_it_is_needed)
{
    use_constants("'conv_efficiency': 0.5, 'conv_backward_efficiency': 0.25, "
                  "'conv_channel_overhead': 16");
    const char *start = COMPUTE_BOUND VOLUME "'model.layers': [" CONV "], ";
    double flops = CONV_FLOPS * (48 + 16) / 48;
    CHECK_SAME(FLOPS(planned(start, 0), .work = "forward"), flops / 0.5);
    CHECK_SAME(FLOPS(planned(start, 0), .work = "backward"), flops / 0.25);
    CHECK_SAME(FLOPS(planned(TEXT("%s'model.input_grad': true", start), 0), .work = "backward"),
               2 * flops / 0.25);
    const char *grouped = COMPUTE_BOUND VOLUME "'model.layers': [{'op': 'conv', 'out_channels': "
                                               "48, 'kernel': 3, 'padding': 1, 'groups': 4}]";
    CHECK_SAME(FLOPS(planned(grouped, 0), .work = "forward"),
               CONV_FLOPS / 4 * (12 + 16) / 12 / 0.5);
    /* TF32 has half the 16-bit peak. */
    CHECK_CLOSE(FLOPS(planned(TEXT("%s'train.param_dtype': 'fp32'", start), 0), .work = "forward"),
                2 * flops / 0.5, 0.002);
}

TEST(layers_read_their_input_and_write_their_output)
{
    use_constants("'norm_passes': 3");
    const struct {
        const char *layer;
        double inputs;
    } layers[] = {{"'relu'", 2},
                  {"'pool'", 1 + 1.0 / 8},
                  {"'norm'", 3},
                  {"{'op': 'conv', 'out_channels': 48, 'kernel': 1}", 1 + 3}};
    for (int i = 0; i < SS_COUNT(layers); i++) {
        const cJSON *rank =
            planned(TEXT(MEMORY_BOUND VOLUME
                         "'n_shards': 4, 'model.input_grad': true, 'model.layers': [%s]",
                         layers[i].layer),
                    1);
        CHECK_SAME(MEMORY_TRAFFIC(rank, .work = "forward"), layers[i].inputs * INPUT_BYTES / 4);
        CHECK_SAME(MEMORY_TRAFFIC(rank, .work = "backward"),
                   2 * layers[i].inputs * INPUT_BYTES / 4);
        /* As in DistConv, a norm takes its statistics from the shard alone. */
        CHECK_EQUAL(OPS(rank, .phase = "forward", .op = "transfer").count, 0);
    }
    CHECK_EQUAL(
        OPS(planned(MEMORY_BOUND VOLUME "'train.compile': true, 'model.layers': ['relu']", 0),
            .work = "forward")
            .time_s,
        0);
}

TEST(halos_block_the_convolution_and_gradients_are_summed_over_all_ranks)
{
    use_constants("");
    const char *start = COMPUTE_BOUND VOLUME "'model.layers': [" CONV "], 'n_shards': 2, ";
    const cJSON *rank = planned(TEXT("%s'gpus': 4, 'model.input_grad': true", start), 2);
    CHECK_TRANSFERS(rank, 1, PLANE_BYTES, .phase = "forward", .op = "send", .peer = "3");
    CHECK_TRANSFERS(rank, 1, PLANE_BYTES, .phase = "backward", .op = "send", .peer = "3");
    CHECK_TRANSFERS(rank, 1, 4 * 48 * 16 * 27, .op = "all_reduce", .group = "[0,1,2,3]");
    results run = simulate(TEXT("%s'gpus': 4, 'forward_only': true", start));
    CHECK_SAME(VALUE(run, TIME), CONV_FLOPS / 2 / FLOPS_PER_S + PLANE_BYTES / LINK_BYTES_PER_S);
    CHECK_SAME(VALUE(run, SAMPLES) * VALUE(run, TIME), 2 * 2);
    CHECK_SAME(VALUE(run, MFU) * VALUE(run, TIME), CONV_FLOPS / 2 / FLOPS_PER_S);
}

TEST(attaching_halos_copies_the_shard_and_short_pieces_waste_transactions)
{
    use_constants("'transaction_bytes': 32");
    const char *start = MEMORY_BOUND VOLUME "'model.layers': [" CONV "], 'n_shards': 4, ";
    /* Two slabs are packed and two put in place, and the padded shard is read and written. */
    CHECK_SAME(MEMORY_TRAFFIC(planned(start, 1), .phase = "forward", .op = "copy"),
               PLANE_BYTES * (4 * 2 + 2 * (8 + 2)));
    /* A plane of W is in pieces of 2 bytes, unless the 16 channels come last. */
    double plane_bytes = INPUT_BYTES / 40;
    CHECK_SAME(MEMORY_TRAFFIC(planned(TEXT("%s'shard_dim': 4", start), 1), .phase = "forward",
                              .op = "copy"),
               plane_bytes * (4 * (16 + 1) + 2 * (10 + 2)));
    CHECK_SAME(
        MEMORY_TRAFFIC(planned(TEXT("%s'shard_dim': 4, 'model.channels_last': true", start), 1),
                       .phase = "forward", .op = "copy"),
        plane_bytes * (4 * 2 + 2 * (10 + 2)));
}

static double copied_bytes(const char *members, const char *phase)
{
    const char *start =
        MEMORY_BOUND VOLUME "'n_shards': 4, 'train.gradient_as_bucket_view': true, ";
    return MEMORY_TRAFFIC(planned(TEXT("%s%s", start, members), 1), .phase = phase, .op = "copy");
}

TEST(halo_copies_follow_the_pass_the_memory_order_and_the_padding)
{
    use_constants("");
    /* Backward packs two slabs, and adds two in place at twice the cost of placing them. */
    CHECK_SAME(copied_bytes("'model.layers': [" CONV "], 'model.input_grad': true", "backward"),
               PLANE_BYTES * (2 * 2 + 2 * 4));
    /* With one sample and the channels last, a plane of D is one piece and needs no packing. */
    CHECK_SAME(copied_bytes("'model.layers': [" CONV
                            "], 'model.channels_last': true, 'train.micro_batch': 1",
                            "forward"),
               PLANE_BYTES / 2 * (2 * 2 + 2 * (8 + 2)));
    /* Wrapping H and W round copies the 8 planes first, and makes each larger. */
    CHECK_SAME(copied_bytes("'model.layers': [{'op': 'conv', 'out_channels': 48, 'kernel': 3, "
                            "'padding': 1, 'periodic': true}]",
                            "forward"),
               PLANE_BYTES * 26 / 24 * 42 / 40 * (2 * 8 + 4 * 2 + 2 * (8 + 2)));
}

TEST(inference_holds_one_input_and_one_output)
{
    results run = simulate(COMPUTE_BOUND VOLUME
                           "'n_shards': 4, 'forward_only': true, 'model.layers': [" CONV "]");
    CHECK_EQUAL(VALUE(run, ACTIVATION), PLANE_BYTES * (8 + 2 + 3 * 8));
}

TEST(backward_keeps_each_input_with_its_halos)
{
    results run =
        simulate(COMPUTE_BOUND VOLUME "'n_shards': 4, 'train.gradient_as_bucket_view': true, "
                                      "'model.layers': [" CONV ", 'norm', 'relu']");
    /* In planes of the input: 8 and 2 halos; two tensors of 48 channels, and two gradients. */
    CHECK_EQUAL(VALUE(run, ACTIVATION), PLANE_BYTES * (8 + 2 + 4 * 3 * 8));
}

#define UNET "'model': {'type': 'unet3d', 'problem_scale': 6}, 'gpus': 4, 'n_shards': 2, "
#define UNET_VOXELS (64.0 * 64 * 64)

TEST(the_unet_does_the_flops_of_the_real_one)
{
    use_constants("");
    /* Counted by running ScaFFold's model. Its first layer needs no gradient of the input. */
    double flops = 448924745728, first_flops = 2 * 3 * 64 * 27 * UNET_VOXELS;
    const cJSON *rank = planned(COMPUTE_BOUND UNET, 0);
    CHECK_SAME(FLOPS(rank, .work = "forward"), flops / 2);
    CHECK_SAME(FLOPS(rank, .work = "backward"), (2 * flops - first_flops) / 2);
    CHECK_EQUAL(OPS(rank, .phase = "backward", .op = "all_reduce", .group = "[0,1,2,3]").bytes,
                4 * 22400390);
}

TEST(the_unet_pays_for_stock_norms_and_for_joining_its_skips)
{
    use_constants("'norm_passes': 3, 'stock_group_norm_passes': 20");
    const char *one_level = MEMORY_BOUND UNET "'model.bottleneck_scale': 5, ";
    double bytes = 2 * 64 * UNET_VOXELS / 2;
    const cJSON *eager = planned(one_level, 0);
    const cJSON *compiled = planned(TEXT("%s'train.compile': true", one_level), 0);
    CHECK_SAME(MEMORY_TRAFFIC(eager, .name = "layers.1", .work = "forward"), 20 * bytes);
    CHECK_SAME(MEMORY_TRAFFIC(compiled, .name = "layers.1", .work = "forward"), 3 * bytes);
    /* The join follows 6 layers, a pool, 6 more and a transposed convolution. */
    CHECK_SAME(MEMORY_TRAFFIC(eager, .name = "layers.14", .work = "forward"), 2 * 2 * bytes);
}
