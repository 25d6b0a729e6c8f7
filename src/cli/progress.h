/* A progress bar with the time left, shown only when standard error is a terminal. */
#ifndef SS_CLI_PROGRESS_H
#define SS_CLI_PROGRESS_H

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t done, total, done_at_start;
    double start_s, drawn_s;
    bool is_wanted, is_drawn;
} ss_progress;

/* `shares_terminal`: rows are printed to standard output as they come. */
ss_progress ss_progress_start(int64_t done, int64_t total, bool shares_terminal);
void ss_progress_step(ss_progress *progress);

/* For work of unknown length: whether it is time to show a line, and showing it. */
bool ss_progress_is_due(const ss_progress *progress);
void ss_progress_say(ss_progress *progress, const char *format, ...) SS_PRINTF(2, 3);

void ss_progress_end(ss_progress *progress);

#endif
