/* The values that search axes commonly take. */
#ifndef SS_WORKLOAD_SEARCH_AXES_H
#define SS_WORKLOAD_SEARCH_AXES_H

#include "workload/kind.h"

ss_integers ss_divisors_of(ss_pool *pool, int64_t number);

/* For an axis that takes ranks. */
ss_integers ss_divisors_of_ranks(ss_pool *pool, const ss_search_place *place);

/* For train.micro_batch, where every data-parallel rank has samples of its own. */
ss_integers ss_micro_batches(ss_pool *pool, const ss_search_place *place);

/* For train.recompute: none, and in training full. */
ss_integers ss_none_or_full(ss_pool *pool, const ss_search_place *place);

#endif
