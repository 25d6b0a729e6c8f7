/* Halo exchanges, and the U-Net. */
#include "vectors.h"

#include "io/text.h"

static const char *conv_members(const cJSON *input)
{
    cJSON *layer = ss_json_own(pool, cJSON_CreateObject());
    static const char *const fields[] = {"out_channels", "kernel", "stride",   "padding",
                                         "dilation",     "groups", "periodic", "transposed"};
    cJSON_AddStringToObject(layer, "op", "conv");
    for (int i = 0; i < SS_COUNT(fields); i++)
        cJSON_AddItemToObject(layer, fields[i],
                              cJSON_Duplicate(ss_json_get(input, fields[i]), true));
    return TEXT(
        "'platform': 'dgx-h100', 'gpus': %s, 'n_shards': %s, 'shard_dim': %s, 'train.param_dtype': "
        "'%s', 'model': {'type': 'conv', 'input': %s, 'input_grad': %s, 'layers': [%s]}",
        json_in(input, "world"), json_in(input, "num_shards"), json_in(input, "shard_dim"),
        dtype_in(input, "dtype", NULL), json_in(input, "shape"), json_in(input, "input_grad"),
        ss_json_print(pool, layer));
}

/* `rounds` are lists of [peer, bytes]. What a rank sends to itself is no traffic. */
static void check_sends(const cJSON *rank, const char *phase, const cJSON *rounds, int64_t ranks)
{
    double *actual = SS_NEW(pool, double, ranks), *expected = SS_NEW(pool, double, ranks);
    SS_JSON_EACH (op, ss_json_get(rank, "ops"))
        if (ss_equal(text_in(op, "op"), "send") && ss_equal(text_in(op, "phase"), phase))
            actual[int_in(op, "peer")] += real_in(op, "bytes");
    SS_JSON_EACH (round, rounds)
        SS_JSON_EACH (send, round)
            expected[send->child->valueint] += send->child->next->valuedouble;
    expected[int_in(rank, "rank")] = 0;
    for (int64_t peer = 0; peer < ranks; peer++)
        CHECK_EQUAL(actual[peer], expected[peer]);
}

TEST(halos_equal_those_that_distconv_sends)
{
    FOR_EACH_CASE (vector, "distconv_halo") {
        if (expects_refusal(&vector)) {
            CHECK(is_refused(conv_members(vector.input)));
            continue;
        }
        const ss_plan *plan = plan_of(conv_members(vector.input));
        int64_t number = 0;
        SS_JSON_EACH (expected, ss_json_get(vector.expected, "ranks")) {
            const cJSON *rank = rank_json(plan, number++);
            check_sends(rank, "forward", ss_json_get(expected, "fwd"), plan->mesh.ranks);
            check_sends(rank, "backward", ss_json_get(expected, "bwd"), plan->mesh.ranks);
        }
    }
}

static const char *line_of_16(const char *window)
{
    return TEXT("'platform': 'dgx-h100', 'gpus': 2, 'n_shards': 2, 'model': {'type': 'conv', "
                "'input': [1, 1, 16], 'layers': [{'op': 'conv', 'out_channels': 1, %s}]}, ",
                window);
}

static double planes_received(const char *window)
{
    return bytes_in_ops(rank_json(plan_of(line_of_16(window)), 0), "forward", "recv", NULL) / 2;
}

TEST(a_halo_is_as_wide_as_the_kernel_reaches)
{
    CHECK_EQUAL(planes_received("'kernel': 3, 'padding': 1"), 1);
    CHECK_EQUAL(planes_received("'kernel': 2, 'stride': 2"), 0);
    CHECK_EQUAL(planes_received("'kernel': 3, 'dilation': 2, 'padding': 2"), 2);
    CHECK_EQUAL(planes_received("'kernel': 5, 'dilation': 3, 'padding': 6"), 6);
}

TEST(only_spatial_dimensions_can_be_cut)
{
    for (int dim = 0; dim <= 3; dim++) {
        bool refused = is_refused(TEXT("%s'shard_dim': %d", line_of_16("'kernel': 1"), dim));
        if (CHECK(refused == (dim != 2)) && refused)
            CHECK_CONTAINS(error.message, "2");
    }
}

/* Counted in a run of ScaFFold's network under DistConv. */
TEST(the_unet_has_the_size_and_halos_of_the_real_one)
{
    const struct {
        int scale, forward_rounds;
        double parameters, flops, forward_bytes, backward_bytes;
    } nets[] = {{6, 14, 22400390, 448924745728, 3989504, 3964928},
                {7, 18, 90302342, 3813125652480, 16941056, 16842752},
                {8, 22, 361896838, 31391915966464, 69730304, 69337088}};
    for (int i = 0; i < SS_COUNT(nets); i++) {
        const char *start =
            TEXT("'platform': 'dgx-h100', 'model': {'type': 'unet3d', 'problem_scale': %d}, ",
                 nets[i].scale);
        for (int shards = 2; shards <= 4; shards += 2) {
            const ss_plan *plan =
                plan_of(TEXT("%s'gpus': %d, 'n_shards': %d", start, shards, shards));
            const cJSON *edge = rank_json(plan, 0);
            int forward_rounds, backward_rounds;
            CHECK_EQUAL(plan->parameters, nets[i].parameters);
            CHECK_EQUAL(plan->model_flops, 3 * nets[i].flops);
            CHECK_EQUAL(bytes_in_ops(edge, "forward", "send", &forward_rounds),
                        nets[i].forward_bytes);
            CHECK_EQUAL(bytes_in_ops(edge, "backward", "send", &backward_rounds),
                        nets[i].backward_bytes);
            CHECK_EQUAL(forward_rounds, nets[i].forward_rounds);
            CHECK_EQUAL(backward_rounds, nets[i].forward_rounds - 1);
        }
    }
}
