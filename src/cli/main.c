#include "cli/command_table.h"
#include "cli/commands.h"

#include <signal.h>
#include <stdlib.h>

static void die_of_no_memory(void)
{
    ss_say("this computer ran out of memory");
    _Exit(SS_EFAILED);
}

/* The locale is never set, so that numbers are read and written the same everywhere. */
int main(int argc, char **argv)
{
    ss_on_out_of_memory(die_of_no_memory);
    signal(SIGXFSZ, SIG_IGN); /* a file at its size limit is then a failed write like any other */
    signal(SIGCHLD, SIG_DFL);
    ss_pool *pool = ss_pool_new();
    ss_arguments args;
    ss_error err;
    int status = ss_arguments_parse(&args, pool, argc, argv, &err);
    if (status == SS_OK)
        status = ss_run_command(&args, &err);
    if (status != SS_OK)
        ss_say("%s", err.message);
    ss_pool_free(pool);
    return status;
}
