#include "sim/run/actors.h"

#include "sim/run/recurrence.h"

#include <inttypes.h>
#include <math.h>

static void change_count(ss_rank_state *rank, int *count, int change)
{
    ss_count_time(rank);
    *count += change;
}

static void change_transfers(ss_rank_state *rank, const ss_priced *price, int change)
{
    change_count(rank, &rank->transferring, change);
    rank->taking += change;
    rank->taken_share =
        rank->taking == 0
            ? 0
            : rank->taken_share +
                  change * (price->sm_share + price->memory_share / rank->class->gpu.speed);
    if (change < 0 && rank->is_slowed) {
        rank->is_slowed = false;
        ss_semaphore_post(rank->less_taken);
    }
}

static void set_doing(ss_actor *actor, ss_doing doing)
{
    actor->doing = doing;
    actor->since_s = ss_now_s();
}

static void sleep_for(const ss_run_state *run, double time_s)
{
    if (time_s > run->flows->precision_s)
        ss_sleep(time_s);
}

static const ss_op *op_of(const ss_actor *actor)
{
    return &actor->rank->class->program->ops.items[actor->cursor.index];
}

/* A woken stream inherits the critical path of the stream it waited for. */
static void wake(ss_actor *actor, const double *path_s)
{
    ss_run_state *run = actor->rank->run;
    if (path_s != NULL)
        memcpy(actor->path_s, path_s, sizeof actor->path_s);
    actor->doing = SS_STARTING;
    run->parked--;
    run->awake++;
    ss_semaphore_post(actor->wake_up);
}

/* Lets every waiting actor see the failure and return. Those in a transfer are woken by its end. */
static void abandon(ss_run_state *run, int status)
{
    run->status = status;
    for (int64_t i = 0; i < run->actors.count; i++)
        if (run->actors.items[i]->doing == SS_AWAITING || run->actors.items[i]->doing == SS_MEETING)
            wake(run->actors.items[i], NULL);
}

/* The first rank of a class that belongs to the group but is not at its meeting, or -1. */
static int64_t absentee(const ss_run_state *run, int32_t group)
{
    for (int64_t class = 0; class < run->result->folded.ranks.count; class ++) {
        const ss_rank_state *rank = &run->ranks[class];
        for (int32_t port = 0; port < rank->class->program->ports.count; port++) {
            const ss_actor *present = run->meetings[group].waiting;
            while (present != NULL && (present->rank != rank || op_of(present)->port != port))
                present = present->next_in_meeting;
            if (rank->class->groups[port] == group && present == NULL)
                return rank->class->rank;
        }
    }
    return -1;
}

static void stop_if_deadlocked(ss_run_state *run)
{
    if (run->awake > 0 || run->parked == 0)
        return;
    ss_error_set(run->err, "deadlock: streams wait for each other");
    for (int32_t group = 0; group < run->result->folded.groups.count; group++) {
        const ss_actor *actor = run->meetings[group].waiting;
        if (actor == NULL)
            continue;
        ss_error_set(run->err,
                     "deadlock: rank %" PRId64 " waits in the %s of %s, which rank %" PRId64
                     " never joins",
                     actor->rank->class->rank, ss_activity_name(op_of(actor)->activity),
                     op_of(actor)->name, absentee(run, group));
        break;
    }
    abandon(run, SS_EFAILED);
}

static void park(ss_actor *actor, ss_doing doing)
{
    ss_run_state *run = actor->rank->run;
    actor->doing = doing;
    run->awake--;
    run->parked++;
    stop_if_deadlocked(run);
    ss_semaphore_wait(actor->wake_up);
}

static void record(const ss_actor *actor, const ss_priced *price, double start_s)
{
    ss_run_state *run = actor->rank->run;
    if (run->records_events)
        SS_PUSH(run->plan->pool, run->result->events,
                (ss_event){(int32_t)(actor->rank - run->ranks), actor->stream, op_of(actor), price,
                           start_s + run->clock_offset_s, ss_now_s() + run->clock_offset_s});
}

