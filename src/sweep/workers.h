/* Many jobs, dealt out to a few children, with their answers taken in order. */
#ifndef SS_SWEEP_WORKERS_H
#define SS_SWEEP_WORKERS_H

#include "base/child.h"

typedef struct {
    int64_t index;
    int status;
    ss_buffer answer;
    ss_error error; /* if the status says so */
} ss_job;

/* Workers see the context as it was when they started, but for these bytes of it. */
typedef struct {
    /* Sets them for a job that is about to start, or lowers the count of jobs to its index. */
    int (*prepare)(void *context, int64_t index, ss_error *err);
    void *bytes;
    size_t length;
} ss_job_news;

typedef struct {
    int64_t count; /* `take` may lower it, to end early */
    int workers;
    ss_child_work *work;
    int (*take)(void *context, const ss_job *job, ss_error *err);
    void *context;
    const ss_job_news *news; /* or NULL */
} ss_jobs;

/* No child outlives the call. */
int ss_run_jobs(ss_jobs *jobs, ss_error *err);

#endif
