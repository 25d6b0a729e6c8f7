#include "fit/logs/nccl_log.h"

#include "base/checked.h"
#include "base/map.h"
#include "base/units.h"
#include "fit/logs/preamble.h"
#include "io/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define FAILED "it FAILED the check of its results"
#define SPLIT "split communicators are not simulated"
#define UNTITLED                                                                              \
    "the line of column titles (# size count type ...) is missing above it, and the columns " \
    "differ between versions of nccl-tests"

enum { CELLS_FROM_TIME = 8 }; /* in a whole row */

typedef struct {
    ss_pool *pool;
    ss_nccl_runs *runs;
    ss_nccl_run run;
    bool is_open; /* from the run's header to its summary */
    ss_preamble next;
    ss_map node_index, ranks_seen;
    ss_integers ranks_on_node;
    bool has_titles, has_redop, has_root, counts_wrong; /* by the column titles */
    double torn_bytes;   /* of a row that an INFO line has cut short, or -1 */
    int64_t shape_cells; /* from the time on, in the row that gave the run's shape */
    ss_integers torn_lines, untitled_lines; /* of the rows that gave no timing */

} reader;

/* The number at a position, past any launcher's label that is glued to it; -1 if there is none. */
static double number_at(const ss_texts *words, int64_t position)
{
    if (position < 0 || position >= words->count)
        return -1;
    const char *word = words->items[position], *label_end = strrchr(word, ':');
    double number;
    bool is_number = ss_parse_number(&number, label_end != NULL ? label_end + 1 : word);
    return is_number && number >= 0 && number <= 0x1p53 ? number : -1;
}

static double number_after(const ss_texts *words, const char *word)
{
    int64_t position = ss_index_of(words, word);
    return position < 0 ? -1 : number_at(words, position + 1);
}

static void end_run(reader *r)
{
    if (r->run.timings.count > 0)
        SS_PUSH(r->pool, *r->runs, r->run);
}

static void begin_run(reader *r, int64_t line)
{
    end_run(r);
    r->run = (ss_nccl_run){.device = "", .line = line, .gpus_per_thread = 1};
    ss_preamble_begin_run(&r->next, &r->run);
    r->is_open = true;
    ss_map_clear(&r->node_index);
    ss_map_clear(&r->ranks_seen);
    r->ranks_on_node.count = 0;
    r->has_titles = false;
    r->torn_bytes = -1;
    r->shape_cells = 0;
}

static bool awaits_table(const reader *r)
{
    return r->is_open && r->run.timings.count == 0;
}

/* The words from `first` on, up to any INFO line that another process has glued to them. */
static const char *device_name(ss_pool *pool, const ss_texts *words, int64_t first)
{
    ss_buffer device = ss_buffer_new(pool);
    for (int64_t i = first; i < words->count && strchr(words->items[i], ':') == NULL; i++) {
        ss_separate(&device, " ");
        ss_append(&device, words->items[i]);
    }
    return device.bytes;
}

/* "Rank 0 [Group 0] Pid 25 on HOST device 0 [bus] NAME". */
static void read_rank(reader *r, const ss_texts *words, int64_t line)
{
    int64_t on = ss_index_of(words, "on"), rank = (int64_t)number_after(words, "Rank");
    if (on < 0 || on + 1 == words->count || rank < 0)
        return;
    if (!awaits_table(r))
        begin_run(r, line);
    ss_nccl_run *run = &r->run;
    if (number_after(words, "Group") > 0)
        run->flaw = SPLIT;
    if (ss_map_intern(r->pool, &r->ranks_seen, ss_hash_int(0, rank), run->ranks) != run->ranks)
        return;
    int64_t node =
        ss_map_intern(r->pool, &r->node_index, ss_hash_text(0, words->items[on + 1]), run->nodes);
    if (node == r->ranks_on_node.count)
        SS_PUSH(r->pool, r->ranks_on_node, 0);
    run->nodes = r->ranks_on_node.count;
    run->ranks_per_node = ss_max(run->ranks_per_node, ++r->ranks_on_node.items[node]);
    run->highest_rank = ss_max(run->highest_rank, rank);
    const char *device = device_name(r->pool, words, on + 5);
    if (run->ranks++ == 0)
        run->device = device;
    else if (!ss_starts_with(run->device, device))
        run->other_device = device;
}

