#include "train/bounds.h"

#include "base/checked.h"
#include "program/least_time.h"
#include "train/dp/sizes.h"

#include "train/offload.h"

#include "train/pipeline/sharding.h"

#include <math.h>

/* One stage's share of a step. */
typedef struct {
    ss_least_cost cost;
    double unshards; /* how often the pipeline gathers it */
    double layers;   /* blocks that are units of their own */
    int64_t backwards;
    bool is_gathered;
} stage_state;

static void add_transfer(ss_bounds *bounds, ss_pool *pool, ss_least_message message)
{
    ss_least_message *known = bounds->messages.items, *end = known + bounds->messages.count;
    while (known < end && (known->op != message.op || known->bytes != message.bytes))
        known++;
    if (known < end)
        known->times += message.times;
    else if (message.bytes > 0 && message.times > 0)
        SS_PUSH(pool, bounds->messages, message);
}

static void add_traffic(ss_bounds *bounds, const ss_training *t, const ss_least_traffic *traffic)
{
    if (bounds->layer.gathered_bytes == 0 || traffic->gathered_bytes < bounds->layer.gathered_bytes)
        bounds->layer = *traffic;
    ss_pool *pool = t->plan->pool;
    double places = (double)t->pipeline.size.ranks,
           times = (double)t->pipeline.size.micro_batches / places;
    add_transfer(
        bounds, pool,
        (ss_least_message){SS_ALL_GATHER, traffic->gathered_bytes, times * traffic->gathers});
    add_transfer(bounds, pool,
                 (ss_least_message){SS_REDUCE_SCATTER, traffic->scattered_bytes, times});
    add_transfer(bounds, pool, (ss_least_message){SS_ALL_REDUCE, traffic->summed_bytes, times});
}

static int cost_stages(ss_bounds *bounds, stage_state *stages, const ss_training *t, ss_error *err)
{
    const ss_block_kind *known = NULL;
    ss_least_cost cost = {0};
    ss_least_traffic traffic = {0};
    for (int64_t stage = 0; stage < t->pipeline.stages; stage++) {
        const ss_local_model *model = t->models.items[t->pipeline.rank_of[stage]];
        ss_span span = ss_chunk_blocks(model, t->pipeline.chunk_of[stage]);
        for (const ss_block *block = model->blocks.items + span.start;
             block < model->blocks.items + span.start + span.length; block++) {
            if (block->kind != known)
                SS_TRY(ss_least_block(&cost, &traffic, t, model, block, err));
            known = block->kind;
            ss_add_least_cost(&stages[stage].cost, &cost);
            if (traffic.gathered_bytes == 0)
                continue;
            stages[stage].layers++;
            add_traffic(bounds, t, &traffic);
        }
    }
    return SS_OK;
}

static ss_least_memory state_of_unit(const ss_training *t, const ss_unit *unit)
{
    const ss_data_parallel *dp = &t->dp;
    const ss_storage *storage = unit->storage;
    double shards =
        (double)ss_axis_named(&t->plan->mesh, dp->slices_over_all ? "replica" : "shard").count;
    ss_tally tally = ss_tally_of(&unit->params);
    double weight_bytes = storage->is_on_host ? 0 : (double)ss_resting_bytes(dp, storage, tally);
    bool cuts_weights = dp->kind->shards_weights || dp->splits_weights;
    double holders = (double)(storage->shards.count * storage->slices.count);
    double state_bytes = (double)tally.all * ss_least_state_bytes(&t->optimizer, dp, storage);
    ss_least_memory least = {(state_bytes + (cuts_weights ? weight_bytes : 0)) * shards / holders,
                             cuts_weights ? 0 : weight_bytes};
    if (storage->is_trained && dp->gradients_are_views && !dp->splits_gradients)
        least.whole_bytes += (double)tally.all * (double)dp->train->reduce_bytes;
    return least;
}

static ss_least_memory state_of(const ss_training *t, const ss_local_model *model)
{
    ss_least_memory sum = {0}, known[2] = {{0}};
    const ss_param *known_params[2] = {NULL}; /* of the latest usual unit, and of another */
    for (const ss_unit *unit = model->units.items; unit <= SS_LAST(model->units); unit++) {
        bool is_other = unit->storage != &t->weights;
        if (unit->params.items != known_params[is_other])
            known[is_other] = state_of_unit(t, unit);
        known_params[is_other] = unit->params.items;
        ss_least_memory of_unit = known[is_other];
        sum.sharded_bytes += of_unit.sharded_bytes;
        sum.whole_bytes += of_unit.whole_bytes;
    }
    return sum;
}

