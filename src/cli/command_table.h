/* The table of commands, which drives both choosing one and --help. */
#ifndef SS_CLI_COMMAND_TABLE_H
#define SS_CLI_COMMAND_TABLE_H

#include "cli/options.h"

/* Takes the command's name off the operands, checks the rest against it, and runs it. */
int ss_run_command(ss_arguments *args, ss_error *err);

#endif
