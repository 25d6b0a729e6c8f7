/* One run of nccl-tests, as its log shows it. */
#ifndef SS_FIT_LOGS_NCCL_RUN_H
#define SS_FIT_LOGS_NCCL_RUN_H

#include "fit/logs/nccl_environment.h"

typedef struct {
    double bytes, time_s; /* out of place */
} ss_timing;

/* What the row of the largest size tells of the collective. */
typedef struct {
    double bytes, elements;
    double bus_factor,
        bus_factor_error; /* busbw over size / time, with its rounding; 0 if unknown */
    bool reduces, has_root;
    bool is_checked, is_checked_in_place;
} ss_row_shape;

/* One table of a log. */
typedef struct {
    const char *test;     /* such as "all_reduce", or NULL if the log does not say */
    bool is_test_certain; /* the program named itself, as opposed to a command line before it */
    const char *flaw;     /* why its times are not those of plain calls, or NULL */
    int64_t line;
    const char *device,
        *other_device; /* the driver's names: the first or "", and another or NULL */
    int64_t ranks, nodes,
        ranks_per_node;   /* as listed: each host is a node, and the fullest counts */
    int64_t highest_rank; /* ranks - 1, unless lines are missing */
    int64_t domain_ranks; /* on one NVLink fabric across hosts, if NCCL says so; else 0 */
    int64_t gpus_per_thread;
    ss_nccl_environment environment;
    ss_nccl_environment commented; /* what comments since the last run would set */
    ss_row_shape shape;
    SS_VECTOR(ss_timing) timings;
} ss_nccl_run;

typedef SS_VECTOR(ss_nccl_run) ss_nccl_runs;

#endif
