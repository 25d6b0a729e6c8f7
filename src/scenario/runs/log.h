/* What the readers of training logs share: clean lines, figures in them, and the steps' records. */
#ifndef SS_SCENARIO_RUNS_LOG_H
#define SS_SCENARIO_RUNS_LOG_H

#include "scenario/runs/config.h"

/* NAN where the line has no such figure. */
typedef struct {
    double step, time_s, tokens_per_gpu_s;
    double clock_s; /* when it was printed */
} ss_log_record;

typedef struct {
    ss_config *config;
    ss_run_measures measured;
    SS_VECTOR(ss_log_record) records;
    ss_map index_of;
    const char *changed; /* the field whose new value ended an earlier stretch, or NULL */
} ss_log;

enum { SS_LONGEST_LOG_LINE = 4095 };

/* Copies the next line of *rest without colour codes and with single spaces. False at the end. */
bool ss_next_log_line(char line[SS_LONGEST_LOG_LINE + 1], const char **rest);

/* What follows `words` in the line, or NULL. */
const char *ss_after(const char *line, const char *words);

/* The number that follows `words`, with or without thousands separators; or NAN. */
double ss_number_after(const char *line, const char *words);

/* Sets a field. Records from before a change of its value are of another job, and are dropped. */
void ss_log_value(ss_log *log, const char *name, cJSON *value);
void ss_log_number(ss_log *log, const char *name, double value);
void ss_log_word(ss_log *log, const char *name, const char *word);

/* Adds a record, unless another rank has printed that step. */
void ss_log_add(ss_log *log, ss_log_record record);

/* Gives the run the log's measurements. */
void ss_log_finish(ss_log *log);

#endif