/* Transfers take a share of the GPU, and the kernel advances at what they leave. */
static void compute_for(ss_actor *actor, double alone_s)
{
    ss_rank_state *rank = actor->rank;
    actor->taken_at_start_s = rank->result->spent.taken_s;
    for (double left_s = alone_s; left_s > 2 * rank->run->flows->precision_s;) {
        rank->is_slowed = rank->taken_share > 0;
        if (rank->is_slowed)
            ss_semaphore_wait_at_most(rank->less_taken, left_s / (1 - ss_taken_share(rank)));
        else
            ss_sleep(left_s);
        rank->is_slowed = false;
        ss_count_time(rank);
        left_s = alone_s - (ss_now_s() - actor->since_s) +
                 (rank->result->spent.taken_s - actor->taken_at_start_s);
    }
}

/* A copy on a side stream serves a transfer, and counts as part of it. */
static void run_kernel(ss_actor *actor, const ss_op *op)
{
    ss_rank_state *rank = actor->rank;
    bool is_compute = actor->stream == SS_COMPUTE_STREAM;
    int *count = is_compute ? &rank->computing : &rank->transferring;
    change_count(rank, count, 1);
    set_doing(actor, SS_COMPUTING);
    if (is_compute)
        compute_for(actor, ss_kernel_s(op, rank->class->gpu));
    else
        sleep_for(rank->run, ss_kernel_s(op, rank->class->gpu));
    change_count(rank, count, -1);
    actor->path_s[op->activity] += ss_now_s() - actor->since_s;
    record(actor, NULL, actor->since_s);
}

/* A flow without rivals always takes as long as it did the first time, so it need not run again. */
static void carry(const ss_run_state *run, const ss_priced *price)
{
    const ss_folded *folded = &run->result->folded;
    const ss_flow_class *flow = &folded->flows.items[price->flow];
    double *known_s = &run->known_flow_s[price - folded->prices.items];
    sleep_for(run, price->delay_s + *known_s);
    if (*known_s > 0 || price->wire_s <= run->flows->precision_s)
        return;
    double start_s = ss_now_s();
    ss_flow_run(run->flows, run->part, price->flow, price->wire_s * flow->bytes_per_s);
    if (run->may_skip && !flow->has_rivals)
        *known_s = ss_now_s() - start_s;
}

/* The last member to arrive runs the transfer for all. */
static void lead_transfer(ss_actor *actor, int32_t group, const ss_priced *price)
{
    ss_run_state *run = actor->rank->run;
    ss_meeting *meeting = &run->meetings[group];
    for (ss_actor *member = meeting->waiting; member != NULL; member = member->next_in_meeting) {
        change_transfers(member->rank, price, 1);
        set_doing(member, SS_IN_TRANSFER);
    }
    double start_s = actor->since_s;
    *meeting = (ss_meeting){0};
    carry(run, price);
    actor->path_s[op_of(actor)->activity] += ss_now_s() - start_s;
    if (run->recurrence != NULL)
        SS_PUSH(run->plan->pool, run->past_transfers,
                (ss_past_transfer){group, start_s, ss_now_s()});
    for (ss_actor *member = actor, *next; member != NULL; member = next) {
        next = member->next_in_meeting;
        change_transfers(member->rank, price, -1);
        record(member, price, start_s);
        if (member != actor)
            wake(member, actor->path_s);
    }
}

static void run_transfer(ss_actor *actor, const ss_op *op)
{
    ss_run_state *run = actor->rank->run;
    int32_t group = actor->rank->class->groups[op->port];
    ss_meeting *meeting = &run->meetings[group];
    const ss_actor *other = meeting->waiting;
    if (other != NULL && op_of(other)->message != op->message) {
        ss_error_set(
            run->err,
            "rank %" PRId64 " issues the %s of %s where rank %" PRId64 " issues the %s of %s",
            actor->rank->class->rank, ss_activity_name(op->activity), op->name,
            other->rank->class->rank, ss_activity_name(op_of(other)->activity), op_of(other)->name);
        abandon(run, SS_EFAILED);
        return;
    }
    actor->next_in_meeting = meeting->waiting;
    meeting->waiting = actor;
    if (++meeting->arrived < run->result->folded.groups.items[group].arrivals)
        park(actor, SS_MEETING);
    else
        lead_transfer(actor, group, ss_folded_price(&run->result->folded, group, op->message));
}

