#include "scenario/runs/run.h"

#include "scenario/study/study.h"

#include <math.h>

void ss_real_run_init(ss_real_run *run, ss_pool *pool)
{
    *run = (ss_real_run){.pool = pool};
    ss_scenario_init(&run->scenario, pool, ss_catalog_new(pool));
}

int ss_real_run_set(ss_real_run *run, const char *path, const cJSON *value, ss_error *err)
{
    return ss_scenario_set(&run->scenario, path, value, (ss_origin){SS_LAYER_FILE, ""}, err);
}

void ss_real_run_forget(ss_real_run *run, const char *section)
{
    for (ss_key key = 0; key < SS_KEY_COUNT; key++)
        if (ss_key_is_in(key, section))
            run->scenario.slots[key] = (ss_slot){0};
}

static double number_or(const ss_real_run *run, ss_key key, double fallback)
{
    if (ss_value(&run->scenario, key) != NULL)
        return ss_real(&run->scenario, key);
    return ss_contains(&run->open_keys, ss_keys[key].path) ? NAN : fallback;
}

static bool is_option(const ss_real_run *run, ss_key key)
{
    return run->scenario.slots[key].origin.layer == SS_LAYER_OPTION;
}

/* NAN if it is not known. */
static double data_ranks(const ss_real_run *run)
{
    return number_or(run, SS_KEY_GPUS, NAN) / number_or(run, SS_KEY_TP, 1) /
           number_or(run, SS_KEY_PP, 1) / number_or(run, SS_KEY_CP, 1);
}

static bool derive(ss_real_run *run, ss_key key, double value)
{
    ss_error unused;
    return isfinite(value) &&
           ss_real_run_set(run, ss_keys[key].path,
                           ss_json_own(run->pool, cJSON_CreateNumber(value)), &unused) == SS_OK;
}

static void settle_shards(ss_real_run *run)
{
    if (run->replicas <= 0 || is_option(run, SS_KEY_N_SHARDS) ||
        (is_option(run, SS_KEY_DP) && ss_is(&run->scenario, SS_KEY_DP, "ddp")))
        return;
    double ranks = data_ranks(run);
    if (derive(run, SS_KEY_N_SHARDS, ranks / run->replicas) ||
        (run->replicas == 1 && derive(run, SS_KEY_N_SHARDS, -1)))
        return;
    ss_add_once(run->pool, &run->open_keys, "n_shards");
    if (isnan(ranks))
        ss_real_run_warn(run, "n_shards depends on the number of GPUs; import with --set gpus=N");
    else
        ss_real_run_warn(run, "%g data-parallel ranks do not divide into %g replicas", ranks,
                         run->replicas);
}

/* An option for one of global_batch and grad_accum replaces what the files said of the other. */
static void settle_batch(ss_real_run *run)
{
    bool sets_batch = is_option(run, SS_KEY_GLOBAL_BATCH);
    if (sets_batch != is_option(run, SS_KEY_GRAD_ACCUM) &&
        ss_value(&run->scenario, SS_KEY_MICRO_BATCH) != NULL)
        run->scenario.slots[sets_batch ? SS_KEY_GRAD_ACCUM : SS_KEY_GLOBAL_BATCH] = (ss_slot){0};
    if (ss_value(&run->scenario, SS_KEY_MICRO_BATCH) == NULL)
        derive(run, SS_KEY_MICRO_BATCH,
               number_or(run, SS_KEY_GLOBAL_BATCH, NAN) / number_or(run, SS_KEY_GRAD_ACCUM, NAN) /
                   data_ranks(run));
}

