/*
 * What a run's NCCL variables mean for the fit. Those that narrow the algorithms or protocols are
 * simulated. Those that take the run off the machine's links rule it out. Others get a warning.
 */
#include "fit/logs/run.h"

#include "base/units.h"
#include "io/text.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define BIT(choice) (1U << (choice))

/* With fewer channels than this, NCCL cannot fill an NVLink. */
enum { FEWEST_CHANNELS = 8 };

/* NCCL's names, in the order of ss_algorithm and ss_protocol. Those that follow are not simulated.
 */
static const char *const algorithm_names[] = {"auto",         "Ring", "Tree",    "NVLS",
                                              "NVLSTree",     "PAT",  "CollNet", "CollNetDirect",
                                              "CollNetChain", NULL};
static const char *const protocol_names[] = {"auto", "LL", "LL128", "Simple", NULL};

static const ss_choices any = {BIT(SS_DIRECT) - BIT(SS_RING), BIT(SS_SIMPLE + 1) - BIT(SS_LL)};

/* Such as "Ring,Tree" or "^NVLS". Nothing is left of a list with an unknown name. */
static unsigned read_list(char *list, const char *const *names, unsigned all)
{
    bool excludes = *list == '^';
    unsigned named = 0;
    for (char *rest = list + excludes, *name; (name = strsep(&rest, ",")) != NULL;) {
        int index = ss_find_word(names, name);
        if (index <= 0)
            return 0;
        named |= BIT(index);
    }
    return all & (excludes ? ~named : named);
}

/* Lists may also be for one collective each: "Ring;allreduce:Tree". */
static unsigned read_choices(ss_pool *pool, const char *value, ss_collective op,
                             const char *const *names, unsigned all)
{
    ss_buffer function = ss_buffer_new(pool);
    for (const char *c = ss_keys[SS_KEY_OP].type->words[op]; *c != '\0'; c++)
        ss_append_bytes(&function, c, *c != '_');
    unsigned choices = all;
    char *text = ss_copy_text(pool, value, strlen(value));
    for (char *rest = text, *entry; (entry = strsep(&rest, ";")) != NULL;) {
        char *list = entry;
        const char *prefix = strsep(&list, ":");
        if (list == NULL ? entry == text : strcasecmp(prefix, function.bytes) == 0)
            choices = read_list(list != NULL ? list : entry, names, all);
    }
    return choices;
}

/* By the log's variable if it has one, else by the choice that --set forces, if any. */
static unsigned choices_by(ss_buffer *causes, const ss_log_run *log, const ss_plan *plan,
                           ss_key key)
{
    bool is_algorithm = key == SS_KEY_ALGORITHM;
    unsigned all = is_algorithm ? any.algorithms : any.protocols;
    unsigned forced =
        is_algorithm ? (unsigned)plan->comm->algorithm : (unsigned)plan->comm->protocol;
    const char *option =
        ss_format(plan->pool, "%s=%s", ss_keys[key].path, ss_keys[key].type->words[forced]);
    const ss_nccl_variable *variable =
        ss_nccl_variable_named(&log->run->environment, is_algorithm ? "NCCL_ALGO" : "NCCL_PROTO");
    if (variable == NULL && forced == 0)
        return all;
    ss_separate(causes, " ");
    ss_append(causes, variable != NULL ? variable->quote : option);
    if (variable == NULL)
        return BIT(forced);
    unsigned choices = read_choices(plan->pool, variable->value,
                                    (ss_collective)ss_choice(plan->scenario, SS_KEY_OP),
                                    is_algorithm ? algorithm_names : protocol_names, all);
    if (forced != 0 && choices != BIT(forced))
        SS_LOG_REMARK(log, "warning: its %s wins over --set %s", variable->quote, option);
    return choices;
}

static const struct {
    const char *name;
    unsigned algorithms; /* that the value 0 switches off */
} switches[] = {
    {"NCCL_NVLS_ENABLE", BIT(SS_NVLS) | BIT(SS_NVLS_TREE)},
    {"NCCL_PAT_ENABLE", BIT(SS_PAT)},
    {"NCCL_TREE_THRESHOLD", BIT(SS_TREE)},
};

static unsigned switched_off(ss_buffer *causes, const ss_nccl_environment *environment)
{
    unsigned algorithms = 0;
    for (int i = 0; i < SS_COUNT(switches); i++) {
        const ss_nccl_variable *variable = ss_nccl_variable_is(environment, switches[i].name, "0");
        if (variable == NULL)
            continue;
        algorithms |= switches[i].algorithms;
        ss_separate(causes, " ");
        ss_append(causes, variable->quote);
    }
    return algorithms;
}

/* Whether the variable keeps a run off the links that the description has, or from filling them. */
static bool avoids_links(const ss_nccl_variable *variable, const ss_cluster *cluster)
{
    const char *name = variable->name, *value = variable->value;
    const char *fabric = cluster->nodes > 1 ? cluster->machine.network.fabric : "";
    bool has_nvlink = false;
    SS_EACH_NODE_TYPE (type, &cluster->machine)
        has_nvlink |= type->intra != SS_PCIE && type->each[SS_RANKS] > 1;
    bool has_verbs = ss_equal(fabric, "infiniband") || ss_equal(fabric, "roce");
    double number = NAN;
    bool is_on = ss_parse_number(&number, value) && number > 0;
    if (ss_equal(name, "NCCL_P2P_DISABLE"))
        return has_nvlink && is_on;
    if (ss_equal(name, "NCCL_P2P_LEVEL"))
        return has_nvlink && (ss_equal(value, "0") || strcasecmp(value, "LOC") == 0);
    if (ss_equal(name, "NCCL_MAX_NCHANNELS") || ss_equal(name, "NCCL_MAX_CTAS") ||
        ss_equal(name, "NCCL_MAX_NRINGS"))
        return has_nvlink && is_on && number < FEWEST_CHANNELS;
    if (ss_equal(name, "NCCL_IB_DISABLE"))
        return has_verbs && is_on;
    return ss_equal(name, "NCCL_NET") && strcasecmp(value, "Socket") == 0 &&
           (has_verbs || ss_equal(fabric, "efa") || ss_equal(fabric, "slingshot"));
}

