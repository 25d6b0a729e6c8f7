#include "cost/kernels.h"

#include <math.h>

#define TILE 128.0

/* How sharply a kernel turns from compute-bound to memory-bound. */
#define ROOFLINE_POWER 3.8

double ss_peak_flops_per_s(const ss_device *device, ss_dtype dtype)
{
    const ss_gpu *gpu = device->gpu;
    if (dtype == SS_BF16 && gpu->lacks_bf16)
        dtype = SS_FP32;
    return gpu->flops_per_s * (dtype == SS_FP64   ? gpu->fp64_ratio
                               : dtype == SS_FP32 ? gpu->fp32_ratio
                               : dtype == SS_TF32 ? gpu->tf32_ratio
                               : dtype == SS_FP8  ? gpu->fp8_ratio * device->k->fp8_efficiency
                                                  : 1);
}

double ss_roofline_s(double compute_s, double memory_s)
{
    double longer = fmax(compute_s, memory_s);
    if (longer == 0)
        return 0;
    return longer *
           pow(1 + pow(fmin(compute_s, memory_s) / longer, ROOFLINE_POWER), 1 / ROOFLINE_POWER);
}

/* So many matmuls in one kernel. Ragged ones waste half a tile of rows each, on average. */
static double gemms_alone_s(const ss_device *device, const ss_gemms *x)
{
    const ss_constants *c = device->k;
    double m = x->m, n = x->n, k = x->k;
    double row_tiles = x->are_ragged ? fmax(1, m / TILE + 0.5) : ceil(m / TILE);
    double tiles = x->count * row_tiles * ceil(n / TILE) + c->gemm_tail_waves * device->gpu->sms;
    double compute_s = 2 * TILE * TILE * tiles * (k + c->gemm_prologue) /
                       (c->gemm_efficiency * ss_peak_flops_per_s(device, x->dtype));
    double element_bytes = (double)ss_dtype_bytes(x->dtype), rate = device->gpu->memory_bytes_per_s;
    double bytes = x->count * ((m + n) * k * element_bytes + m * n * fmax(element_bytes, 2));
    double quantize_s =
        x->dtype == SS_FP8 ? c->quantize_launch_s + c->quantize_bytes * x->count * m * k / rate : 0;
    return c->gemm_launch_s + quantize_s +
           ss_roofline_s(compute_s, bytes / (c->gemm_memory_efficiency * rate));
}

double ss_gemm_alone_s(const ss_device *device, double m, double n, double k, ss_dtype dtype)
{
    return gemms_alone_s(device, &(ss_gemms){1, m, n, k, dtype, false});
}

static double training_factor(const ss_device *device, ss_dtype dtype)
{
    const ss_constants *c = device->k;
    return c->sustained_time * c->throttled_time * (dtype == SS_FP8 ? c->fp8_training_time : 1);
}

double ss_gemm_s(const ss_device *device, double m, double n, double k, ss_dtype dtype)
{
    return m * n * k == 0
               ? 0
               : training_factor(device, dtype) * ss_gemm_alone_s(device, m, n, k, dtype);
}

double ss_grouped_gemm_s(const ss_device *device, const ss_gemms *gemms)
{
    if (gemms->m * gemms->n * gemms->k == 0)
        return 0;
    return training_factor(device, gemms->dtype) * gemms_alone_s(device, gemms) *
           (gemms->count > 1 ? device->k->grouped_time : 1) *
           (gemms->dtype == SS_FP8 ? device->k->expert_fp8_time : 1);
}

double ss_flops_s(const ss_device *device, double flops, ss_dtype dtype)
{
    return training_factor(device, dtype) * flops /
           (device->k->gemm_efficiency * ss_peak_flops_per_s(device, dtype));
}

/* A score's softmax costs the same for any head. The other constants are for heads of 128. */
static double costed_head_dim(const ss_constants *c, double head_dim)
{
    return 128 * (head_dim + c->softmax_width) / (128 + c->softmax_width);
}

double ss_attention_alone_s(const ss_device *device, const ss_attention *attention, ss_dtype dtype)
{
    const ss_constants *c = device->k;
    double tiles = attention->batch * attention->heads * ceil(attention->queries / TILE) +
                   c->attention_tail_waves * device->gpu->sms;
    return c->attention_launch_s +
           2 * TILE * costed_head_dim(c, attention->head_dim) * tiles *
               (attention->keys + c->attention_prologue) /
               (c->attention_efficiency * ss_peak_flops_per_s(device, dtype));
}

double ss_copy_s(const ss_device *device, double bytes)
{
    const ss_constants *c = device->k;
    return bytes == 0
               ? 0
               : c->gemm_launch_s + bytes / (c->copy_efficiency * device->gpu->memory_bytes_per_s);
}
