/* What DDP, ZeRO-1, FSDP and HSDP send and copy, and how much of it a step waits for. */
#include "textbook.h"

/* Six units of 4 Mi parameters, each of which computes for 1 s forward and 2 s backward. */
#define UNITS                                                                           \
    "'model': {'type': 'tensors', 'units': [{'params': [[2048, 2048]], 'flops': 1e12, " \
    "'repeat': 6}]}, "
#define UNIT (2048.0 * 2048)

TEST(each_kind_sends_the_textbook_bytes_for_each_parameter)
{
    const struct {
        const char *members;
        double gathered, scattered, all_reduced; /* bytes of full buffers, per parameter */
    } kinds[] = {
        {"'train.dp': 'ddp'", 0, 0, 4},
        {"'train.dp': 'ddp', 'train.reduce_dtype': 'bf16'", 0, 0, 2},
        {"'train.dp': 'ddp', 'train.grad_accum': 3", 0, 0, 4},
        {"'train.dp': 'ddp', 'train.grad_accum': 3, 'train.accumulate': 'sync'", 0, 0, 3 * 4},
        {"'train.dp': 'zero1'", 2, 4, 0},
        {"'train.dp': 'zero1', 'train.grad_accum': 3", 2, 4, 0},
        {"'train.dp': 'zero1', 'train.grad_accum': 3, 'train.overlap_param_gather': true", 2, 4, 0},
        {"'train.dp': 'zero1', 'forward_only': true, 'train.overlap_param_gather': true", 0, 0, 0},
        {"'n_shards': 8", 2 * 2, 4, 0},
        {"'n_shards': 8, 'train.dp': 'fsdp1'", 2 * 2, 4, 0},
        {"'n_shards': 8, 'train.reshard_after_forward': false", 2, 4, 0},
        {"'n_shards': 8, 'train.grad_accum': 3", 3 * 2 * 2, 3 * 4, 0},
        {"'n_shards': 8, 'forward_only': true", 2, 0, 0}};
    for (int i = 0; i < SS_COUNT(kinds); i++) {
        const char *members = TEXT(COMPUTE_BOUND UNITS "'gpus': 8, %s", kinds[i].members);
        const cJSON *rank = planned(members, 3);
        CHECK_EQUAL(OPS(rank, .op = "all_gather").bytes, 6 * UNIT * kinds[i].gathered);
        CHECK_EQUAL(OPS(rank, .op = "reduce_scatter").bytes, 6 * UNIT * kinds[i].scattered);
        CHECK_EQUAL(OPS(rank, .op = "all_reduce").bytes, 6 * UNIT * kinds[i].all_reduced);
        /* Each of 8 ranks sends 7/8 of a buffer in a pass round the ring. */
        CHECK_SAME(VALUE(simulate(members), INTRA_NODE),
                   7 * 6 * UNIT *
                       (kinds[i].gathered + kinds[i].scattered + 2 * kinds[i].all_reduced));
    }
}

TEST(hsdp_gathers_inside_a_node_and_sends_only_its_shard_between_nodes)
{
    const char *members = COMPUTE_BOUND UNITS "'gpus': 24, 'n_shards': 8";
    CHECK_TRANSFERS(planned(members, 10), 6, 4 * UNIT / 8, .op = "all_reduce",
                    .group = "[2,10,18]");
    results run = simulate(members);
    CHECK_SAME(VALUE(run, INTRA_NODE), 3 * 7 * 6 * UNIT * (2 + 2 + 4));
    CHECK_SAME(VALUE(run, INTER_NODE), 24 * 2 * 2.0 / 3 * 6 * 4 * UNIT / 8);
}

TEST(data_parallel_groups_step_over_the_tensor_parallel_ranks)
{
    const cJSON *rank = planned(COMPUTE_BOUND LLAMA "'gpus': 8, 'tp': 2, 'n_shards': 2", 5);
    double layer = LAYER_WEIGHTS / 2 + 2 * HIDDEN;
    CHECK_TRANSFERS(rank, 2, 2 * layer, .op = "all_gather", .name = "layers.1", .group = "[5,7]");
    CHECK_TRANSFERS(rank, 1, 4 * layer, .op = "reduce_scatter", .name = "layers.1",
                    .group = "[5,7]");
    CHECK_TRANSFERS(rank, 1, 4 * layer / 2, .op = "all_reduce", .name = "layers.1",
                    .group = "[1,5]");
    /* The root stays gathered from forward to backward. */
    CHECK_TRANSFERS(rank, 1, 2 * (VOCAB * HIDDEN + HIDDEN), .op = "all_gather", .name = "root");
}

