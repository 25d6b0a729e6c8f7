#include "model/kernels.h"

#include "base/shipped.h"

#include <math.h>

#define TILE 128.0

/* How sharply a kernel turns from compute-bound to memory-bound. */
#define ROOFLINE_POWER 3.8

static void note_slow_bf16(const ss_device *device, const ss_scenario *scenario)
{
    bool is_param_dtype = ss_choice(scenario, SS_KEY_PARAM_DTYPE) == SS_BF16;
    bool is_muon =
        ss_is(scenario, SS_KEY_OPTIMIZER, "muon") && !ss_flag(scenario, SS_KEY_FORWARD_ONLY);
    if (device->gpu->lacks_bf16 && scenario->workload != SS_RESHARD && (is_param_dtype || is_muon))
        ss_note(scenario,
                ss_format(scenario->pool, "the GPU %s has no tensor cores for bf16, so %s",
                          device->gpu->name,
                          is_param_dtype
                              ? "it runs at the fp32 rate (train.param_dtype fp16 uses them)"
                              : "Muon's matmuls run at the fp32 rate"));
}

int ss_device_check(const ss_device *device, const ss_scenario *scenario, ss_error *err)
{
    static const ss_key rates[] = {SS_KEY_GPU_FLOPS, SS_KEY_GPU_MEMORY,
                                   SS_KEY_GPU_MEMORY_BANDWIDTH};
    for (int i = 0; i < SS_COUNT(rates); i++)
        SS_TRY_IN(ss_require(scenario, rates[i], err), err, "without platform.gpu");
    if ((ss_flag(scenario, SS_KEY_FP8) || ss_choice(scenario, SS_KEY_PARAM_DTYPE) == SS_FP8) &&
        device->gpu->fp8_ratio == 0)
        return ss_invalid(err, "the GPU %s cannot compute in fp8", device->gpu->name);
    note_slow_bf16(device, scenario);
    return SS_OK;
}

static double peak_flops_per_s(const ss_device *device, ss_dtype dtype)
{
    const ss_gpu *gpu = device->gpu;
    if (dtype == SS_BF16 && gpu->lacks_bf16)
        dtype = SS_FP32;
    return gpu->flops_per_s * (dtype == SS_FP64   ? gpu->fp64_ratio
                               : dtype == SS_FP32 ? gpu->fp32_ratio
                               : dtype == SS_FP8  ? gpu->fp8_ratio * device->k->fp8_efficiency
                                                  : 1);
}

static double roofline_s(double compute_s, double memory_s)
{
    double longer = fmax(compute_s, memory_s);
    if (longer == 0)
        return 0;
    return longer *
           pow(1 + pow(fmin(compute_s, memory_s) / longer, ROOFLINE_POWER), 1 / ROOFLINE_POWER);
}

double ss_gemm_alone_s(const ss_device *device, double m, double n, double k, ss_dtype dtype)
{
    const ss_constants *c = device->k;
    double tiles = ceil(m / TILE) * ceil(n / TILE) + c->gemm_tail_waves * device->gpu->sms;
    double compute_s = 2 * TILE * TILE * tiles * (k + c->gemm_prologue) /
                       (c->gemm_efficiency * peak_flops_per_s(device, dtype));
    double element_bytes = (double)ss_dtype_bytes(dtype), rate = device->gpu->memory_bytes_per_s;
    double bytes = (m + n) * k * element_bytes + m * n * fmax(element_bytes, 2);
    double quantize_s =
        dtype == SS_FP8 ? c->quantize_launch_s + c->quantize_bytes * m * k / rate : 0;
    return c->gemm_launch_s + quantize_s +
           roofline_s(compute_s, bytes / (c->gemm_memory_efficiency * rate));
}

static double training_factor(const ss_device *device, ss_dtype dtype)
{
    const ss_constants *c = device->k;
    return c->sustained_time * c->power_cap_time * c->framework_matmul_time *
           (dtype == SS_FP8 ? c->fp8_training_time : 1);
}

double ss_gemm_s(const ss_device *device, double m, double n, double k, ss_dtype dtype)
{
    return m * n * k == 0
               ? 0
               : training_factor(device, dtype) * ss_gemm_alone_s(device, m, n, k, dtype);
}

double ss_flops_s(const ss_device *device, double flops, ss_dtype dtype)
{
    return training_factor(device, dtype) * flops /
           (device->k->gemm_efficiency * peak_flops_per_s(device, dtype));
}

