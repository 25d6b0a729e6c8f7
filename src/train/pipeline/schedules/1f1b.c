/*
 * One forward, one backward. A rank first runs enough forwards to fill the pipeline behind it, then
 * alternates, then finishes its backwards. With several chunks it is interleaved, in rounds. To
 * pair each forward with the backward after it, Megatron runs one more forward at the start.
 */
#include "base/checked.h"
#include "train/pipeline/schedule.h"
#include "train/pipeline/schedules/rounds.h"

static void list(ss_lister *l)
{
    ss_pipeline_size size = l->size;
    int64_t total = size.micro_batches * size.chunks, round = ss_round_size(size);
    int64_t later = size.ranks - 1 - l->rank;
    int64_t filling = size.chunks > 1 ? 2 * later + (size.chunks - 1) * round : later;
    int64_t warm_up = ss_min(total, filling + size.wants_pairs);
    for (int64_t i = 0; i < total + warm_up; i++) {
        if (i < total) {
            ss_list(l, SS_ACTION_FORWARD, ss_forward_chunk(size, round, i));
            SS_LAST(l->actions)->starts_pair = size.wants_pairs && i >= warm_up;
        }
        if (i >= warm_up)
            ss_list(l, SS_ACTION_BACKWARD, ss_backward_chunk(size, round, i - warm_up));
    }
}

const ss_schedule ss_schedule_1f1b = {.list = list, .has_pairs = true, .has_plain_form = true};
