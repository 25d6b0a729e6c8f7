#include "sim/run/stretch.h"

#include "sim/run/record.h"

#include <math.h>

/* Each function is compiled twice: to look ahead, and to keep what it finds. */
#define INLINED static inline __attribute__((always_inline))

typedef struct {
    ss_stream_progress progress;
    double now_s, left_s, origin_s;
    double slowdown; /* of kernels, by the transfers beside them */
} walker;

INLINED walker walker_of(const ss_rank_state *rank)
{
    double taken = rank->taken_share < SS_MOST_TAKEN ? rank->taken_share : SS_MOST_TAKEN;
    return (walker){rank->streams->progress, rank->known_s, rank->left_s, rank->host_origin_s,
                    1 / (1 - taken)};
}

static void count_time(ss_rank_state *rank, ss_doing doing, double elapsed_s)
{
    ss_time_spent *spent = &rank->result->spent;
    bool transfers = rank->transferring > 0 || doing == SS_IN_PRIVATE || doing == SS_IN_TRANSFER;
    bool waits_for_host =
        doing == SS_UNISSUED || (doing != SS_COMPUTING && !transfers && rank->launching > 0);
    if (doing == SS_COMPUTING || waits_for_host)
        spent->compute_s += elapsed_s;
    else if (transfers)
        spent->exposed_s += elapsed_s;
    if (waits_for_host)
        spent->host_s += elapsed_s;
    if (transfers)
        spent->comm_s += elapsed_s;
}

INLINED void pass_time(ss_rank_state *rank, walker *w, double until_s, bool keeps)
{
    if (keeps)
        count_time(rank, w->progress.doing, until_s - w->now_s);
    w->now_s = until_s;
}

INLINED void next_step(ss_rank_state *rank, walker *w, bool keeps)
{
    if (keeps) {
        if (w->progress.at.step->op->phase == SS_FORWARD)
            rank->result->spent.forward_s += w->now_s - rank->last_done_s;
        rank->last_done_s = w->now_s;
    }
    ss_next_step(&w->progress.at, rank->steps, &rank->steps->of[SS_COMPUTE_STREAM]);
    w->progress.doing = SS_STARTING;
}

INLINED void begin_wait(ss_rank_state *rank, walker *w, const ss_op *op, bool keeps)
{
    int64_t target = ss_awaited_count(&w->progress.at, rank->steps);
    if (rank->stream_of[op->awaited]->progress.done >= target) {
        next_step(rank, w, keeps);
        return;
    }
    w->progress.doing = SS_AWAITING;
    if (keeps)
        rank->streams->target = target;
}

INLINED void begin_issued(ss_rank_state *rank, walker *w, const ss_op *op, bool keeps)
{
    if (op->kind == SS_HOST_SYNC) {
        w->origin_s = w->now_s - ss_host_work_s(&w->progress.at, rank->steps);
        w->progress.done++;
        next_step(rank, w, keeps);
    } else if (op->kind == SS_END_STEP) {
        w->progress.doing = SS_FINISHED;
    } else {
        const ss_use_state *use = &rank->uses[w->progress.at.step->count];
        bool is_private = use->can_be_private && (use->carriage == NULL || rank->rivals == 0);
        w->progress.doing = is_private ? SS_IN_PRIVATE : SS_ARRIVING;
        w->left_s = use->alone_s;
    }
}

INLINED void begin_step(ss_rank_state *rank, walker *w, bool keeps)
{
    const ss_op *op = w->progress.at.step->op;
    if (keeps && rank->run->records_events && w->progress.doing == SS_STARTING)
        ss_record_host(rank, w->origin_s, w->now_s);
    if (op->kind == SS_WAIT) {
        begin_wait(rank, w, op, keeps);
        return;
    }
    double own_s = op->kind == SS_KERNEL ? ss_kernel_s(op, rank->class->gpu) : 0;
    w->progress.since_s = w->now_s;
    if (w->progress.doing == SS_STARTING) {
        double issued_s = w->origin_s + ss_host_work_s(&w->progress.at, rank->steps);
        w->left_s = ss_issue_wait_s(op, issued_s, own_s, w->now_s);
        if (keeps)
            ss_note_margin(&rank->margins, w->left_s, 0);
        if (w->left_s > rank->run->clock->tick_s) {
            w->progress.doing = SS_UNISSUED;
            rank->host_waits += keeps;
            return;
        }
    }
    if (op->kind == SS_KERNEL) {
        w->progress.doing = SS_COMPUTING;
        w->left_s = own_s;
    } else {
        begin_issued(rank, w, op, keeps);
    }
}

