#include "io/csv.h"

#include "base/units.h"

#include <csv.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct ss_csv_reader {
    ss_pool *pool;
    struct csv_parser parser;
    ss_buffer text;     /* the row's cells, each followed by a NUL */
    ss_integers starts; /* of the cells in `text` */
    ss_csv_row row;
    bool row_is_whole;
    int64_t lines_read;
    char *line; /* getline's buffer */
    size_t line_capacity;
};

static void release_reader(void *object)
{
    ss_csv_reader *reader = object;
    csv_free(&reader->parser);
    free(reader->line);
}

static int is_blank(unsigned char c)
{
    return c == ' ';
}

ss_csv_reader *ss_csv_reader_new(ss_pool *pool, char delimiter)
{
    ss_csv_reader *reader = SS_NEW(pool, ss_csv_reader, 1);
    reader->pool = pool;
    reader->text = ss_buffer_new(pool);
    csv_init(&reader->parser, 0);
    csv_set_delim(&reader->parser, (unsigned char)delimiter);
    csv_set_space_func(&reader->parser, is_blank);
    csv_set_blk_size(&reader->parser, 1 << 16);
    return ss_pool_adopt(pool, reader, release_reader);
}

static void on_cell(void *text, size_t length, void *context)
{
    ss_csv_reader *reader = context;
    SS_PUSH(reader->pool, reader->starts, reader->text.length);
    ss_append_bytes(&reader->text, text, length);
    ss_append_bytes(&reader->text, "", 1);
}

static void on_row_end(int terminator, void *context)
{
    (void)terminator;
    ss_csv_reader *reader = context;
    reader->row.cells.count = 0;
    for (int64_t i = 0; i < reader->starts.count; i++)
        SS_PUSH(reader->pool, reader->row.cells, reader->text.bytes + reader->starts.items[i]);
    reader->row_is_whole = true;
}

static void begin_row(ss_csv_reader *reader)
{
    ss_buffer_clear(&reader->text);
    reader->starts.count = 0;
    reader->row_is_whole = false;
    reader->row.line = reader->lines_read + 1;
}

static void feed(ss_csv_reader *reader, const char *text, size_t length)
{
    if (csv_parse(&reader->parser, text, length, on_cell, on_row_end, reader) != length)
        ss_out_of_memory(); /* the only failure of a parser that is not strict */
}

static bool has_stray_quote(ss_csv_reader *reader)
{
    const ss_csv_row *row = &reader->row;
    if (memchr(row->text, '"', row->length) == NULL)
        return false;
    struct csv_parser strict;
    csv_init(&strict, CSV_STRICT);
    csv_set_delim(&strict, csv_get_delim(&reader->parser));
    csv_set_space_func(&strict, is_blank);
    csv_set_blk_size(&strict, row->length + 1);
    bool is_refused = csv_parse(&strict, row->text, row->length, NULL, NULL, NULL) != row->length;
    csv_free(&strict);
    return is_refused;
}

int ss_csv_next(const ss_csv_row **out, ss_csv_reader *reader, const char **text, ss_error *err)
{
    *out = NULL;
    while ((*text)[strspn(*text, " ")] == '\n') {
        *text += strspn(*text, " ") + 1;
        reader->lines_read++;
    }
    if ((*text)[strspn(*text, " ")] == '\0')
        return SS_OK;
    reader->row.text = *text;
    for (begin_row(reader); !reader->row_is_whole; reader->lines_read++) {
        if (**text == '\0')
            return ss_invalid(err, "line %" PRId64 ": a double quote is never closed",
                              reader->row.line);
        size_t length = strcspn(*text, "\n");
        feed(reader, *text, length);
        feed(reader, "\n", 1);
        reader->row.length = (size_t)(*text - reader->row.text) + length;
        *text += length + ((*text)[length] == '\n');
    }
    reader->row.has_stray_quote = has_stray_quote(reader);
    *out = &reader->row;
    return SS_OK;
}

/* Whether a spreadsheet would run the cell. '=1 counts too, so that reading can undo the guard. */
static bool needs_guard(const char *cell)
{
    double number;
    const char *start = cell + strspn(cell, "' ");
    return *start != '\0' && strchr("=+-@\t\r", *start) != NULL && !ss_parse_number(&number, start);
}

const ss_csv_row *ss_csv_next_written(ss_csv_reader *reader, FILE *file)
{
    for (begin_row(reader); !reader->row_is_whole; reader->lines_read++) {
        ssize_t length = getline(&reader->line, &reader->line_capacity, file);
        if (length <= 0 || reader->line[length - 1] != '\n')
            return NULL;
        feed(reader, reader->line, (size_t)length);
    }
    for (int64_t i = 0; i < reader->row.cells.count; i++) {
        const char **cell = &reader->row.cells.items[i];
        *cell += **cell == '\'' && needs_guard(*cell);
    }
    return &reader->row;
}

static void append_cell(ss_buffer *out, const char *cell)
{
    size_t length = strlen(cell);
    /* Semicolons and tabs too: some spreadsheets would start a new cell there. */
    if (strpbrk(cell, ",;\t\"\r\n") != NULL ||
        (length > 0 && (cell[0] == ' ' || cell[length - 1] == ' '))) {
        size_t quoted_length = csv_write(NULL, 0, cell, length);
        csv_write(ss_extend(out, quoted_length), quoted_length, cell, length);
    } else {
        ss_append(out, cell);
    }
}

void ss_csv_append_row(ss_buffer *out, const char *const *cells, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        ss_append(out, i > 0 ? "," : "");
        if (!needs_guard(cells[i])) {
            append_cell(out, cells[i]);
            continue;
        }
        ss_pool *scratch = ss_pool_new();
        append_cell(out, ss_format(scratch, "'%s", cells[i]));
        ss_pool_free(scratch);
    }
    ss_append(out, "\r\n");
}
