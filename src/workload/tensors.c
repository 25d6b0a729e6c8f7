/* Any model, given as the shapes of its parameters. Each matrix is taken for a linear layer. */
#include "base/checked.h"
#include "workload/search_axes.h"

#include <inttypes.h>

typedef struct {
    ss_block_kind kept, redone;
    double forward_flops;
} unit_kinds;

typedef struct {
    ss_layer_work work;
    double flops, saved_bytes, first_input_bytes;
} unit_cost;

static unit_cost cost_of(const ss_training *training, const ss_params *params, double given_flops)
{
    const ss_train_settings *train = &training->settings;
    const ss_devices *gpus = &training->plan->devices;
    double tokens = (double)train->seq_len * (double)train->micro_batch,
           element_bytes = (double)train->element_bytes;
    unit_cost cost = {0};
    for (int64_t i = 0; i < params->count; i++) {
        const ss_shape *shape = &params->items[i].shape;
        double elements = (double)ss_elements(shape);
        if (shape->dims < 2 || elements == 0) { /* a bias or a scale: read once, with no matmul */
            cost.work = ss_layer_work_add(
                cost.work, ss_weightless(ss_copy(gpus, elements * element_bytes), 2));
            continue;
        }
        double out = (double)shape->extent[0], in = elements / out,
               input_bytes = tokens * element_bytes * in;
        cost.work =
            ss_layer_work_add(cost.work, ss_linear(gpus, tokens, in, out, train->linear_dtype));
        cost.flops += 2 * tokens * elements;
        cost.saved_bytes += input_bytes;
        cost.first_input_bytes = cost.first_input_bytes > 0 ? cost.first_input_bytes : input_bytes;
    }
    if (given_flops >= 0) {
        cost.flops = given_flops;
        cost.work = ss_weightless(ss_flops(gpus, given_flops, train->linear_dtype), 2);
    }
    return cost;
}

static const unit_kinds *read_unit(const ss_training *training, const cJSON *json,
                                   const char *prefix)
{
    ss_pool *pool = training->plan->pool;
    unit_kinds *unit = SS_NEW(pool, unit_kinds, 1);
    ss_params params = {0};
    SS_JSON_EACH (shape, cJSON_IsObject(json) ? ss_json_get(json, "params") : json)
        ss_params_add(&params, pool, ss_format(pool, "%s%" PRId64, prefix, params.count),
                      ss_shape_from_json(shape));
    for (int64_t i = 0; i < params.count; i++)
        params.items[i].is_linear = params.items[i].shape.dims > 1;
    unit_cost cost =
        cost_of(training, &params, cJSON_IsObject(json) ? ss_json_real(json, "flops", -1) : -1);
    double operators = training->plan->k->module_operators * (double)params.count / 3;
    unit->forward_flops = cost.flops;
    unit->kept = (ss_block_kind){.params = params, .saved_bytes = ss_to_size(cost.saved_bytes)};
    ss_ops_add(
        &unit->kept.forward, pool,
        ss_launched(training->plan, ss_kernel_op(SS_FORWARD_WORK, cost.work.forward), operators));
    unit->redone = unit->kept;
    unit->redone.is_recomputed = true;
    unit->redone.saved_bytes = ss_to_size(cost.first_input_bytes);
    unit->redone.backward_scratch_bytes = unit->kept.saved_bytes - unit->redone.saved_bytes;
    ss_ops_add(
        &unit->redone.backward, pool,
        ss_launched(training->plan, ss_kernel_op(SS_RECOMPUTE_WORK, cost.work.forward), operators));
    ss_op backward = ss_launched(
        training->plan, ss_kernel_op(SS_BACKWARD_WORK, ss_backward_of(&cost.work)), 2 * operators);
    ss_ops_add(&unit->kept.backward, pool, backward);
    ss_ops_add(&unit->redone.backward, pool, backward);
    return unit;
}

static int add_units(ss_local_model *model, double *flops, const ss_training *training,
                     ss_error *err)
{
    ss_plan *plan = training->plan;
    int64_t tensors = 0, number = 0;
    SS_JSON_EACH (json, ss_value(plan->scenario, SS_KEY_UNITS)) {
        const unit_kinds *unit = read_unit(training, json, "");
        int64_t repeat = cJSON_IsObject(json) ? ss_json_int(json, "repeat", 1) : 1;
        tensors += repeat * unit->kept.params.count;
        if (number + repeat > SS_MAX_LAYERS || tensors > SS_MAX_LIST)
            return ss_invalid(err, "model.units: above the limit of %d units or %d tensors",
                              SS_MAX_LAYERS, SS_MAX_LIST);
        for (int64_t end = number + repeat; number < end; number++)
            ss_add_block(model, ss_format(plan->pool, "units.%" PRId64, number),
                         ss_redo_of(&training->settings, number) == SS_REDO_FULL ? &unit->redone
                                                                                 : &unit->kept);
        *flops += (double)repeat * unit->forward_flops;
        plan->parameters =
            ss_add(plan->parameters, ss_mul(repeat, ss_params_elements(&unit->kept.params)));
    }
    return ss_check_parameter_count(plan->parameters, err);
}

static int plan_tensors(ss_plan *plan, ss_error *err)
{
    SS_TRY(ss_plan_set_plain_mesh(plan, err));
    ss_training *training;
    ss_data_ranks data = {{1, plan->mesh.ranks}, ss_axis_named(&plan->mesh, "shard").count};
    SS_TRY(ss_training_new(&training, plan, (ss_training_ranks){data, plan->mesh.ranks}, err));
    if (training->settings.redo != SS_REDO_NONE && training->settings.redo != SS_REDO_FULL)
        return ss_invalid(
            err, "train.recompute %s needs a transformer; expected none, full or a fraction",
            ss_text(plan->scenario, SS_KEY_RECOMPUTE));
    ss_local_model *model = ss_training_add_model(training);
    const unit_kinds *root = read_unit(training, ss_value(plan->scenario, SS_KEY_ROOT), "root.");
    double flops = root->forward_flops;
    plan->parameters = ss_params_elements(&root->kept.params);
    if (root->kept.params.count > 0)
        ss_add_root_block(model, "root", &root->kept);
    SS_TRY(add_units(model, &flops, training, err));
    if (model->blocks.count == 0)
        return ss_invalid(err, "model.units is needed but empty; expected lists of shapes, such as "
                               "[[[4096, 4096], [4096]]]");
    plan->tokens = (double)plan->global_batch * (double)training->settings.seq_len;
    return ss_training_finish(training, flops, err);
}

static const ss_search_axis search_axes[] = {
    {.key = SS_KEY_MICRO_BATCH, .values = ss_micro_batches},
    {.key = SS_KEY_RECOMPUTE, .values = ss_none_or_full, .is_word = true},
    {0},
};

const ss_workload_kind ss_workload_tensors = {
    .plan = plan_tensors, .describe = ss_describe_training, .search_axes = search_axes};