static bool starts_with_any(const char *name, const char *const *starts)
{
    while (*starts != NULL && !ss_starts_with(name, *starts))
        starts++;
    return *starts != NULL;
}

/* Whether some value of the variable could change this run's times. */
static bool has_bearing(const ss_nccl_variable *variable, const ss_cluster *cluster)
{
    static const char *const harmless[] = {
        "DEBUG",      "VERSION",       "HOME",          "ROOT",
        "DIR",        "PATH",          "LIB",           "INCLUDE",
        "TESTS_",     "SOCKET_IFNAME", "SOCKET_FAMILY", "IB_GID_INDEX",
        "IB_TIMEOUT", "IB_RETRY_CNT",  "TOPO_DUMP",     "ASYNC_ERROR",
        NULL};
    static const char *const of_network[] = {"NET", "IB_", NULL};
    const char *name = variable->name + strlen("NCCL_");
    return variable->value[0] != '\0' && !starts_with_any(name, harmless) &&
           (cluster->nodes > 1 || !starts_with_any(name, of_network));
}

static bool is_simulated(const ss_nccl_variable *variable)
{
    static const char *const starts[] = {"ALGO",       "PROTO",        "NVLS_ENABLE",
                                         "PAT_ENABLE", "MNNVL_ENABLE", NULL};
    const char *name = variable->name + strlen("NCCL_");
    return starts_with_any(name, starts) ||
           (ss_equal(variable->value, "0") &&
            (ss_ends_with(name, "_DISABLE") || ss_equal(name, "TREE_THRESHOLD")));
}

/* A line that starts with "#" may also be a note on the run, or a command at root's prompt. */
static void warn_of_commented(const ss_log_run *log, const ss_cluster *cluster)
{
    for (int64_t i = 0; i < log->run->commented.count; i++) {
        const ss_nccl_variable *variable = &log->run->commented.items[i];
        if (has_bearing(variable, cluster) &&
            ss_nccl_variable_named(&log->run->environment, variable->name) == NULL)
            SS_LOG_REMARK(log,
                          "warning: %s is ignored, since it stands in a comment; if the run had "
                          "it, remove the #",
                          variable->quote);
    }
}

/* Gives the reason to leave the run out, or warns of the variables that are not simulated. */
static const char *review_variables(const ss_log_run *log, const ss_cluster *cluster)
{
    const ss_nccl_environment *environment = &log->run->environment;
    ss_buffer others = ss_buffer_new(log->all->pool);
    for (int64_t i = 0; i < environment->count; i++) {
        const ss_nccl_variable *variable = &environment->items[i];
        if (avoids_links(variable, cluster))
            return ss_format(others.pool,
                             "with %s it did not get the rate of the platform's links, and that is "
                             "not simulated",
                             variable->quote);
        if (!has_bearing(variable, cluster))
            continue;
        if (ss_nccl_is_unexpanded(variable)) {
            SS_LOG_REMARK(log,
                          "warning: %s is ignored, since the log does not show its value; write "
                          "the value in its place",
                          variable->quote);
        } else if (!is_simulated(variable)) {
            ss_separate(&others, " ");
            ss_append(&others, variable->quote);
        }
    }
    warn_of_commented(log, cluster);
    if (others.length > 0)
        SS_LOG_REMARK(
            log, "warning: not simulated, so the fit holds for jobs with the same settings: %s",
            others.bytes);
    return NULL;
}

int ss_log_find_choices(ss_choices *out, const char **flaw, const ss_log_run *log,
                        const ss_plan *plan, ss_error *err)
{
    ss_transfer transfer = {.op = (ss_collective)ss_choice(plan->scenario, SS_KEY_OP), .bytes = 1};
    *out = (ss_choices){0};
    *flaw = review_variables(log, plan->cluster);
    if (*flaw != NULL || transfer.op == SS_ALL_TO_ALL || transfer.op == SS_SENDRECV)
        return SS_OK;
    ss_buffer causes = ss_buffer_new(plan->pool);
    ss_choices choices;
    choices.algorithms = choices_by(&causes, log, plan, SS_KEY_ALGORITHM);
    choices.protocols = choices_by(&causes, log, plan, SS_KEY_PROTOCOL);
    choices.algorithms &= ~switched_off(&causes, &log->run->environment);
    if (causes.length == 0)
        return SS_OK;
    /* Only all_reduce has a tree, and the rest fall back on the ring. One node uses a tree only if
     * it must. */
    if (choices.algorithms == BIT(SS_TREE) && transfer.op != SS_ALL_REDUCE)
        choices.algorithms = BIT(SS_RING);
    if (plan->cluster->nodes == 1 && (choices.algorithms & BIT(SS_RING)) != 0)
        choices.algorithms &= ~BIT(SS_TREE);
    double time_s;
    SS_TRY(ss_price_choices(&time_s, plan, transfer, choices, err));
    if (isinf(time_s))
        *flaw = ss_format(
            plan->pool, "%s leaves it no algorithm and protocol that is simulated on this platform",
            causes.bytes);
    else
        SS_LOG_REMARK(log, "fitted %s as run with %s", log->op, causes.bytes);
    *out = choices;
    return SS_OK;
}