/* Returns the change in what the rank holds. */
static double hold(stage_state *stage, const ss_action *action, int64_t micro_batches)
{
    const ss_least_cost *cost = &stage->cost;
    bool was_gathered = stage->is_gathered;
    stage->unshards += action->kind == SS_ACTION_UNSHARD;
    stage->is_gathered = action->kind != SS_ACTION_RESHARD && action->kind != SS_ACTION_REDUCE_GRAD;
    double bytes = (stage->is_gathered - was_gathered) * cost->weight_bytes;
    if (action->kind == SS_ACTION_FORWARD)
        return bytes + cost->saved_bytes;
    if (!ss_makes_gradients(action->kind))
        return bytes;
    int64_t done = ++stage->backwards;
    return bytes - cost->saved_bytes +
           ((done == 1) - (done == micro_batches)) * cost->gradient_bytes;
}

/* A pair that runs layer by layer frees as it allocates, so it counts as its backward first. */
static double most_held_bytes(const ss_actions *actions, stage_state *stages, ss_pipeline_size size)
{
    double held = 0, most = 0;
    for (int64_t i = 0; i < actions->count; i++) {
        const ss_action *action = &actions->items[i];
        action += size.wants_pairs ? action->starts_pair - (i > 0 && action[-1].starts_pair) : 0;
        stage_state *stage = &stages[action->stage];
        double now = held + (ss_makes_gradients(action->kind) ? stage->cost.scratch_bytes : 0);
        most = now > most ? now : most;
        held += hold(stage, action, size.micro_batches);
    }
    return most;
}

/* Packing a layer's gradients waits for the reduction of the one before. */
static ss_action_times times_of(const stage_state *stage, bool is_first)
{
    const ss_least_cost *cost = &stage->cost;
    double whole_s = cost->backward_s + cost->weight_backward_s;
    return (ss_action_times){
        {[SS_ACTION_FORWARD] = cost->forward_s,
         [SS_ACTION_BACKWARD] = whole_s,
         [SS_ACTION_INPUT_GRAD] = is_first ? 0 : cost->backward_s,
         [SS_ACTION_WEIGHT_GRAD] = is_first ? whole_s : cost->redone_s + cost->weight_backward_s},
        cost->unpack_s,
        cost->pack_s,
        fmax(0, stage->layers - 1)};
}

/* With a margin for rounding. */
static double room_bytes(const ss_plan *plan)
{
    double most = 0;
    for (const ss_device *device = plan->devices.of;
         device < plan->devices.of + plan->devices.count; device++)
        most = fmax(most, device->gpu->memory_bytes -
                              ss_allocator_use_of(device, 0, plan->passing).needed_bytes);
    return most * (1 + 1e-6);
}

static int add_place(ss_bounds *bounds, ss_actions *list, stage_state *stages, const ss_training *t,
                     ss_error *err)
{
    ss_pool *pool = t->plan->pool;
    int64_t place = bounds->memory.count;
    SS_TRY(ss_pipeline_actions(list, pool, &t->pipeline, place, err));
    if (t->dp.follows_pipeline)
        *list = ss_with_sharding(pool, &t->pipeline, list);
    ss_least_memory memory = state_of(t, t->models.items[place]);
    memory.whole_bytes += most_held_bytes(list, stages, t->pipeline.size);
    SS_PUSH(pool, bounds->memory, memory);
    return SS_OK;
}

static void add_unshards(ss_bounds *bounds, const ss_training *t, const stage_state *stages)
{
    double gathers = 0, places = (double)t->pipeline.size.ranks;
    for (const stage_state *stage = stages; stage < stages + t->pipeline.stages; stage++) {
        bounds->unpack_s += stage->unshards * stage->cost.unpack_s;
        gathers += stage->unshards * stage->layers;
    }
    bounds->busy_s += bounds->unpack_s / places;
    bounds->first_gathers = stages->unshards > 0 ? stages->layers : 0;
    add_transfer(bounds, t->plan->pool,
                 (ss_least_message){SS_ALL_GATHER, bounds->layer.gathered_bytes, gathers / places});
}

