/* The output of nccl-tests, with whatever launchers and NCCL itself have printed around it. */
#ifndef SS_FIT_NCCL_LOG_H
#define SS_FIT_NCCL_LOG_H

#include "base/buffer.h"

typedef struct {
    double bytes, time_s; /* out of place */
} ss_timing;

/* One table of a log. */
typedef struct {
    const char *test;   /* such as "all_reduce", or NULL if the log does not say */
    const char *device; /* the driver's name for the first GPU */
    int64_t line;
    int64_t ranks, nodes, ranks_per_node; /* the last in the fullest node */
    int64_t gpus_per_thread;
    bool is_split; /* into several communicators */
    SS_VECTOR(ss_timing) timings;
} ss_nccl_run;

typedef SS_VECTOR(ss_nccl_run) ss_nccl_runs;

bool ss_is_nccl_log(const char *text);

/* Appends the runs that have at least one timing. */
int ss_read_nccl_log(ss_nccl_runs *out, ss_pool *pool, const char *text, ss_error *err);

#endif
