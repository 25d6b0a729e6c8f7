#include "sweep/resume.h"

#include "base/csv.h"
#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

typedef struct {
    FILE *file; /* NULL if there is no such file */
    ss_csv_reader *reader;
} table;

static int open_table(table *out, ss_pool *pool, const char *path, ss_error *err)
{
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return ss_invalid(err, "--resume needs a plain file, not a pipe or a device");
    *out = (table){fopen(path, "rb"), ss_csv_reader_new(pool, ',')};
    if (out->file != NULL)
        ss_close_with(pool, out->file);
    else if (errno != ENOENT)
        return ss_invalid(err, "cannot open: %s", strerror(errno));
    return SS_OK;
}

static const ss_csv_row *next_row(const table *t)
{
    return t->file == NULL ? NULL : ss_csv_next_written(t->reader, t->file);
}

static int refuse(const char *why, ss_error *err)
{
    return ss_invalid(err,
                      "cannot resume, since these are another sweep's results: %s; remove the file "
                      "or leave out --resume",
                      why);
}

typedef struct {
    const ss_sweep *sweep;
    ss_pool *pool;
    table csv, ranks;
    bool has_ranks;
    SS_VECTOR(ss_row) samples;
    int64_t results; /* rows so far that hold one */
} scanner;

/* A header that was torn while being written is as good as none. */
static int check_header(bool *is_whole, const scanner *s, ss_error *err)
{
    ss_buffer expected = ss_buffer_new(s->pool);
    ss_csv_append_row(&expected, s->sweep->header->names.items, s->sweep->header->names.count);
    char *found = SS_NEW(s->pool, char, expected.length);
    size_t length = s->csv.file == NULL ? 0 : fread(found, 1, (size_t)expected.length, s->csv.file);
    *is_whole = length == (size_t)expected.length;
    return memcmp(found, expected.bytes, length) == 0 ? SS_OK : refuse("the columns differ", err);
}

/* Keys that only planning settles, such as gpus by default, are left to the samples. */
static bool has_keys_of(const ss_row *row, const ss_sweep *sweep, int64_t point)
{
    const ss_header *header = sweep->header;
    ss_pool *scratch = ss_pool_new();
    ss_scenario scenario;
    ss_error unused;
    bool is_same = point < header->study->count;
    if (is_same) {
        ss_study_point(&scenario, scratch, header->study, point, &unused);
        ss_row keys = ss_row_of_failure(header, point, &scenario, SS_EINVALID, "");
        for (int64_t place = 0; place < header->names.count; place++) {
            const ss_heading *heading = &header->headings.items[place];
            int key = ss_key_find(header->names.items[place]);
            if (place == 0 || heading->source == SS_FROM_POINTS_FILE ||
                (heading->is_varied && (key < 0 || ss_given(&scenario, (ss_key)key))))
                is_same &= ss_equal(row->cells[place], keys.cells[place]);
        }
    }
    ss_pool_free(scratch);
    return is_same;
}

/* Reads a point's lines of the ranks file; false if some are missing. */
static bool has_ranks_of(const scanner *s, const ss_row *row)
{
    int64_t ranks = ss_row_is(row, "invalid") ? 0 : (int64_t)ss_row_number(row, SS_COLUMN_GPUS);
    for (int64_t rank = 0; rank < ranks; rank++) {
        const ss_csv_row *line = next_row(&s->ranks);
        if (line == NULL || !ss_equal(line->cells.items[0], ss_row_text(row, SS_COLUMN_POINT)))
            return false;
    }
    return true;
}

/* The 1st, 2nd, 4th, 8th ... result, and the last row. */
static void sample(scanner *s, ss_buffer *last, const ss_row *row)
{
    s->results += !ss_row_is(row, "invalid");
    if (!ss_row_is(row, "invalid") && (s->results & (s->results - 1)) == 0)
        SS_PUSH(s->pool, s->samples, ss_row_copy(s->pool, row));
    ss_buffer_clear(last);
    ss_row_pack(last, row);
}

