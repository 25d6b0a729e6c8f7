/* GEMM timings have the columns gpu, dtype, m, n, k; attention's gpu, batch, seq_len, heads,
 * head_dim. */
#include "refit.h"

#include "fit/logs/device_name.h"
#include "io/text.h"

#include <inttypes.h>
#include <math.h>

enum { FOLDS = 5 };

typedef struct {
    const ss_plan *plan;
    bool is_attention;
    ss_dtype dtype;
    double m, n, k;
    ss_attention attention;
    double time_s;
} kernel;

typedef struct {
    refit *r;
    SS_VECTOR(kernel) kernels;
    SS_VECTOR(ss_plan *) devices;
} kernel_fit;

static const char *cell(const ss_sheet *sheet, int64_t row, const char *name)
{
    for (int64_t column = 0; column < sheet->names.count; column++)
        if (ss_equal(sheet->names.items[column], name))
            return ss_sheet_cell(sheet, row, column);
    return "";
}

static double number(const ss_sheet *sheet, int64_t row, const char *name)
{
    double value;
    return ss_parse_number(&value, cell(sheet, row, name)) && value > 0 ? value : NAN;
}

static int device_for(const ss_plan **out, kernel_fit *f, const char *device_name, ss_error *err)
{
    /* An A100 of no stated size is the 80 GB part. */
    const char *gpu = ss_equal(device_name, "A100")
                          ? "a100-80gb"
                          : ss_read_device_name(f->r->pool, device_name).gpu;
    if (gpu == NULL)
        return ss_invalid(err, "the gpu \"%.40s\" is not known", device_name);
    for (int64_t i = 0; i < f->devices.count; i++)
        if (ss_equal((*out = f->devices.items[i])->devices.of[0].gpu->name, gpu))
            return SS_OK;
    ss_pool *pool = f->r->pool;
    ss_scenario *scenario = SS_NEW(pool, ss_scenario, 1);
    ss_plan *plan = SS_NEW(pool, ss_plan, 1);
    cJSON *json;
    SS_TRY(ss_json_parse(
        &json, pool, ss_format(pool, "{\"platform.gpu\": \"%s\", \"model\": \"gpt2\"}", gpu), err));
    ss_scenario_init(scenario, pool, ss_catalog_new(pool));
    SS_JSON_EACH (key, json)
        SS_TRY(ss_scenario_set(scenario, key->string, key, (ss_origin){SS_LAYER_FILE, ""}, err));
    SS_TRY(ss_scenario_resolve(scenario, err));
    SS_PUSH(pool, f->devices, plan);
    *out = plan;
    return ss_point_prepare(plan, scenario, SS_NO_BOOST, err);
}

static int read_kernels(kernel_fit *f, const ss_sheet *sheet, bool is_attention, ss_error *err)
{
    for (int64_t row = 0; row < sheet->lines.count; row++) {
        double seq_len = number(sheet, row, "seq_len");
        kernel item = {NULL,
                       is_attention,
                       ss_equal(cell(sheet, row, "dtype"), "fp8") ? SS_FP8 : SS_BF16,
                       number(sheet, row, "m"),
                       number(sheet, row, "n"),
                       number(sheet, row, "k"),
                       {number(sheet, row, "batch"), number(sheet, row, "heads"),
                        number(sheet, row, "head_dim"), seq_len, seq_len},
                       number(sheet, row, "time_us") / 1e6};
        const ss_attention *a = &item.attention;
        if (isnan(item.time_s * (is_attention ? a->batch * a->heads * a->head_dim * seq_len
                                              : item.m * item.n * item.k)))
            return ss_invalid(err,
                              "line %" PRId64 " of the kernel timings lacks a size or its time_us",
                              sheet->lines.items[row]);
        SS_TRY(device_for(&item.plan, f, cell(sheet, row, "gpu"), err));
        SS_PUSH(f->r->pool, f->kernels, item);
    }
    return SS_OK;
}

static int residuals(double *out, bool is_trial, void *context, ss_error *err)
{
    (void)is_trial, (void)err;
    const kernel_fit *f = context;
    for (int64_t i = 0; i < f->devices.count; i++) {
        const ss_plan *plan = f->devices.items[i];
        ss_constants_for((ss_constants *)plan->k, plan->scenario, &plan->cluster->machine);
    }
    for (int64_t i = 0; i < f->kernels.count; i++) {
        const kernel *k = &f->kernels.items[i];
        const ss_device *device = &k->plan->devices.of[0];
        out[i] = log((k->is_attention ? ss_attention_alone_s(device, &k->attention, k->dtype)
                                      : ss_gemm_alone_s(device, k->m, k->n, k->k, k->dtype)) /
                     k->time_s);
    }
    return SS_OK;
}

static void append_row(const kernel_fit *f, bool is_attention, const double *fitted,
                       const double *unseen)
{
    ss_reals errors[2] = {{0}};
    for (int64_t i = 0; i < f->kernels.count; i++)
        for (int which = 0; which < 2 && f->kernels.items[i].is_attention == is_attention; which++)
            SS_PUSH(f->r->pool, errors[which], expm1((which == 0 ? fitted : unseen)[i]));
    ss_appendf(&f->r->report, "| %s | %" PRId64, is_attention ? "flash attention, forward" : "GEMM",
               errors[0].count);
    refit_append_errors(&f->r->report, &errors[0], true);
    refit_append_errors(&f->r->report, &errors[1], true);
    ss_append(&f->r->report, " |\n");
}

int refit_kernels(refit *r, const ss_sheet *gemm, const ss_sheet *attention, ss_error *err)
{
    kernel_fit f = {.r = r};
    SS_TRY(read_kernels(&f, gemm, false, err));
    SS_TRY(read_kernels(&f, attention, true, err));
    ss_fit fit = refit_problem(r, "kernels", f.kernels.count, 0.04);
    fit.residuals = residuals;
    fit.context = &f;
    double *fitted = SS_NEW(r->pool, double, fit.rows), *unseen = SS_NEW(r->pool, double, fit.rows);
    /* The last turn holds nothing out, and gives the values to keep. */
    for (int64_t held = 0; held <= FOLDS; held++) {
        for (int64_t row = 0; row < fit.rows; row++)
            fit.weights[row] = row % FOLDS != held;
        SS_TRY(ss_fit_solve(&fit, r->pool, err));
        SS_TRY(residuals(fitted, false, &f, err));
        for (int64_t row = held; held < FOLDS && row < fit.rows; row += FOLDS)
            unseen[row] = fitted[row];
    }
    ss_append(&r->report, "| kernel | timings | fitted | 5-fold |\n|---|---|---|---|\n");
    append_row(&f, false, fitted, unseen);
    append_row(&f, true, fitted, unseen);
    ss_append(&r->report, "\n");
    return SS_OK;
}
