#include "cli/commands.h"

int ss_command_calibrate(const ss_arguments *args, ss_error *err)
{
    (void)args;
    return ss_invalid(err, "calibrate is not built yet");
}
