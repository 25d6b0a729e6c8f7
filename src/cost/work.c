#include "cost/work.h"

ss_work ss_work_of(const ss_devices *devices, ss_kernel_time *time_s, const void *kernel)
{
    ss_work work = {0};
    for (int type = 0; type < devices->count; type++)
        work.gpu_s[type] = time_s(&devices->of[type], kernel);
    return work;
}

ss_work ss_work_add(ss_work a, ss_work b)
{
    for (int type = 0; type < SS_MAX_GPU_TYPES; type++)
        a.gpu_s[type] += b.gpu_s[type];
    a.fixed_s += b.fixed_s;
    return a;
}

ss_work ss_work_times(double factor, ss_work work)
{
    for (int type = 0; type < SS_MAX_GPU_TYPES; type++)
        work.gpu_s[type] *= factor;
    work.fixed_s *= factor;
    return work;
}

static ss_work one_kernel(const ss_devices *devices, ss_kernel_time *time_s, const void *kernel)
{
    ss_work work = ss_work_of(devices, time_s, kernel);
    work.fixed_s = ss_is_no_work(work) ? 0 : devices->of[0].k->gemm_launch_s;
    return work;
}

static double copy_s(const ss_device *device, const void *bytes)
{
    return ss_copy_s(device, *(const double *)bytes);
}

ss_work ss_copy(const ss_devices *devices, double bytes)
{
    return one_kernel(devices, copy_s, &bytes);
}

typedef struct {
    double m, n, k, flops;
    ss_dtype dtype;
} matmul;

static double matmul_s(const ss_device *device, const void *kernel)
{
    const matmul *x = kernel;
    return x->flops > 0 ? ss_flops_s(device, x->flops, x->dtype)
                        : ss_gemm_s(device, x->m, x->n, x->k, x->dtype);
}

ss_work ss_matmul(const ss_devices *devices, double m, double n, double k, ss_dtype dtype)
{
    return one_kernel(devices, matmul_s, &(matmul){m, n, k, 0, dtype});
}

ss_work ss_flops(const ss_devices *devices, double flops, ss_dtype dtype)
{
    return ss_work_of(devices, matmul_s, &(matmul){.flops = flops, .dtype = dtype});
}

ss_layer_work ss_linear(const ss_devices *devices, double tokens, double in, double out,
                        ss_dtype dtype)
{
    return (ss_layer_work){ss_matmul(devices, tokens, out, in, dtype),
                           ss_matmul(devices, tokens, in, out, dtype),
                           ss_matmul(devices, in, out, tokens, dtype)};
}

static double grouped_s(const ss_device *device, const void *gemms)
{
    return ss_grouped_gemm_s(device, gemms);
}

ss_layer_work ss_grouped_linear(const ss_devices *devices, ss_row_groups groups, double in,
                                double out, ss_dtype dtype)
{
    double count = groups.count, rows = groups.rows;
    return (ss_layer_work){
        one_kernel(devices, grouped_s, &(ss_gemms){count, rows, out, in, dtype, groups.are_ragged}),
        one_kernel(devices, grouped_s, &(ss_gemms){count, rows, in, out, dtype, groups.are_ragged}),
        one_kernel(devices, grouped_s, &(ss_gemms){count, in, out, rows, dtype, false})};
}

ss_layer_work ss_weightless(ss_work forward, double ratio)
{
    return (ss_layer_work){.forward = forward, .input_grad = ss_work_times(ratio, forward)};
}

ss_layer_work ss_layer_work_add(ss_layer_work a, ss_layer_work b)
{
    return (ss_layer_work){ss_work_add(a.forward, b.forward),
                           ss_work_add(a.input_grad, b.input_grad),
                           ss_work_add(a.weight_grad, b.weight_grad)};
}

ss_work ss_backward_of(const ss_layer_work *layer)
{
    return ss_work_add(layer->input_grad, layer->weight_grad);
}

static void note_slow_bf16(const ss_device *device, const ss_scenario *scenario)
{
    bool is_param_dtype = ss_choice(scenario, SS_KEY_PARAM_DTYPE) == SS_BF16;
    bool is_muon = ss_is(scenario, SS_KEY_OPTIMIZER, "muon") &&
                   ss_choice(scenario, SS_KEY_DTYPE) == SS_BF16 &&
                   !ss_flag(scenario, SS_KEY_FORWARD_ONLY);
    if (device->gpu->lacks_bf16 && ss_is_model(scenario->workload) && (is_param_dtype || is_muon))
        ss_note(scenario,
                ss_format(scenario->pool, "the GPU %s has no tensor cores for bf16, so %s",
                          device->gpu->name,
                          is_param_dtype
                              ? "it runs at the fp32 rate (train.param_dtype fp16 uses them)"
                              : "Muon's matmuls run at the fp32 rate"));
}

int ss_devices_check(const ss_devices *devices, const ss_scenario *scenario, ss_error *err)
{
    static const ss_key rates[] = {SS_KEY_GPU_FLOPS, SS_KEY_GPU_MEMORY,
                                   SS_KEY_GPU_MEMORY_BANDWIDTH};
    for (int i = 0; i < SS_COUNT(rates); i++)
        SS_TRY_IN(ss_require(scenario, rates[i], err), err, "without platform.gpu");
    bool uses_fp8 =
        ss_flag(scenario, SS_KEY_FP8) || ss_choice(scenario, SS_KEY_PARAM_DTYPE) == SS_FP8;
    for (const ss_device *device = devices->of; device < devices->of + devices->count; device++) {
        if (uses_fp8 && device->gpu->fp8_ratio == 0)
            return ss_invalid(err, "the GPU %s cannot compute in fp8", device->gpu->name);
        note_slow_bf16(device, scenario);
    }
    return SS_OK;
}
