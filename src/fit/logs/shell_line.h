/* As much of a shell's syntax as it takes to read the commands that people keep in their logs. */
#ifndef SS_FIT_LOGS_SHELL_LINE_H
#define SS_FIT_LOGS_SHELL_LINE_H

#include "base/buffer.h"

/* The "#" that starts the line's comment, or the line's end. */
const char *ss_shell_comment(const char *line);

/* Whether a backslash carries the line on to the next. */
bool ss_shell_goes_on(const char *line);

/*
 * The number that the program at words[program] is given for an option, or 0. Reads `-z 1`, `-z1`,
 * `--blocking 1` and `--blocking=1`, up to the end of that command. The last one counts.
 */
long ss_shell_option(const ss_texts *words, int64_t program, const char *letter, const char *name);

#endif