/* A rate leaves out the pauses between steps, which time stamps include. */
static void settle_time(ss_real_run *run)
{
    ss_run_measures *measured = &run->measured;
    double samples = number_or(run, SS_KEY_GLOBAL_BATCH,
                               number_or(run, SS_KEY_MICRO_BATCH, NAN) *
                                   number_or(run, SS_KEY_GRAD_ACCUM, NAN) * data_ranks(run));
    double time_s = samples * number_or(run, SS_KEY_SEQ_LEN, NAN) /
                    (measured->tokens_per_gpu_s * number_or(run, SS_KEY_GPUS, NAN));
    if (!isfinite(time_s))
        return;
    if (measured->time_s > 0 && fabs(time_s / measured->time_s - 1) > 0.1)
        ss_add_once(run->pool, &run->doubts_of_time,
                    "%s: a step takes %s by its tps but %s by its time stamps; check gpus, the "
                    "batch and train.seq_len",
                    measured->label, ss_human(time_s, SS_SECONDS).text,
                    ss_human(measured->time_s, SS_SECONDS).text);
    measured->time_s = time_s;
}

int ss_real_run_settle(ss_real_run *run, const ss_texts *sets, ss_error *err)
{
    SS_TRY(ss_apply_sets(&run->scenario, NULL, sets, err));
    if (run->unknown_model != NULL && ss_scenario_value_at(&run->scenario, "model") == NULL)
        ss_real_run_warn(run, "simshard has no model \"%s\"; add its config.json to the files",
                         run->unknown_model);
    settle_shards(run);
    settle_batch(run);
    settle_time(run);
    return SS_OK;
}

static void need(ss_texts *needs, const ss_real_run *run, ss_key key)
{
    if (ss_value(&run->scenario, key) == NULL)
        ss_add_once(run->pool, needs, "%s", ss_keys[key].path);
}

ss_texts ss_real_run_needs(const ss_real_run *run)
{
    static const ss_key shape[] = {SS_KEY_LAYERS, SS_KEY_HIDDEN, SS_KEY_HEADS, SS_KEY_VOCAB};
    static const ss_key job[] = {SS_KEY_GPUS, SS_KEY_SEQ_LEN, SS_KEY_MICRO_BATCH, SS_KEY_FRAMEWORK,
                                 SS_KEY_DP};
    const ss_scenario *scenario = &run->scenario;
    ss_texts needs = {0};
    if (ss_scenario_value_at(scenario, "platform") == NULL)
        SS_PUSH(run->pool, needs, "platform");
    bool has_model = ss_scenario_value_at(scenario, "model") != NULL;
    if (!has_model)
        SS_PUSH(run->pool, needs, "model");
    bool has_base = ss_value(scenario, SS_KEY_MODEL) != NULL;
    for (int i = 0; has_model && !has_base && i < SS_COUNT(shape); i++)
        need(&needs, run, shape[i]);
    for (int i = 0; i < SS_COUNT(job); i++)
        need(&needs, run, job[i]);
    /* Under Transformers, the training script turns checkpointing on. */
    if (run->recomputes_selectively || ss_is(scenario, SS_KEY_FRAMEWORK, "transformers") ||
        ss_is(scenario, SS_KEY_FRAMEWORK, "deepspeed"))
        need(&needs, run, SS_KEY_RECOMPUTE);
    for (int64_t i = 0; i < run->open_keys.count; i++) {
        int key = ss_key_find(run->open_keys.items[i]);
        if (key >= 0 && !(has_base && ss_key_is_in((ss_key)key, "model")))
            need(&needs, run, (ss_key)key);
    }
    return needs;
}

cJSON *ss_real_run_keys(const ss_real_run *run)
{
    const ss_scenario *scenario = &run->scenario;
    cJSON *keys = ss_json_own(run->pool, cJSON_CreateObject());
    for (ss_key key = 0; key < SS_KEY_COUNT; key++)
        if (ss_value(scenario, key) != NULL)
            cJSON_AddItemToObject(keys, ss_keys[key].path,
                                  cJSON_Duplicate(ss_value(scenario, key), true));
    for (int64_t i = 0; i < scenario->edits.count; i++) {
        const ss_edit *edit = &scenario->edits.items[i];
        cJSON_DeleteItemFromObjectCaseSensitive(keys, edit->path);
        cJSON_AddItemToObject(keys, edit->path, cJSON_Duplicate(edit->value, true));
    }
    return keys;
}
