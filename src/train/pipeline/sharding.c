#include "train/pipeline/sharding.h"

/* The next few stages to work, the nearest first. */
typedef struct {
    int32_t count, stages[SS_GATHERED_STAGES];
} outlook;

static bool has_stage(const outlook *o, int32_t stage)
{
    for (int i = 0; i < o->count; i++)
        if (o->stages[i] == stage)
            return true;
    return false;
}

/* One before each action, and an empty one after the last. */
static outlook *look_ahead(ss_pool *pool, const ss_actions *passes)
{
    outlook *all = SS_NEW(pool, outlook, passes->count + 1);
    for (int64_t i = passes->count - 1; i >= 0; i--) {
        outlook *now = &all[i];
        const outlook *next = now + 1;
        *now = (outlook){1, {(int32_t)passes->items[i].stage}};
        for (int j = 0; j < next->count && now->count < SS_GATHERED_STAGES; j++)
            if (next->stages[j] != now->stages[0])
                now->stages[now->count++] = next->stages[j];
    }
    return all;
}

/* Adds an action for each stage of `these` that `those` lacks. */
static void add_difference(ss_actions *out, ss_pool *pool, ss_action_kind kind,
                           const outlook *these, const outlook *those)
{
    for (int i = 0; i < these->count; i++)
        if (!has_stage(those, these->stages[i]))
            SS_PUSH(pool, *out, (ss_action){.kind = kind, .stage = these->stages[i]});
}

ss_actions ss_with_sharding(ss_pool *pool, const ss_pipeline *pipeline, const ss_actions *passes)
{

    const outlook *outlooks = ss_is_plain(pipeline) ? NULL : look_ahead(pool, passes);
    int64_t *backwards = SS_NEW(pool, int64_t, pipeline->size.chunks);
    const outlook *before = &(outlook){0};
    ss_actions all = {0};
    for (int64_t first = 0, end = 0; first < passes->count; first = end) {
        end = first + 1 + passes->items[first].starts_pair;
        if (outlooks != NULL)
            add_difference(&all, pool, SS_ACTION_UNSHARD, &outlooks[first], before);
        for (int64_t i = first; i < end; i++)
            SS_PUSH(pool, all, passes->items[i]);
        ss_action last = passes->items[end - 1];
        if (ss_makes_gradients(last.kind) &&
            ++backwards[pipeline->chunk_of[last.stage]] == pipeline->size.micro_batches)
            SS_PUSH(pool, all, (ss_action){.kind = SS_ACTION_REDUCE_GRAD, .stage = last.stage});
        if (outlooks != NULL) {
            add_difference(&all, pool, SS_ACTION_RESHARD, &outlooks[first], &outlooks[end]);
            before = &outlooks[first];
        }
    }
    return all;
}
