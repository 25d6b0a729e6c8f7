/* Breadth first: each chunk in turn runs all its forwards. Backward is that list in reverse. */
#include "train/pipeline/schedule.h"

static void list(ss_lister *l)
{
    for (int64_t chunk = 0; chunk < l->size.chunks; chunk++)
        ss_list_times(l, l->size.micro_batches, SS_ACTION_FORWARD, chunk);
    for (int64_t i = l->actions.count - 1; i >= 0; i--) {
        ss_action backward = l->actions.items[i];
        backward.kind = SS_ACTION_BACKWARD;
        SS_PUSH(l->pool, l->actions, backward);
    }
}

const ss_schedule ss_schedule_looped_bfs = {.list = list};
