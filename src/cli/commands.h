/* The commands, and what several of them share. */
#ifndef SS_CLI_COMMANDS_H
#define SS_CLI_COMMANDS_H

#include "cli/options.h"
#include "scenario/runs/files.h"
#include "scenario/study/study.h"

/* A command returns a status, and main prints its error. */
typedef int ss_command(const ss_arguments *args, ss_error *err);

ss_command ss_command_simulate, ss_command_plan, ss_command_search, ss_command_imbalance,
    ss_command_platform, ss_command_calibrate, ss_command_list, ss_command_merge, ss_command_import,
    ss_command_export;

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

/* The run that the files and each KEY=VALUE describe, with the GPU that a log names. */
int ss_load_run(ss_real_run *out, ss_pool *pool, const ss_run_files *files, const ss_texts *sets,
                ss_error *err);

/* The keys that a run still needs, with commas; or NULL. */
const char *ss_listed_needs(const ss_real_run *run);

const char *ss_why_no_time(const ss_real_run *run);

/* Warns where the resolved scenario has another GPU or model than the run's log; 0 parameters are
 * unknown. */
void ss_compare_with_log(const ss_real_run *run, const ss_scenario *scenario, double parameters);

/* A line on standard error. */
void ss_say(const char *format, ...) SS_PRINTF(1, 2);
void ss_warn(const ss_texts *warnings);

#endif
