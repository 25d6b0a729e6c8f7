/* The files of a real run: configurations, flags, logs and a model's config.json. None is ever run.
 */
#ifndef SS_SCENARIO_RUNS_FILES_H
#define SS_SCENARIO_RUNS_FILES_H

#include "scenario/runs/run.h"

typedef struct {
    const char *label, *text;
} ss_run_file;

typedef SS_VECTOR(ss_run_file) ss_run_files;

typedef struct {
    const char *name; /* as in "this is a torchtitan log"; NULL for none of the formats */
    bool is_log;
} ss_run_file_kind;

ss_run_file_kind ss_kind_of_run_file(ss_run_file file);

/*
 * Sets the keys that the files determine; later files win. The files of one program are first laid
 * over each other field by field, so a log or some flags can complete a configuration.
 */
int ss_real_run_read(ss_real_run *run, const ss_run_files *files, ss_error *err);

/* A folder stands for its config.json, as it does for the key `model`. */
int ss_read_run_file(ss_run_file *out, ss_pool *pool, const char *path, ss_error *err);

#endif
