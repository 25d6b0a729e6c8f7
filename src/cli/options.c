#include "cli/options.h"

#include "base/units.h"
#include "io/text.h"
#include "scenario/study/grid.h"

#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

const ss_option_info ss_options[SS_OPTION_COUNT] = {
    {"--set", "KEY=VALUE",
     SS_IN_SIMULATE | SS_IN_PLAN | SS_IN_SEARCH | SS_IN_PLATFORM | SS_IN_CALIBRATE | SS_IN_IMPORT |
         SS_IN_EXPORT,
     "override a key; VALUE is JSON if it parses, else text"},
    {"--sweep", "KEY=V1,V2,...", SS_IN_SIMULATE | SS_IN_PLAN | SS_IN_SEARCH | SS_IN_EXPORT,
     "add or replace an axis; also KEY=[JSON list]"},
    {"--points", "FILE.csv", SS_IN_SIMULATE | SS_IN_PLAN | SS_IN_EXPORT,
     "one point per row, in place of the sweep"},
    {"--csv", "FILE", SS_IN_SIMULATE | SS_IN_SEARCH | SS_IN_MERGE, "write one row per point"},
    {"--ranks", "FILE", SS_IN_SIMULATE, "write one row per point and rank"},
    {"--json", NULL,
     SS_IN_SIMULATE | SS_IN_PLAN | SS_IN_SEARCH | SS_IN_IMBALANCE | SS_IN_PLATFORM |
         SS_IN_CALIBRATE,
     "print JSON in place of the table"},
    {"--per", "KEY[,KEY]", SS_IN_SIMULATE | SS_IN_SEARCH,
     "a verdict, or a search's --top, for each value of these swept keys"},
    {"--by", "COLUMN", SS_IN_SIMULATE | SS_IN_SEARCH,
     "what the verdict and search minimise, such as cost or gpus"},
    {"--columns", "A,B,...", SS_IN_SIMULATE | SS_IN_SEARCH, "the table's columns"},
    {"--trace", "FILE", SS_IN_SIMULATE, "write one point's timeline, for Perfetto"},
    {"--report", "FILE", SS_IN_SIMULATE | SS_IN_SEARCH, "write a self-contained HTML page"},
    {"--point", "N", SS_IN_SIMULATE | SS_IN_PLAN | SS_IN_EXPORT,
     "the point of a sweep for plan, export, --trace or --report"},
    {"-j", "N", SS_IN_SIMULATE | SS_IN_SEARCH | SS_IN_CALIBRATE,
     "workers; by default the cores that this process may use"},
    {"--resume", NULL, SS_IN_SIMULATE, "keep the finished rows of --csv"},
    {"--slice", "K/N", SS_IN_SIMULATE, "run the points with point mod N = K - 1"},
    {"--no-fold", NULL, SS_IN_SIMULATE | SS_IN_PLAN | SS_IN_SEARCH,
     "simulate every rank and micro-batch"},
    {"--rank", "R", SS_IN_PLAN, "plan: show this rank alone"},
    {"--top", "N", SS_IN_SEARCH, "search: how many layouts to give (10)"},
    {"--gpus", "N", SS_IN_PLATFORM | SS_IN_CALIBRATE,
     "platform: GPUs in the XML; calibrate: ranks of a bare table"},
    {"--platform", "NAME|FILE", SS_IN_CALIBRATE, "calibrate: the description to start from"},
    {"--op", "OP", SS_IN_CALIBRATE, "calibrate: the collective of logs that do not name it"},
    {"--measured", NULL, SS_IN_IMPORT,
     "import: print a points file with the log's time and memory"},
    {"--to", "PROGRAM", SS_IN_EXPORT, "export: torchtitan or megatron"},
    {"--help", NULL, SS_IN_ANY, "print this help"},
    {"--version", NULL, SS_IN_ANY, "print the version"},
};

static int find_option(ss_option *out, const char *name, ss_error *err)
{
    name = ss_equal(name, "-h") ? "--help" : ss_equal(name, "--jobs") ? "-j" : name;
    const char *likely = NULL;
    int distance = INT_MAX;
    for (*out = 0; *out < SS_OPTION_COUNT; ++*out) {
        if (ss_equal(ss_options[*out].name, name))
            return SS_OK;
        likely = name[1] == '-' && ss_is_nearer(&distance, name, ss_options[*out].name)
                     ? ss_options[*out].name
                     : likely;
    }
    if (likely != NULL)
        return ss_invalid(err, "unknown option %.60s; did you mean %s?", name, likely);
    return ss_invalid(err, "unknown option %.60s; see `simshard --help`", name);
}

/* `word` is where getopt_long found an option. It would also take abbreviations, which a new option
 * could break. */
static int take_option(ss_arguments *args, const char *word, const char *value, ss_error *err)
{
    size_t length = word[1] == '-' ? strcspn(word, "=") : 2;
    ss_option option;
    SS_TRY(find_option(&option, ss_copy_text(args->pool, word, length), err));
    if (ss_options[option].value == NULL && word[length] != '\0')
        return ss_invalid(err, "%s takes no value", ss_options[option].name);
    if (value == word + length && *value == '=') /* -j=4 */
        value++;
    if (ss_options[option].value != NULL &&
        (value == NULL || *value == '\0' || (word[length] == '\0' && ss_starts_with(value, "--"))))
        return ss_invalid(err, "%s needs a value: %s", ss_options[option].name,
                          ss_options[option].value);
    SS_PUSH(args->pool, args->values[option], value != NULL ? value : "");
    return SS_OK;
}

int ss_arguments_parse(ss_arguments *args, ss_pool *pool, int argc, char *const *argv,
                       ss_error *err)
{
    *args = (ss_arguments){.pool = pool};
    enum { OPERAND = 1 };
    struct option known[SS_OPTION_COUNT + 1] = {{0}};
    for (ss_option option = 0; option < SS_OPTION_COUNT; option++)
        known[option] = (struct option){
            option == SS_OPTION_JOBS ? "jobs" : ss_options[option].name + 2,
            ss_options[option].value != NULL ? required_argument : no_argument, NULL, 0};
    optind = 0; /* forgets any earlier call */
    for (int word = 1, found; (found = getopt_long(argc, argv, "-:hj:", known, NULL)) != -1;
         word = optind) {
        if (found == OPERAND)
            SS_PUSH(args->pool, args->operands, optarg);
        else
            SS_TRY(take_option(args, argv[word], found == ':' ? NULL : optarg, err));
    }
    for (int word = optind; word < argc; word++) /* after "--" */
        SS_PUSH(args->pool, args->operands, argv[word]);
    return SS_OK;
}

const char *ss_option_text(const ss_arguments *args, ss_option option)
{
    return ss_has_option(args, option) ? *SS_LAST(args->values[option]) : NULL;
}

bool ss_has_option(const ss_arguments *args, ss_option option)
{
    return args->values[option].count > 0;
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
            ss_options[option].name, text, min, max);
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
