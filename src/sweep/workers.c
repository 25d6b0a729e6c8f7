#include "sweep/workers.h"

#include "base/checked.h"

#include <errno.h>
#include <poll.h>
#include <string.h>

/* How far quick jobs may get ahead of a slow one, which bounds the memory for their answers. */
enum { LEAD_PER_WORKER = 32 };

typedef struct {
    ss_job job;
    ss_child child;
    bool is_done;
} slot;

typedef struct {
    ss_jobs *jobs;
    slot *slots; /* a job's is its index modulo their count */
    int64_t slot_count, started, taken;
    int running;
    struct pollfd *sockets;
    slot **polled;
} crew;

static int start_more(crew *c, ss_error *err)
{
    while (c->running < c->jobs->workers && c->started < c->jobs->count &&
           c->started < c->taken + c->slot_count) {
        slot *next = &c->slots[c->started % c->slot_count];
        int status = ss_child_start(&next->child, c->jobs->work, c->jobs->context, c->started, err);
        if (status != SS_OK) /* short of processes or files: make do with those running */
            return c->running > 0 ? SS_OK : status;
        next->job.index = c->started++;
        next->is_done = false;
        c->sockets[c->running] = (struct pollfd){.fd = next->child.socket, .events = POLLIN};
        c->polled[c->running++] = next;
    }
    return SS_OK;
}

static int collect(crew *c, ss_error *err)
{
    if (poll(c->sockets, (nfds_t)c->running, -1) < 0)
        return errno == EINTR ? SS_OK
                              : ss_failed(err, "cannot wait for the workers: %s", strerror(errno));
    for (int i = c->running - 1; i >= 0; i--) {
        if (c->sockets[i].revents == 0)
            continue;
        slot *done = c->polled[i];
        done->job.status = ss_child_finish(&done->job.answer, &done->child, &done->job.error);
        done->is_done = true;
        c->sockets[i] = c->sockets[--c->running];
        c->polled[i] = c->polled[c->running];
    }
    return SS_OK;
}

static int run(crew *c, ss_error *err)
{
    while (c->taken < c->jobs->count) {
        SS_TRY(start_more(c, err));
        slot *next = &c->slots[c->taken % c->slot_count];
        if (!next->is_done) {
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
              .slot_count = ss_clamp(jobs->count, 1, (int64_t)jobs->workers * LEAD_PER_WORKER),
              .sockets = SS_NEW(pool, struct pollfd, jobs->workers),
              .polled = SS_NEW(pool, slot *, jobs->workers)};
    c.slots = SS_NEW(pool, slot, c.slot_count);
    for (int64_t i = 0; i < c.slot_count; i++)
        c.slots[i].job.answer = ss_buffer_new(pool);
    int status = run(&c, err);
    for (int i = 0; i < c.running; i++)
        ss_child_stop(&c.polled[i]->child);
    ss_pool_free(pool);
    return status;
}