INLINED void end_timed(ss_rank_state *rank, walker *w, bool keeps)
{
    const ss_step *step = w->progress.at.step;
    bool was_unissued = w->progress.doing == SS_UNISSUED;
    if (keeps)
        rank->streams->path_s[was_unissued ? SS_HOST_WORK : step->op->activity] +=
            w->now_s - w->progress.since_s;
    if (was_unissued) {
        w->progress.doing = SS_ISSUED;
        return;
    }
    if (keeps && rank->run->records_events)
        ss_record(rank, step->op,
                  step->op->kind == SS_KERNEL ? NULL : rank->uses[step->count].price,
                  w->progress.since_s, w->now_s);
    w->progress.done++;
    next_step(rank, w, keeps);
}

/* Goes on until that time or that count of operations, or until it needs others. */
INLINED void walk(ss_rank_state *rank, walker *w, double until_s, int64_t until_count, bool keeps)
{
    double latest_s = until_s + rank->run->clock->tick_s;
    while (w->progress.doing < SS_AWAITING && w->progress.done < until_count) {
        if (w->progress.doing >= SS_STARTING) {
            begin_step(rank, w, keeps);
            continue;
        }
        double slowdown = w->progress.doing == SS_COMPUTING ? w->slowdown : 1;
        double end_s = w->now_s + w->left_s * slowdown;
        if (end_s > latest_s) {
            until_s = until_s > w->now_s ? until_s : w->now_s;
            w->left_s -= (until_s - w->now_s) / slowdown;
            pass_time(rank, w, until_s, keeps);
            return;
        }
        pass_time(rank, w, end_s, keeps);
        end_timed(rank, w, keeps);
    }
}

static void note_margins(ss_rank_state *rank, double now_s)
{
    const ss_stream_progress *progress = &rank->streams->progress;
    ss_note_moment(&rank->margins, now_s, (uintptr_t)progress->at.step + progress->doing);
    if (progress->doing <= SS_IN_PRIVATE)
        ss_note_margin(&rank->margins, rank->left_s, 0);
    ss_note_margin(
        &rank->margins,
        now_s - (progress->doing <= SS_IN_PRIVATE ? progress->since_s : rank->last_done_s), 0);
}

void ss_catch_up(ss_rank_state *rank)
{
    double now_s = rank->run->clock->now_s;
    ss_stream_progress *progress = &rank->streams->progress;
    if (now_s <= rank->known_s && progress->doing != SS_STARTING && progress->doing != SS_ISSUED)
        return;
    if (progress->doing < SS_AWAITING) {
        walker w = walker_of(rank);
        walk(rank, &w, now_s, INT64_MAX, true);
        *progress = w.progress;
        rank->known_s = w.now_s;
        rank->left_s = w.left_s;
        rank->host_origin_s = w.origin_s;
    }
    if (now_s > rank->known_s) {
        count_time(rank, progress->doing, now_s - rank->known_s);
        rank->known_s = now_s;
    }
    if (rank->margins.pool != NULL)
        note_margins(rank, now_s);
}

/* The next known end on another stream, which may change the pace or what is waited for. */
static double horizon_s(const ss_rank_state *rank)
{
    const ss_clock *clock = rank->run->clock;
    double soonest_s = INFINITY;
    for (const ss_stream_state *other = rank->streams + 1;
         other < rank->streams + rank->stream_count; other++)
        if (other->ending != NULL && other->ending->time_s < soonest_s &&
            other->ending->time_s > clock->now_s + clock->tick_s)
            soonest_s = other->ending->time_s;
    return soonest_s;
}

void ss_plan_stretch(void *data)
{
    ss_rank_state *rank = data;
    ss_stream_state *compute = rank->streams;
    walker w = walker_of(rank);
    walk(rank, &w, horizon_s(rank), rank->awaited_count, false);
    rank->stretch_awaits =
        w.progress.doing == SS_AWAITING ? rank->stream_of[w.progress.at.step->op->awaited] : NULL;
    bool is_awaited = w.progress.done >= rank->awaited_count;
    bool has_news = w.progress.doing == SS_FINISHED && compute->progress.doing != SS_FINISHED;
    if (is_awaited || has_news || w.progress.doing < SS_AWAITING || w.progress.doing == SS_ARRIVING)
        ss_alarm_at(rank->run->clock, &compute->alarm, w.now_s);
    else
        ss_alarm_cancel(&compute->alarm);
}
