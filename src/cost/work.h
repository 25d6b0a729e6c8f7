/*
 * The work of one or more kernels, on whichever GPU gets to run it.
 *
 * Ranks on different GPUs may share a program, so a workload never writes down a time. It describes
 * a kernel by its sizes, and gets back what that costs on each type of GPU in the cluster:
 *
 *     ss_work layer = ss_work_add(ss_matmul(gpus, tokens, out, in, SS_BF16), ss_copy(gpus, bytes));
 *
 * The simulator then takes the time for the rank's own GPU.
 */
#ifndef SS_COST_WORK_H
#define SS_COST_WORK_H

#include "cost/kernels.h"

#define SS_MAX_GPU_TYPES 4

typedef struct {
    ss_device of[SS_MAX_GPU_TYPES];
    int count;
} ss_devices;

/* Refuses a GPU that lacks a rate that the scenario needs, or fp8. Notes one that lacks bf16. */
int ss_devices_check(const ss_devices *devices, const ss_scenario *scenario, ss_error *err);

/* All zeros is no work. */
typedef struct {
    double gpu_s[SS_MAX_GPU_TYPES];
    double
        fixed_s; /* of that, what starting the kernels takes, which a slow GPU does not stretch */
} ss_work;

/* The time of a workload's own kind of kernel, whose sizes `kernel` points to. */
typedef double ss_kernel_time(const ss_device *device, const void *kernel);

ss_work ss_work_of(const ss_devices *devices, ss_kernel_time *time_s, const void *kernel);

ss_work ss_work_add(ss_work a, ss_work b);
ss_work ss_work_times(double factor, ss_work work);

static inline bool ss_is_no_work(ss_work work)
{
    return work.gpu_s[0] == 0;
}

/* A kernel that reads and writes so many bytes together. */
ss_work ss_copy(const ss_devices *devices, double bytes);

/* An m x k by a k x n matrix; and so many FLOPs in matmuls of unknown shape. */
ss_work ss_matmul(const ss_devices *devices, double m, double n, double k, ss_dtype dtype);
ss_work ss_flops(const ss_devices *devices, double flops, ss_dtype dtype);

/* Backward comes in two parts: the gradient of the input, and that of the weights. */
typedef struct {
    ss_work forward, input_grad, weight_grad;
} ss_layer_work;

/* A linear layer on `tokens` rows. */
ss_layer_work ss_linear(const ss_devices *devices, double tokens, double in, double out,
                        ss_dtype dtype);

/* So many linear layers, each on its own rows: so many on average, if they are ragged. */
typedef struct {
    double count, rows;
    bool are_ragged;
} ss_row_groups;

ss_layer_work ss_grouped_linear(const ss_devices *devices, ss_row_groups groups, double in,
                                double out, ss_dtype dtype);

/* A layer without weights, whose backward is `ratio` times its forward. */
ss_layer_work ss_weightless(ss_work forward, double ratio);

ss_layer_work ss_layer_work_add(ss_layer_work a, ss_layer_work b);
ss_work ss_backward_of(const ss_layer_work *layer);

#endif
