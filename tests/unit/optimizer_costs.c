/* The state, work and transfers of each optimizer, on matrices small enough to count by hand. */
#include "textbook.h"

/* Four matrices of A x B, each too large to be merged and small enough to be one block. */
#define MATRICES "'model': {'type': 'tensors', 'units': [{'params': [[256, 1024]], 'repeat': 4}]}, "
#define A 256.0
#define B 1024.0
#define ELEMENTS (A * B)
#define ALONE MATRICES "'gpus': 1, 'train.dp': 'ddp', "

/* An H100 multiplies fp32 at 0.0677 of its 16-bit rate. */
#define FP32_COST (1 / 0.0677)

/* A symmetric factor keeps one triangle. */
#define TRIANGLES (A * (A + 1) / 2 + B * (B + 1) / 2)
#define MUON_FLOPS (5 * (4 * A * A * B + 2 * A * A * A))
#define SHAMPOO_STATE (4 * (ELEMENTS + 2 * TRIANGLES))

TEST(each_optimizer_keeps_its_textbook_state)
{
    const struct {
        const char *optimizer;
        double bytes;
    } states[] = {
        {"'name': 'sgd'", 0},
        {"'name': 'sgd', 'momentum': true", 4 * ELEMENTS},
        {"'name': 'adagrad'", 4 * ELEMENTS},
        {"'name': 'rowwise_adagrad'", 4 * A},
        {"'name': 'adamw'", 8 * ELEMENTS},
        {"'name': 'adamw', 'state_dtype': 'bf16'", 4 * ELEMENTS},
        {"'name': 'adamw', 'state_dtype': 'int8'", 2 * ELEMENTS},
        {"'name': 'muon'", 4 * ELEMENTS},
        {"'name': 'shampoo'", SHAMPOO_STATE},
        {"'name': 'shampoo', 'grafting': 'adam', 'momentum': true", SHAMPOO_STATE + 8 * ELEMENTS},
        {"'name': 'shampoo', 'max_preconditioner_dim': 256", 4 * (ELEMENTS + 4 * 2 * A * (A + 1))},
        {"'name': 'soap'", 4 * (2 * ELEMENTS + TRIANGLES + A * A + B * B)}};
    for (int i = 0; i < SS_COUNT(states); i++)
        CHECK_EQUAL(
            VALUE(simulate(TEXT(COMPUTE_BOUND ALONE "'optimizer': {%s}", states[i].optimizer)),
                  OPTIMIZER_BYTES),
            4 * states[i].bytes);
}

TEST(an_elementwise_update_passes_over_what_the_rank_owns)
{
    /* AdamW reads the gradient, and reads and writes the weight and two states: 7 x 4 bytes. */
    use_constants("'foreach_traffic': 3");
    const struct {
        const char *members;
        double bytes;
    } updates[] = {{"'train.dp': 'ddp'", 28},
                   {"'train.dp': 'ddp', 'optimizer.implementation': 'foreach'", 3 * 28},
                   {"'train.dp': 'ddp', 'optimizer.state_dtype': 'bf16'", 12 + 4 * 2},
                   {"'train.dp': 'ddp', 'train.dtype': 'bf16'", 14},
                   {"'train.dp': 'ddp', 'optimizer.name': 'sgd'", 12},
                   {"'train.dp': 'ddp', 'optimizer.name': 'adagrad'", 20},
                   {"'train.dp': 'zero1'", 28.0 / 8},
                   {"'n_shards': 4", 28.0 / 4}};
    for (int i = 0; i < SS_COUNT(updates); i++)
        CHECK_SAME(
            MEMORY_TRAFFIC(planned(TEXT(MEMORY_BOUND MATRICES
                                        "'gpus': 8, 'optimizer': {'implementation': 'fused'}, %s",
                                        updates[i].members),
                                   0),
                           .work = "optimizer"),
            4 * ELEMENTS * updates[i].bytes);
}

