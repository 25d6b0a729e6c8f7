#include "sim/run/recurrence.h"

#include "base/checked.h"
#include "sim/run/snapshot.h"
#include "sim/run/stretch.h"

#include <math.h>

enum { LONGEST_PERIOD = 256, LEAST_ITERATIONS = 4 };

/* Of a period; the error of the result is about as large. */
#define TOLERANCE 2e-9

/* Of an iteration. At the very start, events that are simultaneous but for rounding are under way.
 */
#define OBSERVER_DELAY 1e-4

typedef struct {
    ss_run_state *run;
    ss_pool *pool;
    ss_alarm look;
    double last_start_s;
    int64_t awaited; /* the iteration whose start is observed next */
    int64_t taken;
    ss_snapshot snapshots[LONGEST_PERIOD];
    /* Those of the ranks and the links, and what each had in the iteration before. */
    SS_VECTOR(ss_margins *) margins;
    ss_margins *earlier;
} recurrence;

static ss_snapshot *snapshot_at(recurrence *r, int64_t back)
{
    return &r->snapshots[(r->taken - 1 - back) % LONGEST_PERIOD];
}

static double tolerance_s(const recurrence *r, const ss_snapshot *now, const ss_snapshot *then)
{
    return fmax(TOLERANCE * (now->time_s - then->time_s), 4 * r->run->clock->tick_s);
}

/* A host that held nothing up may have got further ahead. */
static bool is_repeat(const recurrence *r, const ss_snapshot *now, const ss_snapshot *then)
{
    if (now->positions != then->positions || now->iteration == then->iteration)
        return false;
    double most_s = tolerance_s(r, now, then);
    for (int64_t i = 0; i < now->ages_s.count; i++) {
        double change_s = now->ages_s.items[i] - then->ages_s.items[i];
        bool is_free_host =
            i < now->host_waits.count && now->host_waits.items[i] == then->host_waits.items[i];
        if (change_s > most_s || (change_s < -most_s && !is_free_host))
            return false;
    }
    return true;
}

/* Each period adds as much as the last, and to the totals also as much more as that did. */
static void skip(recurrence *r, int64_t periods, const ss_snapshot *then, const ss_snapshot *before)
{
    ss_snapshot *now = snapshot_at(r, 0);
    double times = (double)periods, least_s = tolerance_s(r, now, then);
    for (int64_t i = 0; i < now->ages_s.count; i++) {
        double change_s = now->ages_s.items[i] - then->ages_s.items[i];
        now->ages_s.items[i] += before != NULL || fabs(change_s) > least_s ? times * change_s : 0;
    }
    for (int64_t i = 0; i < now->totals_s.count; i++) {
        double added_s = now->totals_s.items[i] - then->totals_s.items[i];
        double more_s =
            before == NULL ? 0 : added_s - (then->totals_s.items[i] - before->totals_s.items[i]);
        now->totals_s.items[i] += times * (added_s + (times + 1) / 2 * more_s);
    }
    now->iteration += periods * (now->iteration - then->iteration);
    now->time_s += times * (now->time_s - then->time_s);
    ss_restore_snapshot(r->run, now);
    r->taken = 0;
}

static bool drifts_evenly(const recurrence *r, const ss_snapshot *now, const ss_snapshot *then,
                          const ss_snapshot *before)
{
    if (now->positions != then->positions || then->positions != before->positions ||
        now->iteration - before->iteration != 2)
        return false;
    double most_s = 4 * r->run->clock->tick_s;
    for (int64_t i = 0; i < now->ages_s.count; i++) {
        double change_s = now->ages_s.items[i] - then->ages_s.items[i];
        double expected_s =
            i < now->first_fixed ? then->ages_s.items[i] - before->ages_s.items[i] : 0;
        if (fabs(change_s - expected_s) > most_s)
            return false;
    }
    return fabs(now->time_s - 2 * then->time_s + before->time_s) <= most_s;
}

/* How many more iterations keep every margin on its side of zero. */
static int64_t iterations_alike(const recurrence *r, int64_t most)
{
    double alike = (double)most, least_s = 4 * r->run->clock->tick_s;
    for (int64_t which = 0; which < r->margins.count; which++) {
        const ss_margins *now = r->margins.items[which], *then = &r->earlier[which];
        if (now->order != then->order || now->times_s.count != then->times_s.count)
            return 0;
        for (int64_t i = 0; i < now->times_s.count; i++) {
            double margin_s = now->times_s.items[i], change_s = margin_s - then->times_s.items[i];
            if (fabs(change_s) <= least_s)
                continue;
            if (margin_s * then->times_s.items[i] < 0 || fabs(margin_s) <= least_s)
                return 0;
            if (margin_s * change_s < 0)
                alike = fmin(alike, (fabs(margin_s) - least_s) / fabs(change_s));
        }
    }
    return (int64_t)alike;
}

