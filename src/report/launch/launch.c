#include "report/launch/launch.h"

#include "io/text.h"
#include "report/launch/writer.h"
#include "scenario/runs/config.h"
#include "scenario/runs/files.h"
#include "sweep/point.h"

#include <inttypes.h>
#include <math.h>

const char *const ss_launch_targets[] = {"torchtitan", "megatron", NULL};
static void (*const writers[])(ss_flag_writer *w) = {ss_write_torchtitan, ss_write_megatron};

/* Whether the key is about the machine, the length of a run, or how simshard is to look at it. */
static bool is_beside_the_job(ss_key key)
{
    return key == SS_KEY_DESCRIPTION || key == SS_KEY_MODEL_DESCRIPTION || key == SS_KEY_GPUS ||
           key == SS_KEY_RANKS_PER_NODE || key == SS_KEY_SLOW || key == SS_KEY_COMM_MODEL ||
           ss_key_is_in(key, "platform") || ss_key_is_in(key, "run");
}

/* What the flags say, on the same machine; and with the same model, if they name none. */
static int read_back(ss_real_run *back, const ss_flag_writer *w, ss_error *err)
{
    ss_run_files files = {0};
    SS_PUSH(w->pool, files, (ss_run_file){"the flags", w->flags.bytes});
    ss_real_run_init(back, w->pool);
    SS_TRY(ss_real_run_read(back, &files, err));
    bool has_model = ss_scenario_value_at(&back->scenario, "model") != NULL;
    for (ss_key key = 0; key < SS_KEY_COUNT; key++)
        if (is_beside_the_job(key) || (!has_model && ss_key_is_in(key, "model")))
            back->scenario.slots[key] = w->scenario->slots[key];
    SS_TRY(ss_real_run_settle(back, &(ss_texts){0}, err));
    return ss_scenario_resolve(&back->scenario, err);
}

static bool is_same(const cJSON *a, const cJSON *b)
{
    if (cJSON_IsNumber(a) && cJSON_IsNumber(b))
        return fabs(a->valuedouble - b->valuedouble) <= 1e-3 * fmin(1, fabs(a->valuedouble));
    if (a == NULL || b == NULL)
        return a == b;
    return cJSON_Compare(a, b, true);
}

/* ZeRO-1 with one shard splits its state over all ranks. */
static int64_t shards_of(const ss_plan *plan)
{
    int64_t shards = ss_axis_named(&plan->mesh, "shard").count;
    return shards == 1 && ss_is(plan->scenario, SS_KEY_DP, "zero1")
               ? ss_axis_named(&plan->mesh, "replica").count
               : shards;
}

static bool differs(const ss_plan *plan, const ss_plan *back, ss_key key)
{
    const ss_scenario *ours = plan->scenario, *theirs = back->scenario;
    if (is_beside_the_job(key) || key == SS_KEY_MODEL || ours->needs[key] != NULL ||
        !ss_key_is_used(key, ss_scenario_choices(ours)))
        return false;
    if (key == SS_KEY_N_SHARDS)
        return shards_of(plan) != shards_of(back) &&
               !is_same(ss_value(ours, key), ss_value(theirs, key));
    if (key == SS_KEY_GLOBAL_BATCH)
        return plan->global_batch != back->global_batch;
    if (key == SS_KEY_VOCAB || key == SS_KEY_ATTENTION_BIAS || key == SS_KEY_MLP_BIAS)
        return ss_given(ours, key) &&
               fabs((double)back->parameters / (double)plan->parameters - 1) > 1e-4 &&
               !is_same(ss_value(ours, key), ss_value(theirs, key));
    /* Under another framework's defaults, only what the user chose is worth a warning. */
    bool is_chosen = ss_given(ours, key) || key == SS_KEY_DP || key == SS_KEY_FRAMEWORK ||
                     is_same(ss_value(ours, SS_KEY_FRAMEWORK), ss_value(theirs, SS_KEY_FRAMEWORK));
    return is_chosen && ss_value(ours, key) != NULL &&
           !is_same(ss_value(ours, key), ss_value(theirs, key));
}

static void name_differences(ss_flag_writer *w)
{
    ss_real_run *back = SS_NEW(w->pool, ss_real_run, 1);
    ss_plan plan;
    ss_error why;
    if (read_back(back, w, &why) != SS_OK ||
        ss_point_plan(&plan, &back->scenario, SS_PLAIN_RUN, &why) != SS_OK) {
        ss_add_once(w->pool, &w->warnings, "the flags do not describe this point: %s", why.message);
        return;
    }
    int64_t earlier_warnings = w->warnings.count;
    for (ss_key key = 0; key < SS_KEY_COUNT; key++) {
        if (!differs(w->plan, &plan, key))
            continue;
        const cJSON *ours = ss_value(w->scenario, key), *theirs = ss_value(&back->scenario, key);
        ss_add_once(w->pool, &w->warnings, "cannot be expressed: %s %.100s; the flags %s%.100s",
                    ss_keys[key].path, ours != NULL ? ss_json_print(w->pool, ours) : "",
                    theirs != NULL ? "mean " : "leave it out",
                    theirs != NULL ? ss_json_print(w->pool, theirs) : "");
    }
    ss_outcome outcome;
    ss_outcome_from_plan(&outcome, &plan);
    if (w->warnings.count > earlier_warnings && !outcome.fits)
        SS_PUSH(w->pool, w->warnings, "what the flags mean does not fit in memory");
}

static const char *ranks_in_words(const ss_plan *plan)
{
    const ss_cluster *cluster = plan->cluster;
    if (cluster->ranks != cluster->nodes * cluster->most_ranks_per_node)
        return ss_format(plan->pool, "start %" PRId64 " ranks on %" PRId64 " nodes", cluster->ranks,
                         cluster->nodes);
    return ss_format(plan->pool,
                     "start it with torchrun --nnodes %" PRId64 " --nproc_per_node %" PRId64,
                     cluster->nodes, cluster->most_ranks_per_node);
}

int ss_launch_of(ss_launch *out, const ss_plan *plan, int target, ss_error *err)
{
    if (plan->scenario->workload != SS_TRANSFORMER)
        return ss_invalid(err, "%s trains transformers, and this scenario is of the kind %s",
                          ss_launch_targets[target], ss_workload_names[plan->scenario->workload]);
    ss_flag_writer w = {.pool = plan->pool,
                        .plan = plan,
                        .scenario = plan->scenario,
                        .table = ss_launcher_table(plan->pool, ss_launch_targets[target]),
                        .flags = ss_buffer_new(plan->pool)};
    writers[target](&w);
    if (plan->refusal != NULL)
        SS_PUSH(plan->pool, w.warnings, plan->refusal);
    name_differences(&w);
    const char *advice =
        w.overrides_a_file ? ""
                           : "; an absent flag means off, so these replace your own for the model, "
                             "layout, batch, precision and recomputation";
    *out = (ss_launch){w.flags.bytes, ss_format(plan->pool, "%s%s", ranks_in_words(plan), advice),
                       w.warnings};
    return SS_OK;
}
