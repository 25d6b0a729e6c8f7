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

typedef struct {
    int64_t count; /* `take` may lower it, to end early */
    int workers;
    ss_child_work *work;
    int (*take)(void *context, const ss_job *job, ss_error *err);
    void *context;
    double *news; /* a number that `take` changes, and that later jobs must see; or NULL */
} ss_jobs;

/* No child outlives the call. */
int ss_run_jobs(ss_jobs *jobs, ss_error *err);

#endif
