#include "cli/commands.h"

int ss_command_merge(const ss_arguments *args, ss_error *err)
{
    (void)args;
    return ss_invalid(err, "merge is not built yet");
}