/* Stops at the first place that cannot fit, however many shards there are. */
static int follow_schedule(ss_bounds *bounds, const ss_training *t, stage_state *stages,
                           ss_error *err)
{
    const ss_pipeline *pipeline = &t->pipeline;
    ss_actions *lists = SS_NEW(t->plan->pool, ss_actions, pipeline->size.ranks);
    for (int64_t place = 0; place < pipeline->size.ranks; place++) {
        SS_TRY(add_place(bounds, &lists[place], stages, t, err));
        if (SS_LAST(bounds->memory)->sharded_bytes / (double)bounds->data_ranks +
                SS_LAST(bounds->memory)->whole_bytes >
            bounds->room_bytes)
            return SS_OK;
    }
    add_unshards(bounds, t, stages);
    ss_action_times *times_s = SS_NEW(t->plan->pool, ss_action_times, pipeline->stages);
    for (int64_t stage = 0; stage < pipeline->stages; stage++)
        times_s[stage] = times_of(&stages[stage], stage == 0);
    ss_least send = {0}, reduction = {0};
    if (pipeline->size.ranks > 1)
        SS_TRY(ss_least_transfer(
            &send, t->plan,
            (ss_transfer){SS_SENDRECV, (double)t->models.items[0]->boundary_bytes, .is_pair = true},
            (ss_axis){pipeline->axis.stride, 2}, err));
    if (t->dp.follows_pipeline)
        SS_TRY(ss_least_transfer(
            &reduction, t->plan,
            (ss_transfer){SS_REDUCE_SCATTER, .bytes = bounds->layer.gradient_bytes},
            t->weights.shards, err));
    bounds->makespan =
        ss_makespan(pipeline, lists, times_s, (ss_link_times){send.time_s, reduction.time_s});
    return SS_OK;
}

static ss_least_memory mean_memory(const ss_training *t, const ss_least_cost *all)
{
    double places = (double)t->pipeline.size.ranks;
    /* A rank holds at least one chunk's activations, and a chunk may be small. */
    ss_least_memory mean = {0, places == 1 ? all->saved_bytes : 0};
    for (int64_t place = 0; place < t->pipeline.size.ranks; place++) {
        ss_least_memory state = state_of(t, t->models.items[place]);
        mean.sharded_bytes += state.sharded_bytes / places;
        mean.whole_bytes += state.whole_bytes / places;
    }
    return mean;
}

/*
 * Every schedule fills the pipeline before its first backward, so some rank holds its layers'
 * activations for as many micro-batches as there are ranks. The first rank may have a layer less,
 * and then the second has a micro-batch less.
 */
static double filled_pipeline_bytes(const ss_training *t)
{
    int64_t layers = 0, ranks = t->pipeline.size.ranks, least_bytes = SS_TOO_LARGE;
    for (int64_t place = 0; t->settings.is_training && place < ranks; place++) {
        const ss_local_model *model = t->models.items[place];
        for (const ss_block *block = model->blocks.items;
             block < model->blocks.items + model->blocks.count; block++)
            if (!block->is_in_root && !block->kind->is_outside_model) {
                layers++;
                least_bytes = ss_min(least_bytes, block->kind->saved_bytes -
                                                      ss_offloaded_bytes(&t->settings, block));
            }
    }
    int64_t each = layers / ranks,
            held = ss_min(t->pipeline.size.micro_batches, ranks) * each - ss_min(ranks, each);
    return (double)ss_max(0, held) * (double)least_bytes;
}

