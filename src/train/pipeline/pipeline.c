#include "train/pipeline/pipeline.h"

#include <inttypes.h>

#define DECLARE(id, name) extern const ss_schedule ss_schedule_##name;
#define ADDRESS(id, name) &ss_schedule_##name,
SS_SCHEDULES(DECLARE)
static const ss_schedule *const schedules[] = {SS_SCHEDULES(ADDRESS)};

enum { MOST_STAGES = 2 * SS_MAX_LAYERS, MOST_FORWARDS = 1 << 26 };

int ss_pipeline_read(ss_pipeline *out, const ss_plan *plan, const ss_train_settings *train,
                     ss_error *err)
{
    ss_axis axis = ss_axis_named(&plan->mesh, "pp");
    int64_t chunks = ss_int(plan->scenario, SS_KEY_VIRTUAL_STAGES);
    if (axis.count == 1 && chunks > 1)
        ss_note(plan->scenario, "train.virtual_stages acts only with pp above 1");
    ss_pipeline_size size = {axis.count, axis.count > 1 ? chunks : 1, train->grad_accum};
    const ss_schedule *schedule = schedules[ss_choice(plan->scenario, SS_KEY_SCHEDULE)];
    int64_t stages = size.ranks * size.chunks;
    if (stages > MOST_STAGES || stages * size.micro_batches > MOST_FORWARDS)
        return ss_invalid(err,
                          "%" PRId64 " stages x %" PRId64
                          " micro-batches are above the limit of %d stages or %d in all",
                          stages, size.micro_batches, MOST_STAGES, MOST_FORWARDS);
    if (schedule->check != NULL)
        SS_TRY_IN(schedule->check(size, err), err, "train.schedule %s",
                  ss_text(plan->scenario, SS_KEY_SCHEDULE));
    *out = (ss_pipeline){schedule,
                         size,
                         axis,
                         train->is_training,
                         stages,
                         SS_NEW(plan->pool, int64_t, stages),
                         SS_NEW(plan->pool, int64_t, stages)};
    int64_t *held = SS_NEW(plan->pool, int64_t, size.ranks);
    for (int64_t stage = 0; stage < stages; stage++) {
        out->rank_of[stage] =
            schedule->rank_of != NULL ? schedule->rank_of(size, stage) : stage % size.ranks;
        out->chunk_of[stage] = held[out->rank_of[stage]]++;
    }
    return SS_OK;
}

int ss_pipeline_actions(ss_actions *out, ss_pool *pool, const ss_pipeline *pipeline, int64_t rank,
                        ss_error *err)
{
    out->count = 0;
    pipeline->schedule->list(out, pool, pipeline->size, rank);
    int64_t counts[SS_ACTION_WEIGHT_GRAD + 1] = {0}, kept = 0;
    for (int64_t i = 0; i < out->count; i++) {
        ss_action action = out->items[i];
        if (action.stage < 0 || action.stage >= pipeline->stages ||
            pipeline->rank_of[action.stage] != rank)
            return ss_failed(err,
                             "the schedule gives rank %" PRId64 " work on stage %" PRId64
                             ", which it does not hold",
                             rank, action.stage);
        counts[action.kind]++;
        if (pipeline->is_training || action.kind == SS_ACTION_FORWARD)
            out->items[kept++] = action;
    }
    out->count = kept;
    int64_t total = pipeline->size.chunks * pipeline->size.micro_batches,
            split = total - counts[SS_ACTION_BACKWARD];
    if (counts[SS_ACTION_FORWARD] != total || counts[SS_ACTION_INPUT_GRAD] != split ||
        counts[SS_ACTION_WEIGHT_GRAD] != split)
        return ss_failed(err,
                         "the schedule does not give rank %" PRId64 " %" PRId64
                         " forwards and as many backwards",
                         rank, total);
    return SS_OK;
}
