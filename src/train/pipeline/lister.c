#include "train/pipeline/lister.h"

ss_lister ss_lister_new(ss_pool *pool, ss_pipeline_size size, int64_t rank, const int64_t *stage_of)
{
    return (ss_lister){.pool = pool,
                       .size = size,
                       .rank = rank,
                       .stage_of = stage_of,
                       .done = SS_NEW(pool, ss_chunk_progress, size.chunks)};
}

void ss_list(ss_lister *l, ss_action_kind kind, int64_t chunk)
{
    ss_chunk_progress *done = &l->done[chunk];
    int64_t micro_batch = kind == SS_ACTION_FORWARD       ? done->forwards++
                          : kind == SS_ACTION_WEIGHT_GRAD ? done->weight_grads++
                                                          : done->input_grads++;
    done->weight_grads += kind == SS_ACTION_BACKWARD;
    if (micro_batch < l->size.micro_batches)
        SS_PUSH(l->pool, l->actions,
                (ss_action){.kind = kind, .stage = l->stage_of[chunk], .micro_batch = micro_batch});
}

void ss_list_times(ss_lister *l, int64_t times, ss_action_kind kind, int64_t chunk)
{
    for (int64_t i = 0; i < times; i++)
        ss_list(l, kind, chunk);
}

void ss_list_split(ss_lister *l, int64_t chunk)
{
    ss_list(l, SS_ACTION_INPUT_GRAD, chunk);
    ss_list(l, SS_ACTION_WEIGHT_GRAD, chunk);
}

void ss_list_pair(ss_lister *l, int64_t forward_chunk, int64_t backward_chunk)
{
    ss_list(l, SS_ACTION_FORWARD, forward_chunk);
    SS_LAST(l->actions)->starts_pair = true;
    ss_list(l, SS_ACTION_BACKWARD, backward_chunk);
}

void ss_list_deferring(ss_lister *l, int64_t chunk)
{
    ss_list(l, SS_ACTION_INPUT_GRAD, chunk);
    SS_PUSH(l->pool, l->deferred, chunk);
}

bool ss_list_oldest_deferred(ss_lister *l)
{
    if (l->next_deferred == l->deferred.count)
        return false;
    ss_list(l, SS_ACTION_WEIGHT_GRAD, l->deferred.items[l->next_deferred++]);
    return true;
}

void ss_list_all_deferred(ss_lister *l)
{
    while (ss_list_oldest_deferred(l))
        continue;
}
