/* The lookups, exchanges and memory of an embedding table, and the work of the dense part. */
#include "textbook.h"

/* Two nodes of four ranks. */
#define TABLE                                                                           \
    "'gpus': 8, 'ranks_per_node': 4, 'train': {'micro_batch': 384}, 'model': {'type': " \
    "'embedding', 'tables': [{'name': 't', 'rows': 80000, 'dim': 256, 'pooling': 10}]}, "
#define WORLD 8.0
#define BATCH 384.0
#define TABLE_BYTES (80000.0 * 256 * 4)
#define ALL "[0,1,2,3,4,5,6,7]"

/* For one rank's samples. */
#define ID_BYTES (BATCH * 10 * 8)
#define LOOKUP_BYTES (BATCH * 10 * 256 * 4)
#define OUTPUT_BYTES (BATCH * 256 * 4)

static const char *sharded(const char *machine, const char *sharding)
{
    return TEXT("%s" TABLE "'model.sharding': '%s', ", machine, sharding);
}

TEST(a_shard_reads_ids_and_rows_and_writes_pooled_outputs)
{
    use_constants("'lookup_efficiency': 0.5");
    const struct {
        const char *sharding;
        double bytes;
    } cuts[] = {{"data_parallel", ID_BYTES + LOOKUP_BYTES + OUTPUT_BYTES},
                {"table_wise", WORLD * (ID_BYTES + LOOKUP_BYTES + OUTPUT_BYTES)},
                {"column_wise", WORLD * (ID_BYTES + (LOOKUP_BYTES + OUTPUT_BYTES) / 2)},
                {"row_wise", ID_BYTES + LOOKUP_BYTES + WORLD * OUTPUT_BYTES},
                {"table_row_wise", WORLD * ((ID_BYTES + LOOKUP_BYTES) / 4 + OUTPUT_BYTES)}};
    for (int i = 0; i < SS_COUNT(cuts); i++) {
        const cJSON *rank = planned(sharded(MEMORY_BOUND, cuts[i].sharding), 0);
        CHECK_SAME(MEMORY_TRAFFIC(rank, .work = "forward"), cuts[i].bytes / 0.5);
        CHECK_SAME(MEMORY_TRAFFIC(rank, .work = "backward"), 2 * cuts[i].bytes / 0.5);
    }
}

TEST(lookups_add_up_and_a_dense_kernel_runs_at_half_the_rate)
{
    use_constants("");
    const char *start = sharded(MEMORY_BOUND, "data_parallel");
    double bytes = ID_BYTES + LOOKUP_BYTES + OUTPUT_BYTES;
    CHECK_SAME(
        MEMORY_TRAFFIC(planned(TEXT("%s'model.kernel': 'dense'", start), 0), .work = "forward"),
        2 * bytes);
    const char *two = "'model.tables': [{'name': 'a', 'rows': 90, 'dim': 256, 'pooling': 10}, "
                      "{'name': 'b', 'rows': 70, 'dim': 256, 'pooling': 10}]";
    CHECK_SAME(MEMORY_TRAFFIC(planned(TEXT("%s%s", start, two), 0), .work = "forward"), 2 * bytes);
}

TEST(lookups_and_the_dense_part_wait_for_their_exchanges)
{
    use_constants("");
    const char *start = sharded(MEMORY_BOUND, "row_wise");
    results lookups = simulate(start);
    CHECK_SAME(VALUE(lookups, EXPOSED_COMM), VALUE(lookups, COMM));
    results dense = simulate(TEXT("%s'model.dense': [128], 'forward_only': true", start));
    CHECK_SAME(VALUE(dense, EXPOSED_COMM), VALUE(dense, COMM));
}

