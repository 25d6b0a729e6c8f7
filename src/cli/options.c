#include "cli/options.h"

#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/output.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

enum {
    SIMULATE = 1,
    PLAN = 2,
    SEARCH = 4,
    IMBALANCE = 8,
    PLATFORM = 16,
    CALIBRATE = 32,
    LIST = 64,
    MERGE = 128,
    ANY = 255
};

static const struct command_info {
    const char *name, *operands;
    ss_command *run;
    unsigned bit;
    int64_t least_operands, most_operands;
    const char *help;
} commands[] = {
    {"", "[SCENARIO]", ss_command_simulate, SIMULATE, 0, 1,
     "simulate one point or a sweep, and print a table"},
    {"plan", "SCENARIO", ss_command_plan, PLAN, 0, 1, "what each rank holds and does at one point"},
    {"search", "SCENARIO", ss_command_search, SEARCH, 0, 1,
     "the fastest layouts that fit in memory"},
    {"imbalance", "FILE.csv", ss_command_imbalance, IMBALANCE, 1, 1,
     "imbalance of each numeric column; a row is a device"},
    {"platform", "NAME|FILE", ss_command_platform, PLATFORM, 1, 1,
     "print the SimGrid XML; with --json, the description"},
    {"calibrate", "FILE...", ss_command_calibrate, CALIBRATE, 1, INT_MAX,
     "fit a machine description to measurements"},
    {"merge", "FILE.csv...", ss_command_merge, MERGE, 1, INT_MAX,
     "join the CSV files of a sweep's slices"},
    {"list", "WHAT", ss_command_list, LIST, 1, 1,
     "platforms, models, gpus, scenarios, keys, columns or schema"},
};