ss_pass_times ss_linear_times(const ss_device *device, double tokens, double in, double out,
                              ss_dtype dtype)
{
    return (ss_pass_times){ss_gemm_s(device, tokens, out, in, dtype),
                           ss_gemm_s(device, tokens, in, out, dtype) +
                               ss_gemm_s(device, in, out, tokens, dtype)};
}

void ss_add_times(ss_pass_times *sum, ss_pass_times more)
{
    sum->forward_s += more.forward_s;
    sum->backward_s += more.backward_s;
}

double ss_attention_alone_s(const ss_device *device, const ss_attention *attention, ss_dtype dtype)
{
    const ss_constants *c = device->k;
    double tiles = attention->batch * attention->heads * ceil(attention->queries / TILE) +
                   c->attention_tail_waves * device->gpu->sms;
    return c->attention_launch_s + 2 * TILE * attention->head_dim * tiles *
                                       (attention->keys + c->attention_prologue) /
                                       (c->attention_efficiency * peak_flops_per_s(device, dtype));
}

double ss_copy_s(const ss_device *device, double bytes)
{
    const ss_constants *c = device->k;
    return bytes == 0
               ? 0
               : c->gemm_launch_s + bytes / (c->copy_efficiency * device->gpu->memory_bytes_per_s);
}

double ss_conv_s(const ss_device *device, double flops, double bytes, double channels,
                 ss_dtype dtype, bool is_backward)
{
    const ss_constants *c = device->k;
    /* PyTorch lets fp32 convolutions use TF32, though not matmuls. */
    double peak = dtype == SS_FP32 ? device->gpu->flops_per_s * device->gpu->tf32_ratio
                                   : peak_flops_per_s(device, dtype);
    double efficiency = (is_backward ? c->conv_backward_efficiency : c->conv_efficiency) *
                        channels / (channels + c->conv_channel_overhead);
    return roofline_s(flops / (efficiency * peak), ss_copy_s(device, bytes));
}

static double products_s(const ss_device *device, const ss_product *products, int count,
                         ss_dtype dtype)
{
    const ss_constants *c = device->k;
    double sum_s = 0, slowdown = dtype == SS_FP32 ? c->gemm_efficiency / c->fp32_efficiency : 1;
    for (const ss_product *p = products; p < products + count; p++)
        sum_s += p->times * fmax(c->eager_kernel_s,
                                 slowdown * ss_gemm_alone_s(device, p->m, p->n, p->k, dtype));
    return sum_s;
}

double ss_block_step_s(const ss_device *device, const ss_block_work *work, ss_method method)
{
    return products_s(device, work->step, work->step_count,
                      method == SS_METHOD_MUON ? SS_BF16 : SS_FP32);
}

/* Follows the measured times as a power law; beyond them, adds the textbook FLOPs as well. */
static double decomposition_s(const ss_device *device, const char *name, double order,
                              double time_factor, double flops_per_cube)
{
    const cJSON *table = ss_json_get(ss_shipped_json("src/data/constants.json"), "decompositions");
    const cJSON *x = ss_json_get(table, "orders")->child, *y = ss_json_get(table, name)->child;
    for (; x->next->next != NULL && x->next->valuedouble < order; x = x->next)
        y = y->next;
    double power =
        log(y->next->valuedouble / y->valuedouble) / log(x->next->valuedouble / x->valuedouble);
    double measured_s = y->valuedouble * pow(order / x->valuedouble, power);
    double extra_flops = flops_per_cube * fmax(0, pow(order, 3) - pow(x->next->valuedouble, 3));
    return fmax(device->k->eager_kernel_s, time_factor * measured_s) +
           extra_flops / peak_flops_per_s(device, SS_FP32);
}

double ss_block_refresh_s(const ss_device *device, const ss_block_work *work)
{
    double sum_s = products_s(device, work->refresh, work->refresh_count, SS_FP32);
    for (int i = 0; i < work->eigh_sizes.dims; i++)
        sum_s += decomposition_s(device, "eigh_s", (double)work->eigh_sizes.extent[i],
                                 device->k->eigh_time, 9);
    for (int i = 0; i < work->qr_sizes.dims; i++)
        sum_s += decomposition_s(device, "qr_s", (double)work->qr_sizes.extent[i],
                                 device->k->qr_time, 8.0 / 3);
    return sum_s;
}