static int scan_rows(ss_kept *kept, scanner *s, ss_error *err)
{
    const ss_sweep *sweep = s->sweep;
    ss_buffer last = ss_buffer_new(s->pool);
    bool keeps = !s->has_ranks || next_row(&s->ranks) != NULL;
    for (int64_t index = 0;; index++) {
        const ss_csv_row *line = next_row(&s->csv);
        if (line == NULL)
            break;
        ss_row row = {sweep->header, line->cells.items};
        int64_t point = sweep->first + index * sweep->step;
        if (line->cells.count != sweep->header->names.count || !has_keys_of(&row, sweep, point))
            return refuse(ss_format(s->pool, "row %" PRId64 " is not this sweep's", index + 1),
                          err);
        keeps = keeps && !ss_row_is(&row, "failed") && (!s->has_ranks || has_ranks_of(s, &row));
        if (keeps)
            *kept =
                (ss_kept){index + 1, ftell(s->csv.file), s->has_ranks ? ftell(s->ranks.file) : 0};
        if (!ss_row_is(&row, "failed"))
            sample(s, &last, &row);
    }
    if (last.length > 0)
        SS_PUSH(s->pool, s->samples,
                ss_row_unpack(s->pool, sweep->header, &(const char *){last.bytes}));
    return SS_OK;
}

static int compare_row(void *context, const ss_row *row, const char *const *attachments,
                       ss_error *err)
{
    (void)attachments;
    const ss_row *stored = context;
    for (int64_t place = 0; place < row->header->names.count; place++)
        if (!ss_equal(row->cells[place], stored->cells[place])) {
            ss_error why;
            ss_error_set(&why, "point %s has %s %.60s, not %.60s", stored->cells[0],
                         row->header->names.items[place], stored->cells[place], row->cells[place]);
            return refuse(why.message, err);
        }
    return SS_OK;
}

static int scan(ss_kept *kept, scanner *s, const char *csv_path, const char *ranks_path,
                ss_error *err)
{
    bool has_header;
    SS_TRY(open_table(&s->csv, s->pool, csv_path, err));
    if (s->has_ranks)
        SS_TRY_IN(open_table(&s->ranks, s->pool, ranks_path, err), err, "%s", ranks_path);
    SS_TRY(check_header(&has_header, s, err));
    if (has_header)
        SS_TRY(scan_rows(kept, s, err));
    for (int64_t i = 0; i < s->samples.count; i++) {
        ss_row *stored = &s->samples.items[i];
        ss_sweep again = {.header = s->sweep->header,
                          .options = s->sweep->options,
                          .workers = 1,
                          .step = 1,
                          .sink = compare_row,
                          .sink_context = stored};
        SS_TRY(ss_sweep_run(&again, (int64_t)ss_row_number(stored, SS_COLUMN_POINT), 1, err));
    }
    return SS_OK;
}

int ss_resume_scan(ss_kept *out, const ss_sweep *sweep, const char *csv_path,
                   const char *ranks_path, ss_error *err)
{
    *out = (ss_kept){0};
    scanner s = {.sweep = sweep, .pool = ss_pool_new(), .has_ranks = ranks_path != NULL};
    int status = scan(out, &s, csv_path, ranks_path, err);
    ss_pool_free(s.pool);
    if (status != SS_OK)
        ss_error_prefix(err, "%s", csv_path);
    return status;
}

int ss_resume_replay(const ss_sweep *sweep, const ss_kept *kept, const char *csv_path,
                     ss_error *err)
{
    ss_pool *pool = ss_pool_new();
    table csv;
    int status = open_table(&csv, pool, csv_path, err);
    for (int64_t index = -1; status == SS_OK && index < kept->rows && kept->rows > 0; index++) {
        const ss_csv_row *line = next_row(&csv);
        if (line == NULL || line->cells.count != sweep->header->names.count)
            status = ss_failed(err, "%s changed while it was being read", csv_path);
        else if (index >= 0)
            status = sweep->sink(sweep->sink_context, &(ss_row){sweep->header, line->cells.items},
                                 (const char *[SS_ATTACHMENTS]){"", ""}, err);
    }
    ss_pool_free(pool);
    return status;
}
