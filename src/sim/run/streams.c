#include "sim/run/streams.h"

#include "base/checked.h"
#include "sim/run/meetings.h"
#include "sim/run/record.h"
#include "sim/run/recurrence.h"
#include "sim/run/stretch.h"

#include <math.h>

/* Compute is at the end of a stretch. */
static void run_compute(void *data)
{
    ss_stream_state *compute = data;
    ss_rank_state *rank = compute->rank;
    ss_run_state *run = rank->run;
    ss_catch_up(rank);
    if (rank == run->ranks && compute->progress.done >= run->observed_count) {
        run->observed_count = INT64_MAX;
        ss_alarm_now(run->clock, &run->observer);
    }
    if (compute->progress.done >= rank->awaited_count)
        ss_wake_followers(compute);
    if (compute->progress.doing == SS_ARRIVING)
        ss_meet(compute);
    else
        ss_stir(compute);
}

/* A copy on a side stream serves a transfer, and counts as part of it. */
static int *count_of(ss_stream_state *stream)
{
    return stream->progress.doing == SS_COMPUTING ? &stream->rank->transferring
                                                  : &stream->rank->launching;
}

static void begin_timed(ss_stream_state *stream, ss_doing doing, double time_s)
{
    ss_clock *clock = stream->rank->run->clock;
    stream->progress.doing = doing;
    stream->progress.since_s = clock->now_s;
    stream->ending = &stream->alarm;
    ++*count_of(stream);
    ss_alarm_at(clock, &stream->alarm, clock->now_s + time_s);
}

static void end_timed(ss_stream_state *stream)
{
    ss_stream_progress *progress = &stream->progress;
    const ss_op *op = ss_op_of(stream);
    double now_s = stream->rank->run->clock->now_s;
    --*count_of(stream);
    stream->ending = NULL;
    stream->path_s[progress->doing == SS_UNISSUED ? SS_HOST_WORK : op->activity] +=
        now_s - progress->since_s;
    if (progress->doing == SS_UNISSUED) {
        progress->doing = SS_ISSUED;
        return;
    }
    ss_record(stream->rank, op, NULL, progress->since_s, now_s);
    ss_end_step(stream);
    ss_alarm_cancel(&stream->alarm); /* it goes on at once */
}

/* Returns whether it is past the wait. */
static bool pass_wait(ss_stream_state *stream, const ss_op *op)
{
    ss_rank_state *rank = stream->rank;
    stream->target = ss_awaited_count(&stream->progress.at, rank->steps);
    if (rank->stream_of[op->awaited]->progress.done >= stream->target) {
        ss_next_step(&stream->progress.at, rank->steps, &rank->steps->of[stream->stream]);
        stream->progress.doing = SS_STARTING;
        return true;
    }
    stream->progress.doing = SS_AWAITING;
    if (op->awaited == SS_COMPUTE_STREAM && stream->target < rank->awaited_count) {
        rank->awaited_count = stream->target;
        ss_stir(rank->streams);
    }
    return false;
}

static void begin_work(ss_stream_state *stream, const ss_op *op)
{
    ss_rank_state *rank = stream->rank;
    const ss_clock *clock = rank->run->clock;
    double own_s = op->kind == SS_KERNEL ? ss_kernel_s(op, rank->class->gpu) : 0;
    double issued_s = rank->host_origin_s + ss_host_work_s(&stream->progress.at, rank->steps);
    double wait_s = ss_issue_wait_s(op, issued_s, own_s, clock->now_s);
    ss_note_margin(&rank->margins, wait_s, stream->stream);
    if (stream->progress.doing == SS_STARTING && wait_s > clock->tick_s) {
        rank->host_waits++;
        begin_timed(stream, SS_UNISSUED, wait_s);
    } else if (op->kind == SS_KERNEL) {
        begin_timed(stream, SS_COMPUTING, own_s);
    } else {
        ss_meet(stream);
    }
}

