#include "train/optimizer/block_cost.h"

#include "base/checked.h"
#include "io/shipped.h"

#include <math.h>

void ss_add_fp32_state(ss_block_work *work, int64_t elements)
{
    work->state_bytes = ss_add(work->state_bytes, ss_mul(elements, ss_dtype_bytes(SS_FP32)));
}

int64_t ss_symmetric_elements(const ss_block_storage *storage, int64_t side)
{
    return storage->is_packed ? (ss_mul(side, side) + side) / 2 : ss_mul(side, side);
}

void ss_add_factor(ss_block_work *work, const ss_block_storage *storage, const ss_shape *block,
                   int64_t side, double applications)
{
    double d = (double)side, rest = (double)ss_elements(block) / fmax(d, 1);
    work->state_bytes = ss_add(work->state_bytes,
                               ss_mul(storage->factor_bytes, ss_symmetric_elements(storage, side)));
    work->step[work->step_count++] = (ss_product){1, d, d, rest};
    work->step[work->step_count++] = (ss_product){applications, d, rest, d};
}

bool ss_block_work_of(ss_block_work *out, ss_block_method *method, const ss_block_storage *storage,
                      const ss_shape *block)
{
    int64_t buffer_bytes = ss_mul(ss_elements(block), storage->param_bytes);
    *out = (ss_block_work){.state_bytes = ss_mul(buffer_bytes, storage->extra_buffers),
                           .moments = storage->extra_buffers,
                           .dtype = storage->factor_dtype,
                           .refresh_dtype = storage->factor_dtype,
                           .operators = 1};
    if (method != NULL && method(out, storage, block))
        return true;
    out->state_bytes = ss_add(out->state_bytes, buffer_bytes);
    out->moments++;
    return false;
}

static double products_s(const ss_device *device, const ss_product *products, int count,
                         ss_dtype dtype)
{
    const ss_constants *c = device->k;
    double sum_s = 0, slowdown = dtype == SS_FP32 ? c->gemm_efficiency / c->fp32_efficiency : 1;
    for (const ss_product *p = products; p < products + count; p++)
        sum_s += p->times * slowdown * ss_gemm_alone_s(device, p->m, p->n, p->k, dtype);
    return sum_s;
}

static double step_s(const ss_device *device, const void *kernel)
{
    const ss_block_work *work = kernel;
    return products_s(device, work->step, work->step_count, work->dtype);
}

ss_work ss_block_step(const ss_devices *devices, const ss_block_work *work)
{
    return ss_work_of(devices, step_s, work);
}

/* Follows the measured times as a power law; beyond them, adds the textbook FLOPs as well. */
static double decomposition_s(const ss_device *device, const char *name, double order,
                              double time_factor, double flops_per_cube)
{
    const cJSON *table =
        ss_json_get(ss_shipped_json("src/data/constants/compute.json"), "decompositions");
    const cJSON *x = ss_json_get(table, "orders")->child, *y = ss_json_get(table, name)->child;
    for (; x->next->next != NULL && x->next->valuedouble < order; x = x->next)
        y = y->next;
    double power =
        log(y->next->valuedouble / y->valuedouble) / log(x->next->valuedouble / x->valuedouble);
    double measured_s = y->valuedouble * pow(order / x->valuedouble, power);
    double extra_flops = flops_per_cube * fmax(0, pow(order, 3) - pow(x->next->valuedouble, 3));
    return time_factor * measured_s + extra_flops / ss_peak_flops_per_s(device, SS_FP32);
}

static double refresh_s(const ss_device *device, const void *kernel)
{
    const ss_block_work *work = kernel;
    double sum_s = products_s(device, work->refresh, work->refresh_count, work->refresh_dtype);
    for (int i = 0; i < work->eigh_sizes.dims; i++)
        sum_s += decomposition_s(device, "eigh_s", (double)work->eigh_sizes.extent[i],
                                 device->k->eigh_time, 9);
    for (int i = 0; i < work->qr_sizes.dims; i++)
        sum_s += decomposition_s(device, "qr_s", (double)work->qr_sizes.extent[i],
                                 device->k->qr_time, 8.0 / 3);
    return sum_s;
}

ss_work ss_block_refresh(const ss_devices *devices, const ss_block_work *work)
{
    return ss_work_of(devices, refresh_s, work);
}
