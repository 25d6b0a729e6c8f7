/*
 * For tests that work a result out by hand. They give a scenario, and read result columns or the
 * document of `plan --json`; only textbook.c and scenarios.c know how the program is built inside.
 *
 * A test first sets the fitted constants to textbook values: every efficiency 1, every overhead 0.
 * On the GPU COMPUTE_BOUND a kernel's time is then its FLOPs over FLOPS_PER_S, and on MEMORY_BOUND
 * its bytes over BYTES_PER_S. A test of one constant gives it a value of its own, so a refit
 * changes no expected value.
 */
#ifndef TESTS_TEXTBOOK_H
#define TESTS_TEXTBOOK_H

#include "scenarios.h"

#define FLOPS_PER_S 1e12
#define BYTES_PER_S 1e9

/* Nodes of 8 GPUs on a switch, each GPU with its own NIC. */
#define LINK_BYTES_PER_S 50e9
#define NIC_BYTES_PER_S 10e9
#define MACHINE(gpu_flops, memory_bandwidth)                                                   \
    "'platform': {'gpu': 'h100', 'gpu_flops': " gpu_flops                                      \
    ", 'gpu_memory_bandwidth': " memory_bandwidth                                              \
    ", 'intra_bandwidth': '50GBps', 'nics_per_node': 8, 'nic_bandwidth': '10GBps', 'fabric': " \
    "'infiniband', 'intra_latency': 0, 'nic_latency': 0}, 'comm': {'model': 'ideal'}, "
#define COMPUTE_BOUND MACHINE("1e12", "1e21")
#define MEMORY_BOUND MACHINE("1e21", "1e9")

/* A small Llama. Its widths differ from each other, and are whole tiles of 128 when halved. */
#define LLAMA                                                                                    \
    "'model': {'type': 'transformer', 'layers': 4, 'hidden': 1024, 'heads': 8, 'kv_heads': 2, "  \
    "'ffn': 3584, 'gated_mlp': true, 'vocab': 5120}, 'train': {'seq_len': 1536, 'micro_batch': " \
    "3}, "
#define LAYERS 4.0
#define HIDDEN 1024.0
#define HEADS 8.0
#define KEY_WIDTH 256.0
#define FFN 3584.0
#define VOCAB 5120.0
#define SEQ_LEN 1536.0
#define TOKENS (3 * SEQ_LEN)
#define QKV_WEIGHTS (HIDDEN * (HIDDEN + 2 * KEY_WIDTH))
#define LAYER_WEIGHTS (QKV_WEIGHTS + HIDDEN * HIDDEN + 3 * HIDDEN * FFN)
#define LAYER_PARAMETERS (LAYER_WEIGHTS + 2 * HIDDEN)
#define ROOT_PARAMETERS (2 * VOCAB * HIDDEN + HIDDEN)
#define PARAMETERS (LAYERS * LAYER_PARAMETERS + ROOT_PARAMETERS)

/* What a layer keeps per token. The inputs and outputs of two norms are as wide as the stream.
 * Inside are Q, K, V, the attention's output, a softmax sum for each head, and four tensors of the
 * MLP. */
#define OUTER_BYTES (8 * HIDDEN)
#define INNER_BYTES (4 * HIDDEN + 4 * KEY_WIDTH + 4 * HEADS + 8 * FFN)

/* Sets all to textbook values, then those of `members`, such as "'ramp': 2", until the test ends.
 */
void use_constants(const char *members);

/* One of the `ranks` of `plan --json`. */
const cJSON *planned(const char *members, int rank);

/* Picks a rank's operations by their fields. The op "transfer" stands for any that sends. */
typedef struct {
    const char *phase, *op, *name, *work, *group, *peer;
} op_filter;

typedef struct {
    double count, bytes, time_s;
} op_totals;

op_totals totals_of(const cJSON *rank, op_filter filter);

#define OPS(rank, ...) totals_of(rank, (op_filter){__VA_ARGS__})
#define FLOPS(rank, ...) (OPS(rank, __VA_ARGS__).time_s * FLOPS_PER_S)
#define MEMORY_TRAFFIC(rank, ...) (OPS(rank, __VA_ARGS__).time_s * BYTES_PER_S)

#define CHECK_SAME(actual, expected) CHECK_CLOSE(actual, expected, 1e-6)

/* The rank has so many such transfers, of so many bytes each. */
#define CHECK_TRANSFERS(rank, times, bytes_each, ...)  \
    (CHECK_EQUAL(OPS(rank, __VA_ARGS__).count, times), \
     CHECK_EQUAL(OPS(rank, __VA_ARGS__).bytes, (double)(times) * (bytes_each)))

/* The time of a ring all-gather or reduce-scatter of a full buffer. An all-reduce is two. */
double ring_pass_s(double ranks, double bytes, double bytes_per_s);

#endif