TEST(a_pipeline_that_keeps_its_weights_gathers_and_reduces_them_once)
{
    const cJSON *rank =
        planned(COMPUTE_BOUND LLAMA "'gpus': 4, 'pp': 2, 'n_shards': 2, 'train.grad_accum': 5, "
                                    "'train.reshard_after_forward': false",
                0);
    CHECK_TRANSFERS(rank, 1, 2 * LAYER_PARAMETERS, .op = "all_gather", .name = "layers.1");
    CHECK_TRANSFERS(rank, 1, 4 * LAYER_PARAMETERS, .op = "reduce_scatter", .name = "layers.1");
}

TEST(a_step_waits_only_for_the_transfers_that_no_compute_can_hide)
{
    use_constants("");
    double gather_s = ring_pass_s(8, 2 * UNIT, LINK_BYTES_PER_S), scatter_s = 2 * gather_s;
    const struct {
        const char *members;
        double exposed_s;
    } kinds[] = {
        {"'train.dp': 'ddp', 'train.bucket_cap_mb': 16", 2 * scatter_s},
        {"'train.dp': 'ddp', 'train.bucket_cap_mb': 48", 3 * 2 * scatter_s},
        {"'train.dp': 'ddp', 'train.overlap_grad_reduce': false", 6 * 2 * scatter_s},
        {"'train.dp': 'zero1', 'train.bucket_cap_mb': 16", scatter_s + 6 * gather_s},
        /* Forward waits for the first bucket's weights, and hides the others. */
        {"'train.dp': 'zero1', 'train.bucket_cap_mb': 16, 'train.overlap_param_gather': true",
         scatter_s + gather_s},
        {"'train.dp': 'zero1', 'train.bucket_cap_mb': 48, 'train.overlap_param_gather': true, "
         "'train.grad_accum': 5",
         3 * (scatter_s + gather_s)},
        /* The first gather and the last reduction. Backward's first gather starts during
           forward. */
        {"'n_shards': 8", gather_s + scatter_s},
        {"'n_shards': 8, 'train.reshard_after_forward': false", gather_s + scatter_s},
        {"'n_shards': 8, 'train.reshard_after_forward': false, 'train.grad_accum': 3",
         3 * (gather_s + scatter_s)},
        {"'n_shards': 4, 'train.reshard_after_forward': false",
         ring_pass_s(4, (2 + 4) * UNIT, LINK_BYTES_PER_S) +
             2 * ring_pass_s(2, 4 * UNIT / 4, LINK_BYTES_PER_S)}};
    for (int i = 0; i < SS_COUNT(kinds); i++) {
        results run = simulate(TEXT(COMPUTE_BOUND UNITS "'gpus': 8, %s", kinds[i].members));
        CHECK_CLOSE(VALUE(run, EXPOSED_COMM), kinds[i].exposed_s, 1e-3);
        CHECK_SAME(VALUE(run, TIME), VALUE(run, GRAD_ACCUM) * 6 * 3 + kinds[i].exposed_s);
    }
}

TEST(hsdp_ends_each_micro_batch_with_a_scatter_and_then_an_all_reduce)
{
    use_constants("");
    results run = simulate(
        COMPUTE_BOUND UNITS
        "'gpus': 16, 'n_shards': 8, 'train.grad_accum': 2, 'train.reshard_after_forward': false");
    double reduction_s = ring_pass_s(8, 4 * UNIT, LINK_BYTES_PER_S) +
                         2 * ring_pass_s(2, 4 * UNIT / 8, NIC_BYTES_PER_S);
    /* The host waits for them to copy the next micro-batch in, so its first gather waits too. */
    CHECK_CLOSE(VALUE(run, EXPOSED_COMM),
                2 * (ring_pass_s(8, 2 * UNIT, LINK_BYTES_PER_S) + reduction_s), 1e-3);
}

TEST(fsdp_runs_two_gathers_ahead_and_one_reduction_behind)
{
    use_constants("");
    /* Four units of 1 s, then one whose gather takes 4 s, of which two of them hide half. */
    CHECK_SAME(time_of(COMPUTE_BOUND "'gpus': 2, 'n_shards': 2, 'forward_only': true, "
                                     "'platform.intra_bandwidth': 67108864, 'model': {'type': "
                                     "'tensors', 'units': [{'params': [[2]], 'flops': 1e12, "
                                     "'repeat': 4}, {'params': [[16384, 16384]], 'flops': 0}]}"),
               4 + 2);
    /* Packing reuses the buffer of the last reduction, so the two never overlap. */
    results run = simulate(MEMORY_BOUND UNITS
                           "'gpus': 8, 'n_shards': 8, 'train.reshard_after_forward': false");
    CHECK_SAME(VALUE(run, BACKWARD),
               6 * ((2 + 4) * UNIT / BYTES_PER_S + ring_pass_s(8, 4 * UNIT, LINK_BYTES_PER_S)));
}

