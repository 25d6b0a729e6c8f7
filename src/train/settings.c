#include "train/settings.h"

#include "base/checked.h"
#include "io/text.h"
#include "scenario/idle_keys.h"

#include <inttypes.h>
#include <math.h>

static int settle_batch(ss_train_settings *settings, ss_scenario *scenario, int64_t batch_ranks,
                        ss_error *err)
{
    int64_t micro_batch = settings->micro_batch, per_pass = micro_batch * batch_ranks;
    int64_t wanted = ss_int(scenario, SS_KEY_GLOBAL_BATCH);
    int64_t most = (int64_t)ss_keys[SS_KEY_GRAD_ACCUM].type->max;
    if (wanted % per_pass != 0)
        return ss_invalid(err,
                          "train.global_batch %" PRId64 " is not a multiple of micro_batch %" PRId64
                          " x %" PRId64 " data-parallel ranks",
                          wanted, micro_batch, batch_ranks);
    if (wanted / per_pass > most)
        return ss_invalid(err,
                          "train.global_batch %" PRId64 " needs more than the limit of %" PRId64
                          " micro-batches",
                          wanted, most);
    if (wanted > 0)
        ss_derive(scenario, SS_KEY_GRAD_ACCUM, (double)wanted / (double)per_pass);
    int64_t passes = ss_int(scenario, SS_KEY_GRAD_ACCUM), batch = ss_mul(per_pass, passes);
    if (wanted > 0 && wanted != batch)
        return ss_invalid(err,
                          "train.global_batch %" PRId64 " and train.grad_accum %" PRId64
                          " disagree; give one of them",
                          wanted, passes);
    settings->grad_accum = passes;
    settings->global_batch = batch;
    return SS_OK;
}

static void review_keys(const ss_train_settings *settings, const ss_scenario *scenario)
{
    static const char backward[] = "a backward pass, which forward_only leaves out";
    SS_KEYS_NEED(scenario, settings->is_training, backward, SS_KEY_RECOMPUTE, SS_KEY_REDUCE_DTYPE,
                 SS_KEY_ACCUMULATE, SS_KEY_BACKWARD_PREFETCH, SS_KEY_BUCKET_CAP_MB,
                 SS_KEY_FIND_UNUSED, SS_KEY_BUCKET_VIEW, SS_KEY_OVERLAP_GRAD_REDUCE,
                 SS_KEY_OVERLAP_PARAM_GATHER, SS_KEY_CLIP_GRAD_NORM, SS_KEY_INPUT_GRAD,
                 SS_KEY_RESHARD_AFTER_BACKWARD, SS_KEY_OFFLOAD_ACTIVATIONS);
    SS_KEYS_NEED(scenario, settings->is_training || settings->offload == SS_OFFLOAD_ALL, backward,
                 SS_KEY_OFFLOAD);
    SS_KEYS_NEED(scenario, !ss_is(scenario, SS_KEY_PARAM_DTYPE, "fp8"),
                 "train.param_dtype other than fp8, which implies it", SS_KEY_FP8,
                 SS_KEY_FP8_GATHER);
    for (ss_key key = 0; key < SS_KEY_COUNT; key++)
        if (ss_key_is_in(key, "optimizer"))
            SS_KEYS_NEED(scenario, settings->is_training, backward, key);
    SS_KEYS_NEED(scenario, settings->grad_accum > 1, "more than one micro-batch in a step",
                 SS_KEY_ACCUMULATE, SS_KEY_RESHARD_AFTER_BACKWARD);
}

static int read_redone_modules(ss_train_settings *settings, const ss_scenario *scenario,
                               ss_error *err)
{
    const cJSON *modules = ss_value(scenario, SS_KEY_RECOMPUTE);
    if (!cJSON_IsArray(modules))
        return SS_OK;
    if (scenario->workload != SS_TRANSFORMER)
        return ss_invalid(err, "train.recompute: a list of modules needs a transformer; expected "
                               "none, full or a fraction");
    settings->redo = SS_REDO_NONE;
    SS_JSON_EACH (module, modules)
        settings->redone_modules |=
            1U << ss_find_word(ss_keys[SS_KEY_RECOMPUTE].type->items->words, module->valuestring);
    return SS_OK;
}

