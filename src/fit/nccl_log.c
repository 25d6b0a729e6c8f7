#include "fit/nccl_log.h"

#include "base/checked.h"
#include "base/map.h"
#include "base/text.h"
#include "base/units.h"

#include <ctype.h>
#include <inttypes.h>

typedef struct {
    ss_pool *pool;
    ss_nccl_runs *runs;
    ss_nccl_run run;
    const char *next_test;
    ss_map node_index, ranks_seen;
    ss_integers ranks_on_node;
    int64_t time_offset; /* from the type to the time, in words; 0 before the column titles */
    double torn_bytes;   /* of a row that an INFO line has cut short, or -1 */
} reader;

bool ss_is_nccl_log(const char *text)
{
    return strstr(text, "out-of-place") != NULL || strstr(text, " nThread ") != NULL ||
           (strstr(text, " algbw ") != NULL && strstr(text, " busbw ") != NULL);
}

static int64_t position_of(const ss_texts *words, const char *word)
{
    for (int64_t i = 0; i < words->count; i++)
        if (ss_equal(words->items[i], word))
            return i;
    return -1;
}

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
    int64_t position = position_of(words, word);
    return position < 0 ? -1 : number_at(words, position + 1);
}

static void begin_run(reader *r, int64_t line)
{
    if (r->run.timings.count > 0)
        SS_PUSH(r->pool, *r->runs, r->run);
    r->run = (ss_nccl_run){.test = r->next_test, .device = "", .line = line, .gpus_per_thread = 1};
    ss_map_clear(&r->node_index);
    ss_map_clear(&r->ranks_seen);
    r->ranks_on_node.count = r->time_offset = 0;
    r->torn_bytes = -1;
}

/* The program's name, as in a command line or "Collective test starting: all_reduce_perf". */
static void read_test_name(reader *r, const ss_texts *words)
{
    for (int64_t i = 0; i < words->count; i++) {
        const char *word = words->items[i], *slash = strrchr(word, '/');
        const char *name = slash != NULL ? slash + 1 : word, *end = strstr(name, "_perf");
        if (end == NULL || end == name || isalpha((unsigned char)end[strlen("_perf")]))
            continue;
        while (name < end && !isalpha((unsigned char)*name))
            name++;
        r->next_test = position_of(words, "concluded:") >= 0
                           ? NULL
                           : ss_copy_text(r->pool, name, (size_t)(end - name));
        if (r->run.timings.count == 0 && r->next_test != NULL)
            r->run.test = r->next_test;
    }
}

/* "Rank 0 [Group 0] Pid 25 on HOST device 0 [bus] NAME". */
static void read_rank(reader *r, const ss_texts *words, int64_t line)
{
    int64_t on = position_of(words, "on"), rank = (int64_t)number_after(words, "Rank");
    if (on < 0 || on + 1 == words->count || rank < 0)
        return;
    if (r->run.timings.count > 0)
        begin_run(r, line);
    ss_nccl_run *run = &r->run;
    run->is_split |= number_after(words, "Group") > 0;
    if (ss_map_intern(r->pool, &r->ranks_seen, ss_hash_int(0, rank), run->ranks) != run->ranks)
        return;
    int64_t node =
        ss_map_intern(r->pool, &r->node_index, ss_hash_text(0, words->items[on + 1]), run->nodes);
    if (node == r->ranks_on_node.count)
        SS_PUSH(r->pool, r->ranks_on_node, 0);
    run->nodes = r->ranks_on_node.count;
    run->ranks_per_node = ss_max(run->ranks_per_node, ++r->ranks_on_node.items[node]);
    if (run->ranks++ > 0)
        return;
    ss_buffer device = ss_buffer_new(r->pool);
    for (int64_t i = on + 5; i < words->count; i++) {
        ss_separate(&device, " ");
        ss_append(&device, words->items[i]);
    }
    run->device = device.bytes;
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

/* "SIZE COUNT TYPE [redop] [root] TIME ...". The size is printed before the test, the time after
 * it. */
static void read_row(reader *r, const ss_texts *words, bool has_info)
{
    for (int64_t type = 2; type < words->count; type++) {
        double bytes = number_at(words, type - 2),
               time_us = number_at(words, type + r->time_offset);
        if (!is_type_name(words->items[type]) || bytes < 0 || number_at(words, type - 1) < 0)
            continue;
        /* The two rates must follow, or the time itself may have been cut short. */
        bool is_whole = time_us >= 0 && number_at(words, type + r->time_offset + 2) >= 0;
        r->torn_bytes = is_whole ? -1 : bytes;
        add_timing(r, bytes, is_whole ? time_us : 0);
        return;
    }
    int64_t first = number_at(words, 0) < 0;
    if (r->torn_bytes >= 0 && !has_info && words->count >= first + 6 &&
        number_at(words, first + 2) >= 0) {
        add_timing(r, r->torn_bytes, number_at(words, first));
        r->torn_bytes = -1;
    }
}

static void read_line(reader *r, char *text, int64_t line)
{
    bool has_info = strstr(text, "NCCL INFO") != NULL || strstr(text, "NCCL WARN") != NULL;
    ss_pool *scratch = ss_pool_new();
    ss_texts words = ss_split_words(scratch, text);
    int64_t type = position_of(&words, "type"),
            time = ss_max(position_of(&words, "time"), position_of(&words, "cputime"));
    if (!has_info)
        read_test_name(r, &words);
    if (position_of(&words, "nThread") >= 0) {
        begin_run(r, line);
        r->run.gpus_per_thread = ss_max(1, (int64_t)number_after(&words, "nGpus"));
    } else if (position_of(&words, "Pid") >= 0) {
        read_rank(r, &words, line);
    } else if (type >= 0 && time > type && position_of(&words, "size") >= 0) {
        r->time_offset = time - type;
    } else if (r->time_offset > 0) {
        read_row(r, &words, has_info);
    }
    ss_pool_free(scratch);
}

int ss_read_nccl_log(ss_nccl_runs *out, ss_pool *pool, const char *text, ss_error *err)
{
    reader r = {.pool = pool, .runs = out};
    int64_t before = out->count, line = 1;
    char *rest = ss_copy_text(pool, text, strlen(text));
    begin_run(&r, line);
    for (char *next; (next = ss_next_line(&rest)) != NULL; line++)
        read_line(&r, next, line);
    begin_run(&r, line);
    if (out->count == before)
        return ss_invalid(
            err, "no timings found; expected the output of nccl-tests, with its column titles");
    for (const ss_nccl_run *run = out->items + before; run < out->items + out->count; run++)
        if (run->ranks == 0)
            return ss_invalid(err,
                              "line %" PRId64 ": the run does not list its ranks; keep the lines "
                              "under \"# Using devices\"",
                              run->line);
    return SS_OK;
}
