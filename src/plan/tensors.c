/* Any model, given as the shapes of its parameters. Each matrix is taken for a linear layer. */
#include "base/checked.h"
#include "model/layer_costs.h"
#include "plan/training.h"

#include <inttypes.h>

typedef struct {
    ss_block_kind kept, redone;
    double forward_flops;
} unit_kinds;

typedef struct {
    ss_pass_times times;
    double flops, saved_bytes, first_input_bytes;
} unit_cost;

static unit_cost cost_of(const ss_plan *plan, const ss_params *params, double given_flops)
{
    const ss_scenario *scenario = plan->scenario;
    double tokens = ss_real(scenario, SS_KEY_SEQ_LEN) * ss_real(scenario, SS_KEY_MICRO_BATCH);
    double token_bytes = tokens * (double)ss_bytes_per_element(scenario, SS_KEY_PARAM_DTYPE);
    ss_dtype dtype =
        ss_flag(scenario, SS_KEY_FP8) ? SS_FP8 : (ss_dtype)ss_choice(scenario, SS_KEY_PARAM_DTYPE);
    unit_cost cost = {0};
    for (int64_t i = 0; i < params->count; i++) {
        const ss_shape *shape = &params->items[i].shape;
        double elements = (double)ss_elements(shape);
        if (shape->dims < 2 || elements == 0) { /* a bias or a scale: read once, with no matmul */
            double pass_s = ss_copy_s(&plan->device, elements * token_bytes / tokens);
            ss_add_times(&cost.times, (ss_pass_times){pass_s, 2 * pass_s});
            continue;
        }
        double out = (double)shape->extent[0], in = elements / out;
        ss_add_times(&cost.times, ss_linear_times(&plan->device, tokens, in, out, dtype));
        cost.flops += 2 * tokens * elements;
        cost.saved_bytes += token_bytes * in;
        cost.first_input_bytes =
            cost.first_input_bytes > 0 ? cost.first_input_bytes : token_bytes * in;
    }
    if (given_flops >= 0) {
        double forward_s = ss_flops_s(&plan->device, given_flops, dtype);
        cost.flops = given_flops;
        cost.times = (ss_pass_times){forward_s, 2 * forward_s};
    }
    return cost;
}

static const unit_kinds *read_unit(const ss_plan *plan, const cJSON *json, const char *prefix)
{
    ss_pool *pool = plan->pool;
    unit_kinds *unit = SS_NEW(pool, unit_kinds, 1);
    ss_params params = {0};
    SS_JSON_EACH (shape, cJSON_IsObject(json) ? ss_json_get(json, "params") : json)
        ss_params_add(&params, pool, ss_format(pool, "%s%" PRId64, prefix, params.count),
                      ss_shape_from_json(shape));
    unit_cost cost =
        cost_of(plan, &params, cJSON_IsObject(json) ? ss_json_real(json, "flops", -1) : -1);
    unit->forward_flops = cost.flops;
    unit->kept = (ss_block_kind){.params = params, .saved_bytes = ss_to_size(cost.saved_bytes)};
    ss_ops_add(&unit->kept.forward, pool,
               ss_kernel_op(NULL, SS_FORWARD_WORK, cost.times.forward_s));
    unit->redone = unit->kept;
    unit->redone.saved_bytes = ss_to_size(cost.first_input_bytes);
    unit->redone.backward_scratch_bytes = unit->kept.saved_bytes - unit->redone.saved_bytes;
    ss_ops_add(&unit->redone.backward, pool,
               ss_kernel_op(NULL, SS_RECOMPUTE_WORK, cost.times.forward_s));
    ss_op backward = ss_kernel_op(NULL, SS_BACKWARD_WORK, cost.times.backward_s);
    ss_ops_add(&unit->kept.backward, pool, backward);
    ss_ops_add(&unit->redone.backward, pool, backward);
    return unit;
}

static int add_units(ss_stage *stage, double *flops, ss_plan *plan, ss_error *err)
{
    int64_t tensors = 0;
    SS_JSON_EACH (json, ss_value(plan->scenario, SS_KEY_UNITS)) {
        const unit_kinds *unit = read_unit(plan, json, "");
        int64_t repeat = cJSON_IsObject(json) ? ss_json_int(json, "repeat", 1) : 1;
        tensors += repeat * unit->kept.params.count;
        if (stage->units.count - 1 + repeat > SS_MAX_LAYERS || tensors > SS_MAX_LIST)
            return ss_invalid(err, "model.units: above the limit of %d units or %d tensors",
                              SS_MAX_LAYERS, SS_MAX_LIST);
        for (int64_t i = 0; i < repeat; i++) {
            int64_t number = stage->units.count - 1;
            bool is_redone = ss_redo_of(plan->scenario, number) == SS_REDO_FULL;
            ss_stage_add_unit(stage, plan->pool, ss_format(plan->pool, "units.%" PRId64, number),
                              is_redone ? &unit->redone : &unit->kept);
        }
        *flops += (double)repeat * unit->forward_flops;
        plan->parameters =
            ss_add(plan->parameters, ss_mul(repeat, ss_params_elements(&unit->kept.params)));
    }
    return ss_check_parameter_count(plan->parameters, err);
}

int ss_plan_tensors(ss_plan *plan, ss_error *err)
{
    const ss_scenario *scenario = plan->scenario;
    if (ss_redo_of(scenario, 0) > SS_REDO_FULL)
        return ss_invalid(err,
                          "train.recompute %s needs a transformer; expected none, full or a "
                          "fraction",
                          ss_text(scenario, SS_KEY_RECOMPUTE));
    SS_TRY(ss_plan_read_layout(plan, err));
    ss_training *training;
    SS_TRY(ss_training_new(&training, plan, plan->layout.ranks, err));
    ss_stage *stage = ss_stage_new(plan->pool);
    SS_PUSH(plan->pool, training->stages, stage);
    const unit_kinds *root = read_unit(plan, ss_value(scenario, SS_KEY_ROOT), "root.");
    double flops = root->forward_flops;
    plan->parameters = ss_params_elements(&root->kept.params);
    if (root->kept.params.count > 0)
        ss_stage_add_to_root(stage, plan->pool, "root", &root->kept);
    SS_TRY(add_units(stage, &flops, plan, err));
    if (stage->blocks.count == 0)
        return ss_invalid(err, "model.units is needed but empty; expected lists of shapes, such as "
                               "[[[4096, 4096], [4096]]]");
    plan->tokens = (double)plan->global_batch * ss_real(scenario, SS_KEY_SEQ_LEN);
    return ss_training_finish(training, plan, flops, err);
}