static const struct {
    const char *name, *value; /* no value for a flag */
    unsigned commands;
    const char *help;
} options[SS_OPTION_COUNT] = {
    {"--set", "KEY=VALUE", SIMULATE | PLAN | SEARCH | PLATFORM | CALIBRATE,
     "override a key; VALUE is JSON if it parses, else text"},
    {"--sweep", "KEY=V1,V2,...", SIMULATE | PLAN | SEARCH,
     "add or replace an axis; also KEY=[JSON list]"},
    {"--points", "FILE.csv", SIMULATE | PLAN, "one point per row, in place of the sweep"},
    {"--csv", "FILE", SIMULATE | SEARCH | MERGE, "write one row per point"},
    {"--ranks", "FILE", SIMULATE, "write one row per point and rank"},
    {"--json", NULL, SIMULATE | PLAN | SEARCH | IMBALANCE | PLATFORM | CALIBRATE,
     "print JSON in place of the table"},
    {"--trace", "FILE", SIMULATE, "write one point's timeline, for Perfetto"},
    {"--report", "FILE", SIMULATE | SEARCH, "write a self-contained HTML page"},
    {"--point", "N", SIMULATE | PLAN, "the point of a sweep for plan, --trace or --report"},
    {"-j", "N", SIMULATE | SEARCH | CALIBRATE,
     "workers; by default the cores that this process may use"},
    {"--resume", NULL, SIMULATE, "keep the finished rows of --csv"},
    {"--slice", "K/N", SIMULATE, "run the points with point mod N = K - 1"},
    {"--no-fold", NULL, SIMULATE | PLAN | SEARCH, "simulate every rank and micro-batch"},
    {"--rank", "R", PLAN, "plan: show this rank alone"},
    {"--top", "N", SEARCH, "search: how many layouts to give (10)"},
    {"--gpus", "N", PLATFORM | CALIBRATE,
     "platform: GPUs in the XML; calibrate: ranks of a bare table"},
    {"--platform", "NAME|FILE", CALIBRATE, "calibrate: the description to start from"},
    {"--op", "OP", CALIBRATE, "calibrate: the collective of logs that do not name it"},
    {"--help", NULL, ANY, "print this help"},
    {"--version", NULL, ANY, "print the version"},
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
        const char *form = ss_format(args->pool, "%s %s", options[i].name,
                                     options[i].value ? options[i].value : "");
        ss_appendf(&text, "  %-24s%s\n", form, options[i].help);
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

static int find_option(ss_option *out, const char *name, ss_error *err)
{
    name = ss_equal(name, "-h") ? "--help" : ss_equal(name, "--jobs") ? "-j" : name;
    const char *likely = NULL;
    int distance = INT_MAX;
    for (*out = 0; *out < SS_OPTION_COUNT; ++*out) {
        if (ss_equal(options[*out].name, name))
            return SS_OK;
        likely = name[1] == '-' && ss_is_nearer(&distance, name, options[*out].name)
                     ? options[*out].name
                     : likely;
    }
    if (likely != NULL)
        return ss_invalid(err, "unknown option %.60s; did you mean %s?", name, likely);
    return ss_invalid(err, "unknown option %.60s; see `simshard --help`", name);
}

/* Takes --name VALUE, --name=VALUE, -j N and -jN. Moves *next past a separate value. */
static int take_option(ss_arguments *args, const char *word, char *const **next, char *const *end,
                       ss_error *err)
{
    size_t length = word[1] == '-' ? strcspn(word, "=") : 2;
    const char *value = word[length] == '\0' ? NULL : word + length + (word[length] == '=');
    ss_option option;
    SS_TRY(find_option(&option, ss_copy_text(args->pool, word, length), err));
    if (options[option].value == NULL && value != NULL)
        return ss_invalid(err, "%s takes no value", options[option].name);
    if (options[option].value != NULL && value == NULL && *next < end &&
        !ss_starts_with(**next, "--"))
        value = *(*next)++;
    if (options[option].value != NULL && (value == NULL || *value == '\0'))
        return ss_invalid(err, "%s needs a value: %s", options[option].name, options[option].value);
    SS_PUSH(args->pool, args->values[option], value != NULL ? value : "");
    return SS_OK;
}

static int settle_command(ss_arguments *args, ss_error *err)
{
    const struct command_info *command = commands;
    for (int i = 1; i < SS_COUNT(commands) && args->operands.count > 0; i++)
        command = ss_equal(args->operands.items[0], commands[i].name) ? &commands[i] : command;
    if (command != commands) {
        args->operands.items++;
        args->operands.count--;
    }
    args->command = command->run;
    const char *name = command == commands ? "a simulation" : command->name;
    for (ss_option option = 0; option < SS_OPTION_COUNT; option++)
        if (ss_has_option(args, option) && (options[option].commands & command->bit) == 0)
            return ss_invalid(err, "%s is not an option of %s; see `simshard --help`",
                              options[option].name, name);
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

int ss_arguments_parse(ss_arguments *out, ss_pool *pool, int argc, char *const *argv, ss_error *err)
{
    *out = (ss_arguments){.pool = pool};
    bool takes_options = true;
    for (char *const *next = argv + 1; next < argv + argc;) {
        const char *word = *next++;
        if (takes_options && ss_equal(word, "--"))
            takes_options = false;
        else if (takes_options && word[0] == '-' && word[1] != '\0')
            SS_TRY(take_option(out, word, &next, argv + argc, err));
        else
            SS_PUSH(pool, out->operands, word);
    }
    out->command = ss_has_option(out, SS_OPTION_HELP)      ? print_help
                   : ss_has_option(out, SS_OPTION_VERSION) ? print_version
                                                           : NULL;
    return out->command != NULL ? SS_OK : settle_command(out, err);
}

const char *ss_option_text(const ss_arguments *args, ss_option option)
{
    return ss_has_option(args, option) ? *SS_LAST(args->values[option]) : NULL;
}

bool ss_has_option(const ss_arguments *args, ss_option option)
{
    return args->values[option].count > 0;
}

const char *ss_option_name(ss_option option)
{
    return options[option].name;
}

static bool read_int(int64_t *out, const char *text, int64_t min, int64_t max)
{
    double number;
    if (!ss_parse_number(&number, text) || number != floor(number) || number < (double)min ||
        number > (double)max)
        return false;
    *out = (int64_t)number;
    return true;
}

int ss_option_int(int64_t *out, const ss_arguments *args, ss_option option, int64_t min,
                  int64_t max, ss_error *err)
{
    const char *text = ss_option_text(args, option);
    if (text != NULL && !read_int(out, text, min, max))
        return ss_invalid(
            err, "%s: \"%.60s\" is not valid; expected a whole number from %" PRId64 " to %" PRId64,
            options[option].name, text, min, max);
    return SS_OK;
}

int ss_option_slice(int64_t *first, int64_t *step, const ss_arguments *args, ss_error *err)
{
    const char *text =
        ss_has_option(args, SS_OPTION_SLICE) ? ss_option_text(args, SS_OPTION_SLICE) : "1/1";
    const char *slash = strchr(text, '/');
    if (slash == NULL || !read_int(step, slash + 1, 1, SS_MAX_POINTS) ||
        !read_int(first, ss_copy_text(args->pool, text, (size_t)(slash - text)), 1, *step))
        return ss_invalid(
            err, "--slice: \"%.60s\" is not valid; expected K/N with K from 1 to N, such as 2/8",
            text);
    --*first;
    return SS_OK;
}
