/*
 * PyTorch's InterleavedZeroBubble: 1F1B with backward split. Rank r keeps its weight gradients r
 * backwards behind, so input gradients travel first, and the weights' fill the bubble at the end.
 */
#include "base/checked.h"
#include "train/pipeline/schedule.h"
#include "train/pipeline/schedules/rounds.h"

static void list(ss_lister *l)
{
    ss_pipeline_size size = l->size;
    int64_t total = size.micro_batches * size.chunks, round = ss_round_size(size);
    int64_t warm_up = ss_min(total, (size.chunks - 1) * round + size.ranks - 1 - l->rank);
    for (int64_t i = 0; i < total + warm_up; i++) {
        if (i < total)
            ss_list(l, SS_ACTION_FORWARD, ss_forward_chunk(size, round, i));
        if (i >= warm_up)
            ss_list_deferring(l, ss_backward_chunk(size, round, i - warm_up));
        if (i >= warm_up + l->rank)
            ss_list_oldest_deferred(l);
    }
    ss_list_all_deferred(l);
}

const ss_schedule ss_schedule_zero_bubble = {
    .list = list, .check = ss_check_pytorch_rounds, .splits_backward = true};