TEST(a_table_in_host_memory_is_read_over_the_host_link)
{
    use_constants("'uvm_efficiency': 0.1");
    const char *start =
        TEXT("%s'platform.host_bandwidth': 1e8, ", sharded(MEMORY_BOUND, "table_wise"));
    const char *uvm = TEXT("%s'model.kernel': 'fused_uvm'", start);
    double bytes = WORLD * (ID_BYTES + LOOKUP_BYTES + OUTPUT_BYTES);
    CHECK_SAME(OPS(planned(uvm, 0), .work = "forward").time_s, bytes / (0.1 * 1e8));
    CHECK_EQUAL(VALUE(simulate(uvm), PEAK_DDR), 2 * TABLE_BYTES); /* with Adagrad's state */
    CHECK_SAME(
        OPS(planned(TEXT("%s'model.kernel': 'fused_uvm_caching'", start), 0), .work = "forward")
            .time_s,
        bytes / (0.1 * (0.2 * BYTES_PER_S + 0.8 * 1e8)));
}

TEST(ids_go_to_the_owner_of_a_table_and_outputs_come_back)
{
    use_constants("");
    const char *members = sharded(MACHINE("1e21", "1e21"), "table_wise");
    const cJSON *owner = planned(members, 0), *other = planned(members, 5);
    CHECK_TRANSFERS(other, 1, BATCH * 4, .phase = "forward", .op = "all_to_all", .name = "lengths",
                    .group = ALL);
    CHECK_TRANSFERS(other, 1, ID_BYTES, .phase = "forward", .op = "all_to_all", .name = "ids",
                    .group = ALL);
    CHECK_TRANSFERS(owner, 1, WORLD * OUTPUT_BYTES, .phase = "forward", .op = "all_to_all",
                    .name = "table_wise");
    CHECK_TRANSFERS(other, 1, 0, .phase = "forward", .op = "all_to_all", .name = "table_wise");
    CHECK_TRANSFERS(other, 1, OUTPUT_BYTES, .phase = "backward", .op = "all_to_all",
                    .name = "table_wise");

    /* All that the other node's four ranks exchange passes the owner's one NIC. */
    results run = simulate(members);
    double per_rank = BATCH * 4 + ID_BYTES + 2 * OUTPUT_BYTES;
    CHECK_SAME(VALUE(run, INTER_NODE), 4 * per_rank + WORLD * 4 * 8);
    CHECK_SAME(VALUE(run, TIME), (4 * per_rank + 4 * 8) / NIC_BYTES_PER_S);
}

TEST(ranks_that_share_the_rows_sum_their_outputs)
{
    const cJSON *rank = planned(sharded(COMPUTE_BOUND, "row_wise"), 5);
    CHECK_TRANSFERS(rank, 1, ID_BYTES, .name = "ids");
    CHECK_TRANSFERS(rank, 1, WORLD * OUTPUT_BYTES, .phase = "forward", .op = "reduce_scatter",
                    .group = ALL);
    CHECK_TRANSFERS(rank, 1, WORLD * OUTPUT_BYTES, .phase = "backward", .op = "all_gather",
                    .group = ALL);
    CHECK_EQUAL(OPS(rank, .name = "row_wise").count, 2);

    /* Inside the table's node; then each rank has its own samples and its partner's. */
    rank = planned(sharded(COMPUTE_BOUND, "table_row_wise"), 1);
    CHECK_TRANSFERS(rank, 1, WORLD * OUTPUT_BYTES, .phase = "forward", .op = "reduce_scatter",
                    .group = "[0,1,2,3]");
    CHECK_TRANSFERS(rank, 1, 2 * OUTPUT_BYTES, .phase = "forward", .op = "all_to_all",
                    .group = "[1,5]");
    CHECK_TRANSFERS(rank, 1, OUTPUT_BYTES, .phase = "backward", .op = "all_to_all",
                    .group = "[1,5]");
    CHECK_TRANSFERS(rank, 1, WORLD * OUTPUT_BYTES, .phase = "backward", .op = "all_gather",
                    .group = "[0,1,2,3]");
}

