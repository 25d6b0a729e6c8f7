#include "workload/transformer/axes.h"

#include "base/checked.h"
#include "workload/search_axes.h"

/* Up to a few chunks every number is tried. The most is what published runs go to. */
enum { FEW_CHUNKS = 4, MOST_CHUNKS = 12 };

static ss_integers expert_ranks(ss_pool *pool, const ss_search_place *place)
{
    return ss_divisors_of(
        pool, ss_gcd(place->gpus / place->stages, ss_int(place->scenario, SS_KEY_EXPERTS)));
}

/* A flash kernel keeps no scores, so redoing it alone saves nothing. */
static ss_integers recomputations(ss_pool *pool, const ss_search_place *place)
{
    ss_integers words = ss_none_or_full(pool, place);
    for (ss_redo redo = SS_REDO_ATTENTION; words.count > 1 && redo < SS_REDO_COUNT; redo++)
        if ((redo != SS_REDO_ATTENTION || !ss_flag(place->scenario, SS_KEY_FLASH_ATTENTION)) &&
            !ss_framework_lacks(place->scenario, SS_KEY_RECOMPUTE, (int)redo))
            SS_PUSH(pool, words, redo);
    return words;
}

/* Forwards alone go in the same order under any of them. */
static ss_integers schedules(ss_pool *pool, const ss_search_place *place)
{
    ss_integers words = {0};
    bool has_choice = place->stages > 1 && !ss_flag(place->scenario, SS_KEY_FORWARD_ONLY);
    SS_PUSH(pool, words, has_choice ? SS_1F1B : SS_AS_IN_SCENARIO);
    for (int word = SS_1F1B + 1; has_choice && word < SS_SCHEDULE_COUNT; word++)
        if (ss_schedule_objection(place->scenario, word) == NULL)
            SS_PUSH(pool, words, word);
    return words;
}

/* Beyond a few, only the fewest chunks that leave each at most so many layers. */
static ss_integers chunk_counts(ss_pool *pool, const ss_search_place *place)
{
    ss_integers counts = {0};
    if (place->stages == 1 || ss_schedule_at(place->schedule)->chunks > 0) {
        SS_PUSH(pool, counts, SS_AS_IN_SCENARIO);
        return counts;
    }
    int64_t slots = ss_int(place->scenario, SS_KEY_LAYERS) +
                    (ss_flag(place->scenario, SS_KEY_EMBEDDINGS_AS_LAYERS) ? 2 : 0);
    int64_t most = ss_clamp(slots / place->stages, 1, MOST_CHUNKS);
    for (int64_t chunks = 1; chunks <= most; chunks++)
        if (chunks <= FEW_CHUNKS || ss_ceil_div(slots, place->stages * chunks) <
                                        ss_ceil_div(slots, place->stages * (chunks - 1)))
            SS_PUSH(pool, counts, chunks);
    return counts;
}

const ss_search_axis ss_transformer_axes[] = {
    {.key = SS_KEY_TP, .values = ss_divisors_of_ranks, .takes_ranks = true},
    {.key = SS_KEY_PP, .values = ss_divisors_of_ranks, .takes_ranks = true},
    {.key = SS_KEY_CP, .values = ss_divisors_of_ranks, .takes_ranks = true},
    {.key = SS_KEY_EP, .values = expert_ranks, .needs_experts = true, .has_late_column = true},
    {.key = SS_KEY_MICRO_BATCH, .values = ss_micro_batches, .bounding = SS_BOUNDS_TIME},
    {.key = SS_KEY_RECOMPUTE, .values = recomputations, .is_word = true, .bounding = SS_BOUNDS_ALL},
    {.key = SS_KEY_SCHEDULE, .values = schedules, .is_word = true, .has_late_column = true},
    {.key = SS_KEY_VIRTUAL_STAGES,
     .values = chunk_counts,
     .bounding = SS_BOUNDS_ALL,
     .has_late_column = true},
    {0},
};
