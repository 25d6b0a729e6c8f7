/* torchtitan's flags, which override any TOML file of the model. */
#include "report/launch/writer.h"

#include "base/checked.h"
#include "io/shipped.h"
#include "io/text.h"

#include <math.h>

#define PIPELINE(name) "parallelism.pipeline_parallel_" name

/* By its shape, so that a config.json of the same model is known too. */
static bool is_model(const ss_flag_writer *w, const char *name)
{
    static const char *const marks[] = {"hidden", "heads", "ffn", "vocab"};
    const cJSON *shipped = ss_shipped_json(ss_format(w->pool, "src/data/models/%s.json", name));
    for (int i = 0; i < SS_COUNT(marks); i++)
        if (!cJSON_Compare(ss_json_get(shipped, marks[i]),
                           ss_written_value(w, ss_format(w->pool, "model.%s", marks[i])), true))
            return ss_is(w->scenario, SS_KEY_MODEL, name);
    return true;
}

static void write_model(ss_flag_writer *w)
{
    SS_JSON_EACH (model, ss_json_get(w->table, "models"))
        if (is_model(w, model->valuestring)) {
            size_t length = strcspn(model->string, " ");
            ss_write_word(w, "model.name", ss_copy_text(w->pool, model->string, length));
            ss_write_word(w, "model.flavor", model->string + length + 1);
            return;
        }
    SS_PUSH(w->pool, w->warnings,
            "cannot be expressed: the model; torchtitan's are defined in its code, and named by "
            "--model.name and --model.flavor");
}

/* Of the schedules that are ours, the one for one chunk or for several. */
static void write_pipeline(ss_flag_writer *w)
{
    int64_t pp = ss_int(w->scenario, SS_KEY_PP),
            chunks = ss_int(w->scenario, SS_KEY_VIRTUAL_STAGES);
    const cJSON *found = NULL;
    SS_JSON_EACH (row, ss_json_get(w->table, "schedules"))
        if (ss_is(w->scenario, SS_KEY_SCHEDULE, ss_json_text(row, "schedule", "")) &&
            (found == NULL || (chunks > 1 && ss_json_int(found, "chunks", 1) == 1)))
            found = row;
    if (found != NULL)
        ss_write_word(w, PIPELINE("schedule"), found->string);
    ss_write_number(w, PIPELINE("microbatch_size"), ss_real(w->scenario, SS_KEY_MICRO_BATCH));
    int64_t end_slot = ss_flag(w->scenario, SS_KEY_EMBEDDINGS_AS_LAYERS);
    ss_write_number(w, PIPELINE("first_stage_less_layers"), (double)end_slot);
    ss_write_number(w, PIPELINE("last_stage_less_layers"), (double)end_slot);
    if (chunks != ss_json_int(found, "chunks", 1))
        ss_write_number(
            w, PIPELINE("layers_per_stage"),
            (double)ss_ceil_div(ss_int(w->scenario, SS_KEY_LAYERS) + 2 * end_slot, pp * chunks));
}

/* A share of the layers becomes the nearest "every n-th". */
static void write_recompute(ss_flag_writer *w)
{
    const char *mode = "activation_checkpoint.mode",
               *option = "activation_checkpoint.selective_ac_option";
    double share = ss_real(w->scenario, SS_KEY_RECOMPUTE);
    const cJSON *value = ss_value(w->scenario, SS_KEY_RECOMPUTE);
    if (ss_is(w->scenario, SS_KEY_RECOMPUTE, "full")) {
        ss_write_word(w, mode, "full");
    } else if (ss_is(w->scenario, SS_KEY_RECOMPUTE, "none") ||
               (cJSON_IsNumber(value) && share < 1e-6)) {
        ss_write_word(w, mode, "none");
    } else {
        ss_write_word(w, mode, "selective");
        ss_write_word(w, option, share > 0 ? ss_exact(round(1 / share)).text : "op");
    }
}

void ss_write_torchtitan(ss_flag_writer *w)
{
    const ss_scenario *scenario = w->scenario;
    bool is_pipeline = ss_int(scenario, SS_KEY_PP) > 1;
    double replicas = (double)ss_axis_named(&w->plan->mesh, "replica").count;
    double shards = (double)ss_axis_named(&w->plan->mesh, "shard").count;
    w->overrides_a_file = true;
    write_model(w);
    ss_write_number(w, "parallelism.data_parallel_replicate_degree", replicas);
    ss_write_number(w, "parallelism.data_parallel_shard_degree", shards);
    ss_write_rows(w);
    ss_write_number(w, "training.local_batch_size",
                    ss_real(scenario, SS_KEY_MICRO_BATCH) *
                        (is_pipeline ? (double)w->plan->grad_accum : 1));
    ss_write_number(w, "training.global_batch_size", (double)w->plan->global_batch);
    if (is_pipeline)
        write_pipeline(w);
    write_recompute(w);
    if (ss_flag(scenario, SS_KEY_FP8)) {
        ss_write_word(w, "model.converters", "quantize.linear.float8");
        ss_write_switch(w, "quantize.linear.float8.enable_fsdp_float8_all_gather",
                        ss_acts(w, SS_KEY_FP8_GATHER));
    }
    if (ss_acts(w, SS_KEY_TP_OVERLAP) && !ss_flag(scenario, SS_KEY_COMPILE))
        SS_PUSH(w->pool, w->warnings, "torchtitan refuses train.tp_overlap without train.compile");
}
