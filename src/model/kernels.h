/* How long kernels take on one GPU, by shape. */
#ifndef SS_MODEL_KERNELS_H
#define SS_MODEL_KERNELS_H

#include "model/constants.h"
#include "shard/preconditioner.h"

typedef struct {
    const ss_gpu *gpu;
    const ss_constants *k;
} ss_device;

/* Refuses a GPU that lacks a rate that the scenario needs, or fp8. Notes one that lacks bf16. */
int ss_device_check(const ss_device *device, const ss_scenario *scenario, ss_error *err);

/* A kernel timed alone: an m x k by a k x n matrix. fp8 includes casting the first. */
double ss_gemm_alone_s(const ss_device *device, double m, double n, double k, ss_dtype dtype);

/* The same in sustained training, and for so many FLOPs in matmuls of unknown shape. */
double ss_gemm_s(const ss_device *device, double m, double n, double k, ss_dtype dtype);
double ss_flops_s(const ss_device *device, double flops, ss_dtype dtype);

/* A linear layer on `tokens` rows: its forward, and its two gradients. */
typedef struct {
    double forward_s, backward_s;
} ss_pass_times;

ss_pass_times ss_linear_times(const ss_device *device, double tokens, double in, double out,
                              ss_dtype dtype);
void ss_add_times(ss_pass_times *sum, ss_pass_times more);

typedef struct {
    double batch, heads, head_dim, queries;
    double keys; /* twice what the mean query sees: the sequence length, if causal */
} ss_attention;

/* A causal flash kernel's forward, timed alone. */
double ss_attention_alone_s(const ss_device *device, const ss_attention *attention, ss_dtype dtype);

/* A kernel that only moves memory. */
double ss_copy_s(const ss_device *device, double bytes);

/* A convolution's matmul work, forward or one of its two gradients. */
double ss_conv_s(const ss_device *device, double flops, double bytes, double channels,
                 ss_dtype dtype, bool is_backward);

/* One block's part of an optimizer step, and what a refresh adds. */
double ss_block_step_s(const ss_device *device, const ss_block_work *work, ss_method method);
double ss_block_refresh_s(const ss_device *device, const ss_block_work *work);

#endif