TEST(each_part_of_the_columns_gets_all_ids_and_gives_its_part_of_the_outputs)
{
    const cJSON *rank = planned(sharded(COMPUTE_BOUND, "column_wise"), 5);
    CHECK_TRANSFERS(rank, 1, 2 * BATCH * 4, .name = "lengths");
    CHECK_TRANSFERS(rank, 1, 2 * ID_BYTES, .name = "ids");
    CHECK_TRANSFERS(planned(sharded(COMPUTE_BOUND, "grid_shard"), 5), 1, WORLD * OUTPUT_BYTES / 2,
                    .op = "reduce_scatter", .group = "[4,5,6,7]");
}

TEST(copies_of_a_table_are_all_reduced)
{
    use_constants("");
    const cJSON *rank = planned(sharded(MEMORY_BOUND, "data_parallel"), 5);
    CHECK_TRANSFERS(rank, 1, TABLE_BYTES, .op = "transfer");
    CHECK_TRANSFERS(rank, 1, TABLE_BYTES, .op = "all_reduce", .group = ALL);
    /* Adagrad reads the gradient, and reads and writes the weight and its state. */
    CHECK_SAME(MEMORY_TRAFFIC(rank, .work = "optimizer"), 5 * TABLE_BYTES);
    CHECK_TRANSFERS(planned(TEXT("%s'n_shards': 4", sharded(MEMORY_BOUND, "row_wise")), 5), 1,
                    TABLE_BYTES / 4, .op = "all_reduce", .group = "[1,5]");
}

TEST(only_a_data_parallel_table_stores_a_gradient)
{
    results copied = simulate(sharded(COMPUTE_BOUND, "data_parallel"));
    CHECK_EQUAL(VALUE(copied, GRAD), TABLE_BYTES);
    results cut = simulate(sharded(COMPUTE_BOUND, "row_wise"));
    CHECK_EQUAL(VALUE(cut, PARAM), TABLE_BYTES / WORLD);
    CHECK_EQUAL(VALUE(cut, GRAD), 0);
    CHECK_EQUAL(VALUE(cut, OPTIMIZER_BYTES), TABLE_BYTES / WORLD);
    CHECK_EQUAL(VALUE(cut, BUFFER), ID_BYTES + WORLD * OUTPUT_BYTES);
    CHECK_EQUAL(
        VALUE(simulate(TEXT("%s'forward_only': true", sharded(COMPUTE_BOUND, "data_parallel"))),
              GRAD),
        0);
}

TEST(the_dense_part_runs_on_every_rank_and_its_bottom_hides_the_outputs)
{
    use_constants("");
    const char *members =
        TEXT("%s'model.bottom': [4096, 128], 'model.cross_layers': 2, 'model.cross_rank': 640, "
             "'model.dense': [512, 128], ",
             sharded(COMPUTE_BOUND, "row_wise"));
    double width = 128 + 256;
    double weights = 4096 * 128 + 2 * 2 * width * 640 + width * 512 + 512 * 128;
    double biases = 128 + 2 * width + 512 + 128;
    const cJSON *rank = planned(members, 5);
    CHECK_SAME(FLOPS(rank, .work = "forward"), 2 * BATCH * weights);
    CHECK_SAME(FLOPS(rank, .work = "backward"), 4 * BATCH * weights);
    CHECK_EQUAL(OPS(rank, .op = "all_reduce", .group = ALL).bytes, 4 * (weights + biases));

    CHECK_EQUAL(
        VALUE(simulate(TEXT("%s'train.gradient_as_bucket_view': true", members)), ACTIVATION),
        2 * BATCH * (4096 + 2 * (width + 640) + width + 512));

    results run = simulate(TEXT("%s'forward_only': true", members));
    CHECK_CLOSE(VALUE(run, COMM) - VALUE(run, EXPOSED_COMM),
                ring_pass_s(WORLD, WORLD * OUTPUT_BYTES, 4 * NIC_BYTES_PER_S), 1e-4);
    CHECK_SAME(VALUE(run, MFU) * VALUE(run, TIME), 2 * BATCH * weights / FLOPS_PER_S);
}
