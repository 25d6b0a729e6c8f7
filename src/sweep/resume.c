#include "sweep/resume.h"

#include "io/csv.h"
#include "io/file.h"
#include "io/text.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>

typedef struct {
    FILE *file; /* NULL if there is no such file */
    ss_csv_reader *reader;
    const char *path;
    int64_t columns; /* 0 without a whole header */
} table;

static int open_table(table *out, ss_pool *pool, const char *path, ss_error *err)
{
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return ss_invalid(err, "%s: --resume needs a plain file, not a pipe or a device", path);
    *out = (table){fopen(path, "rb"), ss_csv_reader_new(pool, ','), path, 0};
    if (out->file != NULL)
        ss_close_with(pool, out->file);
    else if (errno != ENOENT)
        return ss_invalid(err, "%s: cannot open: %s", path, strerror(errno));
    return SS_OK;
}

static const ss_csv_row *next_row(const table *t)
{
    return t->file == NULL ? NULL : ss_csv_next_written(t->reader, t->file);
}

static int refuse(const table *t, const char *why, ss_error *err)
{
    return ss_invalid(err,
                      "%s: cannot resume, since these are another sweep's results: %s; remove the "
                      "file or leave out --resume",
                      t->path, why);
}

typedef struct {
    const ss_sweep *sweep;
    ss_pool *pool;
    table csv, ranks;
    SS_VECTOR(ss_row) samples; /* to simulate again */
    int64_t results;           /* rows so far that hold one */
} scanner;

/*
 * Columns are only ever added at the end, so an earlier version's header is the start of today's,
 * with at least `least` names. One that was torn while being written is as good as none.
 */
static int read_header(table *t, ss_pool *pool, const char *const *names, int64_t least,
                       int64_t most, ss_error *err)
{
    const ss_csv_row *row = next_row(t);
    if (row != NULL) {
        bool is_same = row->cells.count >= least && row->cells.count <= most;
        for (int64_t i = 0; is_same && i < row->cells.count; i++)
            is_same = ss_equal(row->cells.items[i], names[i]);
        t->columns = row->cells.count;
        return is_same ? SS_OK : refuse(t, "the columns differ", err);
    }
    if (t->file == NULL)
        return SS_OK;
    ss_buffer expected = ss_buffer_new(pool);
    ss_csv_append_row(&expected, names, most);
    char *found = SS_NEW(pool, char, expected.length);
    rewind(t->file);
    size_t length = fread(found, 1, (size_t)expected.length, t->file);
    return memcmp(found, expected.bytes, length) == 0 ? SS_OK
                                                      : refuse(t, "the columns differ", err);
}

/* A stored line under today's header, with nothing in the columns that it lacks. */
static ss_row widened(const char **cells, const ss_header *header, const ss_csv_row *line)
{
    for (int64_t place = 0; place < header->names.count; place++)
        cells[place] = place < line->cells.count ? line->cells.items[place] : "";
    return (ss_row){header, cells};
}

/* Keys that only planning settles, such as gpus by default, are left out. */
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

static bool has_fingerprint_of(const ss_sweep *sweep, const char *fingerprint)
{
    return *fingerprint == '\0' || ss_is_same_input(sweep->header->fingerprint, fingerprint);
}

static double number_in(const ss_csv_row *line, ss_rank_column column)
{
    double value;
    return ss_parse_number(&value, line->cells.items[column]) ? value : NAN;
}

/* A rank's three times add up to its point's. `row` is NULL for a point that has no row yet. */
static int check_rank_line(const scanner *s, const ss_csv_row *line, const ss_row *row,
                           ss_error *err)
{
    const table *t = &s->ranks;
    if (line->cells.count != t->columns)
        return refuse(t, "a row is damaged", err);
    const char *fingerprint =
        t->columns > SS_RANK_FINGERPRINT ? line->cells.items[SS_RANK_FINGERPRINT] : "";
    if (!has_fingerprint_of(s->sweep, fingerprint))
        return refuse(t, "its fingerprint shows other input", err);
    if (row == NULL)
        return SS_OK;
    double step_s = ss_row_number(row, SS_COLUMN_TIME);
    double sum_s = number_in(line, SS_RANK_COMPUTE) + number_in(line, SS_RANK_EXPOSED_COMM) +
                   number_in(line, SS_RANK_IDLE);
    if (!ss_equal(line->cells.items[SS_RANK_POINT], ss_row_text(row, SS_COLUMN_POINT)) ||
        !(fabs(sum_s - step_s) <= 1e-6 * step_s))
        return refuse(t,
                      ss_format(s->pool, "it does not hold the ranks of point %s",
                                ss_row_text(row, SS_COLUMN_POINT)),
                      err);
    return SS_OK;
}

