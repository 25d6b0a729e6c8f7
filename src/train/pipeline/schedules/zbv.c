/*
 * PyTorch's ZBVZeroBubble: backward is split, and the stages lie in a V. It is laid out for at
 * least 2 x ranks - 1 micro-batches, and those that do not exist are left out.
 */
#include "base/checked.h"
#include "train/pipeline/schedule.h"

static void forward_and_back(ss_lister *l, int64_t chunk)
{
    ss_list(l, SS_ACTION_FORWARD, chunk);
    ss_list_split(l, chunk);
}

static void list(ss_lister *l)
{
    int64_t ranks = l->size.ranks, earlier = l->rank, later = ranks - 1 - earlier;
    int64_t laid_out = ss_max(l->size.micro_batches, 2 * ranks - 1);
    ss_list_times(l, 2 * later + 1, SS_ACTION_FORWARD, SS_OUTWARD);
    for (int64_t i = 0; i < earlier; i++) {
        ss_list(l, SS_ACTION_FORWARD, SS_RETURNING);
        ss_list(l, SS_ACTION_FORWARD, SS_OUTWARD);
    }
    for (int64_t i = 0; i <= later; i++)
        forward_and_back(l, SS_RETURNING);

    /* The outward forwards run out `later` turns before the end. */
    for (int64_t i = 0; i < laid_out - ranks; i++) {
        forward_and_back(l, SS_OUTWARD);
        forward_and_back(l, SS_RETURNING);
    }

    for (int64_t i = 0; i < earlier; i++) {
        ss_list(l, SS_ACTION_INPUT_GRAD, SS_OUTWARD);
        ss_list(l, SS_ACTION_INPUT_GRAD, SS_RETURNING);
    }
    for (int64_t i = 0; i <= later; i++)
        ss_list_split(l, SS_OUTWARD);
    ss_list_times(l, earlier, SS_ACTION_WEIGHT_GRAD, SS_RETURNING);
    ss_list_times(l, earlier, SS_ACTION_WEIGHT_GRAD, SS_OUTWARD);
}

const ss_schedule ss_schedule_zbv = {
    .list = list, .chunks = 2, .is_v_shaped = true, .splits_backward = true};
