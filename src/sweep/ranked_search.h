/* A search under --by or --per: each point of the study is searched, and the finds are ranked. */
#ifndef SS_SWEEP_RANKED_SEARCH_H
#define SS_SWEEP_RANKED_SEARCH_H

#include "sweep/search.h"

/* As ss_search, but gives the `top` best rows of each group, by the header's ranking. */
int ss_ranked_search(ss_search_state *state, const ss_sweep *sweep, int64_t top, ss_error *err);

#endif
