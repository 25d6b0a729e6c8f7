/*
 * One forward, one backward. A rank first runs enough forwards to fill the pipeline behind it, then
 * alternates, then finishes its backwards. With several chunks it is interleaved: micro-batches go
 * through all the chunks in rounds of `ranks`, and the first round takes the remainder as well.
 */
#include "base/checked.h"
#include "train/pipeline/schedule.h"

static int64_t round_size(ss_pipeline_size size)
{
    return size.chunks > 1 ? size.ranks : 1;
}

static int64_t first_round_size(ss_pipeline_size size)
{
    return ss_min(size.micro_batches, round_size(size) + size.micro_batches % round_size(size));
}

/* The rank's forward or backward with this number, from 0. */
static ss_action action_at(ss_pipeline_size size, int64_t rank, ss_action_kind kind, int64_t number)
{
    int64_t length = first_round_size(size), start = 0;
    if (number >= length * size.chunks) {
        number -= length * size.chunks;
        start = length + number / (round_size(size) * size.chunks) * round_size(size);
        length = round_size(size);
        number %= length * size.chunks;
    }
    int64_t chunk = kind == SS_ACTION_FORWARD ? number / length : size.chunks - 1 - number / length;
    return (ss_action){kind, chunk * size.ranks + rank, start + number % length};
}

static void list(ss_actions *out, ss_pool *pool, ss_pipeline_size size, int64_t rank)
{
    int64_t total = size.micro_batches * size.chunks, later_ranks = size.ranks - 1 - rank;
    int64_t warm_up =
        ss_min(total, size.chunks > 1 ? 2 * later_ranks + (size.chunks - 1) * first_round_size(size)
                                      : later_ranks);
    for (int64_t i = 0; i < total + warm_up; i++) {
        if (i < total)
            SS_PUSH(pool, *out, action_at(size, rank, SS_ACTION_FORWARD, i));
        if (i >= warm_up)
            SS_PUSH(pool, *out, action_at(size, rank, SS_ACTION_BACKWARD, i - warm_up));
    }
}

const ss_schedule ss_schedule_1f1b = {.list = list};
