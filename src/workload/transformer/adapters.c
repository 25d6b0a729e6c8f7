#include "workload/transformer/adapters.h"

#include "base/checked.h"
#include "io/text.h"
#include "scenario/idle_keys.h"

#include <inttypes.h>

/* As bitsandbytes keeps them: an fp32 scale for each 64 elements in nf4, and for each row in int8.
 */
#define SCALE_BYTES 4.0
#define NF4_BLOCK_ELEMENTS 64

static bool is_target(const ss_scenario *scenario, const ss_matrix *matrix)
{
    if (ss_is(scenario, SS_KEY_LORA_TARGETS, "qv"))
        return matrix->matmul == SS_ATTENTION_IN && !ss_equal(matrix->name, "wk");
    return matrix->matmul <= SS_ATTENTION_OUT || ss_is(scenario, SS_KEY_LORA_TARGETS, "all");
}

static double quantized_bytes(const ss_scenario *scenario, const ss_matrices *matrices)
{
    if (ss_is(scenario, SS_KEY_FROZEN_DTYPE, "nf4"))
        return 0.5 + SCALE_BYTES / NF4_BLOCK_ELEMENTS;
    if (!ss_is(scenario, SS_KEY_FROZEN_DTYPE, "int8") &&
        !ss_is(scenario, SS_KEY_FROZEN_DTYPE, "fp8"))
        return 0;
    double rows = 0, elements = 0;
    for (int64_t i = 0; i < matrices->count; i++) {
        rows += (double)matrices->items[i].out;
        elements += (double)matrices->items[i].out * (double)matrices->items[i].in;
    }
    return 1 + SCALE_BYTES * rows / elements;
}

static void freeze(ss_adapters *adapters, ss_training *training, const ss_matrices *matrices)
{
    const ss_scenario *scenario = training->plan->scenario;
    ss_storage *frozen = &training->weights;
    adapters->storage = *frozen;
    adapters->storage.shares_unit = true;
    frozen->is_trained = false;
    frozen->is_frozen = true;
    frozen->quantized_bytes = adapters->quantized_bytes = quantized_bytes(scenario, matrices);
    bool has_own_type =
        ss_value(scenario, SS_KEY_FROZEN_DTYPE) != NULL && frozen->quantized_bytes == 0;
    frozen->element_bytes = has_own_type ? ss_bytes_per_element(scenario, SS_KEY_FROZEN_DTYPE)
                                         : training->settings.element_bytes;
    if (frozen->quantized_bytes == 0)
        return;
    ss_plan_note_unmeasured(training->plan, "quantized weights", SS_WHOLE_STEP);
    if (!ss_is(scenario, SS_KEY_FROZEN_DTYPE, "fp8") || training->settings.linear_dtype != SS_FP8)
        adapters->quantized = *matrices;
}

static int count_parameters(ss_adapters *adapters, const ss_plan *plan, const ss_transformer *model,
                            ss_error *err)
{
    ss_matrices whole = ss_layer_matrices(plan->pool, model, 1, false);
    for (const ss_matrix *matrix = whole.items; matrix <= SS_LAST(whole); matrix++) {
        if (!is_target(plan->scenario, matrix))
            continue;
        if (adapters->rank > ss_min(matrix->in, matrix->out))
            return ss_invalid(
                err, "train.lora_rank %" PRId64 " is above the full rank of %s, which is %" PRId64,
                adapters->rank, matrix->name, ss_min(matrix->in, matrix->out));
        adapters->layer_parameters += adapters->rank * (matrix->in + matrix->out);
    }
    return SS_OK;
}

int ss_adapters_read(const ss_adapters **out, ss_training *training, const ss_transformer *model,
                     ss_error *err)
{
    const ss_plan *plan = training->plan;
    int64_t rank = ss_int(plan->scenario, SS_KEY_LORA_RANK);
    SS_KEYS_NEED(plan->scenario, rank > 0, "train.lora_rank", SS_KEY_LORA_TARGETS,
                 SS_KEY_FROZEN_DTYPE);
    SS_KEYS_NEED(plan->scenario, rank == 0,
                 "embeddings that are trained, which train.lora_rank freezes",
                 SS_KEY_PRECONDITION_EMBEDDINGS);
    *out = NULL;
    if (rank == 0)
        return SS_OK;
    if (model->mtp_layers > 0 ||
        (model->mixture.experts > 0 && ss_is(plan->scenario, SS_KEY_LORA_TARGETS, "all")))
        return ss_invalid(err,
                          "adapters on experts and on model.mtp_layers are not simulated; expected "
                          "train.lora_targets qv or attention, and model.mtp_layers 0");
    ss_adapters *adapters = SS_NEW(plan->pool, ss_adapters, 1);
    adapters->rank = rank;
    SS_TRY(count_parameters(adapters, plan, model, err));
    ss_matrices local =
        ss_layer_matrices(plan->pool, model, ss_axis_named(&plan->mesh, "tp").count, false);
    for (const ss_matrix *matrix = local.items; matrix <= SS_LAST(local); matrix++)
        if (is_target(plan->scenario, matrix)) {
            SS_PUSH(plan->pool, adapters->adapted, *matrix);
            adapters->count_in[matrix->matmul]++;
        }
    freeze(adapters, training, &local);
    *out = adapters;
    return SS_OK;
}

const ss_adapters *ss_adapters_beside_experts(ss_pool *pool, const ss_adapters *adapters,
                                              const ss_transformer *model, int64_t tp)
{
    if (adapters == NULL || adapters->quantized.count == 0)
        return adapters;
    ss_adapters *copy = SS_NEW(pool, ss_adapters, 1);
    *copy = *adapters;
    copy->quantized = ss_layer_matrices(pool, model, tp, true);
    return copy;
}

void ss_add_adapter_params(ss_params *params, ss_pool *pool, const ss_adapters *adapters)
{
    for (const ss_matrix *m = adapters->adapted.items; m <= SS_LAST(adapters->adapted); m++) {
        bool cuts_outputs = m->matmul == SS_ATTENTION_IN || m->matmul == SS_MLP_IN;
        SS_PUSH(pool, *params,
                (ss_param){ss_format(pool, "%s.lora_a", m->name), SS_SHAPE(adapters->rank, m->in),
                           cuts_outputs ? -1 : 1, 1, .storage = &adapters->storage});
        SS_PUSH(pool, *params,
                (ss_param){ss_format(pool, "%s.lora_b", m->name), SS_SHAPE(m->out, adapters->rank),
                           cuts_outputs ? 0 : -1, m->tp_copies, .storage = &adapters->storage});
    }
}

void ss_close_adapters(ss_local_model *model, const ss_training *training,
                       const ss_adapters *adapters)
{
    int64_t elements = 0;
    for (const ss_unit *unit = model->units.items; unit <= SS_LAST(model->units); unit++)
        for (int64_t i = 0; unit->storage == &adapters->storage && i < unit->params.count; i++)
            if (unit->params.items[i].tp_dim < 0)
                elements = ss_add(elements, ss_elements(&unit->params.items[i].shape));
    ss_axis holders =
        training->dp.splits_optimizer ? adapters->storage.slices : adapters->storage.shards;
    ss_op sum = ss_collective_op(
        training->plan, SS_COMPUTE_STREAM, ss_axis_named(&training->plan->mesh, "tp"),
        SS_ALL_REDUCE,
        ss_mul(ss_ceil_div(elements, holders.count), training->settings.reduce_bytes));
    sum.name = "adapters";
    ss_ops_add(&model->closing, model->pool, sum);
}