/* Any other stream takes one step at a time. */
static void run_side_stream(void *data)
{
    ss_stream_state *stream = data;
    ss_catch_up(stream->rank);
    if (stream->progress.doing <= SS_COMPUTING)
        end_timed(stream);
    while (ss_op_of(stream)->kind == SS_WAIT)
        if (!pass_wait(stream, ss_op_of(stream)))
            return;
    if (ss_op_of(stream)->kind == SS_END_STEP)
        stream->progress.doing = SS_FINISHED;
    else
        begin_work(stream, ss_op_of(stream));
}

static void add_streams(ss_rank_state *rank, ss_pool *pool)
{
    for (ss_stream stream = 0; stream < SS_STREAM_COUNT; stream++)
        rank->stream_count += rank->steps->of[stream].first != NULL;
    ss_stream_state *next = rank->streams = SS_NEW(pool, ss_stream_state, rank->stream_count);
    for (ss_stream stream = 0; stream < SS_STREAM_COUNT; stream++) {
        if (rank->steps->of[stream].first == NULL)
            continue;
        *next = (ss_stream_state){
            .progress = {ss_first_position(rank->steps, &rank->steps->of[stream]),
                         .doing = SS_STARTING},
            .rank = rank,
            .stream = stream,
            .alarm = {.ring = stream == SS_COMPUTE_STREAM ? run_compute : run_side_stream,
                      .data = next}};
        memcpy(next->path_s, rank->result->path_s, sizeof next->path_s);
        ss_alarm_at(rank->run->clock, &next->alarm, rank->known_s);
        rank->stream_of[stream] = next++;
    }
}

static void add_ranks(ss_run_state *run, ss_pool *pool, const int32_t *program_of)
{
    const ss_part_result *part = run->result;
    run->offset_s = INFINITY;
    for (int64_t class = 0; class < part->folded.ranks.count; class ++)
        run->offset_s = fmin(run->offset_s, part->classes[class].start_s);
    run->ranks = SS_NEW(pool, ss_rank_state, part->folded.ranks.count);
    for (int64_t class = 0; class < part->folded.ranks.count; class ++) {
        ss_rank_state *rank = &run->ranks[class];
        ss_class_result *result = &part->classes[class];
        const ss_rank_class *own = &part->folded.ranks.items[class];
        *rank = (ss_rank_state){run,
                                own,
                                &part->steps[program_of[own->rank]],
                                .result = result,
                                .known_s = result->start_s - run->offset_s,
                                .host_origin_s = result->host_start_s - run->offset_s,
                                .last_done_s = result->start_s - run->offset_s,
                                .awaited_count = INT64_MAX,
                                .replan = {.ring = ss_plan_stretch, .data = rank}};
        add_streams(rank, pool);
    }
}

/* Returns whether all its streams have finished. Compute waits for the others, so it is the last.
 */
static bool conclude(ss_rank_state *rank)
{
    const ss_stream_state *compute = rank->streams;
    double offset_s = rank->run->offset_s;
    rank->result->end_s = compute->progress.since_s + offset_s;
    rank->result->host_end_s =
        rank->host_origin_s + ss_host_work_s(&compute->progress.at, rank->steps) + offset_s;
    memcpy(rank->result->path_s, compute->path_s, sizeof compute->path_s);
    return compute->progress.doing == SS_FINISHED;
}

int ss_run_streams(ss_run_state *run, ss_flows *flows, const int32_t *program_of)
{
    ss_pool *pool = ss_pool_new();
    int64_t classes = run->result->folded.ranks.count;
    run->clock = ss_clock_new(pool, flows, 8 * classes);
    run->contention = ss_contention_new(pool, run->clock, flows->network, run->keeps_everything);
    run->observed_count = INT64_MAX;
    add_ranks(run, pool, program_of);
    ss_prepare_meetings(run, pool);
    if (!run->keeps_everything && !run->records_events)
        ss_watch_for_repeats(run, pool);
    ss_clock_run(run->clock);
    for (int64_t class = 0; class < classes; class ++)
        if (!conclude(&run->ranks[class]) && run->status == SS_OK)
            run->status = ss_explain_deadlock(run);
    ss_pool_free(pool);
    return run->status;
}
