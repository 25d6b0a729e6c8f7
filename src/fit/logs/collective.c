/*
 * Which collective a run timed, and on how many ranks. Old logs do not name it, but the columns
 * differ: busbw is size / time times a factor that depends on both, only some collectives print a
 * reduction or a root, and so on. With "sum", no root and a factor of 1.75, it is an all_reduce
 * on 8.
 */
#include "fit/logs/run.h"

#include "io/text.h"

#include <inttypes.h>
#include <math.h>

typedef enum { NO, YES, EITHER } answer;

static const struct kind {
    const char *name;
    double passes; /* the factor is so many times (n - 1) / n; with 0 it is 1 */
    answer reduces;
    bool has_root;
    bool counts_a_share, is_checked_in_place; /* weaker signs, which only break ties */
} kinds[] = {
    {"all_reduce", 2, YES, false, false, true},    {"all_gather", 1, NO, false, true, true},
    {"reduce_scatter", 1, YES, false, true, true}, {"all_to_all", 1, NO, false, true, false},
    {"broadcast", 0, NO, true, false, true},       {"reduce", 0, YES, true, false, true},
    {"sendrecv", 0, EITHER, false, false, false},  {"gather or scatter", 1, NO, true, true, true},
};

enum { WIDEST_ELEMENT_BYTES = 8 };

/* A set of kinds has a bit for each row of the table. */
static unsigned kind_named(const char *name)
{
    for (int i = 0; i < SS_COUNT(kinds); i++)
        if (ss_equal(kinds[i].name, name))
            return 1U << i;
    return 0;
}

static const char *names_of(ss_pool *pool, unsigned set)
{
    ss_buffer names = ss_buffer_new(pool);
    for (int i = 0; i < SS_COUNT(kinds); i++)
        if ((set & 1U << i) != 0) {
            ss_separate(&names, " or ");
            ss_append(&names, kinds[i].name);
        }
    return names.bytes;
}

static bool is_one(unsigned set)
{
    return set != 0 && (set & (set - 1)) == 0;
}

/* The kinds whose rows would look like this on so many ranks. None if the rates tell nothing. */
static unsigned possible_kinds(const ss_row_shape *shape, int64_t ranks)
{
    unsigned set = 0;
    for (int i = 0; i < SS_COUNT(kinds); i++) {
        const struct kind *kind = &kinds[i];
        double factor = kind->passes == 0 ? 1 : kind->passes * (1 - 1 / (double)ranks);
        if (shape->bus_factor > 0 && fabs(shape->bus_factor - factor) <= shape->bus_factor_error &&
            kind->has_root == shape->has_root &&
            (kind->reduces == EITHER || (kind->reduces == YES) == shape->reduces))
            set |= 1U << i;
    }
    return set;
}

static unsigned likely_kinds(const ss_row_shape *shape, int64_t ranks)
{
    unsigned possible = possible_kinds(shape, ranks), set = 0;
    double bytes_per_count = shape->bytes / shape->elements;
    for (int i = 0; i < SS_COUNT(kinds); i++) {
        double element_bytes = bytes_per_count / (kinds[i].counts_a_share ? (double)ranks : 1);
        if (element_bytes >= 1 && element_bytes <= WIDEST_ELEMENT_BYTES &&
            (!shape->is_checked || shape->is_checked_in_place == kinds[i].is_checked_in_place))
            set |= 1U << i;
    }
    return (possible & set) != 0 ? possible & set : possible;
}

/* Logs say alltoall for all_to_all. */
static const char *plain_name(ss_pool *pool, const char *test)
{
    const cJSON *plain;
    ss_error unknown;
    return ss_type_check(&plain, pool, ss_keys[SS_KEY_OP].type,
                         ss_json_own(pool, cJSON_CreateString(test)), "", &unknown) == SS_OK
               ? plain->valuestring
               : test;
}

static int find_ranks(ss_log_run *log, ss_error *err)
{
    const ss_nccl_run *run = log->run;
    int64_t given = log->all->gpus;
    bool is_whole = run->ranks == run->highest_rank + 1;
    bool fits_list = is_whole && possible_kinds(&run->shape, run->ranks) != 0;
    bool fits_option = given > 0 && possible_kinds(&run->shape, given) != 0;
    log->ranks = is_whole && (fits_list || !fits_option) ? run->ranks : given;
    log->all->has_used_gpus |= log->ranks == given;
    if (log->ranks == 0)
        return ss_invalid(err,
                          "the run does not list %s ranks; keep the lines under \"# Using "
                          "devices\", or give their number with --gpus",
                          run->ranks > 0 ? "all its" : "its");
    if (run->shape.bus_factor == 0 || fits_list || fits_option)
        return SS_OK;
    const char *doubt = ss_format(
        log->all->pool, "busbw is %.3f times size / time, which does not fit %" PRId64 " ranks",
        run->shape.bus_factor, log->ranks);
    if (!is_whole)
        return ss_invalid(err, "%s; check --gpus", doubt);
    SS_LOG_REMARK(log, "warning: %s; if the list of ranks is cut short, give --gpus", doubt);
    return SS_OK;
}

/* For a run that does not name its collective. */
static int choose_op(ss_log_run *log, unsigned possible, unsigned likely, ss_error *err)
{
    ss_pool *pool = log->all->pool;
    log->op = log->all->op;
    if (log->op == NULL && !is_one(likely))
        return ss_invalid(
            err, "the log does not name its collective; give it with --op, such as --op %s",
            likely != 0 ? names_of(pool, likely) : "all_reduce");
    if (log->op == NULL) {
        log->op = names_of(pool, likely);
        SS_LOG_REMARK(log, "took a run for %s, by its columns", log->op);
        return SS_OK;
    }
    log->all->has_used_op = true;
    if (possible != 0 && (possible & kind_named(log->op)) == 0)
        return ss_invalid(err, "the columns are those of %s on %" PRId64 " ranks, not of --op %s",
                          names_of(pool, likely), log->ranks, log->op);
    if (possible != 0 && (likely & kind_named(log->op)) == 0)
        SS_LOG_REMARK(log, "warning: the columns look more like %s than --op %s",
                      names_of(pool, likely), log->op);
    return SS_OK;
}

int ss_log_find_collective(ss_log_run *log, ss_error *err)
{
    const ss_nccl_run *run = log->run;
    log->op = run->test != NULL ? plain_name(log->all->pool, run->test) : NULL;
    if (log->op != NULL && kind_named(log->op) == 0 && run->is_test_certain)
        return SS_OK;
    SS_TRY(find_ranks(log, err));
    unsigned possible = possible_kinds(&run->shape, log->ranks);
    unsigned named = log->op != NULL ? kind_named(log->op) : 0;
    if (named != 0 && possible != 0 && (possible & named) == 0) {
        if (run->is_test_certain && log->ranks != run->ranks)
            return ss_invalid(err, "the columns do not fit %s on %" PRId64 " ranks; check --gpus",
                              log->op, log->ranks);
        /* The command line that gave the name may be that of an earlier run. */
        log->op = run->is_test_certain ? log->op : NULL;
    }
    return log->op != NULL ? SS_OK
                           : choose_op(log, possible, likely_kinds(&run->shape, log->ranks), err);
}
