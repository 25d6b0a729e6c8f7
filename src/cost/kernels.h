/* How long kernels take on one GPU, by shape. */
#ifndef SS_COST_KERNELS_H
#define SS_COST_KERNELS_H

#include "cost/constants.h"

typedef struct {
    const ss_gpu *gpu;
    const ss_constants *k;
} ss_device;

/* A kernel timed alone: an m x k by a k x n matrix. fp8 includes casting the first. */
double ss_gemm_alone_s(const ss_device *device, double m, double n, double k, ss_dtype dtype);

/* The same in sustained training, and for so many FLOPs in matmuls of unknown shape. */
double ss_gemm_s(const ss_device *device, double m, double n, double k, ss_dtype dtype);
double ss_flops_s(const ss_device *device, double flops, ss_dtype dtype);

/* The matmuls of several experts, as one call in training. */
typedef struct {
    double count, m, n, k;
    ss_dtype dtype;
    bool are_ragged; /* m is only their mean */
} ss_gemms;

double ss_grouped_gemm_s(const ss_device *device, const ss_gemms *gemms);

typedef struct {
    double batch, heads, head_dim, queries;
    double keys; /* twice what the mean query sees: the sequence length, if causal */
} ss_attention;

/* A causal flash kernel's forward, timed alone. */
double ss_attention_alone_s(const ss_device *device, const ss_attention *attention, ss_dtype dtype);

/* A kernel that only moves memory. */
double ss_copy_s(const ss_device *device, double bytes);

double ss_peak_flops_per_s(const ss_device *device, ss_dtype dtype);

/* The time of a kernel that needs so long for its arithmetic, and so long for its memory traffic.
 */
double ss_roofline_s(double compute_s, double memory_s);

#endif
