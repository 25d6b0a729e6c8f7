/*
 * What the shell commands and comments in a log say about the run that follows them. From
 *
 *     export NCCL_ALGO=Ring
 *     NCCL_PROTO=LL mpirun -np 8 ./build/all_reduce_perf
 *
 * the next run is an all_reduce with both variables set. Later runs keep only the exported one.
 */
#ifndef SS_FIT_LOGS_PREAMBLE_H
#define SS_FIT_LOGS_PREAMBLE_H

#include "fit/logs/nccl_run.h"

#define SS_FLAW_CPU_TIME "it used -C, which times the host and not the GPUs"
#define SS_FLAW_AGGREGATED "it used -m, which aggregates calls into one launch"
#define SS_FLAW_BLOCKING "it used blocking mode (-z), which adds a wait to each call"

typedef struct {
    ss_pool *pool;
    const char *test, *flaw;
    bool is_test_certain;
    ss_nccl_environment exported; /* holds from here on */
    ss_nccl_environment command;  /* holds for the runs that one command starts */
    ss_nccl_environment reported; /* by NCCL, ahead of the run's header */
    ss_nccl_environment commented;
    bool command_has_run, command_is_one_run;
    ss_buffer command_text; /* the lines so far of a command that backslashes carry on */
} ss_preamble;

/* Reads a line that NCCL did not print. `waiting` is a run that has no rows yet, or NULL. */
void ss_preamble_read(ss_preamble *next, ss_nccl_run *waiting, ss_pool *scratch, const char *line);

/* Hands what is known to a run that starts, and forgets what holds for that run alone. */
void ss_preamble_begin_run(ss_preamble *next, ss_nccl_run *run);

#endif