/* Reads a point's lines of the ranks file, and says whether all are there. */
static int read_ranks_of(bool *is_whole, const scanner *s, const ss_row *row, ss_error *err)
{
    int64_t ranks = ss_row_is(row, "invalid") ? 0 : (int64_t)ss_row_number(row, SS_COLUMN_GPUS);
    for (int64_t rank = 0; *is_whole && rank < ranks; rank++) {
        const ss_csv_row *line = next_row(&s->ranks);
        *is_whole = line != NULL;
        if (line != NULL)
            SS_TRY(check_rank_line(s, line, row, err));
    }
    return SS_OK;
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

static int check_row(const scanner *s, const ss_row *row, int64_t index, int64_t cells,
                     ss_error *err)
{
    const ss_sweep *sweep = s->sweep;
    if (cells != s->csv.columns || !has_keys_of(row, sweep, sweep->first + index * sweep->step))
        return refuse(&s->csv, ss_format(s->pool, "row %" PRId64 " is not this sweep's", index + 1),
                      err);
    if (!has_fingerprint_of(sweep, ss_row_text(row, SS_COLUMN_FINGERPRINT)))
        return refuse(&s->csv,
                      "its fingerprint shows that a key, or a file that one names, differs", err);
    return SS_OK;
}

static int scan_rows(ss_kept *kept, scanner *s, ss_error *err)
{
    const ss_header *header = s->sweep->header;
    const char **cells = SS_NEW(s->pool, const char *, header->names.count);
    ss_buffer last = ss_buffer_new(s->pool);
    bool has_ranks = s->ranks.path != NULL, keeps = !has_ranks || s->ranks.columns > 0;
    const ss_csv_row *line;
    for (int64_t index = 0; s->csv.columns > 0 && (line = next_row(&s->csv)) != NULL; index++) {
        ss_row row = widened(cells, header, line);
        SS_TRY(check_row(s, &row, index, line->cells.count, err));
        keeps = keeps && !ss_row_is(&row, "failed");
        if (has_ranks)
            SS_TRY(read_ranks_of(&keeps, s, &row, err));
        if (keeps)
            *kept =
                (ss_kept){index + 1,      ftell(s->csv.file), has_ranks ? ftell(s->ranks.file) : 0,
                          s->csv.columns, s->ranks.columns,   false};
        if (!ss_row_is(&row, "failed") &&
            !ss_equal(ss_row_text(&row, SS_COLUMN_FINGERPRINT), header->fingerprint))
            sample(s, &last, &row);
    }
    if (last.length > 0)
        SS_PUSH(s->pool, s->samples, ss_row_unpack(s->pool, header, &(const char *){last.bytes}));
    /* What follows in the ranks file is about to be cut off, so it must be this sweep's too. */
    line = s->ranks.columns > 0 ? next_row(&s->ranks) : NULL;
    return line != NULL ? check_rank_line(s, line, NULL, err) : SS_OK;
}

typedef struct {
    const table *csv;
    const ss_row *stored;
} stored_row;

/* Compares all but the message and the fingerprint, which change from version to version. */
static int compare_row(void *context, const ss_row *row, const char *const *attachments,
                       ss_error *err)
{
    (void)attachments;
    const stored_row *old = context;
    const ss_header *header = row->header;
    for (int64_t place = 0; place < old->csv->columns; place++)
        if (place != header->place_of[SS_COLUMN_MESSAGE] &&
            place != header->place_of[SS_COLUMN_FINGERPRINT] &&
            !ss_equal(row->cells[place], old->stored->cells[place])) {
            ss_error why;
            ss_error_set(
                &why,
                "point %s has %s %.60s, not %.60s, so its input or that version's model differs",
                row->cells[0], header->names.items[place], old->stored->cells[place],
                row->cells[place]);
            return refuse(old->csv, why.message, err);
        }
    return SS_OK;
}

static int scan(ss_kept *kept, scanner *s, const char *csv_path, const char *ranks_path,
                ss_error *err)
{
    const ss_header *header = s->sweep->header;
    SS_TRY(open_table(&s->csv, s->pool, csv_path, err));
    SS_TRY(read_header(&s->csv, s->pool, header->names.items,
                       header->place_of[SS_COLUMN_SWEEP_POINTS], header->names.count, err));
    if (ranks_path != NULL) {
        SS_TRY(open_table(&s->ranks, s->pool, ranks_path, err));
        SS_TRY(read_header(&s->ranks, s->pool, ss_rank_columns, SS_RANK_FINGERPRINT,
                           SS_RANK_COLUMN_COUNT, err));
    }
    SS_TRY(scan_rows(kept, s, err));
    kept->is_of_another_version = kept->rows > 0 && s->samples.count > 0;
    for (int64_t i = 0; i < s->samples.count; i++) {
        ss_row *stored = &s->samples.items[i];
        ss_sweep again = {.header = header,
                          .options = s->sweep->options,
                          .workers = 1,
                          .step = 1,
                          .sink = compare_row,
                          .sink_context = &(stored_row){&s->csv, stored}};
        SS_TRY(ss_sweep_run(&again, (int64_t)ss_row_number(stored, SS_COLUMN_POINT), 1, err));
    }
    return SS_OK;
}

int ss_resume_scan(ss_kept *out, const ss_sweep *sweep, const char *csv_path,
                   const char *ranks_path, ss_error *err)
{
    *out = (ss_kept){0};
    scanner s = {.sweep = sweep, .pool = ss_pool_new()};
    int status = scan(out, &s, csv_path, ranks_path, err);
    ss_pool_free(s.pool);
    return status;
}

int ss_resume_replay(const ss_sweep *sweep, const ss_kept *kept, const char *csv_path,
                     ss_error *err)
{
    ss_pool *pool = ss_pool_new();
    table csv;
    const char **cells = SS_NEW(pool, const char *, sweep->header->names.count);
    int status = open_table(&csv, pool, csv_path, err);
    for (int64_t index = -1; status == SS_OK && index < kept->rows && kept->rows > 0; index++) {
        const ss_csv_row *line = next_row(&csv);
        if (line == NULL || line->cells.count != kept->columns) {
            status = ss_failed(err, "%s changed while it was being read", csv_path);
        } else if (index >= 0) {
            ss_row row = widened(cells, sweep->header, line);
            status = sweep->sink(sweep->sink_context, &row, SS_NO_ATTACHMENTS, err);
        }
    }
    ss_pool_free(pool);
    return status;
}
