#include "sweep/merge.h"

#include "base/checked.h"
#include "io/csv.h"
#include "io/file.h"
#include "io/text.h"
#include "results/rows.h"
#include "scenario/study/grid.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { CHUNK_BYTES = 1 << 16, MOST_NAMED_SLICES = 32, UNKNOWN = 0 };

typedef struct {
    const char *label;
    FILE *file;
    int64_t k, n; /* as in --slice K/N, or UNKNOWN */
    int64_t rows, columns;
} slice;

struct ss_merge {
    ss_pool *pool;
    ss_csv_reader *reader;
    SS_VECTOR(slice) slices;                    /* in the end, one for each K, in order */
    ss_texts names;                             /* of the widest header */
    int64_t place_of[SS_COLUMN_COUNT];          /* in it; 0 for a column that it lacks */
    const char *fingerprint, *fingerprinted_by; /* the first one seen, and its file */
    ss_merge_findings *findings;
    const char **cells; /* of the row being written */
    int64_t points;
    int64_t next_point; /* to append; -1 is the header */
};

/* All slices are open at once, and a job array may have thousands. */
static void allow_many_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

/* A slice is read twice, so a pipe is copied first. */
static int open_rereadable(FILE **out, ss_pool *pool, const char *path, ss_error *err)
{
    FILE *file = *out = ss_equal(path, "-") ? stdin : fopen(path, "rb");
    if (file == NULL)
        return ss_invalid(err, "cannot open: %s", strerror(errno));
    if (file != stdin)
        ss_close_with(pool, file);
    if (ftell(file) == 0)
        return SS_OK;
    SS_TRY(ss_unnamed_file(out, pool, err));
    char chunk[BUFSIZ];
    for (size_t length; (length = fread(chunk, 1, sizeof chunk, file)) > 0;)
        fwrite(chunk, 1, length, *out);
    if (ferror(file) || ferror(*out) || fseek(*out, 0, SEEK_SET) != 0)
        return ss_failed(err, "cannot copy to a temporary file: %s", strerror(errno));
    return SS_OK;
}

/* Reads digits and moves on; -1 if there are none, or they are beyond any sweep. */
static int64_t read_count(const char **text)
{
    char *end;
    if (!isdigit((unsigned char)**text))
        return -1;
    long long count = strtoll(*text, &end, 10);
    *text = end;
    return count <= SS_MAX_POINTS ? count : -1;
}

static void read_name(slice *s, const char *path)
{
    for (const char *rest = path; *rest != '\0';) {
        int64_t k = read_count(&rest);
        if (k < 1 || !ss_starts_with(rest, "-of-")) {
            rest += *rest != '\0';
            continue;
        }
        rest += strlen("-of-");
        const char *end = rest;
        int64_t n = read_count(&end);
        if (k <= n && ss_equal(end, ".csv"))
            *s = (slice){.label = s->label, .k = k, .n = n};
    }
}

/* An earlier version wrote fewer columns, so one header may be the start of another. */
static bool has_same_columns(const ss_merge *m, const ss_texts *names)
{
    const ss_texts *longer = names->count > m->names.count ? names : &m->names;
    int64_t shared = ss_min(names->count, m->names.count);
    for (int64_t place = 0; place < shared; place++)
        if (!ss_equal(names->items[place], m->names.items[place]))
            return false;
    return shared == longer->count ||
           ss_column_find(longer->items[shared]) >= SS_COLUMN_SWEEP_POINTS;
}

static int read_header(ss_merge *m, slice *s, ss_error *err)
{
    const ss_csv_row *row = ss_csv_next_written(m->reader, s->file);
    if (row == NULL && ferror(s->file))
        return ss_invalid(err, "cannot read: %s", strerror(errno));
    if (row == NULL)
        return ss_invalid(err, "has no whole header; finish the slice with --resume");
    if (m->names.count > 0 && !has_same_columns(m, &row->cells))
        return ss_invalid(err, "belongs to another sweep: its columns are not those of %s",
                          m->slices.items[0].label);
    s->columns = row->cells.count;
    while (m->names.count < s->columns) {
        const char *name = row->cells.items[m->names.count];
        if (ss_column_find(name) >= 0)
            m->place_of[ss_column_find(name)] = m->names.count;
        SS_PUSH(m->pool, m->names, ss_format(m->pool, "%s", name));
    }
    if (ss_column_find(m->names.items[0]) != SS_COLUMN_POINT || m->place_of[SS_COLUMN_STATUS] == 0)
        return ss_invalid(err, "is not a file that --csv wrote: expected the columns point and "
                               "status");
    return SS_OK;
}

