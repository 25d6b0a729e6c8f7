#include "sim/simgrid/clock.h"

#include "base/child.h"

#include <math.h>
#include <simgrid/actor.h>
#include <simgrid/engine.h>
#include <simgrid/semaphore.h>

#define FIRST_TICK 0x1p52
#define LAST_TICK 0x1p53

/* What an actor blocks for: a sleep until `tick`, or else a flow. */
typedef struct errand {
    ss_alarm alarms; /* the head of a circular list */
    double tick, bytes;
    int64_t route; /* -1 for a sleep */
    struct errand *next, *next_in_bucket;
} errand;

typedef struct runner {
    struct ss_errands *all;
    errand *errand; /* NULL tells it to end */
    sg_sem_t wake_up;
    struct runner *next_idle;
} runner;

typedef struct ss_errands {
    ss_clock clock;
    ss_pool *pool;
    ss_flows *flows;
    double origin, tick, ticks_per_s; /* SimGrid's clock at time 0, and now */
    ss_alarm due, due_last;           /* heads of lists */
    errand **sleeps;                  /* a hash table, by tick */
    uint64_t sleep_mask;
    errand *untaken, *spare;
    int64_t open; /* errands that have not ended */
    runner *idle;
} errands;

static void make_empty(ss_alarm *head)
{
    head->next = head->previous = head;
}

static void append(ss_alarm *head, ss_alarm *alarm, double time_s)
{
    ss_alarm_cancel(alarm);
    alarm->time_s = time_s;
    alarm->next = head;
    alarm->previous = head->previous;
    head->previous = head->previous->next = alarm;
}

ss_clock *ss_clock_new(ss_pool *pool, ss_flows *flows, int64_t alarms)
{
    int64_t buckets = 16;
    while (buckets < alarms)
        buckets *= 2;
    /* Even, since a sum that lies halfway between two doubles goes to the even one. */
    double origin = fmax(FIRST_TICK, 2 * floor(simgrid_get_clock() / 2) + 2);
    errands *all = SS_NEW(pool, errands, 1);
    *all = (errands){.clock = {0, flows->tick_s, all},
                     .pool = pool,
                     .flows = flows,
                     .origin = origin,
                     .tick = origin,
                     .ticks_per_s = 1 / flows->tick_s,
                     .sleeps = SS_NEW(pool, errand *, buckets),
                     .sleep_mask = (uint64_t)buckets - 1};
    make_empty(&all->due);
    make_empty(&all->due_last);
    return &all->clock;
}

static errand *add_errand(errands *all, int64_t route)
{
    errand *added = all->spare != NULL ? all->spare : SS_NEW(all->pool, errand, 1);
    all->spare = added->next;
    added->route = route;
    added->next = all->untaken;
    all->untaken = added;
    all->open++;
    make_empty(&added->alarms);
    return added;
}

/* Where the table has the sleep until this tick, or would have it. */
static errand **place_of(const errands *all, double tick)
{
    errand **place = &all->sleeps[ss_hash_real(0, tick) & all->sleep_mask];
    while (*place != NULL && (*place)->tick != tick)
        place = &(*place)->next_in_bucket;
    return place;
}

static errand *sleep_until(errands *all, double tick)
{
    errand **place = place_of(all, tick);
    if (*place == NULL) {
        *place = add_errand(all, -1);
        (*place)->tick = tick;
        (*place)->next_in_bucket = NULL;
    }
    return *place;
}

void ss_alarm_at(ss_clock *clock, ss_alarm *alarm, double time_s)
{
    errands *all = clock->errands;
    double tick = all->origin + time_s * all->ticks_per_s;
    append(tick <= all->tick ? &all->due : &sleep_until(all, tick)->alarms, alarm, time_s);
}

void ss_alarm_now(ss_clock *clock, ss_alarm *alarm)
{
    append(&clock->errands->due, alarm, clock->now_s);
}