TEST(a_preconditioned_update_passes_over_its_buffers_too)
{
    const struct {
        const char *optimizer;
        double states;
    } updates[] = {{"'name': 'shampoo'", 1},
                   {"'name': 'soap'", 2},
                   {"'name': 'shampoo', 'grafting': 'adam'", 3}}; /* with its two norms */
    for (int i = 0; i < SS_COUNT(updates); i++) {
        const char *members = TEXT(MEMORY_BOUND ALONE "'optimizer': {%s}", updates[i].optimizer);
        use_constants("");
        double once = MEMORY_TRAFFIC(planned(members, 0), .name = "update");
        use_constants("'foreach_traffic': 2");
        CHECK_SAME(MEMORY_TRAFFIC(planned(members, 0), .name = "update") - once,
                   4 * ELEMENTS * 4 * (3 + 2 * updates[i].states));
    }
}

TEST(preconditioners_do_their_matmuls_at_every_step_and_more_at_a_refresh)
{
    use_constants("'fp32_efficiency': 0.5");
    double cubes = A * A * A + B * B * B, fp32 = FP32_COST / 0.5;
    const struct {
        const char *name;
        double step, refresh; /* in FLOPs at the 16-bit peak */
    } methods[] = {{"shampoo", fp32 * 4 * ELEMENTS * (A + B), fp32 * 2 * cubes},
                   {"soap", fp32 * 8 * ELEMENTS * (A + B), fp32 * 8 * cubes},
                   {"muon", fp32 * MUON_FLOPS, 0}};
    for (int i = 0; i < SS_COUNT(methods); i++) {
        const cJSON *rank =
            planned(TEXT(COMPUTE_BOUND ALONE "'optimizer.name': '%s'", methods[i].name), 0);
        CHECK_SAME(FLOPS(rank, .name = "update"), 4 * methods[i].step);
        CHECK_SAME(FLOPS(rank, .name = "refresh"), 4 * methods[i].refresh);
    }
}

TEST(muon_multiplies_in_the_gradients_type_and_shampoo_in_fp32)
{
    use_constants("");
    const struct {
        const char *members;
        double flops;
    } steps[] = {
        {"'optimizer.name': 'muon', 'train.dtype': 'bf16'", MUON_FLOPS},
        {"'optimizer.name': 'muon', 'train.tf32': true", MUON_FLOPS / 0.5005},
        {"'optimizer.name': 'shampoo', 'train.dtype': 'bf16'", 4 * ELEMENTS * (A + B) * FP32_COST},
        {"'optimizer.name': 'shampoo', 'train.tf32': true", 4 * ELEMENTS * (A + B) / 0.5005}};
    for (int i = 0; i < SS_COUNT(steps); i++)
        CHECK_SAME(
            FLOPS(planned(TEXT(COMPUTE_BOUND ALONE "%s", steps[i].members), 0), .name = "update"),
            4 * steps[i].flops);
}

/* Published for an A100, at orders 256 and 1024: eigh 6.58 and 18.4 ms, QR 1.20 and 6.92 ms. */
TEST(a_refresh_decomposes_each_factor_once_in_its_period)
{
    use_constants("'eigh_time': 2, 'qr_time': 3");
    const char *start = MACHINE("1e21", "1e21") ALONE "'optimizer.precondition_frequency': 10, ";
    double eigh_s = 4 * 2 * (6.58e-3 + 18.4e-3), qr_s = 4 * 3 * (1.20e-3 + 6.92e-3);
    results shampoo = simulate(TEXT("%s'optimizer.name': 'shampoo'", start));
    CHECK_SAME(VALUE(shampoo, WORST_STEP), eigh_s);
    CHECK_SAME(VALUE(shampoo, OPTIMIZER), eigh_s / 10);
    CHECK_SAME(time_of(TEXT("%s'optimizer.name': 'soap'", start)), qr_s / 10);
}

