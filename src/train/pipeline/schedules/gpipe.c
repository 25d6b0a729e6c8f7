/* GPipe: all forwards, then all backwards. Every micro-batch's activations are held at once. */
#include "train/pipeline/schedule.h"

static void list(ss_lister *l)
{
    ss_list_times(l, l->size.micro_batches, SS_ACTION_FORWARD, 0);
    ss_list_times(l, l->size.micro_batches, SS_ACTION_BACKWARD, 0);
}

const ss_schedule ss_schedule_gpipe = {.list = list, .chunks = 1, .has_plain_form = true};
