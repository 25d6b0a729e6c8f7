/* The table of options, which drives both parsing and --help. */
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
    SS_OPTION_PER,
    SS_OPTION_BY,
    SS_OPTION_COLUMNS,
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
    SS_OPTION_MEASURED,
    SS_OPTION_TO,
    SS_OPTION_HELP,
    SS_OPTION_VERSION,
    SS_OPTION_COUNT
} ss_option;

/* The commands that an option belongs to. */
enum {
    SS_IN_SIMULATE = 1,
    SS_IN_PLAN = 2,
    SS_IN_SEARCH = 4,
    SS_IN_IMBALANCE = 8,
    SS_IN_PLATFORM = 16,
    SS_IN_CALIBRATE = 32,
    SS_IN_LIST = 64,
    SS_IN_MERGE = 128,
    SS_IN_IMPORT = 256,
    SS_IN_EXPORT = 512,
    SS_IN_ANY = 1023
};

typedef struct {
    const char *name, *value; /* no value for a flag */
    unsigned commands;
    const char *help;
} ss_option_info;

extern const ss_option_info ss_options[SS_OPTION_COUNT];

typedef struct {
    ss_pool *pool;

    const char *command; /* its name, once known; "" for a simulation */
    ss_texts operands;
    ss_texts values[SS_OPTION_COUNT]; /* each time that the option was given; "" for a flag */
} ss_arguments;

int ss_arguments_parse(ss_arguments *args, ss_pool *pool, int argc, char *const *argv,
                       ss_error *err);

/* The option's last value, or NULL. */
const char *ss_option_text(const ss_arguments *args, ss_option option);
bool ss_has_option(const ss_arguments *args, ss_option option);

/* Leaves *out as it is if the option is absent. */
int ss_option_int(int64_t *out, const ss_arguments *args, ss_option option, int64_t min,
                  int64_t max, ss_error *err);

/* Reads --slice K/N as the first point and the step; 0 and 1 without it. */
int ss_option_slice(int64_t *first, int64_t *step, const ss_arguments *args, ss_error *err);

#endif
