/*
 * Simulated time: alarms, which SimGrid's clock rings.
 *
 * An alarm calls a function at a given time, or when a flow has arrived. That function never
 * blocks; it sets more alarms. The blocking is left to actors, of which there are only as many as
 * there are sleeps and flows under way. Alarms for the same moment share one sleep: if 8 ranks each
 * end a kernel at 3 ms, one actor sleeps until then and rings all 8. Nothing here sorts times.
 *
 * One engine runs many simulations, and its clock cannot be set back. So that rounding does not
 * depend on what ran before, the clock counts ticks, starting at 2^52. From there to 2^53, doubles
 * are exactly the whole numbers. Ticks decide only the order: an alarm keeps its time unrounded.
 */
#ifndef SS_SIM_SIMGRID_CLOCK_H
#define SS_SIM_SIMGRID_CLOCK_H

#include "sim/simgrid/flows.h"

typedef struct ss_alarm {
    void (*ring)(void *data);
    void *data;
    double time_s;
    struct ss_alarm *next, *previous; /* among those of its moment; NULL unless it is set */
} ss_alarm;

typedef struct {
    double now_s;  /* starts at 0 */
    double tick_s; /* times that are closer count as one moment */
    struct ss_errands *errands;
} ss_clock;

/* `alarms` is about how many will be set at once. */
ss_clock *ss_clock_new(ss_pool *pool, ss_flows *flows, int64_t alarms);

/* Rings alarms until none is set. */
void ss_clock_run(ss_clock *clock);

/* These three replace what the alarm was set for. Alarms of one moment ring in the order set. */
void ss_alarm_at(ss_clock *clock, ss_alarm *alarm, double time_s);
void ss_alarm_now(ss_clock *clock, ss_alarm *alarm);

/* Now, but after those that the two above have set, or will set, for this moment. */
void ss_alarm_last(ss_clock *clock, ss_alarm *alarm);

/* Sends so many bytes along a route, and rings when they have arrived. It cannot be cancelled. */
void ss_alarm_on_arrival(ss_clock *clock, ss_alarm *alarm, int64_t route, double bytes);

static inline bool ss_alarm_is_set(const ss_alarm *alarm)
{
    return alarm->next != NULL;
}

static inline void ss_alarm_cancel(ss_alarm *alarm)
{
    if (!ss_alarm_is_set(alarm))
        return;
    alarm->next->previous = alarm->previous;
    alarm->previous->next = alarm->next;
    alarm->next = alarm->previous = NULL;
}

#endif
