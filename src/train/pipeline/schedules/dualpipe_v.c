/*
 * DualPipeV: the stages lie in a V, and in the steady state each forward is paired with a backward
 * of the rank's other chunk. Backward is split only while the pipeline fills and drains.
 */
#include "train/pipeline/schedule.h"

#include <inttypes.h>

static void fill(ss_lister *l, int64_t earlier, int64_t later)
{
    ss_list_times(l, 2 * later, SS_ACTION_FORWARD, SS_OUTWARD);
    for (int64_t i = 0; i <= earlier; i++) {
        ss_list(l, SS_ACTION_FORWARD, SS_OUTWARD);
        ss_list(l, SS_ACTION_FORWARD, SS_RETURNING);
    }
    for (int64_t i = 0; i < later; i++) {
        ss_list_split(l, SS_RETURNING);
        ss_list(l, SS_ACTION_FORWARD, SS_RETURNING);
    }
}

static void drain(ss_lister *l, int64_t earlier, int64_t later)
{
    for (int64_t i = 0; i < later; i++) {
        ss_list(l, SS_ACTION_BACKWARD, SS_RETURNING);
        ss_list_pair(l, SS_RETURNING, SS_OUTWARD);
    }
    for (int64_t i = 0; i < 2 * (earlier + 1); i++) {
        int64_t chunk = i % 2 == 0 ? SS_RETURNING : SS_OUTWARD;
        if (i <= earlier)
            ss_list(l, SS_ACTION_BACKWARD, chunk);
        else
            ss_list_deferring(l, chunk);
    }
    for (int64_t i = 0; i < later; i++) {
        ss_list_oldest_deferred(l);
        ss_list_deferring(l, SS_OUTWARD);
    }
    ss_list_all_deferred(l);
}

static void list(ss_lister *l)
{
    int64_t earlier = l->rank, later = l->size.ranks - 1 - earlier;
    fill(l, earlier, later);
    int64_t first_pair = l->actions.count;
    for (int64_t i = 0; i <= l->size.micro_batches - 2 * l->size.ranks + earlier; i++) {
        ss_list_pair(l, SS_OUTWARD, SS_RETURNING);
        ss_list_pair(l, SS_RETURNING, SS_OUTWARD);
    }
    l->actions.items[first_pair].starts_pair = later > 0;
    drain(l, earlier, later);
}

static int check(ss_pipeline_size size, ss_error *err)
{
    if (size.micro_batches >= 2 * size.ranks)
        return SS_OK;
    return ss_invalid(err,
                      "train.grad_accum is %" PRId64
                      "; expected a micro-batch for each of the %" PRId64 " stages, or more",
                      size.micro_batches, 2 * size.ranks);
}

const ss_schedule ss_schedule_dualpipe_v = {.list = list,
                                            .check = check,
                                            .chunks = 2,
                                            .is_v_shaped = true,
                                            .splits_backward = true,
                                            .has_pairs = true};
