#include "train/bounds.h"

#include "program/least_time.h"
#include "train/offload.h"

#include <math.h>

/* Of one stage on one micro-batch. */
typedef struct {
    double forward_s, backward_s, weight_backward_s, saved_bytes;
} stage_cost;

static int add_compute_s(double *sum_s, const ss_plan *plan, const ss_ops *ops, double times,
                         ss_error *err)
{
    for (int64_t i = 0; i < ops->count; i++) {
        double op_s = 0;
        if (ops->items[i].stream == SS_COMPUTE_STREAM)
            SS_TRY(ss_least_op_s(&op_s, plan, &ops->items[i], err));
        *sum_s += times * op_s;
    }
    return SS_OK;
}

static int cost_stage(stage_cost *out, const ss_training *t, int64_t stage, ss_error *err)
{
    const ss_local_model *model = t->models.items[t->pipeline.rank_of[stage]];
    ss_span span = ss_chunk_blocks(model, t->pipeline.chunk_of[stage]);
    const ss_block *end = model->blocks.items + span.start + span.length;
    for (const ss_block *block = model->blocks.items + span.start, *next; block < end;
         block = next) {
        for (next = block; next < end && next->kind == block->kind;)
            next++;
        double equal = (double)(next - block), trained = t->settings.is_training ? equal : 0;
        SS_TRY(add_compute_s(&out->forward_s, t->plan, &block->kind->forward, equal, err));
        SS_TRY(add_compute_s(&out->backward_s, t->plan, &block->kind->backward, trained, err));
        SS_TRY(add_compute_s(&out->weight_backward_s, t->plan, &block->kind->weight_backward,
                             trained, err));
        out->saved_bytes +=
            trained * (double)(block->kind->saved_bytes - ss_offloaded_bytes(&t->settings, block));
    }
    return SS_OK;
}

/* A rank starts once the earlier stages have done a forward. After its last backward, they do
 * theirs. */
static void walk_actions(ss_bounds *bounds, int64_t place, const ss_actions *actions,
                         const stage_cost *costs)
{
    double time_s = 0, held_bytes = 0;
    for (const ss_action *action = actions->items; action <= SS_LAST(*actions); action++) {
        const stage_cost *cost = &costs[action->stage];
        bool is_forward = action->kind == SS_ACTION_FORWARD,
             is_done = ss_makes_gradients(action->kind);
        time_s += is_forward                              ? cost->forward_s
                  : action->kind != SS_ACTION_WEIGHT_GRAD ? cost->backward_s
                                                          : 0;
        time_s += is_done ? cost->weight_backward_s : 0;
        held_bytes += (is_forward - is_done) * cost->saved_bytes;
        bounds->activation_bytes[place] = fmax(bounds->activation_bytes[place], held_bytes);
    }
    for (int64_t stage = 0; stage < actions->items[0].stage; stage++)
        time_s += costs[stage].forward_s;
    for (int64_t stage = 0;
         SS_LAST(*actions)->kind == SS_ACTION_BACKWARD && stage < SS_LAST(*actions)->stage; stage++)
        time_s += costs[stage].backward_s;
    bounds->time_s = fmax(bounds->time_s, time_s);
}

static bool cuts_weights(const ss_training *t)
{
    return t->dp.kind->shards_weights || t->dp.splits_weights;
}

static double state_bytes_of(const ss_training *t, const ss_local_model *model)
{

    double bytes = 0,
           shards = cuts_weights(t) ? (double)ss_axis_named(&t->plan->mesh, "shard").count : 1;
    for (const ss_unit *unit = model->units.items; unit <= SS_LAST(model->units); unit++) {
        ss_axis holders = t->dp.splits_weights ? unit->storage->slices : unit->storage->shards;
        bytes += ss_least_state_bytes(&t->optimizer, &t->dp, unit) * shards / (double)holders.count;
    }
    return bytes;
}

int ss_training_bounds(ss_bounds *out, const ss_training *t, ss_error *err)
{
    ss_pool *pool = t->plan->pool;
    int64_t places = t->pipeline.size.ranks;
    *out = (ss_bounds){0,
                       places,
                       SS_NEW(pool, double, places),
                       SS_NEW(pool, double, places),
                       t->dp.kind->shards_weights || t->dp.kind->zero_stage > 0,
                       cuts_weights(t),
                       t->dp.slices_over_all ? ss_axis_named(&t->plan->mesh, "replica").count : 0,
                       ss_given(t->plan->scenario, SS_KEY_N_SHARDS)
                           ? ss_axis_named(&t->plan->mesh, "shard").count
                           : 0};
    stage_cost *costs = SS_NEW(pool, stage_cost, t->pipeline.stages);
    for (int64_t stage = 0; stage < t->pipeline.stages; stage++)
        SS_TRY(cost_stage(&costs[stage], t, stage, err));
    ss_actions actions = {0};
    for (int64_t place = 0; place < places; place++) {
        SS_TRY(ss_pipeline_actions(&actions, pool, &t->pipeline, place, err));
        walk_actions(out, place, &actions, costs);
        out->state_bytes[place] = state_bytes_of(t, t->models.items[place]);
    }
    return SS_OK;
}

bool ss_bounds_allow(const ss_bounds *bounds, const ss_plan *plan, int64_t shards)
{
    shards = bounds->given_shards > 0 ? bounds->given_shards : shards;
    if (shards > 1 && shards == bounds->same_as_one)
        return false;
    double capacity_bytes = 0;
    for (int type = 0; type < plan->devices.count; type++)
        capacity_bytes = fmax(capacity_bytes, plan->devices.of[type].gpu->memory_bytes);
    for (int64_t place = 0; place < bounds->places; place++)
        if (bounds->state_bytes[place] / (double)(bounds->shards_state ? shards : 1) +
                bounds->activation_bytes[place] + plan->k->overhead_bytes >
            capacity_bytes)
            return false;
    return bounds->takes_shards || shards == 1;
}
