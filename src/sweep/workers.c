#include "sweep/workers.h"

#include "base/checked.h"

#include <errno.h>
#include <poll.h>
#include <string.h>

/* How far quick jobs may get ahead of a slow one, which bounds the memory for their answers. */
enum { LEAD_PER_WORKER = 32 };

typedef struct {
    ss_job job;
    bool is_done;
} slot;

typedef struct {
    ss_child child; /* none while its pid is 0 */
    slot *at;       /* NULL while it is idle */
} worker;

typedef struct {
    ss_jobs *jobs;
    ss_child_task task;
    slot *slots; /* a job's is its index modulo their count */
    int64_t slot_count, started, taken;
    int busy;
    worker *workers;
    struct pollfd *sockets; /* per worker */
} crew;

static int prepare(const crew *c, int64_t index, ss_error *err)
{
    return c->jobs->news != NULL ? c->jobs->news->prepare(c->jobs->context, index, err) : SS_OK;
}

static int assign(crew *c, worker *w, slot *job, ss_error *err)
{
    if (w->child.pid == 0)
        SS_TRY(ss_child_start(&w->child, &c->task, err));
    ss_child_ask(&w->child, &c->task, job->job.index);
    w->at = job;
    c->busy++;
    return SS_OK;
}

static int start_more(crew *c, ss_error *err)
{
    int64_t end = ss_min(c->jobs->count, c->taken + c->slot_count);
    for (worker *w = c->workers; w < c->workers + c->jobs->workers && c->started < end; w++) {
        if (w->at != NULL)
            continue;
        SS_TRY(prepare(c, c->started, err));
        if (c->started >= c->jobs->count)
            break;
        slot *next = &c->slots[c->started % c->slot_count];
        next->job.index = c->started;
        int status = assign(c, w, next, err);
        if (status != SS_OK) /* short of processes or files: make do with those running */
            return c->busy > 0 ? SS_OK : status;
        c->started++;
    }
    return SS_OK;
}

static int hear(crew *c, worker *w, ss_error *err)
{
    slot *done = w->at;
    w->at = NULL;
    c->busy--;
    done->job.status = ss_child_answer(&done->job.answer, &w->child, &done->job.error);
    done->is_done = done->job.status != SS_EUSED;
    if (done->is_done)
        return SS_OK;
    SS_TRY(prepare(c, done->job.index, err));
    return assign(c, w, done, err);
}

static int collect(crew *c, ss_error *err)
{
    int count = c->jobs->workers;
    while (c->workers[count - 1].at == NULL) /* poll refuses more than the limit of open files */
        count--;
    for (int i = 0; i < count; i++)
        c->sockets[i] = (struct pollfd){
            .fd = c->workers[i].at != NULL ? c->workers[i].child.socket : -1, .events = POLLIN};
    if (poll(c->sockets, (nfds_t)count, -1) < 0)
        return errno == EINTR ? SS_OK
                              : ss_failed(err, "cannot wait for the workers: %s", strerror(errno));
    for (int i = 0; i < count; i++)
        if (c->workers[i].at != NULL && c->sockets[i].revents != 0)
            SS_TRY(hear(c, &c->workers[i], err));
    return SS_OK;
}

static int run(crew *c, ss_error *err)
{
    while (c->taken < c->jobs->count) {
        slot *next = &c->slots[c->taken % c->slot_count];
        if (!next->is_done) {
            SS_TRY(start_more(c, err));
            if (c->busy > 0)
                SS_TRY(collect(c, err));
            continue;
        }
        next->is_done = false;
        c->taken++;
        SS_TRY(c->jobs->take(c->jobs->context, &next->job, err));
    }
    return SS_OK;
}

int ss_run_jobs(ss_jobs *jobs, ss_error *err)
{
    ss_pool *pool = ss_pool_new();
    crew c = {.jobs = jobs,
              .task = {jobs->work, jobs->context, jobs->news != NULL ? jobs->news->bytes : NULL,
                       jobs->news != NULL ? jobs->news->length : 0},
              .slot_count = ss_clamp(jobs->count, 1, (int64_t)jobs->workers * LEAD_PER_WORKER),
              .sockets = SS_NEW(pool, struct pollfd, jobs->workers),
              .workers = SS_NEW(pool, worker, jobs->workers)};
    c.slots = SS_NEW(pool, slot, c.slot_count);
    for (int64_t i = 0; i < c.slot_count; i++)
        c.slots[i].job.answer = ss_buffer_new(pool);
    int status = run(&c, err);
    for (int i = 0; i < jobs->workers; i++)
        ss_child_stop(&c.workers[i].child);
    ss_pool_free(pool);
    return status;
}