void ss_alarm_last(ss_clock *clock, ss_alarm *alarm)
{
    append(&clock->errands->due_last, alarm, clock->now_s);
}

void ss_alarm_on_arrival(ss_clock *clock, ss_alarm *alarm, int64_t route, double bytes)
{
    errand *flow = add_errand(clock->errands, route);
    flow->bytes = bytes;
    append(&flow->alarms, alarm, INFINITY);
}

static void ring_due(errands *all)
{
    for (;;) {
        ss_alarm *alarm = all->due.next != &all->due ? all->due.next : all->due_last.next;
        if (alarm == &all->due_last)
            return;
        ss_alarm_cancel(alarm);
        if (alarm->time_s > all->clock.now_s)
            all->clock.now_s = alarm->time_s;
        alarm->ring(alarm->data);
    }
}

static void retire(errands *all, errand *e)
{
    if (e->route < 0)
        *place_of(all, e->tick) = e->next_in_bucket;
    e->next = all->spare;
    all->spare = e;
    all->open--;
}

/* Blocks until the errand is done, and makes its alarms due. */
static void run_errand(errands *all, errand *e)
{
    if (e->route < 0) {
        sg_actor_sleep_for(e->tick - simgrid_get_clock());
    } else {
        ss_flow_run(all->flows, e->route, e->bytes);
        e->alarms.next->time_s = (simgrid_get_clock() - all->origin) * all->clock.tick_s;
    }
    all->tick = simgrid_get_clock();
    while (e->alarms.next != &e->alarms)
        append(&all->due, e->alarms.next, e->alarms.next->time_s);
    retire(all, e);
}

/* A sleep whose alarms have all been set anew is dropped. */
static errand *take(errands *all)
{
    for (errand *taken; (taken = all->untaken) != NULL; retire(all, taken)) {
        all->untaken = taken->next;
        if (taken->alarms.next != &taken->alarms)
            return taken;
    }
    return NULL;
}

static void serve(int argc, char **argv);

/* Other actors may run during this, as during any call that changes SimGrid's state. */
static void hand_over(errands *all, errand *e)
{
    runner *other = all->idle;
    if (other != NULL) {
        all->idle = other->next_idle;
        other->errand = e;
        sg_sem_release(other->wake_up);
        return;
    }
    other = SS_NEW(all->pool, runner, 1);
    *other = (runner){.all = all, .errand = e, .wake_up = sg_sem_init(0)};
    sg_actor_t actor = sg_actor_init("runner", ss_home_host());
    sg_actor_set_data(actor, other);
    sg_actor_start(actor, serve, 0, NULL);
}

/* A runner keeps one new errand for itself, so that a chain of alarms wakes no other actor. */
static void serve(int argc, char **argv)
{
    (void)argc, (void)argv;
    runner *self = sg_actor_self_get_data();
    errands *all = self->all;
    while (self->errand != NULL) {
        run_errand(all, self->errand);
        ring_due(all);
        self->errand = take(all);
        for (errand *more; (more = take(all)) != NULL;)
            hand_over(all, more);
        if (self->errand == NULL && all->open > 0) {
            self->next_idle = all->idle;
            all->idle = self;
            sg_sem_acquire(self->wake_up);
        }
    }
    if (all->idle != NULL)
        hand_over(all, NULL);
    sg_sem_destroy(self->wake_up);
}

void ss_clock_run(ss_clock *clock)
{
    errands *all = clock->errands;
    errand *later = all->untaken;
    all->untaken = NULL;
    errand *first = sleep_until(all, all->origin);
    all->untaken = later; /* these begin once SimGrid's clock is at the origin */
    hand_over(all, first);
    simgrid_run();
    /* Beyond the last tick, times were rounded in a way that only an unused engine repeats. */
    if (simgrid_get_clock() >= LAST_TICK && !all->flows->has_own_engine)
        ss_child_start_over();
}