TEST(balancing_by_time_counts_the_decompositions)
{
    use_constants("'eigh_time': 1");
    /* The large block costs as much as 2.8 small ones, so its owner takes two of the six. */
    CHECK_SAME(time_of(MACHINE(
                   "1e21", "1e21") "'gpus': 2, 'platform.intra_bandwidth': 1e21, 'train.dp': "
                                   "'ddp', 'optimizer': {'name': 'shampoo', 'balance': 'time'}, "
                                   "'model': {'type': 'tensors', 'units': [[[1024, 1024]], "
                                   "{'params': [[256, 256]], 'repeat': 6}]}"),
               2 * (18.4e-3 + 2 * 6.58e-3));
}

TEST(a_decomposition_beyond_the_measured_orders_adds_its_textbook_flops)
{
    use_constants("");
    const char *start =
        COMPUTE_BOUND ALONE "'model.units': [[[4096]]], 'optimizer.max_preconditioner_dim': 4096, ";
    double cube = 4096.0 * 4096 * 4096, beyond = cube - cube / 8;
    CHECK_SAME(FLOPS(planned(TEXT("%s'optimizer.name': 'shampoo'", start), 0), .name = "refresh"),
               FP32_COST * (2 * cube + 9 * beyond));
    CHECK_SAME(FLOPS(planned(TEXT("%s'optimizer.name': 'soap'", start), 0), .name = "refresh"),
               FP32_COST * (8 * cube + 8.0 / 3 * beyond));
}

TEST(muon_does_not_merge_a_small_matrix_into_a_vector)
{
    CHECK_EQUAL(
        VALUE(simulate(COMPUTE_BOUND ALONE "'model.units': [[[16, 32]]], 'optimizer.name': 'muon'"),
              OPTIMIZER_BYTES),
        4 * 16 * 32);
}

TEST(replicas_split_the_blocks_and_gather_the_updates)
{
    use_constants("");
    const struct {
        const char *members, *group;
        double blocks, update_bytes;
    } splits[] = {{"", "[0,1,2,3]", 1, 4},
                  {"'optimizer.num_trainers_per_group': 2", "[2,3]", 2, 4},
                  {"'optimizer.communication_dtype': 'bf16'", "[0,1,2,3]", 1, 2}};
    for (int i = 0; i < SS_COUNT(splits); i++) {
        const char *members =
            TEXT(MATRICES "'gpus': 4, 'train.dp': 'ddp', 'optimizer.name': 'shampoo', %s",
                 splits[i].members);
        const cJSON *rank = planned(TEXT(COMPUTE_BOUND "%s", members), 3);
        double bytes = 4 * ELEMENTS * splits[i].update_bytes;
        CHECK_TRANSFERS(rank, 1, bytes, .phase = "optimizer", .op = "all_gather",
                        .group = splits[i].group);
        CHECK_SAME(FLOPS(rank, .name = "update"),
                   splits[i].blocks * FP32_COST * 4 * ELEMENTS * (A + B));
        /* It packs its own updates, and adds all of them to the weights. */
        CHECK_SAME(MEMORY_TRAFFIC(planned(TEXT(MEMORY_BOUND "%s", members), 3),
                                  .phase = "optimizer", .op = "copy"),
                   2 * bytes * splits[i].blocks / 4 + bytes + 2 * 4 * 4 * ELEMENTS);
        results run = simulate(TEXT(COMPUTE_BOUND "%s", members));
        CHECK_EQUAL(VALUE(run, OPTIMIZER_BYTES), splits[i].blocks * SHAMPOO_STATE);
        CHECK_EQUAL(VALUE(run, BUFFER), 4 * ELEMENTS * (2 + 4) + bytes); /* casts and buckets */
    }
}

