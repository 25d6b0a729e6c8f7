/*
 * A program, sorted by stream. Each step carries what its stream would otherwise learn by reading
 * the others' operations: how much work the host has done by then, and what a wait is for.
 *
 *     program                       steps of compute              steps of shard
 *     shard:   gather (host 1 ms)                                 gather, host at 1 ms
 *     compute: wait for shard       wait until shard has done 1
 *     compute: kernel (host 2 ms)   kernel, host at 3 ms
 *
 * Those figures count from the start of the routine. A "visit" is one stream's part of one call,
 * and adds what came before that call.
 */
#ifndef SS_SIM_RUN_STEPS_H
#define SS_SIM_RUN_STEPS_H

#include "program/plan.h"

/* The kind of every stream's last step. The host's own operations are not steps. */
#define SS_END_STEP SS_HOST

typedef struct {
    const ss_op *op;
    double host_s; /* up to and including this operation */
    int32_t count; /* of a wait: the awaited stream's operations; of a transfer: all ports' uses */
} ss_step;

/* What a program has issued before a call, with one iteration of its loop at most. */
typedef struct {
    double host_s;
    int32_t issued[SS_STREAM_COUNT];
} ss_issued;

typedef struct {
    const ss_step *first, *end;
    const ss_issued *before;
} ss_visit;

typedef struct {
    const ss_visit *first, *loop_start, *loop_end; /* all NULL if the stream is not used */
} ss_visits;

typedef struct {
    ss_visits of[SS_STREAM_COUNT];
    ss_issued before_loop, per_iteration;
    int64_t last_iteration;
} ss_steps;

/* For each of the part's programs. */
const ss_steps *ss_steps_of(const ss_plan *plan, int part);

/* Before the loop the iteration is 0, and after it the last. */
typedef struct {
    const ss_step *step;
    const ss_visit *visit;
    int64_t iteration;
} ss_position;

static inline ss_position ss_first_position(const ss_steps *steps, const ss_visits *visits)
{
    return (ss_position){visits->first->first, visits->first,
                         visits->first == visits->loop_end ? steps->last_iteration : 0};
}

static inline void ss_next_step(ss_position *at, const ss_steps *steps, const ss_visits *visits)
{
    if (++at->step < at->visit->end)
        return;
    if (++at->visit == visits->loop_end) {
        bool repeats =
            visits->loop_start < visits->loop_end && at->iteration < steps->last_iteration;
        at->visit = repeats ? visits->loop_start : at->visit;
        at->iteration = repeats ? at->iteration + 1 : steps->last_iteration;
    }
    at->step = at->visit->first;
}

/* The host's work from the start of the program until it has issued this step. */
static inline double ss_host_work_s(const ss_position *at, const ss_steps *steps)
{
    return at->visit->before->host_s + at->step->host_s +
           (double)at->iteration * steps->per_iteration.host_s;
}

/* How many operations the stream that this step waits for must have done. */
static inline int64_t ss_awaited_count(const ss_position *at, const ss_steps *steps)
{
    unsigned awaited = at->step->op->awaited;
    return at->iteration * steps->per_iteration.issued[awaited] +
           at->visit->before->issued[awaited] + at->step->count;
}

#endif
