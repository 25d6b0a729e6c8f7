/* The table of commands, which drives both choosing one and --help. */
#include "cli/commands.h"
#include "cli/output.h"
#include "io/text.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>

static const struct command_info {
    const char *name, *operands;
    ss_command *run;
    unsigned bit;
    int64_t least_operands, most_operands;
    const char *help;
} commands[] = {
    {"", "[SCENARIO]", ss_command_simulate, SS_IN_SIMULATE, 0, 1,
     "simulate one point or a sweep, and print a table"},
    {"plan", "SCENARIO", ss_command_plan, SS_IN_PLAN, 0, 1,
     "what each rank holds and does at one point"},
    {"search", "SCENARIO", ss_command_search, SS_IN_SEARCH, 0, 1,
     "the fastest layouts that fit in memory"},
    {"imbalance", "FILE.csv", ss_command_imbalance, SS_IN_IMBALANCE, 1, 1,
     "imbalance of each numeric column; a row is a device"},
    {"platform", "NAME|FILE", ss_command_platform, SS_IN_PLATFORM, 1, 1,
     "print the SimGrid XML; with --json, the description"},
    {"calibrate", "FILE...", ss_command_calibrate, SS_IN_CALIBRATE, 1, INT_MAX,
     "fit a machine description to measurements"},
    {"import", "FILE...", ss_command_import, SS_IN_IMPORT, 1, INT_MAX,
     "print the scenario that a run's configurations and logs describe"},
    {"export", "SCENARIO", ss_command_export, SS_IN_EXPORT, 0, 1,
     "print the flags that launch one point, for the program of --to"},
    {"merge", "FILE.csv...", ss_command_merge, SS_IN_MERGE, 1, INT_MAX,
     "join the CSV files of a sweep's slices"},
    {"list", "WHAT", ss_command_list, SS_IN_LIST, 1, 1,
     "platforms, models, gpus, scenarios, keys, columns or schema"},
};

static int print_help(const ss_arguments *args, ss_error *err)
{
    ss_buffer text = ss_buffer_new(args->pool);
    ss_append(&text, "simshard simulates sharded GPU training.\n\nUsage:\n");
    for (int i = 0; i < SS_COUNT(commands); i++) {
        const char *form = ss_format(args->pool, "%s%s%s", commands[i].name, i > 0 ? " " : "",
                                     commands[i].operands);
        ss_appendf(&text, "  simshard %-22s%s\n", form, commands[i].help);
    }
    ss_append(&text, "\nOptions:\n");
    for (int i = 0; i < SS_OPTION_COUNT; i++) {
        const char *form = ss_format(args->pool, "%s %s", ss_options[i].name,
                                     ss_options[i].value ? ss_options[i].value : "");
        ss_appendf(&text, "  %-24s%s\n", form, ss_options[i].help);
    }
    ss_append(
        &text,
        "\nSCENARIO is a JSON file or a shipped name. \"-\" as a file is standard input or "
        "output.\n"
        "Exit status: 0 done, 2 bad usage or input, 1 any other failure.\n\nExamples:\n"
        "  simshard hsdp\n  simshard hsdp --set gpus=512 --set platform.nic_bandwidth=200Gbps\n"
        "  simshard hsdp --set n_shards=8 --set shard_dim=0\n");
    return ss_print(&text, err);
}

static int print_version(const ss_arguments *args, ss_error *err)
{
    ss_buffer text = ss_buffer_new(args->pool);
    ss_append(&text, "simshard " PACKAGE_VERSION "\n");
    return ss_print(&text, err);
}

/* Takes the command's name off the operands, and checks the rest against it. */
static int settle_command(ss_command **out, ss_arguments *args, ss_error *err)
{
    const struct command_info *command = commands;
    for (int i = 1; i < SS_COUNT(commands) && args->operands.count > 0; i++)
        command = ss_equal(args->operands.items[0], commands[i].name) ? &commands[i] : command;
    if (command != commands) {
        args->operands.items++;
        args->operands.count--;
    }
    *out = command->run;
    args->command = command->name;
    const char *name = command == commands ? "a simulation" : command->name;
    for (ss_option option = 0; option < SS_OPTION_COUNT; option++)
        if (ss_has_option(args, option) && (ss_options[option].commands & command->bit) == 0)
            return ss_invalid(err, "%s is not an option of %s; see `simshard --help`",
                              ss_options[option].name, name);
    if (args->operands.count < command->least_operands)
        return ss_invalid(err, "%s needs %s: %s", name, command->operands, command->help);
    int distance = INT_MAX;
    for (int i = 1; command == commands && args->operands.count > 1 && i < SS_COUNT(commands); i++)
        if (ss_is_nearer(&distance, args->operands.items[0], commands[i].name))
            return ss_invalid(err, "unknown command \"%.60s\"; did you mean \"%s\"?",
                              args->operands.items[0], commands[i].name);
    if (args->operands.count > command->most_operands)
        return ss_invalid(err, "unexpected \"%.80s\": %s takes only %s",
                          args->operands.items[command->most_operands], name, command->operands);
    return SS_OK;
}

static void warn_of_repeats(const ss_arguments *args)
{
    for (ss_option option = 0; option < SS_OPTION_COUNT; option++) {
        const ss_texts *values = &args->values[option];
        if (option != SS_OPTION_SET && option != SS_OPTION_SWEEP && values->count > 1 &&
            !ss_equal(values->items[0], *SS_LAST(*values)))
            ss_say("warning: only the last %s counts", ss_options[option].name);
    }
}

static int run_command(ss_arguments *args, ss_error *err)
{
    ss_command *command = ss_has_option(args, SS_OPTION_HELP)      ? print_help
                          : ss_has_option(args, SS_OPTION_VERSION) ? print_version
                                                                   : NULL;
    if (command == NULL)
        SS_TRY(settle_command(&command, args, err));
    warn_of_repeats(args);
    return command(args, err);
}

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
        status = run_command(&args, &err);
    if (status != SS_OK)
        ss_say("%s", err.message);
    ss_pool_free(pool);
    return status;
}