/* What is under way must not end in the iterations that are skipped, unless it did in the last. */
static void close_margins(const recurrence *r)
{
    const ss_run_state *run = r->run;
    double now_s = run->clock->now_s;
    for (int64_t class = 0; class < run->result->folded.ranks.count; class ++) {
        ss_rank_state *rank = &run->ranks[class];
        for (int i = 1; i < rank->stream_count; i++)
            if (rank->streams[i].ending != NULL && isfinite(rank->streams[i].ending->time_s))
                ss_note_margin(&rank->margins, rank->streams[i].ending->time_s - now_s, 0);
    }
    for (int64_t which = 0; which < r->margins.count; which++)
        ss_note_moment(r->margins.items[which], now_s, 0);
}

static void open_margins(const recurrence *r, bool are_wanted)
{
    for (int64_t which = 0; which < r->margins.count; which++) {
        ss_margins *now = r->margins.items[which], older = r->earlier[which];
        r->earlier[which] = *now;
        older.times_s.count = 0;
        *now = (ss_margins){are_wanted ? r->pool : NULL, older.times_s, 0, r->run->clock->now_s};
    }
}

/* Returns whether more may be gained by looking again. */
static bool try_to_skip(recurrence *r, int64_t room)
{
    r->taken++;
    ss_snapshot *now = snapshot_at(r, 0);
    ss_take_snapshot(now, r->pool, r->run);
    for (int64_t back = 1; back < ss_min(r->taken, LONGEST_PERIOD); back++) {
        const ss_snapshot *then = snapshot_at(r, back);
        if (is_repeat(r, now, then)) {
            skip(r, room / (now->iteration - then->iteration), then, NULL);
            return false;
        }
    }
    if (r->taken >= 3 && drifts_evenly(r, now, snapshot_at(r, 1), snapshot_at(r, 2))) {
        int64_t alike = iterations_alike(r, room);
        if (alike > 2) /* it then takes two iterations to see the drift again */
            skip(r, alike, snapshot_at(r, 1), snapshot_at(r, 2));
    }
    return true;
}

static void await_iteration(recurrence *r, int64_t iteration)
{
    ss_run_state *run = r->run;
    r->awaited = iteration;
    ss_rank_state *first = run->ranks;
    if (iteration >= first->steps->last_iteration)
        return;
    run->observed_count = first->steps->before_loop.issued[SS_COMPUTE_STREAM] +
                          iteration * first->steps->per_iteration.issued[SS_COMPUTE_STREAM];
    first->awaited_count = ss_min(first->awaited_count, run->observed_count);
    ss_stir(first->streams);
}

static void look(void *data)
{
    recurrence *r = data;
    ss_run_state *run = r->run;
    for (int64_t class = 0; class < run->result->folded.ranks.count; class ++)
        ss_catch_up(&run->ranks[class]);
    close_margins(r);
    int64_t room = ss_room_in_loops(run);
    bool goes_on = room < 0 || try_to_skip(r, room);
    open_margins(r, goes_on && room > LEAST_ITERATIONS);
    if (goes_on)
        await_iteration(r, ss_max(r->awaited, run->ranks->streams->progress.at.iteration) + 1);
}

static void begin_iteration(void *data)
{
    recurrence *r = data;
    ss_clock *clock = r->run->clock;
    double delay_s = fmax(OBSERVER_DELAY * (clock->now_s - r->last_start_s), 16 * clock->tick_s);
    r->last_start_s = clock->now_s;
    ss_alarm_at(clock, &r->look, clock->now_s + delay_s);
}

void ss_watch_for_repeats(ss_run_state *run, ss_pool *pool)
{
    int64_t classes = run->result->folded.ranks.count;
    for (int64_t class = 0; class < classes; class ++)
        if (run->ranks[class].steps->last_iteration + 1 < LEAST_ITERATIONS ||
            run->ranks[class].steps->per_iteration.issued[SS_COMPUTE_STREAM] == 0)
            return;
    recurrence *r = SS_NEW(pool, recurrence, 1);
    r->run = run;
    r->pool = pool;
    r->look = (ss_alarm){.ring = look, .data = r};
    for (int64_t class = 0; class < classes; class ++)
        SS_PUSH(pool, r->margins, &run->ranks[class].margins);
    for (int64_t link = 0; link < run->contention->network->link_bytes_per_s.count; link++)
        SS_PUSH(pool, r->margins, &run->contention->links[link].margins);
    r->earlier = SS_NEW(pool, ss_margins, r->margins.count);
    run->observer = (ss_alarm){.ring = begin_iteration, .data = r};
    await_iteration(r, 0);
}
