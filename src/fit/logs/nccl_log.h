/* The output of nccl-tests, with whatever launchers and NCCL itself have printed around it. */
#ifndef SS_FIT_LOGS_NCCL_LOG_H
#define SS_FIT_LOGS_NCCL_LOG_H

#include "fit/logs/nccl_run.h"

bool ss_is_nccl_log(const char *text);

/* Appends the runs that have at least one timing, and to `left_out` a sentence on rows without. */
int ss_read_nccl_log(ss_nccl_runs *out, ss_texts *left_out, ss_pool *pool, const char *text,
                     ss_error *err);

#endif
