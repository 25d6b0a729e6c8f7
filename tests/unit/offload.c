/* Copies on the host link, the step on the CPU, and host memory, worked out by hand. */
#include "textbook.h"

/* Four layers of one matrix each, which keep their input: 2048 tokens of 2048 16-bit values. */
#define MATRIX 4194304.0
#define WEIGHTS (4 * MATRIX)
#define SAVED_BYTES (2 * MATRIX)
#define HOST_BYTES_PER_S 1e8
#define MODEL                                                                      \
    COMPUTE_BOUND "'optimizer.implementation': 'fused', 'model.type': 'tensors', " \
                  "'model.units': [{'params': [[2048, 2048]], 'repeat': 4}], "
#define START MODEL "'platform.host_bandwidth': 1e8, "

TEST(an_offloaded_step_copies_gradients_out_and_weights_back)
{
    use_constants("'cpu_bytes_per_s': 1e9, 'gpus_per_cpu': 4");
    results run = simulate(START "'n_shards': 8, 'train.offload': 'optimizer'");
    double owned = WEIGHTS / 8, copy_s = 4 * owned / HOST_BYTES_PER_S;
    CHECK_SAME(VALUE(run, OPTIMIZER), copy_s + 28 * owned * 4 / 1e9 + copy_s);
    CHECK_EQUAL(VALUE(run, OPTIMIZER_BYTES), 0);
    CHECK_EQUAL(VALUE(run, PEAK_DDR), 16 * owned);
    CHECK_CONTAINS(CELL(run, MESSAGE), "no measurement backs the optimizer's step on the CPU");
}

TEST(zero_gathers_new_weights_only_once_they_are_back)
{
    use_constants("'cpu_bytes_per_s': 1e21");
    results run = simulate(START "'train.dp': 'zero1', 'train.offload': 'optimizer'");
    CHECK_SAME(VALUE(run, OPTIMIZER), (4 + 2) * WEIGHTS / 8 / HOST_BYTES_PER_S +
                                          ring_pass_s(8, 2 * WEIGHTS, LINK_BYTES_PER_S));
}

TEST(each_wrapper_copies_and_keeps_what_it_offloads)
{
    use_constants("");
    const struct {
        const char *members;
        double out, in, on_host, weights_on_gpu; /* bytes per element of a shard; 2 micro-batches */
    } cases[] = {{"'train.dp': 'fsdp2', 'train.offload': 'all'", 2 * 4, 4 * 4, 16, 0},
                 {"'train.dp': 'fsdp1', 'train.offload': 'all'", 2 * 4, 4 * 4, 16, 0},
                 {"'train.dp': 'zero1', 'train.offload': 'optimizer'", 4, 2, 16, 2 * 8},
                 {"'train.dp': 'zero2', 'train.offload': 'optimizer'", 2 * 2, 2, 16, 2 * 8},
                 {"'train.dp': 'zero3', 'train.offload': 'optimizer'", 2 * 2, 2, 16, 2},
                 {"'train.dp': 'zero3', 'train.offload': 'all'", 2 * 2, 4 * 2, 18, 0}};
    for (int i = 0; i < SS_COUNT(cases); i++) {
        const ss_plan *plan =
            plan_of(TEXT(START "'n_shards': 8, 'train.grad_accum': 2, %s", cases[i].members));
        const cJSON *rank = rank_json(plan, 3);
        CHECK_EQUAL(OPS(rank, .op = "to_host").bytes, cases[i].out * WEIGHTS / 8);
        CHECK_EQUAL(OPS(rank, .op = "from_host").bytes, cases[i].in * WEIGHTS / 8);
        results run = simulate_plan(plan);
        CHECK_EQUAL(VALUE(run, PEAK_DDR), cases[i].on_host * WEIGHTS / 8);
        CHECK_EQUAL(VALUE(run, PARAM), cases[i].weights_on_gpu * WEIGHTS / 8);
    }
}

TEST(offloaded_activations_hide_behind_compute_only_on_a_fast_link)
{
    use_constants("");
    const char *start =
        MODEL "'gpus': 1, 'train.dtype': 'bf16', 'train.offload_activations': true, ";
    double forward_s = 2 * 2048 * MATRIX / FLOPS_PER_S, copy_s = SAVED_BYTES / HOST_BYTES_PER_S;
    /* On a slow link the copies run back to back, between the first forward and the last backward.
     */
    results slow = simulate(TEXT("%s'platform.host_bandwidth': 1e8", start));
    CHECK_CLOSE(VALUE(slow, TIME), forward_s + 8 * copy_s + 2 * forward_s, 1e-5);
    CHECK_EQUAL(VALUE(slow, PEAK_DDR), 4 * SAVED_BYTES);
    /* On a fast one only the last layer's two are exposed. */
    results fast = simulate(TEXT("%s'platform.host_bandwidth': 1e10", start));
    CHECK_CLOSE(VALUE(fast, TIME), 12 * forward_s + 2 * SAVED_BYTES / 1e10, 1e-5);
    results longer = simulate(TEXT("%s'train.seq_len': 65536", start));
    CHECK_EQUAL(VALUE(longer, ACTIVATION), 2 * 32 * SAVED_BYTES);
}

TEST(a_copy_has_a_latency_and_reaches_part_of_the_links_rate)
{
    use_constants("'host_copy_efficiency': 0.5, 'host_copy_latency_s': 0.25");
    results run = simulate(START "'gpus': 1, 'train.offload': 'optimizer', 'comm.model': 'nccl'");
    CHECK_SAME(VALUE(run, EXPOSED_COMM), 2 * (0.25 + 4 * WEIGHTS / (0.5 * HOST_BYTES_PER_S)));
}

TEST(copies_share_the_link_with_traffic_between_nodes)
{
    use_constants("");
    /* Both the gradients' all_reduce and the returning activations enter by the GPU's PCIe port. */
    results run = simulate(
        START "'gpus': 2, 'ranks_per_node': 1, 'platform.gpu_flops': 1e21, 'train.dp': 'ddp', "
              "'train.bucket_cap_mb': 1, 'train.offload_activations': true");
    CHECK_CLOSE(VALUE(run, BACKWARD), (4 * SAVED_BYTES + 4 * WEIGHTS) / HOST_BYTES_PER_S, 1e-5);
}

TEST(early_stages_hold_more_host_memory_and_too_little_is_oom)
{
    use_constants("");
    const char *start = COMPUTE_BOUND LLAMA
        "'gpus': 2, 'pp': 2, 'train.grad_accum': 8, 'train.offload_activations': true, ";
    double stage_bytes = 2 * TOKENS * (OUTER_BYTES + INNER_BYTES);
    results run = simulate(TEXT("%s'platform.host_memory': %.0f", start, 3 * stage_bytes));
    CHECK_EQUAL(VALUE(run, PEAK_DDR), 2 * stage_bytes);
    CHECK_SAME(VALUE(run, DDR_MAX_OVER_MEAN), 2 / 1.5);
    CHECK_TEXT(CELL(run, STATUS), "ok");
    run = simulate(TEXT("%s'platform.host_memory': %.0f", start, 3 * stage_bytes - 1));
    CHECK_TEXT(CELL(run, STATUS), "oom");
    CHECK_CONTAINS(CELL(run, MESSAGE), "in host memory");
}