int ss_training_bounds(ss_bounds *out, const ss_training *t, bool are_rough, ss_error *err)
{
    const ss_plan *plan = t->plan;
    int64_t shards = ss_axis_named(&plan->mesh, "shard").count;
    *out = (ss_bounds){
        .takes_shards = t->dp.kind->shards_weights || t->dp.kind->zero_stage > 0,
        .one_means =
            t->dp.kind->zero_stage == 1 ? ss_axes_from(&plan->mesh, "replica", "shard").count : 1,
        .given_shards = ss_given(plan->scenario, SS_KEY_N_SHARDS) ? shards : 0,
        .one_shard = {t->weights.shards.stride, ss_max(1, t->weights.shards.count / shards)},
        .data_ranks = t->weights.shards.count * t->weights.replicas.count,
        .room_bytes = room_bytes(plan)};
    stage_state *stages = SS_NEW(plan->pool, stage_state, t->pipeline.stages);
    SS_TRY(cost_stages(out, stages, t, err));
    ss_least_cost all = {0};
    for (int64_t stage = 0; stage < t->pipeline.stages; stage++)
        ss_add_least_cost(&all, &stages[stage].cost);
    double times = (double)t->pipeline.size.micro_batches / (double)t->pipeline.size.ranks;
    out->busy_s = times * (all.forward_s + all.backward_s + all.weight_backward_s);
    out->host_s = times * all.host_s;
    out->idle_s = times * all.idle_s;
    out->in_transfers_s = times * all.in_transfers_s;
    if (!are_rough)
        return follow_schedule(out, t, stages, err);
    SS_PUSH(plan->pool, out->memory, mean_memory(t, &all));
    SS_PUSH(plan->pool, out->memory, (ss_least_memory){0, filled_pipeline_bytes(t)});
    return SS_OK;
}

static int schedule_s(double *out_s, const ss_bounds *bounds, const ss_plan *plan, ss_axis group,
                      ss_error *err)
{
    ss_least gather = {0}, reduction = {0};
    if (bounds->first_gathers > 0)
        SS_TRY(ss_least_transfer(
            &gather, plan, (ss_transfer){SS_ALL_GATHER, .bytes = bounds->layer.gathered_bytes},
            group, err));
    if (bounds->makespan.reductions > 0)
        SS_TRY(ss_least_transfer(
            &reduction, plan,
            (ss_transfer){SS_REDUCE_SCATTER, .bytes = bounds->layer.gradient_bytes}, group, err));
    *out_s = bounds->first_gathers * gather.time_s + bounds->makespan.time_s +
             bounds->makespan.reductions * reduction.time_s;
    /* A lone shard is cast as soon as it is asked for, which may fall into a bubble. */
    *out_s -= group.count == 1 ? bounds->unpack_s : 0;
    return SS_OK;
}

int ss_bounds_time_s(double *out_s, const ss_bounds *bounds, const ss_plan *plan, int64_t shards,
                     ss_error *err)
{
    ss_axis group = {bounds->one_shard.stride,
                     bounds->one_shard.count *
                         (bounds->given_shards > 0 ? bounds->given_shards : shards)};
    ss_axis replicas = {group.stride * group.count, bounds->data_ranks / group.count};
    double stream_s[2] = {0}, taken_s = 0, share[2] = {0};
    for (const ss_least_message *m = bounds->messages.items;
         m < bounds->messages.items + bounds->messages.count; m++) {
        bool sums = m->op == SS_ALL_REDUCE;
        ss_least least;
        SS_TRY(ss_least_transfer(
            &least, plan,
            (ss_transfer){m->op, .bytes = m->bytes / (sums ? (double)group.count : 1)},
            sums ? replicas : group, err));
        stream_s[sums] += m->times * least.time_s;
        share[sums] = fmax(share[sums], least.share);
        taken_s += m->times * least.time_s * least.share;
    }
    taken_s -= bounds->idle_s + (share[0] + share[1]) * bounds->in_transfers_s;
    *out_s = fmax(fmax(stream_s[0], stream_s[1]),
                  fmax(bounds->host_s, bounds->busy_s + fmax(taken_s, 0)));
    double chain_s;
    SS_TRY(schedule_s(&chain_s, bounds, plan, group, err));
    *out_s = fmax(*out_s, chain_s);
    return SS_OK;
}

bool ss_bounds_allow(const ss_bounds *bounds, int64_t shards)
{
    if (bounds->given_shards == 0 && shards > 1 &&
        (shards == bounds->one_means || !bounds->takes_shards))
        return false;
    shards = bounds->given_shards > 0 ? bounds->given_shards : shards;
    double pieces = (double)(shards == 1 ? bounds->one_means : shards);
    for (const ss_least_memory *least = bounds->memory.items; least <= SS_LAST(bounds->memory);
         least++)
        if (least->sharded_bytes / pieces + least->whole_bytes > bounds->room_bytes)
            return false;
    return true;
}
