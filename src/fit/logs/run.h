/* The steps from one run of a log to a scenario. In each, the log wins over the options. */
#ifndef SS_FIT_LOGS_RUN_H
#define SS_FIT_LOGS_RUN_H

#include "fit/observations.h"

typedef struct {
    ss_observations *all;
    const char *label;        /* of the file */
    const ss_nccl_runs *runs; /* all of the file's */
    const ss_nccl_run *run;
    int64_t ranks;
    const char *op; /* as collective.op spells it, if that has it */
    ss_scenario scenario;
} ss_log_run;

/* Sets `ranks` and `op`, from the log, its columns, --gpus and --op. */
int ss_log_find_collective(ss_log_run *log, ss_error *err);

/* Sets the scenario's platform, the options' keys, `gpus` and `ranks_per_node`. */
int ss_log_find_machine(ss_log_run *log, ss_error *err);

/* What the run's NCCL settings leave to choose from. *flaw says why it cannot be fitted, or is
 * NULL. */
int ss_log_find_choices(ss_choices *out, const char **flaw, const ss_log_run *log,
                        const ss_plan *plan, ss_error *err);

/* Sets a key of the scenario, above all options, and takes the value over. */
int ss_log_set(ss_scenario *scenario, const char *path, cJSON *value, ss_error *err);

/* A remark about the file, made once however many of its runs give cause. */
#define SS_LOG_REMARK(log, format, ...) \
    ss_remark((log)->all, "%s: " format, (log)->label, __VA_ARGS__)

#endif
