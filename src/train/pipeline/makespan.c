#include "train/pipeline/makespan.h"

typedef struct {
    const ss_pipeline *pipeline;
    const ss_action_times *times_s;
    ss_link_times links;
    bool *is_packed; /* per stage */
    ss_chain
        *ends[2]; /* of the forwards and the backwards, by stage and micro-batch; 0 until known */
} replay;

typedef struct {
    const ss_action *next, *end;
    ss_chain now;
} runner;

static void tend(const replay *r, ss_chain *now, const ss_action *action)
{
    const ss_action_times *times_s = &r->times_s[action->stage];
    r->is_packed[action->stage] |= action->kind == SS_ACTION_UNSHARD;
    if (action->kind == SS_ACTION_REDUCE_GRAD) {
        now->time_s += times_s->pack_s + times_s->reductions * r->links.reduction_s;
        now->reductions += times_s->reductions;
    }
}

/* Returns false if its input is not known yet. */
static bool run_pass(const replay *r, ss_chain *now, const ss_action *action)
{
    const ss_pipeline *pipeline = r->pipeline;
    bool is_backward = action->kind != SS_ACTION_FORWARD,
         travels = action->kind != SS_ACTION_WEIGHT_GRAD;
    int64_t stage = action->stage, from = stage + (is_backward ? 1 : -1);
    ss_chain *ends = r->ends[is_backward] + action->micro_batch * pipeline->stages;
    if (travels && from >= 0 && from < pipeline->stages) {
        ss_chain input = ends[from];
        if (input.time_s == 0)
            return false;
        input.time_s += pipeline->rank_of[from] != pipeline->rank_of[stage] ? r->links.send_s : 0;
        *now = input.time_s > now->time_s ? input : *now;
    }
    const ss_action_times *times_s = &r->times_s[stage];
    now->time_s += times_s->of[action->kind];
    if (r->is_packed[stage] && times_s->of[action->kind] > 0) {
        now->time_s += times_s->unpack_s;
        r->is_packed[stage] = false;
    }
    if (travels)
        ends[stage] = *now;
    return true;
}

/* Returns whether the rank got any further. */
static bool advance(const replay *r, runner *rank)
{
    const ss_action *first = rank->next;
    for (; rank->next < rank->end; rank->next++)
        if ((int)rank->next->kind >= SS_PASS_KINDS)
            tend(r, &rank->now, rank->next);
        else if (!run_pass(r, &rank->now, rank->next))
            break;
    return rank->next > first;
}

/* Times start at 1, to tell them from unknown ones. */
ss_chain ss_makespan(const ss_pipeline *pipeline, const ss_actions *lists,
                     const ss_action_times *times_s, ss_link_times links)
{
    ss_pool *scratch = ss_pool_new();
    int64_t ranks = pipeline->size.ranks, passes = pipeline->stages * pipeline->size.micro_batches;
    replay r = {pipeline,
                times_s,
                links,
                SS_NEW(scratch, bool, pipeline->stages),
                {SS_NEW(scratch, ss_chain, passes), SS_NEW(scratch, ss_chain, passes)}};
    runner *runners = SS_NEW(scratch, runner, ranks);
    for (int64_t rank = 0; rank < ranks; rank++)
        runners[rank] = (runner){lists[rank].items, lists[rank].items + lists[rank].count, {1, 0}};
    for (bool moves = true; moves;) {
        moves = false;
        for (int64_t turn = 0; turn < 2 * ranks; turn++) /* there and back */
            moves |= advance(&r, &runners[turn < ranks ? turn : 2 * ranks - 1 - turn]);
    }
    ss_chain longest = runners->now;
    for (int64_t rank = 1; rank < ranks; rank++)
        longest = runners[rank].now.time_s > longest.time_s ? runners[rank].now : longest;
    ss_pool_free(scratch);
    return (ss_chain){longest.time_s - 1 - longest.reductions * links.reduction_s,
                      longest.reductions};
}