TEST(backward_prefetches_one_unit_ahead)
{
    use_constants("");
    /* The first unit's gathers take 4 s, and its scatter 8. Only the second's backward hides any.
     */
    for (int later = 1; later <= 2; later++)
        CHECK_SAME(
            time_of(TEXT(COMPUTE_BOUND
                         "'gpus': 2, 'n_shards': 2, 'platform.intra_bandwidth': 67108864, "
                         "'model': {'type': 'tensors', 'units': [{'params': [[16384, 16384]], "
                         "'flops': 0}, {'params': [[2]], 'flops': 1e12, 'repeat': %d}]}",
                         later)),
            later * 3 + 4 + (4 - 2) + 8);
}

TEST(the_cast_before_a_gather_runs_beside_the_compute_stream)
{
    use_constants("");
    /* Compute is left with copying two gathers out, packing the gradients, and AdamW. */
    CHECK_SAME(VALUE(simulate(MEMORY_BOUND UNITS "'n_shards': 8"), COMPUTE),
               6 * UNIT * (2 * (2 + 2) + 2 + 4 + 28.0 / 8) / BYTES_PER_S);
}

TEST(zero1_pads_its_buffers_to_equal_parts)
{
    const cJSON *rank =
        planned(COMPUTE_BOUND UNITS "'train.dp': 'zero1', 'model.units': [[[1001]]]", 0);
    CHECK_TRANSFERS(rank, 1, 4 * 1008, .op = "reduce_scatter");
    CHECK_TRANSFERS(rank, 1, 2 * 1008, .op = "all_gather");
}

TEST(the_first_bucket_closes_at_1_mib_and_the_others_at_25)
{
    /* Gradients of 16 MiB go alone, in two pairs, and alone. */
    CHECK_EQUAL(OPS(planned(COMPUTE_BOUND UNITS "'train.dp': 'ddp'", 0), .op = "all_reduce").count,
                4);
}

TEST(casts_and_packing_read_and_write_each_value_once)
{
    use_constants("'accumulate_bytes': 5, 'copy_efficiency': 0.5");
    /* FSDP2 casts its quarter from 4 bytes to 2, and copies the gathered unit out. */
    double gather = (4 + 2) / 4.0 + 2 + 2, pack = 2 + 4;
    const struct {
        const char *members;
        double bytes; /* per parameter */
    } kinds[] = {{"'train.dp': 'ddp', 'train.gradient_as_bucket_view': true", 5},
                 {"'train.dp': 'ddp'", 5 + 2 * (4 + 4)}, /* into the buckets, and back */
                 {"'train.dp': 'ddp', 'train.grad_accum': 2", 2 * 5 + 2 * (4 + 4)},
                 {"'n_shards': 1", 2 * (4 + 2) + pack},
                 {"'n_shards': 4", 2 * gather + pack},
                 {"'n_shards': 4, 'shard_dim': 1", 2 * gather + pack + 3 * (2 + 2)},
                 {"'n_shards': 4, 'train.dp': 'fsdp1'", 2 * (4 + 2) / 4.0 + 2 + 2},
                 /* Adding reads two values and writes one: of the shard, or of the whole unit. */
                 {"'n_shards': 4, 'train.grad_accum': 2", 2 * (2 * gather + pack + 3 * 4 / 4.0)},
                 {"'n_shards': 4, 'train.grad_accum': 2, 'train.accumulate': 'no_sync'",
                  2 * (2 * gather + 2 + 4 + 4) + 4 + 4}};
    for (int i = 0; i < SS_COUNT(kinds); i++)
        CHECK_SAME(
            MEMORY_TRAFFIC(planned(TEXT(MEMORY_BOUND UNITS "'gpus': 4, %s", kinds[i].members), 0),
                           .op = "copy"),
            6 * UNIT * kinds[i].bytes / 0.5);
}

TEST(megatrons_buckets_have_a_million_elements_for_each_replica_and_at_least_40)
{
    const struct {
        int replicas;
        double millions;
    } sizes[] = {{8, 40}, {40, 40}, {80, 80}};
    for (int i = 0; i < SS_COUNT(sizes); i++)
        for (int bytes = 2; bytes <= 4; bytes += 2) {
            const cJSON *rank = planned(
                TEXT(COMPUTE_BOUND "'gpus': %d, 'train': {'dp': 'zero1', 'bucket_cap_mb': "
                                   "'megatron', 'dtype': '%s'}, 'model': {'type': 'tensors', "
                                   "'units': [{'params': [[1000, 10000]], 'repeat': 16}]}",
                     sizes[i].replicas, bytes == 2 ? "bf16" : "fp32"),
                0);
            CHECK_TRANSFERS(rank, 160 / sizes[i].millions, 4e6 * sizes[i].millions,
                            .op = "reduce_scatter");
        }
}
