#include "sim/run/recurrence.h"

#include "base/checked.h"

#include <math.h>

enum { LONGEST_PERIOD = 256, LEAST_ITERATIONS = 4 };

/* Of a period; the error of the result is about as large. */
#define TOLERANCE 2e-9

/* Of an iteration. At the very start, events that are simultaneous but for rounding are under way.
 */
#define OBSERVER_DELAY 1e-4

typedef struct {
    int64_t iteration;
    double time_s;
    uint64_t positions; /* a hash of all that is discrete */
    double *ages_s;
    ss_time_spent *spent;
    double path_s[SS_ACTIVITY_COUNT];
} snapshot;

typedef struct ss_recurrence {
    ss_run_state *run;
    int64_t age_count, taken;
    double last_tick_s, delay_s;
    bool is_over;
    snapshot snapshots[LONGEST_PERIOD];
} recurrence;

recurrence *ss_recurrence_new(ss_run_state *run)
{
    const ss_folded *folded = &run->result->folded;
    for (int64_t class = 0; class < folded->ranks.count; class ++)
        if (folded->ranks.items[class].program->loop_count < LEAST_ITERATIONS)
            return NULL;
    recurrence *r = SS_NEW(run->plan->pool, recurrence, 1);
    r->run = run;
    r->age_count = 2 * run->actors.count + 2 * folded->groups.count + 2 * folded->ranks.count;
    return r;
}

static const ss_program *program_of(const ss_actor *actor)
{
    return actor->rank->class->program;
}

static bool works_in_loop(const ss_actor *actor)
{
    return program_of(actor)->per_iteration[actor->stream] > 0;
}

/* How many more iterations every stream can be moved on by; negative if one is outside its loop. */
static int64_t room_of(const ss_run_state *run)
{
    int64_t room = INT64_MAX;
    for (int64_t i = 0; i < run->actors.count; i++) {
        const ss_actor *actor = run->actors.items[i];
        const ss_program *program = program_of(actor);
        if (!works_in_loop(actor))
            continue;
        if (actor->cursor.index < program->loop_start || actor->cursor.index >= program->loop_end)
            return -1;
        /* The last iteration is simulated, since what follows the loop may wait for parts of it. */
        room = ss_min(room, program->loop_count - 2 - actor->cursor.iteration);
    }
    return room;
}

/* Returns when the oldest transfer under way began. */
static double note_streams(snapshot *now, const ss_run_state *run)
{
    double oldest_s = now->time_s;
    now->positions = 0;
    for (int64_t i = 0; i < run->actors.count; i++) {
        const ss_actor *actor = run->actors.items[i];
        int64_t lead = works_in_loop(actor) ? actor->cursor.iteration - now->iteration : 0;
        now->positions =
            ss_hash(now->positions, SS_HASH_OF(actor->cursor.index, lead, actor->doing));
        bool is_running = actor->doing == SS_COMPUTING || actor->doing == SS_IN_TRANSFER ||
                          actor->doing == SS_UNISSUED;
        now->ages_s[2 * i] = is_running ? now->time_s - actor->since_s : 0;
        now->ages_s[2 * i + 1] = actor->doing == SS_COMPUTING && actor->stream == SS_COMPUTE_STREAM
                                     ? actor->rank->result->spent.taken_s - actor->taken_at_start_s

                                     : 0;
        if (actor->doing == SS_IN_TRANSFER)
            oldest_s = fmin(oldest_s, actor->since_s);
    }
    return oldest_s;
}

/* What a flow has left to send depends on those that ran beside it: for how long, and when. */
static void note_past_transfers(double *ages_s, ss_run_state *run, double oldest_s, double now_s)
{
    int64_t kept = 0;
    memset(ages_s, 0, 2 * (size_t)run->result->folded.groups.count * sizeof *ages_s);
    for (int64_t i = 0; i < run->past_transfers.count; i++) {
        ss_past_transfer past = run->past_transfers.items[i];
        double overlap_s = past.end_s - fmax(past.start_s, oldest_s);
        if (overlap_s <= 0)
            continue;
        ages_s[2 * (int64_t)past.group] += overlap_s;
        ages_s[2 * (int64_t)past.group + 1] +=
            overlap_s * (now_s - past.end_s) / (now_s - oldest_s);
        run->past_transfers.items[kept++] = past;
    }
    run->past_transfers.count = kept;
}