TEST(shards_precondition_their_rows_or_fetch_whole_matrices)
{
    use_constants("");
    const char *start =
        COMPUTE_BOUND MATRICES "'gpus': 2, 'n_shards': 2, 'optimizer.name': 'shampoo', ";
    double whole_flops = FP32_COST * 4 * ELEMENTS * (A + B);

    const cJSON *rows = planned(start, 1);
    CHECK_EQUAL(OPS(rows, .phase = "optimizer", .op = "transfer").count, 0);
    CHECK_SAME(FLOPS(rows, .name = "update"), 4 * FP32_COST * 4 * ELEMENTS / 2 * (A / 2 + B));

    const cJSON *all = planned(TEXT("%s'optimizer.assignment': 'replicate'", start), 1);
    CHECK_TRANSFERS(all, 4, 4 * ELEMENTS, .phase = "optimizer", .op = "all_gather");
    CHECK_SAME(FLOPS(all, .name = "update"), 4 * whole_flops);

    /* Its half of four gradients goes out, and two whole updated matrices. */
    const cJSON *some = planned(TEXT("%s'optimizer.assignment': 'round_robin'", start), 1);
    CHECK_TRANSFERS(some, 2, 2 * 4 * ELEMENTS, .phase = "optimizer", .op = "all_to_all");
    CHECK_SAME(FLOPS(some, .name = "update"), 2 * whole_flops);
}

TEST(fetched_matrices_take_memory_and_return_from_their_owner)
{
    const char *start =
        COMPUTE_BOUND MATRICES "'gpus': 2, 'n_shards': 2, 'optimizer.name': 'shampoo', ";
    CHECK_EQUAL(VALUE(simulate(TEXT("%s'optimizer.assignment': 'replicate'", start)), BUFFER) -
                    VALUE(simulate(start), BUFFER),
                4 * 4 * ELEMENTS);
    const cJSON *owner = planned(
        TEXT("%s'optimizer.assignment': 'round_robin', 'model.units': [[[256, 1024]]]", start), 0);
    CHECK_TRANSFERS(owner, 1, 4 * ELEMENTS / 2, .op = "all_to_all", .name = "gradients");
    CHECK_TRANSFERS(owner, 1, 4 * ELEMENTS, .op = "all_to_all", .name = "parameters");
}

TEST(hybrid_shards_gather_the_updates_of_their_rows_across_replicas)
{
    CHECK_TRANSFERS(
        planned(COMPUTE_BOUND MATRICES "'gpus': 4, 'n_shards': 2, 'optimizer.name': 'shampoo'", 1),
        1, 4 * 4 * ELEMENTS / 2, .phase = "optimizer", .op = "all_gather", .group = "[1,3]");
}

TEST(embeddings_and_vectors_fall_back_to_adam)
{
    const char *start = COMPUTE_BOUND LLAMA "'gpus': 1, 'optimizer.name': 'muon', ";
    CHECK_EQUAL(VALUE(simulate(TEXT("%s'optimizer.precondition_embeddings': false", start)),
                      OPTIMIZER_BYTES),
                4 * LAYERS * LAYER_WEIGHTS + 8 * (PARAMETERS - LAYERS * LAYER_WEIGHTS));
    const cJSON *rank = planned(
        COMPUTE_BOUND LLAMA "'gpus': 2, 'n_shards': 2, 'optimizer': {'name': 'muon', 'assignment': "
                            "'replicate', 'precondition_embeddings': false}",
        0);
    CHECK_EQUAL(OPS(rank, .phase = "optimizer", .op = "all_gather").bytes,
                4 * (PARAMETERS - 2 * VOCAB * HIDDEN));
}

TEST(clipping_reads_the_gradients_and_sums_one_number_over_all_ranks)
{
    use_constants("");
    const cJSON *rank =
        planned(MEMORY_BOUND MATRICES "'gpus': 4, 'n_shards': 2, 'train.clip_grad_norm': true", 0);
    CHECK_TRANSFERS(rank, 1, 4, .phase = "optimizer", .op = "all_reduce", .group = "[0,1,2,3]");
    CHECK_SAME(MEMORY_TRAFFIC(rank, .phase = "optimizer", .op = "copy"), 4 * 4 * ELEMENTS / 2);
    rank = planned(
        MEMORY_BOUND MATRICES "'gpus': 4, 'train.dp': 'zero1', 'train.clip_grad_norm': true", 0);
    CHECK_SAME(MEMORY_TRAFFIC(rank, .phase = "optimizer", .op = "copy"), 4 * 4 * ELEMENTS / 4);
}
