/* The commands, and what several of them share. */
#ifndef SS_CLI_COMMANDS_H
#define SS_CLI_COMMANDS_H

#include "cli/options.h"
#include "scenario/study/study.h"

/* A command returns a status, and main prints its error. */
typedef int ss_command(const ss_arguments *args, ss_error *err);

ss_command ss_command_simulate, ss_command_plan, ss_command_search, ss_command_imbalance,
    ss_command_platform, ss_command_calibrate, ss_command_list, ss_command_merge;

/* The study that the operand and --set, --sweep and --points describe. Prints its warnings,
 * and refuses outputs that would replace a file that it reads. */
int ss_load_study(ss_study *out, const ss_arguments *args, ss_error *err);

/* The one point that a command is about: --point, which a sweep needs. */
int ss_chosen_point(int64_t *out, const ss_arguments *args, const ss_study *study,
                    const char *asker, ss_error *err);

int ss_chosen_workers(int *out, const ss_arguments *args, ss_error *err);

/* The values of --set, for commands where "platform." may be left out of a key. */
ss_texts ss_platform_sets(const ss_arguments *args);

/* Sets a platform by name or file, applies --set, and resolves its keys. */
int ss_load_platform(ss_scenario *out, const ss_arguments *args, const char *name, ss_error *err);

/* A line on standard error. */
void ss_say(const char *format, ...) SS_PRINTF(1, 2);
void ss_warn(const ss_texts *warnings);

#endif