/* A table with no header of its own has the ranks of the one before it, if that has not ended. */
static void read_titles(reader *r, const ss_texts *words, int64_t line)
{
    if (!r->is_open) {
        begin_run(r, line);
    } else if (r->run.timings.count > 0) {
        ss_nccl_run last = r->run;
        begin_run(r, line);
        r->run.device = last.device;
        r->run.ranks = last.ranks;
        r->run.highest_rank = last.highest_rank;
        r->run.nodes = last.nodes;
        r->run.ranks_per_node = last.ranks_per_node;
        r->run.gpus_per_thread = last.gpus_per_thread;
    }
    r->has_titles = true;
    r->has_redop = ss_contains(words, "redop");
    r->has_root = ss_contains(words, "root");
    r->counts_wrong = ss_contains(words, "#wrong");
    if (ss_contains(words, "cputime"))
        r->run.flaw = SS_FLAW_CPU_TIME;
}

static void add_timing(reader *r, double bytes, double time_us)
{
    if (time_us > 0)
        SS_PUSH(r->pool, r->run.timings, (ss_timing){bytes, time_us / 1e6});
}

static bool is_type_name(const char *word)
{
    static const char *const starts[] = {"float", "double", "half", "bfloat",
                                         "int",   "uint",   "f8",   "fp8"};
    for (int i = 0; i < SS_COUNT(starts); i++)
        if (ss_starts_with(word, starts[i]))
            return true;
    return false;
}

/* The rates have two decimals. Some old builds fold the factor into algbw too. */
static void read_bus_factor(ss_row_shape *shape, const ss_texts *words, int64_t time)
{
    double time_us = number_at(words, time), algbw = number_at(words, time + 1),
           busbw = number_at(words, time + 2);
    double rate = shape->bytes / time_us / 1e3;
    if (busbw < 0.2 || algbw < 0.45 * rate || algbw > 1.05 * rate)
        return;
    shape->bus_factor = busbw / rate;
    shape->bus_factor_error = shape->bus_factor * (0.001 + 0.006 / busbw + 0.06 / time_us);
}

/* "SIZE COUNT TYPE [redop] [root] TIME ALGBW BUSBW WRONG", and the last four again, in place. */
static void read_cells(reader *r, const ss_texts *words, int64_t type, int64_t line)
{
    /* Some tests leave their redop blank. */
    const char *redop = r->has_redop && type + 1 < words->count ? words->items[type + 1] : "";
    bool has_redop = isalpha((unsigned char)redop[0]);
    int64_t time = type + 1 + has_redop + r->has_root;
    double bytes = number_at(words, type - 2), time_us = number_at(words, time);
    /* The size is printed before the test runs. A time without rates may be cut short. */
    bool is_whole = time_us >= 0 && number_at(words, time + 2) >= 0;
    r->torn_bytes = is_whole ? -1 : bytes;
    if (!is_whole)
        SS_PUSH(r->pool, r->torn_lines, line);
    if (!is_whole || time_us == 0)
        return;
    add_timing(r, bytes, time_us);
    if (r->counts_wrong && number_at(words, time + 3) > 0)
        r->run.flaw = FAILED;
    /* A row with fewer cells than the one before it may end in the middle of a rate. */
    int64_t cells = ss_min(words->count - time, CELLS_FROM_TIME);
    if (bytes < r->run.shape.bytes || cells < r->shape_cells)
        return;
    r->shape_cells = cells;
    r->run.shape =
        (ss_row_shape){.bytes = bytes,
                       .elements = number_at(words, type - 1),
                       .reduces = has_redop && !ss_equal(redop, "none"),
                       .has_root = r->has_root && number_at(words, time - 1) >= 0,
                       .is_checked = number_at(words, time + 3) >= 0 && time + 7 < words->count,
                       .is_checked_in_place = number_at(words, time + 7) >= 0};
    read_bus_factor(&r->run.shape, words, time);
}

/* Where the type stands in a row that starts "SIZE COUNT TYPE", or -1. */
static int64_t type_position(const ss_texts *words)
{
    for (int64_t type = 2; type < words->count; type++)
        if (is_type_name(words->items[type]) && number_at(words, type - 2) >= 0 &&
            number_at(words, type - 1) >= 0)
            return type;
    return -1;
}

static bool is_table_row(const ss_texts *words)
{
    int64_t type = type_position(words);
    return type >= 0 && number_at(words, type + 3) >= 0 && number_at(words, type + 5) >= 0;
}

static void read_row(reader *r, const ss_texts *words, bool has_info, int64_t line)
{
    int64_t type = type_position(words), first = number_at(words, 0) < 0;
    if (type >= 0) {
        read_cells(r, words, type, line);
    } else if (r->torn_bytes >= 0 && !has_info && words->count >= first + 6 &&
               number_at(words, first + 2) >= 0) {
        add_timing(r, r->torn_bytes, number_at(words, first));
        r->torn_bytes = -1;
        r->torn_lines.count--;
    } else if (r->torn_bytes < 0 && r->is_open && words->count <= first + 3 &&
               number_at(words, first) >= 0 && (first == 0 || ss_ends_with(words->items[0], ":"))) {
        SS_PUSH(r->pool, r->torn_lines, line);
    }
}