static void run_wait(ss_actor *actor, const ss_op *op)
{
    actor->awaited = op->awaited;
    actor->target = actor->issued[op->awaited] - op->back;
    if (actor->rank->actors[op->awaited]->done < actor->target)
        park(actor, SS_AWAITING);
}

static void wake_followers(ss_actor *actor)
{
    actor->done++;
    for (ss_stream stream = 0; stream < SS_STREAM_COUNT; stream++) {
        ss_actor *follower = actor->rank->actors[stream];
        if (follower != NULL && follower->doing == SS_AWAITING &&
            follower->awaited == actor->stream && follower->target <= actor->done)
            wake(follower, actor->path_s);
    }
}

/* The host needs no actor: its clock is the time of its last sync, plus its work since. */
static double host_clock_s(const ss_actor *actor)
{
    return actor->sync_count == actor->rank->sync_count ? actor->rank->sync_s + actor->host_s
                                                        : -INFINITY;
}

/* A kernel stands for many, so it may start once the first is issued, but not end before the last.
 */
static void await_issue(ss_actor *actor, const ss_op *op)
{
    double own_s = op->kind == SS_KERNEL ? ss_kernel_s(op, actor->rank->class->gpu) : 0;
    double wait_s = host_clock_s(actor) - fmin(own_s, op->host_s) - ss_now_s();
    if (wait_s <= 0)
        return;
    ss_rank_state *rank = actor->rank;
    int *count = actor->stream == SS_COMPUTE_STREAM ? &rank->computing : &rank->launching;
    change_count(rank, count, 1);
    set_doing(actor, SS_UNISSUED);
    sleep_for(rank->run, wait_s);
    change_count(rank, count, -1);
    actor->doing = SS_STARTING;
    actor->path_s[SS_HOST_WORK] += wait_s;
}

static void run_sync(ss_actor *actor, const ss_op *op)
{
    (void)op;
    actor->rank->sync_count = actor->issued[SS_COMPUTE_STREAM] + 1;
    actor->rank->sync_s = ss_now_s();
}

static void record_host(const ss_actor *actor, const ss_op *op)
{
    ss_run_state *run = actor->rank->run;
    /* An allocation is shown where the GPU comes to it, beside the kernel that it is for. */
    double end_s = (op->host_s > 0 ? host_clock_s(actor) : ss_now_s()) + run->clock_offset_s;
    if (run->records_events && (op->host_s > 0 || op->kind == SS_HOST))
        SS_PUSH(run->plan->pool, run->result->events,
                (ss_event){(int32_t)(actor->rank - run->ranks), SS_HOST_STREAM, op, NULL,
                           end_s - op->host_s, end_s});
}

static void run_op(ss_actor *actor, const ss_op *op)
{
    ss_rank_state *rank = actor->rank;
    if (op->kind != SS_WAIT)
        await_issue(actor, op);
    if (op->kind == SS_KERNEL)
        run_kernel(actor, op);
    else if (op->kind == SS_HOST_SYNC)
        run_sync(actor, op);
    else if (op->kind == SS_WAIT)
        run_wait(actor, op);
    else
        run_transfer(actor, op);
    if (actor->stream == SS_COMPUTE_STREAM) {
        double now_s = ss_now_s();
        rank->result->spent.forward_s += op->phase == SS_FORWARD ? now_s - rank->last_done_s : 0;
        rank->last_done_s = now_s;
    }
    if (op->kind != SS_WAIT)
        wake_followers(actor);
}

