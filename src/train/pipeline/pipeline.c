#include "train/pipeline/pipeline.h"

#include "scenario/idle_keys.h"

#include <inttypes.h>

#define DECLARE(id, name) extern const ss_schedule ss_schedule_##name;
#define ADDRESS(id, name) &ss_schedule_##name,
SS_SCHEDULES(DECLARE)
static const ss_schedule *const schedules[] = {SS_SCHEDULES(ADDRESS)};

enum { MOST_STAGES = 2 * SS_MAX_LAYERS, MOST_FORWARDS = 1 << 26 };

const ss_schedule *ss_schedule_at(int index)
{
    return schedules[index];
}

const char *ss_schedule_objection(const ss_scenario *scenario, int index)
{
    if (ss_framework_lacks(scenario, SS_KEY_SCHEDULE, index))
        return "train.framework has no such train.schedule";
    return schedules[index]->splits_backward && ss_flag(scenario, SS_KEY_COMPILE)
               ? "PyTorch refuses train.compile under a schedule that splits backward"
               : NULL;
}

static int read_chunks(int64_t *out, ss_scenario *scenario, const ss_schedule *schedule,
                       ss_error *err)
{
    *out = ss_int(scenario, SS_KEY_VIRTUAL_STAGES);
    if (schedule->chunks == 0 || *out == schedule->chunks)
        return SS_OK;
    if (ss_given(scenario, SS_KEY_VIRTUAL_STAGES))
        return ss_invalid(err, "train.virtual_stages is %" PRId64 "; expected %" PRId64, *out,
                          schedule->chunks);
    *out = schedule->chunks;
    ss_derive(scenario, SS_KEY_VIRTUAL_STAGES, (double)*out);
    return SS_OK;
}

static bool wants_pairs(ss_plan *plan, const ss_pipeline *pipeline)
{
    const ss_scenario *scenario = plan->scenario;
    ss_pipeline_size size = pipeline->size;
    bool can_pair =
        pipeline->schedule->has_pairs && pipeline->is_training && size.micro_batches > 1;
    SS_KEYS_NEED(scenario, can_pair,
                 "training on several micro-batches, under train.schedule 1f1b or dualpipe_v",
                 SS_KEY_EP_OVERLAP);
    if (!can_pair || !ss_flag(scenario, SS_KEY_EP_OVERLAP) || ss_int(scenario, SS_KEY_EP) == 1)
        return false;
    if (size.ranks == 1 || size.chunks > 1)
        return true;
    ss_plan_note_refusal(plan, "Megatron refuses train.ep_overlap in a pipeline without "
                               "train.virtual_stages, so nothing is overlapped");
    return false;
}

static int check_size(const ss_pipeline *pipeline, ss_error *err)
{
    if (pipeline->stages > MOST_STAGES ||
        pipeline->stages * pipeline->size.micro_batches > MOST_FORWARDS)
        return ss_invalid(err,
                          "%" PRId64 " stages x %" PRId64
                          " micro-batches are above the limit of %d stages or %d in all",
                          pipeline->stages, pipeline->size.micro_batches, MOST_STAGES,
                          MOST_FORWARDS);
    return SS_OK;
}

static void place_stages(ss_pipeline *pipeline, ss_pool *pool)
{
    int64_t ranks = pipeline->size.ranks;
    pipeline->rank_of = SS_NEW(pool, int64_t, pipeline->stages);
    pipeline->chunk_of = SS_NEW(pool, int64_t, pipeline->stages);
    for (int64_t stage = 0; stage < pipeline->stages; stage++) {
        bool returns = pipeline->schedule->is_v_shaped && stage >= ranks;
        pipeline->rank_of[stage] = returns ? 2 * ranks - 1 - stage : stage % ranks;
        pipeline->chunk_of[stage] = stage / ranks;
    }
}

