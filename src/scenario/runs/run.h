/* A real training run, as its configuration files and its log describe it. */
#ifndef SS_SCENARIO_RUNS_RUN_H
#define SS_SCENARIO_RUNS_RUN_H

#include "scenario/scenario.h"

/* Each figure is 0 if the log has none. Times and rates are medians over the steps after the first.
 */
typedef struct {
    const char *label; /* of the log; NULL without one */
    double time_s, tokens_per_gpu_s;
    double peak_bytes, reserved_bytes;
    double parameters;
    const char *device_name; /* as the driver gives it, or NULL */
    double device_bytes;
} ss_run_measures;

typedef struct {
    ss_pool *pool;
    ss_scenario scenario;        /* the keys that are determined, and no others */
    double replicas;             /* if above 0, n_shards is what so many replicas leave of gpus */
    bool recomputes_selectively; /* in a way that no file spells out */
    const char *wanted_file;     /* a DeepSpeed file that another file names, or NULL */
    const char *unknown_model;   /* a name that stands for none of ours, or NULL */
    ss_run_measures measured;
    ss_texts open_keys; /* that a file sets to something that cannot be read */
    ss_texts warnings;
    ss_texts doubts_of_time; /* warnings for those who use the measured time */
} ss_real_run;

void ss_real_run_init(ss_real_run *run, ss_pool *pool);

#define ss_real_run_warn(run, ...) \
    SS_PUSH((run)->pool, (run)->warnings, ss_format((run)->pool, __VA_ARGS__))

/* Sets a key as a file does. */
int ss_real_run_set(ss_real_run *run, const char *path, const cJSON *value, ss_error *err);

/* Unsets the keys of a section. */
void ss_real_run_forget(ss_real_run *run, const char *section);

/* Applies each KEY=VALUE, then works out what follows from all the keys together. */
int ss_real_run_settle(ss_real_run *run, const ss_texts *sets, ss_error *err);

/* The keys that a simulation of this run needs, and that nothing gave. */
ss_texts ss_real_run_needs(const ss_real_run *run);

/* The keys as one object, by their dotted paths. */
cJSON *ss_real_run_keys(const ss_real_run *run);

#endif
