#include "program/longest_path.h"

#include "program/least_time.h"

#include <math.h>

/* A longer step is quicker to simulate, since the simulation skips what repeats. */
enum { MOST_OPS = 2000000 };

/*
 * A transfer costs the kernels beside it time_s x share. Compute is charged with that when it
 * awaits the transfer, less what may have fallen into its pauses since the transfer could start.
 */
typedef struct {
    double idle_s, in_transfers_s;
} pauses;

/* The end of an operation. */
typedef struct {
    double time_s;
    pauses before; /* of compute, that are certainly over */
    const ss_least *least;
} mark;

typedef struct {
    mark now;
    mark *marks;
    int64_t count, charged;
    double most_share; /* of its transfers */
    double hidden_s; /* compute's time in transfers, up to which this stream has used it to hide */
} lane;

typedef struct runner {
    const ss_program *program;
    const ss_least *least; /* per operation */
    int64_t rank;
    ss_cursor next;
    double host_s;
    lane lanes[SS_STREAM_COUNT];
    const lane **senders; /* per port that receives */
} runner;

typedef struct {
    const ss_plan *plan;
    int part;
    ss_pool *pool;
    ss_least **least_of; /* per program */
    double ops, busiest_s;
    SS_VECTOR(runner *) runners;
    ss_map runner_index;
} walk;

static void pause_until(runner *r, lane *l, double time_s)
{
    if (time_s <= l->now.time_s)
        return;
    if (l == r->lanes)
        l->now.before.idle_s += time_s - l->now.time_s;
    l->now.time_s = time_s;
}

static void charge(lane *compute, lane *l, int64_t count)
{
    for (const pauses *now = &compute->now.before; l->charged < count; l->charged++) {
        const mark *m = &l->marks[l->charged];
        double taken_s = m->least->share * m->least->time_s - (now->idle_s - m->before.idle_s);
        if (taken_s <= 0)
            continue;
        double from_s = fmax(l->hidden_s, m->before.in_transfers_s);
        l->hidden_s = fmin(now->in_transfers_s, from_s + m->least->time_s);
        compute->now.time_s += fmax(0, taken_s - l->most_share * (l->hidden_s - from_s));
    }
}

static void await(runner *r, lane *l, lane *awaited, int64_t count)
{
    if (count <= 0 || l == awaited)
        return;
    const mark *m = &awaited->marks[count - 1];
    if (l == r->lanes)
        charge(l, awaited, count);
    else if (m->before.idle_s >= l->now.before.idle_s &&
             m->before.in_transfers_s >= l->now.before.in_transfers_s)
        l->now.before = m->before;
    pause_until(r, l, m->time_s);
}

/* Returns false if it is a receive whose send has not been reached. */
static bool take(runner *r, const ss_op *op)
{
    lane *l = &r->lanes[op->stream];
    const lane *sender = op->kind == SS_RECEIVE ? r->senders[op->port] : NULL;
    if (sender != NULL && sender->count <= l->count)
        return false;
    r->host_s += op->host_s;
    if (op->kind == SS_WAIT)
        await(r, l, &r->lanes[op->awaited], r->lanes[op->awaited].count - op->back);
    if (!ss_is_counted(op))
        return true;
    const ss_least *least = l->now.least = &r->least[op - r->program->ops.items];
    pause_until(r, l, r->host_s - (op->kind == SS_KERNEL ? op->host_s : 0));
    pause_until(r, l, sender != NULL ? sender->marks[l->count].time_s : r->host_s - least->time_s);
    l->now.time_s += least->time_s;
    if (op->kind == SS_HOST_SYNC)
        r->host_s = l->now.time_s;
    else if (op->kind == SS_TRANSFER && l == r->lanes)
        l->now.before.in_transfers_s += least->time_s;
    l->marks[l->count++] = l->now;
    return true;
}

/* Returns whether it got any further. */
static bool advance(runner *r)
{
    bool moves = false;
    for (ss_cursor after = r->next;; r->next = after, moves = true) {
        const ss_op *op = ss_next_op(&after, r->program);
        if (op == NULL || !take(r, op))
            return moves;
    }
}

/* Also adds up each stream's own work, which is a first bound. */
static int price_program(walk *w, int64_t index, ss_error *err)
{
    const ss_program *program = w->plan->parts[w->part].programs.items[index];
    ss_least *least = w->least_of[index] = SS_NEW(w->pool, ss_least, program->ops.count);
    double stream_s[SS_STREAM_COUNT] = {0};
    for (int64_t i = 0; i < program->ops.count; i++) {
        const ss_op *op = &program->ops.items[i];
        SS_TRY(ss_least_op(&least[i], w->plan, op, err));
        stream_s[op->stream] += (double)program->times[i] * least[i].time_s;
        w->busiest_s = fmax(w->busiest_s, stream_s[op->stream]);
        w->ops += (double)program->times[i];
    }
    return SS_OK;
}

static runner *runner_of(walk *w, int64_t rank)
{
    int64_t index = ss_map_intern(w->pool, &w->runner_index, SS_HASH_OF(rank), w->runners.count);
    if (index < w->runners.count)
        return w->runners.items[index];
    const ss_program *program = ss_program_of(w->plan, w->part, rank);
    runner *r = SS_NEW(w->pool, runner, 1);
    *r = (runner){program, w->least_of[w->plan->parts[w->part].program_of[rank]], rank,
                  .senders = SS_NEW(w->pool, const lane *, program->ports.count)};
    int64_t counts[SS_STREAM_COUNT] = {0};
    for (int64_t i = 0; i < program->ops.count; i++) {
        const ss_op *op = &program->ops.items[i];
        counts[op->stream] += ss_is_counted(op) * program->times[i];
        if (r->least[i].share > r->lanes[op->stream].most_share)
            r->lanes[op->stream].most_share = r->least[i].share;
    }
    for (ss_stream stream = 0; stream < SS_STREAM_COUNT; stream++)
        r->lanes[stream].marks = counts[stream] > 0 ? SS_NEW(w->pool, mark, counts[stream]) : NULL;
    SS_PUSH(w->pool, w->runners, r);
    return r;
}

/* Follows rank 0, and the ranks of its pipeline. */
static double walk_part(walk *w)
{
    runner_of(w, 0);
    for (int64_t i = 0; i < w->runners.count; i++) {
        runner *r = w->runners.items[i];
        for (int64_t at = 0; at < r->program->ports.count; at++) {
            const ss_port *port = &r->program->ports.items[at];
            if (port->receives)
                r->senders[at] = &runner_of(w, ss_port_group(w->plan, port, r->rank).first)
                                      ->lanes[w->plan->channels.items[port->channel].stream];
        }
    }
    double end_s = 0;
    for (bool moves = true; moves;) {
        moves = false;
        for (int64_t i = 0; i < w->runners.count; i++) {
            moves |= advance(w->runners.items[i]);
            end_s = fmax(end_s, w->runners.items[i]->lanes->now.time_s);
        }
    }
    return end_s;
}

int ss_longest_path_s(double *out_s, const ss_plan *plan, double enough_s, ss_error *err)
{
    walk w = {plan, 0, ss_pool_new(),
              .least_of = SS_NEW(plan->pool, ss_least *, plan->parts[0].programs.count)};
    int status = SS_OK;
    for (int64_t i = 0; status == SS_OK && i < plan->parts[0].programs.count; i++)
        status = price_program(&w, i, err);
    *out_s = w.busiest_s;
    if (status == SS_OK && *out_s <= enough_s && w.ops <= MOST_OPS)
        *out_s = fmax(*out_s, walk_part(&w));
    ss_pool_free(w.pool);
    return status;
}