static const char *cell_in(const ss_merge *m, const ss_csv_row *row, ss_column column)
{
    int64_t place = m->place_of[column];
    return place > 0 && place < row->cells.count ? row->cells.items[place] : "";
}

static int check_fingerprint(ss_merge *m, const slice *s, const ss_csv_row *row, ss_error *err)
{
    const char *fingerprint = cell_in(m, row, SS_COLUMN_FINGERPRINT);
    if (*fingerprint == '\0') {
        ss_add_once(
            m->pool, &m->findings->warnings,
            "some rows have no fingerprint, as those of simshard 1.0 have not: nothing shows "
            "whether they are of one sweep, or whether its last points are missing");
        return SS_OK;
    }
    if (m->fingerprint == NULL) {
        m->fingerprint = ss_format(m->pool, "%s", fingerprint);
        m->fingerprinted_by = s->label;
    }
    if (!ss_is_same_input(m->fingerprint, fingerprint))
        return ss_invalid(err,
                          "belongs to another sweep: its fingerprint shows other input than "
                          "that of %s",
                          m->fingerprinted_by);
    if (!ss_equal(m->fingerprint, fingerprint))
        ss_add_once(
            m->pool, &m->findings->warnings,
            "the rows come from different versions of simshard, whose predictions may differ");
    m->points =
        ss_max(m->points, read_count(&(const char *){cell_in(m, row, SS_COLUMN_SWEEP_POINTS)}));
    return SS_OK;
}

/* Unless the file's name gave them, the first row's point gives K and the second row's N. */
static int take_row(ss_merge *m, slice *s, const ss_csv_row *row, ss_error *err)
{
    const char *rest = row->cells.items[0];
    int64_t point = read_count(&rest);
    if (row->cells.count != s->columns || point < 0 || *rest != '\0')
        return ss_invalid(err, "is damaged: expected a point's number and %" PRId64 " more cells",
                          s->columns - 1);
    SS_TRY(check_fingerprint(m, s, row, err));
    if (s->k == UNKNOWN)
        s->k = point + 1;
    else if (s->n == UNKNOWN && point + 1 - s->k >= s->k)
        s->n = point + 1 - s->k;
    if (point != s->k - 1 + s->rows * s->n || (s->rows > 0 && s->n == UNKNOWN))
        return s->n == UNKNOWN
                   ? ss_invalid(err, "no slice has point %" PRId64 " after its first, %" PRId64,
                                point, s->k - 1)
                   : ss_invalid(err,
                                "has point %" PRId64 " where slice %" PRId64 "/%" PRId64
                                " has point %" PRId64,
                                point, s->k, s->n, s->k - 1 + s->rows * s->n);
    s->rows++;
    m->points = ss_max(m->points, point + 1);
    m->findings->failed_rows += ss_equal(cell_in(m, row, SS_COLUMN_STATUS), "failed");
    return SS_OK;
}

/* Leaves the file at its first row. */
static int scan_slice(ss_merge *m, slice *s, const char *path, ss_error *err)
{
    read_name(s, path);
    SS_TRY(open_rereadable(&s->file, m->pool, path, err));
    SS_TRY(read_header(m, s, err));
    long start = ftell(s->file), end = start;
    for (const ss_csv_row *row; (row = ss_csv_next_written(m->reader, s->file)) != NULL;) {
        SS_TRY_IN(take_row(m, s, row, err), err, "row %" PRId64, s->rows + 1);
        end = ftell(s->file);
    }
    bool is_torn = ftell(s->file) != end;
    if (ferror(s->file) || fseek(s->file, start, SEEK_SET) != 0)
        return ss_failed(err, "cannot read: %s", strerror(errno));
    return is_torn ? ss_invalid(err, "its last row is torn; finish the slice with --resume")
                   : SS_OK;
}

/* If no file shows N, each has at most one point, so take the least N that covers the sweep. */
static int settle_n(int64_t *n, const ss_merge *m, ss_error *err)
{
    const slice *teller = NULL;
    int64_t highest_k = 0;
    for (const slice *s = m->slices.items; s <= SS_LAST(m->slices); s++) {
        teller = teller == NULL && s->n != UNKNOWN ? s : teller;
        highest_k = ss_max(highest_k, s->k);
    }
    *n = teller != NULL ? teller->n : ss_max(ss_max(highest_k, m->points), m->slices.count);
    for (const slice *s = m->slices.items; teller != NULL && s <= SS_LAST(m->slices); s++)
        if (s->k > *n || (s->n != UNKNOWN && s->n != *n))
            return ss_invalid(err, "%s is not one of %" PRId64 " slices, as %s is", s->label, *n,
                              teller->label);
    return SS_OK;
}

