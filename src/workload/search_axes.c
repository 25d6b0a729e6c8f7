#include "workload/search_axes.h"

ss_integers ss_divisors_of(ss_pool *pool, int64_t number)
{
    ss_integers divisors = {0};
    for (int64_t small = 1; small * small <= number; small++)
        if (number % small == 0)
            SS_PUSH(pool, divisors, small);
    for (int64_t i = divisors.count - 1; i >= 0; i--)
        if (divisors.items[i] * divisors.items[i] != number)
            SS_PUSH(pool, divisors, number / divisors.items[i]);
    return divisors;
}

ss_integers ss_divisors_of_ranks(ss_pool *pool, const ss_search_place *place)
{
    return ss_divisors_of(pool, place->ranks);
}

ss_integers ss_micro_batches(ss_pool *pool, const ss_search_place *place)
{
    bool divides = place->ranks > 0 && place->global_batch % place->ranks == 0;
    return ss_divisors_of(pool, divides ? place->global_batch / place->ranks : 0);
}

ss_integers ss_none_or_full(ss_pool *pool, const ss_search_place *place)
{
    ss_integers words = {0};
    SS_PUSH(pool, words, SS_REDO_NONE);
    if (!ss_flag(place->scenario, SS_KEY_FORWARD_ONLY))
        SS_PUSH(pool, words, SS_REDO_FULL);
    return words;
}
