/* What makes compute slower than its kernels: transfers beside it, scale, and slow parts. */
#include "textbook.h"

/* The gradient of the second unit is reduced wholly during the backward of the first. */
#define HIDDEN_REDUCTION                                                                     \
    "'train': {'dp': 'ddp', 'gradient_as_bucket_view': true}, 'model': {'type': 'tensors', " \
    "'units': [{'params': [[1]], 'flops': 1e12}, {'params': [[16384, 16384]], 'flops': 0}]}, "
#define COMPUTE_S 3.0
#define NCCL_RING "'comm.model': 'nccl', 'comm.algorithm': 'ring', "

TEST(a_transfer_slows_the_compute_beside_it)
{
    const char *start = MACHINE("1e12", "1e12") HIDDEN_REDUCTION "'gpus': 8, ";
    double alone_s = COMPUTE_S + 7 * GIB / 1e12; /* with AdamW */
    const char *nccl = TEXT("%s" NCCL_RING, start);
    double sent_bytes = 2 * 7.0 / 8 * GIB, transfer_s = sent_bytes / LINK_BYTES_PER_S;

    use_constants("'overlap_slowdown': 0.2"); /* the share of the SMs that it takes */
    results run = simulate(nccl);
    CHECK_SAME(VALUE(run, COMM), transfer_s);
    CHECK_SAME(VALUE(run, COMPUTE), alone_s + 0.2 * transfer_s);
    CHECK_SAME(VALUE(run, TIME), alone_s + 0.2 * transfer_s);
    CHECK_SAME(time_of(start), alone_s);
    CHECK_SAME(time_of(TEXT("%s'train.overlap_grad_reduce': false", nccl)), alone_s + transfer_s);

    use_constants("'overlap_memory_passes': 6");
    CHECK_SAME(time_of(nccl), alone_s + 6 * sent_bytes / 1e12);

    use_constants("'overlap_memory_passes': 600"); /* at worst, compute keeps a tenth */
    CHECK_SAME(time_of(nccl), alone_s + 0.9 * transfer_s);
}

TEST(a_kernel_advances_at_the_rate_that_a_longer_transfer_leaves_it)
{
    use_constants("'overlap_slowdown': 0.2");
    /* The reduction takes 8 s, and so outlasts the backward of 2 s. */
    results run = simulate(COMPUTE_BOUND HIDDEN_REDUCTION NCCL_RING
                           "'gpus': 2, 'platform.intra_bandwidth': 134217728");
    CHECK_SAME(VALUE(run, COMPUTE), 1 + 2 / 0.8);
    CHECK_SAME(VALUE(run, TIME), 1 + 8);
}

TEST(transfers_that_run_at_once_each_take_their_share)
{
    use_constants("'overlap_slowdown': 0.2");
    results run = simulate(COMPUTE_BOUND NCCL_RING
                           "'gpus': 16, 'n_shards': 8, 'train.reshard_after_forward': false, "
                           "'model': {'type': 'tensors', 'units': [{'params': [[8]], 'flops': "
                           "1e12}, {'params': [[16384, 16384]], 'flops': 0, 'repeat': 2}]}");
    /* The first unit runs beside both gathers, the last scatter and both all-reduces. */
    double beside_s = ring_pass_s(8, 2 * GIB / 2 + GIB, LINK_BYTES_PER_S) +
                      2 * 2 * ring_pass_s(2, GIB / 8, NIC_BYTES_PER_S);
    CHECK_SAME(VALUE(run, COMPUTE), COMPUTE_S + 0.2 * beside_s);
}

TEST(every_doubling_of_the_nodes_slows_compute_a_little)
{
    use_constants("'straggle': 0.01");
    CHECK_SAME(VALUE(simulate(COMPUTE_BOUND HIDDEN_REDUCTION NCCL_RING "'gpus': 64"), COMPUTE),
               COMPUTE_S * 1.03);
    CHECK_SAME(VALUE(simulate(COMPUTE_BOUND HIDDEN_REDUCTION "'gpus': 64"), COMPUTE), COMPUTE_S);
}

TEST(a_slow_gpu_stretches_its_own_compute_and_the_others_idle)
{
    use_constants("");
    results run =
        simulate(COMPUTE_BOUND HIDDEN_REDUCTION "'gpus': 4, 'slow': [{'gpu': 2, 'factor': 0.25}]");
    CHECK_SAME(VALUE(run, TIME), 4 * COMPUTE_S);
    CHECK_SAME(VALUE(run, COMPUTE), (3 + 4) * COMPUTE_S / 4);
    CHECK_SAME(VALUE(run, PERF_MAX_OVER_MEAN), 4 / (7.0 / 4));
    CHECK_SAME(VALUE(run, IDLE) + VALUE(run, EXPOSED_COMM), 3 * 3 * COMPUTE_S / 4);
}

TEST(a_slow_nic_or_link_stretches_the_reduction_of_a_step)
{
    use_constants("");
    const char *start = COMPUTE_BOUND HIDDEN_REDUCTION "'train.overlap_grad_reduce': false, ";
    CHECK_SAME(time_of(TEXT("%s'gpus': 4, 'ranks_per_node': 1, 'slow': [{'nic': 8, 'factor': 0.2}]",
                            start)),
               COMPUTE_S + 2 * ring_pass_s(4, GIB, 0.2 * NIC_BYTES_PER_S));
    CHECK_SAME(time_of(TEXT("%s'gpus': 2, 'slow': [{'link': [0, 1], 'factor': 0.2}]", start)),
               COMPUTE_S + 2 * ring_pass_s(2, GIB, 0.2 * LINK_BYTES_PER_S));
}

TEST(a_link_that_nobody_shares_still_has_its_rate)
{
    const char *path = temporary_file(
        ".xml",
        "<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n"
        "<platform version='4.1'><zone id='pair' routing='Full'><host id='gpu0' speed='1Tf'/><host "
        "id='gpu1' speed='1Tf'/>"
        "<link id='wire' bandwidth='10GBps' latency='0s' sharing_policy='FATPIPE'/><route "
        "src='gpu0' dst='gpu1'><link_ctn id='wire'/></route></zone></platform>\n");
    CHECK_SAME(time_of(TEXT("'platform': '%s', 'comm.model': 'ideal', 'collective': {'op': "
                            "'all_reduce', 'bytes': '1GiB'}",
                            path)),
               2 * ring_pass_s(2, GIB, 10e9));
}

TEST(a_cast_beside_a_transfer_is_not_slowed_as_compute_is)
{
    /* Of two units, the second is cast while the first is gathered, and is ready in time. */
    const char *members =
        MEMORY_BOUND NCCL_RING "'gpus': 2, 'n_shards': 2, 'forward_only': true, 'train.dp': "
                               "'fsdp1', 'platform.intra_bandwidth': 2.5e8, "
                               "'model': {'type': 'tensors', 'units': [{'params': [[1000, 1000]], "
                               "'flops': 0, 'repeat': 2}]}, 'train.forward_prefetch': true";
    use_constants("'overlap_slowdown': 0.9");
    CHECK_SAME(time_of(members), 1e6 / 2 * (4 + 2) / BYTES_PER_S + 2 * ring_pass_s(2, 2e6, 2.5e8));
}