static int by_k(const void *a, const void *b)
{
    const slice *x = a, *y = b;
    return x->k != y->k ? SS_COMPARE(x->k, y->k) : strcmp(x->label, y->label);
}

/* A file with no rows and no K in its name gets the highest free K: empty slices come last. */
static int put_in_order(ss_merge *m, int64_t n, ss_error *err)
{
    SS_SORT(m->slices, by_k);
    slice *empty = m->slices.items, *placed = SS_LAST(m->slices);
    for (int64_t k = n; empty <= SS_LAST(m->slices) && empty->k == UNKNOWN; k--) {
        while (placed > empty && placed->k > k)
            placed--;
        if (k == 0)
            return ss_invalid(err, "%s has no rows, and all %" PRId64 " slices are here without it",
                              empty->label, n);
        if (placed->k != k)
            empty++->k = k;
    }
    SS_SORT(m->slices, by_k);
    for (const slice *s = m->slices.items + 1; s <= SS_LAST(m->slices); s++)
        if (s->k == s[-1].k)
            return ss_invalid(err, "slice %" PRId64 "/%" PRId64 " is given twice: %s and %s", s->k,
                              n, s[-1].label, s->label);
    return SS_OK;
}

static int refuse_missing(const ss_merge *m, int64_t n, ss_error *err)
{
    ss_buffer names = ss_buffer_new(m->pool);
    int64_t missing = n - m->slices.count, named = 0;
    for (int64_t k = 1, present = 0; named < ss_min(missing, MOST_NAMED_SLICES); k++) {
        if (present < m->slices.count && m->slices.items[present].k == k)
            present++;
        else
            ss_appendf(&names, "%s%" PRId64 "/%" PRId64, named++ > 0 ? ", " : "", k, n);
    }
    if (named < missing)
        ss_appendf(&names, " and %" PRId64 " more", missing - named);
    return ss_invalid(err, "missing slice%s %s", missing > 1 ? "s" : "", names.bytes);
}

static int check_complete(ss_merge *m, ss_error *err)
{
    int64_t n;
    SS_TRY(settle_n(&n, m, err));
    SS_TRY(put_in_order(m, n, err));
    if (m->slices.count < n)
        return refuse_missing(m, n, err);
    for (const slice *s = m->slices.items; s <= SS_LAST(m->slices); s++) {
        int64_t next_point = s->k - 1 + s->rows * n;
        if (next_point < ss_max(m->points, 1))
            return ss_invalid(err,
                              "%s: slice %" PRId64 "/%" PRId64 " stops before point %" PRId64
                              "; finish it with --resume",
                              s->label, s->k, n, next_point);
    }
    return SS_OK;
}

int ss_merge_open(ss_merge **out, ss_merge_findings *findings, ss_pool *pool, const ss_texts *paths,
                  ss_error *err)
{
    ss_merge *m = *out = SS_NEW(pool, ss_merge, 1);
    *findings = (ss_merge_findings){0};
    *m = (ss_merge){.pool = pool,
                    .findings = findings,
                    .reader = ss_csv_reader_new(pool, ','),
                    .next_point = -1};
    assert(paths->count > 0);
    allow_many_files();
    for (int64_t i = 0; i < paths->count; i++) {
        SS_PUSH(pool, m->slices, (slice){.label = ss_file_label(paths->items[i])});
        slice *s = SS_LAST(m->slices);
        SS_TRY_IN(scan_slice(m, s, paths->items[i], err), err, "%s", s->label);
    }
    m->cells = SS_NEW(pool, const char *, m->names.count);
    return check_complete(m, err);
}

int ss_merge_read(ss_buffer *out, ss_merge *m, ss_error *err)
{
    if (m->next_point < 0) {
        ss_csv_append_row(out, m->names.items, m->names.count);
        m->next_point = 0;
    }
    for (; m->next_point < m->points && out->length < CHUNK_BYTES; m->next_point++) {
        const slice *s = &m->slices.items[m->next_point % m->slices.count];
        const ss_csv_row *row = ss_csv_next_written(m->reader, s->file);
        if (row == NULL)
            return ss_failed(err, "%s changed while it was being read", s->label);
        for (int64_t place = 0; place < m->names.count; place++)
            m->cells[place] = place < row->cells.count ? row->cells.items[place] : "";
        ss_csv_append_row(out, m->cells, m->names.count);
    }
    return SS_OK;
}
