#include "workload/transformer/experts/mixture.h"

#include "base/checked.h"
#include "io/text.h"
#include "scenario/idle_keys.h"

#include <inttypes.h>

static const bool *dense_layers(const ss_scenario *scenario)
{
    int64_t layers = ss_int(scenario, SS_KEY_LAYERS), dense = 0;
    bool *is_dense = SS_NEW(scenario->pool, bool, layers);
    for (int64_t layer = 0; layer < ss_min(layers, ss_int(scenario, SS_KEY_DENSE_LAYERS)); layer++)
        is_dense[layer] = true;
    SS_JSON_EACH (layer, ss_value(scenario, SS_KEY_DENSE_LAYERS)) {
        if (layer->valueint < layers)
            is_dense[layer->valueint] = true;
        else
            ss_note(scenario, "model.dense_layers names layers past model.layers");
    }
    for (int64_t layer = 0; layer < layers; layer++)
        dense += is_dense[layer];
    if (dense == layers)
        ss_note(scenario, "model.dense_layers leaves none of model.layers with experts");
    return is_dense;
}

static int read_groups(ss_mixture *mixture, const ss_scenario *scenario, ss_error *err)
{
    ss_integers given = ss_json_integers(scenario->pool, ss_value(scenario, SS_KEY_EXPERT_GROUPS));
    int64_t chosen = mixture->chosen_groups = given.count > 0 ? given.items[0] : 1;
    int64_t groups = mixture->groups = given.count > 0 ? given.items[1] : 1;
    if (chosen > groups || mixture->experts % groups != 0 ||
        mixture->experts / groups * chosen < mixture->top_k)
        return ss_invalid(err,
                          "model.expert_groups [%" PRId64 ", %" PRId64
                          "] is not valid; expected [chosen, groups], where the groups divide the "
                          "%" PRId64 " experts and the chosen ones hold model.top_k %" PRId64,
                          chosen, groups, mixture->experts, mixture->top_k);
    return SS_OK;
}

int ss_mixture_read(ss_mixture *out, ss_scenario *scenario, ss_error *err)
{
    *out = (ss_mixture){.experts = ss_int(scenario, SS_KEY_EXPERTS)};
    SS_KEYS_NEED(scenario, out->experts > 0, "model.experts", SS_KEY_TOP_K, SS_KEY_EXPERT_FFN,
                 SS_KEY_SHARED_FFN, SS_KEY_DENSE_LAYERS, SS_KEY_EXPERT_GROUPS);
    if (out->experts == 0)
        return SS_OK;
    SS_TRY_IN(ss_require(scenario, SS_KEY_TOP_K, err), err, "with model.experts");
    ss_derive(scenario, SS_KEY_EXPERT_FFN, ss_real(scenario, SS_KEY_FFN));
    out->top_k = ss_int(scenario, SS_KEY_TOP_K);
    out->hidden = ss_int(scenario, SS_KEY_HIDDEN);
    out->ffn = ss_int(scenario, SS_KEY_EXPERT_FFN);
    out->shared_ffn = ss_int(scenario, SS_KEY_SHARED_FFN);
    out->is_dense = dense_layers(scenario);
    if (out->top_k > out->experts)
        return ss_invalid(err, "model.top_k %" PRId64 " is more than model.experts %" PRId64,
                          out->top_k, out->experts);
    return read_groups(out, scenario, err);
}

void ss_add_router_params(ss_params *params, ss_pool *pool, const ss_mixture *mixture)
{
    ss_params_add(params, pool, "router", SS_SHAPE(mixture->experts, mixture->hidden));
    if (mixture->has_bias)
        ss_params_add(params, pool, "router.bias", SS_SHAPE(mixture->experts));
    if (mixture->gates_shared && mixture->shared_ffn > 0)
        ss_params_add(params, pool, "shared_gate", SS_SHAPE(1, mixture->hidden));
}

/* The shape is [experts, out, in]. */
static void add_stack(ss_params *params, ss_pool *pool, ss_param stack, bool has_bias)
{
    stack.tp_copies = 1;
    stack.is_stack = stack.is_linear = true;
    SS_PUSH(pool, *params, stack);
    if (has_bias)
        SS_PUSH(pool, *params,
                (ss_param){ss_format(pool, "%s.bias", stack.name),
                           SS_SHAPE(stack.shape.extent[0], stack.shape.extent[1]),
                           stack.tp_dim == 1 ? 1 : -1, 1, .is_stack = true,
                           .storage = stack.storage});
}

void ss_add_expert_params(ss_params *params, ss_pool *pool, const ss_mixture *mixture,
                          int64_t experts, int64_t pieces, const ss_storage *storage)
{
    int64_t width = ss_ceil_div(mixture->ffn, pieces), hidden = mixture->hidden;
    bool is_fused = mixture->is_gated && mixture->fuses_gate;
    ss_param up = {is_fused ? "experts.w13" : "experts.w1",
                   SS_SHAPE(experts, (1 + is_fused) * width, hidden), 1, .storage = storage};
    ss_param down = {"experts.w2", SS_SHAPE(experts, hidden, width), 2, .storage = storage};
    add_stack(params, pool, up, mixture->has_bias);
    add_stack(params, pool, down, mixture->has_bias);
    up.name = "experts.w3";
    if (mixture->is_gated && !is_fused)
        add_stack(params, pool, up, mixture->has_bias);
}