int ss_train_settings_read(ss_train_settings *out, ss_scenario *scenario, int64_t batch_ranks,
                           ss_error *err)
{
    bool implies_fp8 = ss_choice(scenario, SS_KEY_PARAM_DTYPE) == SS_FP8;
    ss_dtype dtype = implies_fp8 ? SS_BF16 : (ss_dtype)ss_choice(scenario, SS_KEY_PARAM_DTYPE);
    int redo = ss_choice(scenario, SS_KEY_RECOMPUTE);
    *out = (ss_train_settings){
        .seq_len = ss_int(scenario, SS_KEY_SEQ_LEN),
        .micro_batch = ss_int(scenario, SS_KEY_MICRO_BATCH),
        .is_training = !ss_flag(scenario, SS_KEY_FORWARD_ONLY),
        .is_compiled = ss_flag(scenario, SS_KEY_COMPILE),
        .clips_gradients = ss_flag(scenario, SS_KEY_CLIP_GRAD_NORM),
        .stored_dtype = (ss_dtype)ss_choice(scenario, SS_KEY_DTYPE),
        .dtype = dtype,
        .uses_tf32 = ss_flag(scenario, SS_KEY_TF32),
        .gathers_fp8 =
            implies_fp8 || (ss_flag(scenario, SS_KEY_FP8_GATHER) &&
                            ss_key_is_used(SS_KEY_FP8_GATHER, ss_scenario_choices(scenario))),
        .offload = (ss_offload)ss_choice(scenario, SS_KEY_OFFLOAD),
        .graphs = ss_flag(scenario, SS_KEY_CUDA_GRAPHS)              ? SS_GRAPH_ALL
                  : ss_is(scenario, SS_KEY_CUDA_GRAPHS, "attention") ? SS_GRAPH_ATTENTION
                                                                     : SS_NO_GRAPHS,
        .element_bytes = ss_dtype_bytes(dtype),
        .reduce_bytes = ss_bytes_per_element(scenario, SS_KEY_REDUCE_DTYPE),
        .accumulate = (ss_accumulate)ss_choice(scenario, SS_KEY_ACCUMULATE),
        .redo = redo >= 0 ? (ss_redo)redo : SS_REDO_FULL,
        .redone_share = redo >= 0 ? 1 : ss_real(scenario, SS_KEY_RECOMPUTE),
    };
    SS_TRY(read_redone_modules(out, scenario, err));
    out->linear_dtype =
        implies_fp8 || ss_flag(scenario, SS_KEY_FP8) ? SS_FP8 : ss_matmul_dtype(out, dtype);
    out->offloads_activations = out->is_training && ss_flag(scenario, SS_KEY_OFFLOAD_ACTIVATIONS);
    if (out->gathers_fp8 && out->linear_dtype != SS_FP8)
        return ss_invalid(
            err, "train.fp8_gather needs train.fp8, since the matmuls get their weights in fp8");
    if (out->graphs == SS_GRAPH_ATTENTION && scenario->workload != SS_TRANSFORMER)
        return ss_invalid(
            err, "train.cuda_graphs attention needs a transformer; expected true or false");
    SS_TRY(settle_batch(out, scenario, batch_ranks, err));
    review_keys(out, scenario);
    return SS_OK;
}

ss_dtype ss_matmul_dtype(const ss_train_settings *settings, ss_dtype operands)
{
    return operands == SS_FP32 && settings->uses_tf32 ? SS_TF32 : operands;
}

ss_redo ss_redo_of(const ss_train_settings *settings, int64_t layer)
{
    double share = settings->redone_share;
    return round(share * (double)(layer + 1)) > round(share * (double)layer) ? settings->redo
                                                                             : SS_REDO_NONE;
}
