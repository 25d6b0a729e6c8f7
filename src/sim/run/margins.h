/*
 * How close a simulation came to going another way.
 *
 * Whatever happens to a rank or a link happens in some order, with some time in between: a send
 * ends 3 ms before a kernel does. Such a time is a "margin". While none falls to zero, every
 * event's time is a linear function of earlier ones. recurrence.h uses that to skip through drift.
 */
#ifndef SS_SIM_RUN_MARGINS_H
#define SS_SIM_RUN_MARGINS_H

#include "base/pool.h"

typedef struct {
    ss_pool *pool; /* NULL while nothing is noted */
    ss_reals times_s;
    uint64_t order; /* a hash of what they lay between */
    double last_s;
} ss_margins;

static inline void ss_note_margin(ss_margins *margins, double time_s, uint64_t what)
{
    if (margins->pool == NULL)
        return;
    SS_PUSH(margins->pool, margins->times_s, time_s);
    margins->order = margins->order * 1000003 + what;
}

/* Notes the time since the last such call. */
static inline void ss_note_moment(ss_margins *margins, double now_s, uint64_t what)
{
    ss_note_margin(margins, now_s - margins->last_s, what);
    margins->last_s = now_s;
}

#endif