static void pass_op(ss_actor *actor, const ss_op *op)
{
    actor->host_s += op->host_s;
    if (actor->stream == SS_COMPUTE_STREAM)
        record_host(actor, op);
    if (op->stream == actor->stream)
        run_op(actor, op);
    actor->issued[op->stream] += ss_is_counted(op);
    if (op->kind == SS_HOST_SYNC) {
        actor->sync_count = actor->issued[SS_COMPUTE_STREAM];
        actor->host_s = 0;
    }
}

/* Every stream walks the whole program, to count what the others issue, and runs its own part. */
static void run_stream(void *data)
{
    ss_actor *actor = data;
    ss_rank_state *rank = actor->rank;
    ss_run_state *run = rank->run;
    const ss_program *program = rank->class->program;
    bool is_anchor = run->recurrence != NULL && actor == run->ranks[0].actors[SS_COMPUTE_STREAM];
    sleep_for(run, rank->result->start_s - run->clock_offset_s - ss_now_s());
    for (; actor->cursor.index < program->ops.count && run->status == SS_OK;
         ss_cursor_advance(&actor->cursor, program)) {
        const ss_op *op = op_of(actor);
        if (is_anchor && actor->cursor.index == program->loop_start)
            ss_recurrence_tick(run->recurrence);
        pass_op(actor, op);
    }
    if (actor->stream == SS_COMPUTE_STREAM) {
        await_issue(actor, &(ss_op){.kind = SS_HOST_SYNC});
        rank->result->host_end_s = host_clock_s(actor) + run->clock_offset_s;
        rank->result->end_s = ss_now_s() + run->clock_offset_s;
        memcpy(rank->result->path_s, actor->path_s, sizeof actor->path_s);
    }
    actor->doing = SS_FINISHED;
    run->awake--;
    stop_if_deadlocked(run);
}

static void add_rank(ss_run_state *run, int64_t class)
{
    ss_rank_state *rank = &run->ranks[class];
    *rank = (ss_rank_state){.run = run,
                            .class = &run->result->folded.ranks.items[class],
                            .result = &run->result->classes[class],
                            .less_taken = ss_semaphore_new()};
    rank->last_done_s = rank->result->start_s - run->clock_offset_s;
    rank->sync_s = rank->result->host_start_s - run->clock_offset_s;
    for (ss_stream stream = 0; stream < SS_STREAM_COUNT; stream++) {
        if (stream != SS_COMPUTE_STREAM && !rank->class->program->uses_stream[stream])
            continue;
        ss_actor *actor = rank->actors[stream] = SS_NEW(run->plan->pool, ss_actor, 1);
        *actor = (ss_actor){
            .rank = rank, .stream = stream, .doing = SS_STARTING, .wake_up = ss_semaphore_new()};
        memcpy(actor->path_s, rank->result->path_s, sizeof actor->path_s);
        SS_PUSH(run->plan->pool, run->actors, actor);
    }
}

int ss_run_actors(ss_run_state *run)
{
    const ss_folded *folded = &run->result->folded;
    double earliest_s = INFINITY;
    for (int64_t class = 0; class < folded->ranks.count; class ++)
        earliest_s = fmin(earliest_s, run->result->classes[class].start_s);
    run->clock_offset_s = earliest_s - ss_now_s();
    run->ranks = SS_NEW(run->plan->pool, ss_rank_state, folded->ranks.count);
    run->known_flow_s = SS_NEW(run->plan->pool, double, folded->prices.count);
    run->meetings = SS_NEW(run->plan->pool, ss_meeting, folded->groups.count);
    for (int64_t class = 0; class < folded->ranks.count; class ++)
        add_rank(run, class);
    run->recurrence = run->may_skip ? ss_recurrence_new(run) : NULL;
    run->awake = run->actors.count;
    for (int64_t i = 0; i < run->actors.count; i++)
        ss_spawn(run->plan->pool, run->flows, run_stream, run->actors.items[i]);
    ss_run_spawned();
    if (run->status == SS_OK && run->awake + run->parked > 0)
        return ss_failed(run->err, "SimGrid stopped before the step had ended");
    return run->status;
}