static const snapshot *take_snapshot(recurrence *r)
{
    ss_run_state *run = r->run;
    int64_t classes = run->result->folded.ranks.count;
    const ss_actor *anchor = run->ranks[0].actors[SS_COMPUTE_STREAM];
    snapshot *now = &r->snapshots[r->taken++ % LONGEST_PERIOD];
    if (now->ages_s == NULL) {
        now->ages_s = SS_NEW(run->plan->pool, double, r->age_count);
        now->spent = SS_NEW(run->plan->pool, ss_time_spent, classes);
    }
    now->iteration = anchor->cursor.iteration;
    now->time_s = ss_now_s();
    memcpy(now->path_s, anchor->path_s, sizeof now->path_s);
    for (int64_t class = 0; class < classes; class ++) {
        ss_count_time(&run->ranks[class]);
        now->spent[class] = run->ranks[class].result->spent;
        const ss_rank_state *rank = &run->ranks[class];
        double *ages_s = now->ages_s + r->age_count - 2 * (class + 1);
        ages_s[0] = now->time_s - rank->last_done_s;
        ages_s[1] = now->time_s - rank->sync_s - rank->actors[SS_COMPUTE_STREAM]->host_s;
    }
    note_past_transfers(now->ages_s + 2 * run->actors.count, run, note_streams(now, run),
                        now->time_s);
    return now;
}

static bool is_repeat(const recurrence *r, const snapshot *now, const snapshot *then)
{
    double tolerance_s = TOLERANCE * (now->time_s - then->time_s);
    if (now->positions != then->positions || now->iteration == then->iteration)
        return false;
    for (int64_t i = 0; i < r->age_count; i++)
        if (fabs(now->ages_s[i] - then->ages_s[i]) > tolerance_s)
            return false;
    return true;
}

static void move_on(ss_actor *actor, int64_t iterations)
{
    const int64_t *per_iteration = program_of(actor)->per_iteration;
    actor->cursor.iteration += iterations;
    actor->done += iterations * per_iteration[actor->stream];
    actor->sync_count += iterations * per_iteration[SS_COMPUTE_STREAM];
    actor->target += iterations * per_iteration[actor->awaited];
    for (ss_stream stream = 0; stream < SS_STREAM_COUNT; stream++)
        actor->issued[stream] += iterations * per_iteration[stream];
}

static void skip(ss_run_state *run, const snapshot *now, const snapshot *then, int64_t periods)
{
    double times = (double)periods;
    int64_t iterations = periods * (now->iteration - then->iteration);
    run->clock_offset_s += times * (now->time_s - then->time_s);
    for (int64_t i = 0; i < run->actors.count; i++) {
        ss_actor *actor = run->actors.items[i];

        for (int activity = 0; activity < SS_ACTIVITY_COUNT; activity++)
            actor->path_s[activity] += times * (now->path_s[activity] - then->path_s[activity]);
        if (works_in_loop(actor))
            move_on(actor, iterations);
    }
    for (int64_t class = 0; class < run->result->folded.ranks.count; class ++) {
        ss_rank_state *rank = &run->ranks[class];
        rank->sync_count += iterations * rank->class->program->per_iteration[SS_COMPUTE_STREAM];
        ss_time_spent *spent = &rank->result->spent;
        const ss_time_spent *a = &now->spent[class], *b = &then->spent[class];
        spent->compute_s += times * (a->compute_s - b->compute_s);
        spent->exposed_s += times * (a->exposed_s - b->exposed_s);
        spent->host_s += times * (a->host_s - b->host_s);
        spent->comm_s += times * (a->comm_s - b->comm_s);
        spent->forward_s += times * (a->forward_s - b->forward_s);
    }
}

static void observe(void *data)
{
    recurrence *r = data;
    ss_sleep(r->delay_s);
    int64_t room = room_of(r->run);
    if (room < 0 || r->is_over)
        return;
    const snapshot *now = take_snapshot(r);
    for (int64_t back = 1; back < ss_min(r->taken, LONGEST_PERIOD) && !r->is_over; back++) {
        const snapshot *then = &r->snapshots[(r->taken - 1 - back) % LONGEST_PERIOD];
        r->is_over = is_repeat(r, now, then);
        if (r->is_over)
            skip(r->run, now, then, room / (now->iteration - then->iteration));
    }
}

void ss_recurrence_tick(recurrence *r)
{
    r->delay_s =
        fmax(OBSERVER_DELAY * (ss_now_s() - r->last_tick_s), 16 * r->run->flows->precision_s);
    r->last_tick_s = ss_now_s();
    if (!r->is_over)
        ss_spawn(r->run->plan->pool, r->run->flows, observe, r);
}