/* "nThread 1 nGpus 8 ... warmup iters: 5 iters: 20 agg iters: 1 ...". */
static void read_header(reader *r, const ss_texts *words, int64_t line)
{
    begin_run(r, line);
    r->run.gpus_per_thread = ss_max(1, (int64_t)number_after(words, "nGpus"));
    int64_t agg = ss_index_of(words, "agg");
    if (agg >= 0 && number_at(words, agg + 2) > 1)
        r->run.flaw = SS_FLAW_AGGREGATED;
}

static void read_words(reader *r, const ss_texts *words, bool has_info, int64_t line)
{
    int64_t type = ss_index_of(words, "type"),
            time = ss_max(ss_index_of(words, "time"), ss_index_of(words, "cputime"));
    if (ss_contains(words, "nThread")) {
        read_header(r, words, line);
    } else if (ss_contains(words, "Pid")) {
        read_rank(r, words, line);
    } else if (type >= 0 && time > type && ss_contains(words, "size")) {
        read_titles(r, words, line);
    } else if (ss_contains(words, "Blocking") && ss_contains(words, "Enabled:")) {
        *(awaits_table(r) ? &r->run.flaw : &r->next.flaw) = SS_FLAW_BLOCKING;
    } else if (ss_contains(words, "bounds") && ss_contains(words, "FAILED")) {
        r->run.flaw = FAILED;
    } else if (ss_contains(words, "Avg") && ss_contains(words, "bandwidth")) {
        r->is_open = false;
    } else if (r->has_titles) {
        read_row(r, words, has_info, line);
    } else if (is_table_row(words)) {
        SS_PUSH(r->pool, r->untitled_lines, line);
    }
}

static void read_line(reader *r, const char *text, int64_t line)
{
    bool has_info = strstr(text, "NCCL INFO") != NULL || strstr(text, "NCCL WARN") != NULL;
    ss_pool *scratch = ss_pool_new();
    ss_texts words = ss_split_words(scratch, text);
    if (has_info) {
        ss_nccl_environment_read(r->is_open ? &r->run.environment : &r->next.reported, r->pool,
                                 text, true);
        if (r->is_open && ss_contains(&words, "MNNVL"))
            r->run.domain_ranks =
                ss_max(r->run.domain_ranks, (int64_t)number_after(&words, "cliqueSize"));
    } else {
        ss_preamble_read(&r->next, awaits_table(r) ? &r->run : NULL, scratch,
                         text + strspn(text, " \t"));
    }
    read_words(r, &words, has_info, line);
    ss_pool_free(scratch);
}

static bool has_table_row(const char *text)
{
    ss_pool *scratch = ss_pool_new();
    char *rest = ss_copy_text(scratch, text, strnlen(text, 1 << 20));
    bool is_found = false;
    for (char *line; !is_found && (line = ss_next_line(&rest)) != NULL;) {
        ss_texts words = ss_split_words(scratch, line);
        is_found = is_table_row(&words);
    }
    ss_pool_free(scratch);
    return is_found;
}

bool ss_is_nccl_log(const char *text)
{
    return strstr(text, "out-of-place") != NULL || strstr(text, " nThread ") != NULL ||
           (strstr(text, " algbw ") != NULL && strstr(text, " busbw ") != NULL) ||
           has_table_row(text);
}

static void name_rows(ss_texts *out, ss_pool *pool, const ss_integers *lines, const char *reason)
{
    if (lines->count == 0)
        return;
    const char *more =
        lines->count > 1 ? ss_format(pool, " and %" PRId64 " more", lines->count - 1) : "";
    SS_PUSH(pool, *out,
            ss_format(pool, "line %" PRId64 ": left out this row%s, since %s", lines->items[0],
                      more, reason));
}

int ss_read_nccl_log(ss_nccl_runs *out, ss_texts *left_out, ss_pool *pool, const char *text,
                     ss_error *err)
{
    reader r = {
        .pool = pool, .runs = out, .next = {.pool = pool, .command_text = ss_buffer_new(pool)}};
    int64_t before = out->count, line = 1;
    char *rest = ss_copy_text(pool, text, strlen(text));
    for (char *next; (next = ss_next_line(&rest)) != NULL; line++)
        read_line(&r, next, line);
    end_run(&r);
    name_rows(left_out, pool, &r.torn_lines, "it is cut short or has no time");
    name_rows(left_out, pool, &r.untitled_lines, UNTITLED);
    if (out->count > before)
        return SS_OK;
    if (left_out->count > 0)
        return ss_invalid(err, "no timings found: %s", *SS_LAST(*left_out));
    return ss_invalid(
        err, "no timings found; expected the output of nccl-tests, with its column titles");
}
