/* The command line: one table of commands and one of options drive both parsing and --help. */
#ifndef SS_CLI_OPTIONS_H
#define SS_CLI_OPTIONS_H

#include "base/buffer.h"

typedef enum {
    SS_OPTION_SET,
    SS_OPTION_SWEEP,
    SS_OPTION_POINTS,
    SS_OPTION_CSV,
    SS_OPTION_RANKS,
    SS_OPTION_JSON,
    SS_OPTION_TRACE,
    SS_OPTION_REPORT,
    SS_OPTION_POINT,
    SS_OPTION_JOBS,
    SS_OPTION_RESUME,
    SS_OPTION_SLICE,
    SS_OPTION_NO_FOLD,
    SS_OPTION_RANK,
    SS_OPTION_TOP,
    SS_OPTION_GPUS,
    SS_OPTION_PLATFORM,
    SS_OPTION_OP,
    SS_OPTION_HELP,
    SS_OPTION_VERSION,
    SS_OPTION_COUNT
} ss_option;

typedef struct ss_arguments ss_arguments;

/* A command returns a status, and main prints its error. */
typedef int ss_command(const ss_arguments *args, ss_error *err);

struct ss_arguments {
    ss_pool *pool;
    ss_command *command;
    ss_texts operands;
    ss_texts values[SS_OPTION_COUNT]; /* each time that the option was given; "" for a flag */
};

int ss_arguments_parse(ss_arguments *out, ss_pool *pool, int argc, char *const *argv,
                       ss_error *err);

/* The option's last value, or NULL. */
const char *ss_option_text(const ss_arguments *args, ss_option option);
bool ss_has_option(const ss_arguments *args, ss_option option);

/* Leaves *out as it is if the option is absent. */
int ss_option_int(int64_t *out, const ss_arguments *args, ss_option option, int64_t min,
                  int64_t max, ss_error *err);

/* Reads --slice K/N as the first point and the step; 0 and 1 without it. */
int ss_option_slice(int64_t *first, int64_t *step, const ss_arguments *args, ss_error *err);

const char *ss_option_name(ss_option option);

#endif
