#include "cli/progress.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };

#define REDRAW_S 0.2
#define CLEAR_LINE "\r\033[K"

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

ss_progress ss_progress_start(int64_t done, int64_t total, bool shares_terminal)
{
    return (ss_progress){
        done,    total,   done,
        now_s(), now_s(), isatty(STDERR_FILENO) && !(shares_terminal && isatty(STDOUT_FILENO)),
        false};
}

bool ss_progress_is_due(const ss_progress *progress)
{
    return progress->is_wanted && now_s() - progress->drawn_s >= REDRAW_S;
}

/* The terminal's wrapping is turned off, so that a long line can still be replaced. */
void ss_progress_say(ss_progress *progress, const char *format, ...)
{
    progress->drawn_s = now_s();
    progress->is_drawn = true;
    char line[256];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    fprintf(stderr, CLEAR_LINE "\033[?7l%s\033[?7h", line);
}

void ss_progress_step(ss_progress *progress)
{
    progress->done++;
    if (!ss_progress_is_due(progress))
        return;
    double pace_s =
        (now_s() - progress->start_s) / (double)(progress->done - progress->done_at_start);
    int64_t left_s = (int64_t)(pace_s * (double)(progress->total - progress->done) + 1);
    char bar[BAR_WIDTH + 1] = "";
    for (int64_t i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < BAR_WIDTH * progress->done / progress->total ? '#' : '.';
    ss_progress_say(progress, "[%s] %" PRId64 " of %" PRId64 " points, %" PRId64 ":%02d:%02d left",
                    bar, progress->done, progress->total, left_s / 3600, (int)(left_s / 60 % 60),
                    (int)(left_s % 60));
}

void ss_progress_end(ss_progress *progress)
{
    if (progress->is_drawn)
        fputs(CLEAR_LINE, stderr);
    progress->is_drawn = false;
}
