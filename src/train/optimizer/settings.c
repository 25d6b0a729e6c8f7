#include "train/optimizer/settings.h"

#include "io/text.h"
#include "scenario/idle_keys.h"
#include "train/dp/sizes.h"
#include "train/optimizer/blocks.h"

#define DECLARE(id, name) extern const ss_optimizer_kind ss_optimizer_##name;
#define ADDRESS(id, name) &ss_optimizer_##name,
SS_OPTIMIZERS(DECLARE)
static const ss_optimizer_kind *const kinds[] = {SS_OPTIMIZERS(ADDRESS)};

const ss_optimizer_kind *ss_optimizer_named(const char *name)
{
    return kinds[ss_find_word(ss_keys[SS_KEY_OPTIMIZER].type->words, name)];
}

static void read_block_keys(ss_optimizer_settings *out, const ss_data_parallel *dp,
                            const ss_scenario *scenario)
{
    out->blocks_embeddings = ss_flag(scenario, SS_KEY_PRECONDITION_EMBEDDINGS);
    out->grafts = !ss_is(scenario, SS_KEY_GRAFTING, "none");
    out->extra_buffers =
        1 + ss_flag(scenario, SS_KEY_MOMENTUM) + ss_is(scenario, SS_KEY_GRAFTING, "adam");
    out->max_dim = ss_is(scenario, SS_KEY_MAX_PRECONDITIONER_DIM, "inf")
                       ? SS_UNLIMITED
                       : ss_int(scenario, SS_KEY_MAX_PRECONDITIONER_DIM);
    out->frequency = out->kind->refreshes ? ss_int(scenario, SS_KEY_PRECONDITION_FREQUENCY) : 1;
    out->communication_bytes = ss_bytes_per_element(scenario, SS_KEY_COMMUNICATION_DTYPE);
    if (dp->kind->shards_weights && !dp->is_flat)
        out->assignment = (ss_assignment)ss_choice(scenario, SS_KEY_ASSIGNMENT);
    out->always_splits = !dp->kind->shards_weights || ss_is(scenario, SS_KEY_DISTRIBUTOR, "hybrid");
    out->trainers = ss_int(scenario, SS_KEY_TRAINERS_PER_GROUP);
    out->balances_time = ss_is(scenario, SS_KEY_BALANCE, "time");
    SS_JSON_EACH (coefficient, ss_value(scenario, SS_KEY_BALANCE))
        out->polynomial.coefficients[out->polynomial.count++] = coefficient->valuedouble;
}

static int check_blocks(const ss_data_parallel *dp, const ss_scenario *scenario, ss_error *err)
{
    const char *name = ss_text(scenario, SS_KEY_OPTIMIZER);
    if (dp->is_flat && !ss_flag(scenario, SS_KEY_USE_ORIG_PARAMS))
        return ss_invalid(err,
                          "optimizer.name %s needs the parameters' shapes, so "
                          "train.use_orig_params must be true",
                          name);
    if (dp->splits_weights)
        return ss_invalid(err,
                          "optimizer.name %s needs the parameters' shapes, which zero3 flattens; "
                          "take train.dp fsdp1 or fsdp2",
                          name);
    if (dp->train->offload != SS_NO_OFFLOAD && dp->train->is_training)
        return ss_invalid(
            err, "optimizer.name %s multiplies matrices on the GPU, so train.offload must be none",
            name);
    return SS_OK;
}

int ss_optimizer_read(ss_optimizer_settings *out, ss_data_parallel *dp, const ss_scenario *scenario,
                      ss_error *err)
{
    const ss_optimizer_kind *kind = ss_optimizer_named(ss_text(scenario, SS_KEY_OPTIMIZER));
    const ss_optimizer_kind *plain = kind->method != NULL ? kinds[SS_ADAMW] : kind;
    *out = (ss_optimizer_settings){
        .kind = kind,
        .states_per_element = plain->states_per_element +
                              (plain->takes_momentum && ss_flag(scenario, SS_KEY_MOMENTUM)),
        .states_per_row = plain->states_per_row,
        .state_bytes = ss_is(scenario, SS_KEY_STATE_DTYPE, "int8") ? 1
                       : ss_value(scenario, SS_KEY_STATE_DTYPE) != NULL
                           ? ss_bytes_per_element(scenario, SS_KEY_STATE_DTYPE)
                           : 0,
        .is_fused = ss_is(scenario, SS_KEY_IMPLEMENTATION, "fused"),
        .frequency = 1,
        .uses_blocks = kind->method != NULL};
    out->has_denominator = plain->has_denominator;
    SS_KEYS_NEED(scenario,
                 !out->uses_blocks ||
                     cJSON_IsFalse(ss_value(scenario, SS_KEY_PRECONDITION_EMBEDDINGS)),
                 "parameters that are updated element by element", SS_KEY_IMPLEMENTATION,
                 SS_KEY_STATE_DTYPE);
    SS_KEYS_NEED(scenario, out->states_per_element + out->states_per_row > 0,
                 "an optimizer that keeps state", SS_KEY_STATE_DTYPE);
    if (!out->uses_blocks)
        return SS_OK;
    SS_TRY(check_blocks(dp, scenario, err));
    if (dp->splits_optimizer && dp->train->is_training)
        ss_note(scenario,
                ss_format(scenario->pool, "this optimizer splits its own work, so %s runs as ddp",
                          ss_text(scenario, SS_KEY_DP)));
    dp->splits_optimizer = dp->splits_gradients = false;
    SS_KEYS_NEED(scenario, false, "an optimizer that zero1 splits", SS_KEY_OVERLAP_PARAM_GATHER);
    read_block_keys(out, dp, scenario);
    return SS_OK;
}

int64_t ss_state_bytes(const ss_optimizer_settings *optimizer, const ss_storage *storage)
{
    return optimizer->state_bytes > 0 ? optimizer->state_bytes : storage->element_bytes;
}

/* Blocks may be dealt out unevenly, so no rank is sure to hold their state. */
double ss_least_state_bytes(const ss_optimizer_settings *optimizer, const ss_data_parallel *dp,
                            const ss_storage *storage)
{
    if (!storage->is_trained || optimizer->uses_blocks || dp->train->offload != SS_NO_OFFLOAD)
        return 0;
    bool keeps_weights = storage->element_bytes != ss_resting_element_bytes(dp, storage);
    return (double)(optimizer->states_per_element * ss_state_bytes(optimizer, storage) +
                    keeps_weights * storage->element_bytes);
}
