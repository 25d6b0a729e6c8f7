#include "sim/run/snapshot.h"

#include "base/checked.h"
#include "sim/run/stretch.h"

#define EACH_RANK(rank, run)                 \
    for (ss_rank_state *rank = (run)->ranks; \
         rank < (run)->ranks + (run)->result->folded.ranks.count; rank++)
#define EACH_STREAM(stream, rank)                   \
    for (ss_stream_state *stream = (rank)->streams; \
         stream < (rank)->streams + (rank)->stream_count; stream++)

static const ss_visits *visits_of(const ss_stream_state *stream)
{
    return &stream->rank->steps->of[stream->stream];
}

static bool works_in_loop(const ss_stream_state *stream)
{
    return visits_of(stream)->loop_start < visits_of(stream)->loop_end;
}

int64_t ss_room_in_loops(const ss_run_state *run)
{
    int64_t room = INT64_MAX;
    EACH_RANK(rank, run)
    EACH_STREAM(stream, rank)
    {
        const ss_position *at = &stream->progress.at;
        if (!works_in_loop(stream))
            continue;
        if (at->visit < visits_of(stream)->loop_start || at->visit >= visits_of(stream)->loop_end)
            return -1;
        /* The last iteration is simulated, since what follows the loop may wait for parts of it. */
        room = ss_min(room, rank->steps->last_iteration - 1 - at->iteration);
    }
    return room;
}

/* One walk over the state serves to read it, if there is a pool, and else to write it. */
typedef struct {
    ss_run_state *run;
    ss_pool *pool;
    ss_reals *values;
    int64_t next;
} visitor;

static void visit(visitor *v, double *value, double origin)
{
    if (v->pool != NULL)
        SS_PUSH(v->pool, *v->values, *value - origin);
    else
        *value = v->values->items[v->next++] + origin;
}

static void visit_alarm(visitor *v, ss_alarm *alarm)
{
    visit(v, &alarm->time_s, v->run->clock->now_s);
    if (v->pool == NULL && ss_alarm_is_set(alarm))
        ss_alarm_at(v->run->clock, alarm, alarm->time_s);
}

static void visit_rank(visitor *v, ss_rank_state *rank)
{
    double now_s = v->run->clock->now_s;
    visit(v, &rank->last_done_s, now_s);
    if (rank->streams->progress.doing <= SS_IN_PRIVATE)
        visit(v, &rank->left_s, 0);
    EACH_STREAM(stream, rank)
    {
        if (stream->progress.doing <= SS_IN_PRIVATE || stream->progress.doing == SS_IN_TRANSFER)
            visit(v, &stream->progress.since_s, now_s);
        if (stream->ending == &stream->alarm)
            visit_alarm(v, &stream->alarm);
    }
}

static void visit_transfers(visitor *v, bool are_shared)
{
    for (int64_t group = 0; group < v->run->result->folded.groups.count; group++) {
        ss_meeting *meeting = &v->run->meetings[group];
        ss_carriage *carriage = meeting->use != NULL ? meeting->use->carriage : NULL;
        if (meeting->use == NULL ||
            (carriage != NULL && carriage->state == SS_SHARING) != are_shared)
            continue;
        if (are_shared) {
            visit(v, &carriage->shared_s, v->run->clock->now_s);
            visit(v, &carriage->history_s, 0);
            continue;
        }
        visit_alarm(v, &meeting->ended);
        if (carriage != NULL)
            visit_alarm(v, &carriage->wired);
    }
}

static void visit_ages(visitor *v)
{
    double now_s = v->run->clock->now_s;
    EACH_RANK(rank, v->run)
    visit(v, &rank->host_origin_s,
          now_s - ss_host_work_s(&rank->streams->progress.at, rank->steps));
    EACH_RANK(rank, v->run)
    visit_rank(v, rank);
    visit_transfers(v, false);
}

static void visit_totals(visitor *v)
{
    EACH_RANK(rank, v->run)
    {
        ss_time_spent *spent = &rank->result->spent;
        double *sums[] = {&spent->compute_s, &spent->host_s, &spent->exposed_s, &spent->comm_s,
                          &spent->forward_s};
        for (int i = 0; i < SS_COUNT(sums); i++)
            visit(v, sums[i], 0);
        EACH_STREAM(stream, rank)
        for (int activity = 0; works_in_loop(stream) && activity < SS_ACTIVITY_COUNT; activity++)
            visit(v, &stream->path_s[activity], 0);
    }
}

static uint64_t hash_positions(const ss_run_state *run, int64_t iteration)
{
    uint64_t hash = 0;
    EACH_RANK(rank, run)
    EACH_STREAM(stream, rank)
    {
        const ss_stream_progress *own = &stream->progress;
        int64_t lead = works_in_loop(stream) ? own->at.iteration - iteration : 0;
        hash = ss_hash(ss_hash(hash + (uintptr_t)own->at.visit, (uintptr_t)own->at.step),
                       (uint64_t)(16 * lead + own->doing));
    }
    for (int64_t route = 0; route < run->contention->network->routes.count; route++)
        hash = ss_hash(hash, run->contention->carriages[route].state);
    return hash;
}

void ss_take_snapshot(ss_snapshot *out, ss_pool *pool, ss_run_state *run)
{
    out->ages_s.count = out->totals_s.count = out->host_waits.count = 0;
    EACH_RANK(rank, run)
    SS_PUSH(pool, out->host_waits, rank->host_waits);
    out->iteration = run->ranks->streams->progress.at.iteration;
    out->time_s = run->clock->now_s + run->offset_s;
    out->positions = hash_positions(run, out->iteration);
    visitor ages = {run, pool, &out->ages_s, 0};
    visit_ages(&ages);
    out->first_fixed = out->ages_s.count;
    visit_transfers(&ages, true);
    visit_totals(&(visitor){run, pool, &out->totals_s, 0});
}

static void move_on(ss_stream_state *stream, int64_t iterations)
{
    const int32_t *per_iteration = stream->rank->steps->per_iteration.issued;
    stream->progress.at.iteration += iterations;
    stream->progress.done += iterations * per_iteration[stream->stream];
    if (stream->progress.doing == SS_AWAITING)
        stream->target += iterations * per_iteration[ss_op_of(stream)->awaited];
}

void ss_restore_snapshot(ss_run_state *run, const ss_snapshot *later)
{
    int64_t iterations = later->iteration - run->ranks->streams->progress.at.iteration;
    run->offset_s = later->time_s - run->clock->now_s;
    EACH_RANK(rank, run)
    {
        EACH_STREAM(stream, rank)
        if (works_in_loop(stream))
            move_on(stream, iterations);
        ss_wake_followers(rank->streams);
        ss_stir(rank->streams);
    }
    ss_reals ages_s = later->ages_s, totals_s = later->totals_s;
    visit_ages(&(visitor){run, NULL, &ages_s, 0});
    visit_totals(&(visitor){run, NULL, &totals_s, 0});
}