int ss_pipeline_read(ss_pipeline *out, ss_plan *plan, const ss_train_settings *train, ss_error *err)
{
    ss_scenario *scenario = plan->scenario;
    ss_axis axis = ss_axis_named(&plan->mesh, "pp");
    *out = (ss_pipeline){.schedule = &ss_schedule_1f1b,
                         .size = {axis.count, 1, train->grad_accum, false},
                         .axis = axis,
                         .is_training = train->is_training};
    const char *name = ss_text(scenario, SS_KEY_SCHEDULE);
    SS_KEYS_NEED(scenario, axis.count > 1, "pp above 1", SS_KEY_SCHEDULE);
    if (axis.count > 1) {
        int index = ss_choice(scenario, SS_KEY_SCHEDULE);
        out->schedule = schedules[index];
        if (ss_schedule_objection(scenario, index) != NULL)
            ss_plan_note_refusal(plan, ss_schedule_objection(scenario, index));
        SS_TRY_IN(read_chunks(&out->size.chunks, scenario, out->schedule, err), err,
                  "train.schedule %s", name);
    } else if (ss_int(scenario, SS_KEY_VIRTUAL_STAGES) > 1) {
        ss_note(scenario, "train.virtual_stages acts only with pp above 1");
    }
    out->stages = axis.count * out->size.chunks;
    SS_TRY(check_size(out, err));
    if (out->schedule->check != NULL)
        SS_TRY_IN(out->schedule->check(out->size, err), err, "train.schedule %s", name);
    if (out->schedule->splits_backward && out->is_training)
        ss_plan_note_unmeasured(plan, "a split backward", SS_PART_OF_STEP);
    out->size.wants_pairs = wants_pairs(plan, out);
    place_stages(out, plan->pool);
    return SS_OK;
}

static int check_counts(const ss_lister *lister, ss_error *err)
{
    int64_t counts[SS_PASS_KINDS] = {0};
    for (int64_t i = 0; i < lister->actions.count; i++)
        counts[lister->actions.items[i].kind]++;
    int64_t total = lister->size.chunks * lister->size.micro_batches,
            split = total - counts[SS_ACTION_BACKWARD];
    if (counts[SS_ACTION_FORWARD] != total || counts[SS_ACTION_INPUT_GRAD] != split ||
        counts[SS_ACTION_WEIGHT_GRAD] != split)
        return ss_failed(err,
                         "the schedule does not give rank %" PRId64 " %" PRId64
                         " forwards and as many backwards",
                         lister->rank, total);
    return SS_OK;
}

static void keep_forwards(ss_actions *actions)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < actions->count; i++)
        if (actions->items[i].kind == SS_ACTION_FORWARD) {
            actions->items[kept] = actions->items[i];
            actions->items[kept++].starts_pair = false;
        }
    actions->count = kept;
}

int ss_pipeline_actions(ss_actions *out, ss_pool *pool, const ss_pipeline *pipeline, int64_t rank,
                        ss_error *err)
{
    int64_t *stage_of = SS_NEW(pool, int64_t, pipeline->size.chunks);
    for (int64_t stage = 0; stage < pipeline->stages; stage++)
        if (pipeline->rank_of[stage] == rank)
            stage_of[pipeline->chunk_of[stage]] = stage;
    ss_lister lister = ss_lister_new(pool, pipeline->size, rank, stage_of);
    pipeline->schedule->list(&lister);
    SS_TRY(check_counts(&lister, err));
    *out = lister.actions;
    if (!pipeline->is_training)
        keep_forwards(out);
    return SS_OK;
}

cJSON *ss_actions_to_json(ss_pool *pool, const ss_actions *actions)
{
    cJSON *list = cJSON_CreateArray();
    ss_buffer text = ss_buffer_new(pool);
    for (const ss_action *action = actions->items; action <= SS_LAST(*actions); action++) {
        ss_separate(&text, "+");
        ss_appendf(&text, "%" PRId64 "%c%" PRId64, action->stage, "FBIW"[action->kind],
                   action -> micro_batch);
        if (action->starts_pair)
            continue;
        cJSON_AddItemToArray(list, cJSON_CreateString(text.bytes));
        ss_buffer_clear(&text);
    }
    return list;
}
