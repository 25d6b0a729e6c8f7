/* The time of one linear layer: a roofline over whole tiles. */
#include "textbook.h"

#include <math.h>

/* An M x K input times an N x K weight. */
#define M 512.0
#define N 768.0
#define K 1280.0
#define LINEAR                                                                                 \
    "'gpus': 1, 'model': {'type': 'tensors', 'units': [[[768, 1280]]]}, 'train': {'seq_len': " \
    "256, 'micro_batch': 2}, "
#define COMPUTE_S (2 * M * N * K / FLOPS_PER_S)
#define MEMORY_S (2 * (M * K + N * K + M * N) / BYTES_PER_S)

static double work_s(const char *members, const char *work)
{
    return OPS(planned(members, 0), .work = work).time_s;
}

TEST(a_matmul_takes_its_flops_or_its_bytes)
{
    const struct {
        const char *constants, *members;
        double time_s;
    } cases[] = {
        {"", COMPUTE_BOUND LINEAR, COMPUTE_S},
        {"", COMPUTE_BOUND LINEAR "'train.seq_len': 193", COMPUTE_S}, /* 386 rows fill 4 tiles */
        {"'gemm_efficiency': 0.8", COMPUTE_BOUND LINEAR, COMPUTE_S / 0.8},
        {"'gemm_launch_s': 0.001", COMPUTE_BOUND LINEAR, COMPUTE_S + 0.001},
        {"'gemm_prologue': 128", COMPUTE_BOUND LINEAR, COMPUTE_S * (K + 128) / K},
        {"'gemm_tail_waves': 0.5", COMPUTE_BOUND LINEAR, COMPUTE_S * (4 * 6 + 132.0 / 2) / (4 * 6)},
        {"'sustained_time': 2, 'throttled_time': 3", COMPUTE_BOUND LINEAR, 6 * COMPUTE_S},
        /* An H100 multiplies fp32 at 0.0677 of its 16-bit rate, and at 0.5005 as TF32. */
        {"", COMPUTE_BOUND LINEAR "'train.param_dtype': 'fp32'", COMPUTE_S / 0.0677},
        {"", COMPUTE_BOUND LINEAR "'train.param_dtype': 'fp32', 'train.tf32': true",
         COMPUTE_S / 0.5005},
        {"", COMPUTE_BOUND LINEAR "'train.tf32': true", COMPUTE_S},
        {"", MEMORY_BOUND LINEAR "'train.param_dtype': 'fp32', 'train.tf32': true", 2 * MEMORY_S},
        {"", MEMORY_BOUND LINEAR, MEMORY_S},
        {"", MEMORY_BOUND LINEAR "'train.param_dtype': 'fp32'", 2 * MEMORY_S},
        {"'gemm_memory_efficiency': 0.8", MEMORY_BOUND LINEAR, MEMORY_S / 0.8},
        /* fp8 reads single bytes and writes pairs, after it has quantized the input. */
        {"'quantize_bytes': 5, 'quantize_launch_s': 0.001", MEMORY_BOUND LINEAR "'train.fp8': true",
         0.001 + (5 * M * K + M * K + N * K + 2 * M * N) / BYTES_PER_S},
        /* Between the two limits it is a soft maximum. */
        {"", MACHINE("1e12", "1e9") LINEAR,
         pow(pow(COMPUTE_S, 3.8) + pow(MEMORY_S, 3.8), 1 / 3.8)}};
    for (int i = 0; i < SS_COUNT(cases); i++) {
        use_constants(cases[i].constants);
        CHECK_SAME(work_s(cases[i].members, "forward"), cases[i].time_s);
    }
}

TEST(each_type_runs_at_the_peak_of_the_datasheet)
{
    /* An H100 does 989 TFLOP/s in bf16, 67 in fp32 and fp64, and 1979 in fp8. */
    use_constants("'fp8_efficiency': 0.8, 'fp8_training_time': 1.5");
    CHECK_CLOSE(work_s(COMPUTE_BOUND LINEAR "'train.param_dtype': 'fp32'", "forward"),
                COMPUTE_S * 989 / 67, 0.002);
    CHECK_CLOSE(work_s(COMPUTE_BOUND LINEAR "'train.param_dtype': 'fp64'", "forward"),
                COMPUTE_S * 989 / 67, 0.002);
    CHECK_CLOSE(work_s(COMPUTE_BOUND LINEAR "'train.fp8': true", "forward"),
                COMPUTE_S * 989 / 1979 / 0.8 * 1.5, 0.002);
}

TEST(a_unit_of_tensors_does_two_matmuls_backward_and_one_to_recompute)
{
    use_constants("");
    const char *redone = COMPUTE_BOUND LINEAR "'train.recompute': 'full'";
    CHECK_SAME(work_s(redone, "backward"), 2 * COMPUTE_S);
    CHECK_SAME(work_s(redone, "recompute"), COMPUTE_S);
    CHECK_SAME(VALUE(simulate(redone), MFU), 3.0 / 4);
    use_constants("'gemm_efficiency': 0.5");
    const char *given = COMPUTE_BOUND LINEAR "'model.units': [{'params': [[8]], 'flops': 3e12}]";
    CHECK_SAME(work_s(given, "forward"), 3 / 0.5);
    CHECK_SAME(work_s(given, "backward"), 6 / 0.5);
}

TEST(a_vector_costs_a_launch_and_one_pass_over_it)
{
    use_constants("'gemm_launch_s': 1e-6");
    const char *vector = MEMORY_BOUND LINEAR "'model.units': [[[4096]]]";
    CHECK_SAME(work_s(vector, "forward"), 1e-6 + 2 * 4096 / BYTES_PER_S);
    CHECK_SAME(work_s(vector, "backward"), 2 * (1e-6 + 2 * 4096 / BYTES_PER_S));
}
