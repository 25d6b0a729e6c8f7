#include "sim/run/state.h"

#include <math.h>

double ss_taken_share(const ss_rank_state *rank)
{
    return fmin(0.9, rank->taken_share);
}

void ss_count_time(ss_rank_state *rank)
{
    double now_s = ss_now_s(), elapsed_s = now_s - rank->counted_until_s;
    ss_time_spent *spent = &rank->result->spent;
    rank->counted_until_s = now_s;
    bool only_launches = rank->computing + rank->transferring == 0 && rank->launching > 0;
    if (rank->computing > 0 || only_launches)
        spent->compute_s += elapsed_s;
    else if (rank->transferring > 0)
        spent->exposed_s += elapsed_s;
    if (only_launches || rank->actors[SS_COMPUTE_STREAM]->doing == SS_UNISSUED)
        spent->host_s += elapsed_s;
    if (rank->transferring > 0)
        spent->comm_s += elapsed_s;
    spent->taken_s += ss_taken_share(rank) * elapsed_s;
}
