#include "io/file.h"

#include "io/text.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* Appends the bytes as UTF-8. What `encoding` lacks is read as `otherwise`, or becomes "?". */
static void append_utf8(ss_buffer *out, const char *bytes, size_t length, const char *encoding,
                        const char *otherwise)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        ss_out_of_memory(); /* every iconv has the encodings that we ask for */
    size_t unit = ss_starts_with(encoding, "UTF-16") ? 2 : 1;
    for (char *from = (char *)bytes; length >= unit;) {
        char chunk[1 << 12], *to = chunk;
        size_t room = sizeof chunk;
        bool is_stuck = iconv(converter, &from, &length, &to, &room) == SIZE_MAX && errno != E2BIG;
        ss_append_bytes(out, chunk, sizeof chunk - room);
        if (!is_stuck || length < unit)
            continue;
        if (otherwise != NULL)
            append_utf8(out, from, unit, otherwise, NULL);
        else
            ss_append(out, "?");
        from += unit;
        length -= unit;
    }
    iconv_close(converter);
}

char *ss_valid_utf8(ss_pool *pool, const char *text)
{
    ss_buffer valid = ss_buffer_new(pool);
    append_utf8(&valid, text, strlen(text), "UTF-8", NULL);
    return valid.bytes;
}

/* Replaces what editors and spreadsheets put in unseen. */
static void normalise(char *text)
{
    static const struct {
        const char *from, *to;
    } changes[] = {{"\r\r\n", "\n"}, {"\r\n", "\n"},  {"\r", "\n"},
                   {"\ufeff", ""},   {"\u200b", ""},  {"\u00a0", " "},
                   {"\u202f", " "},  {"\u2212", "-"}, {"\x1a", ""}};
    char *to = text;
    for (const char *from = text; *from != '\0';) {
        int i = *from >= ' ' && *from <= '~' ? SS_COUNT(changes) : 0;
        while (i < SS_COUNT(changes) && !ss_starts_with(from, changes[i].from))
            i++;
        if (i == SS_COUNT(changes)) {
            *to++ = *from++;
            continue;
        }
        from += strlen(changes[i].from);
        if (changes[i].to[0] != '\0')
            *to++ = changes[i].to[0];
    }
    *to = '\0';
}

int ss_decode_text(char **out, ss_pool *pool, const char *bytes, int64_t length, ss_error *err)
{
    bool is_big = length >= 2 && (ss_starts_with(bytes, "\xfe\xff") || bytes[0] == '\0');
    bool is_little = length >= 2 && (ss_starts_with(bytes, "\xff\xfe") || bytes[1] == '\0');
    bool has_nul = strlen(bytes) != (size_t)length;
    ss_buffer text = ss_buffer_new(pool);
    if (is_big || is_little)
        append_utf8(&text, bytes, (size_t)length, is_big ? "UTF-16BE" : "UTF-16LE", NULL);
    else if (!has_nul) /* older spreadsheets write Windows-1252 */
        append_utf8(&text, bytes, (size_t)length, "UTF-8", "CP1252");
    if (is_big || is_little ? strlen(text.bytes) != (size_t)text.length : has_nul)
        return ss_invalid(err, "this is not a text file; save it as UTF-8 (a spreadsheet as CSV)");
    normalise(text.bytes);
    *out = text.bytes;
    return SS_OK;
}

static int read_all(ss_buffer *out, FILE *file, ss_error *err)
{
    struct stat facts;
    bool too_large = fstat(fileno(file), &facts) == 0 && facts.st_size > SS_MAX_FILE_BYTES;
    char chunk[1 << 14];
    for (size_t got; !too_large && (got = fread(chunk, 1, sizeof chunk, file)) > 0;) {
        ss_append_bytes(out, chunk, got);
        too_large = out->length > SS_MAX_FILE_BYTES;
        if (out->length >= 4 && memcmp(out->bytes, "\0\0\0\0", 4) == 0)
            break; /* no text, and perhaps no end either */
    }
    if (too_large)
        return ss_invalid(err, "larger than the limit of 1 GiB for an input file");
    return ferror(file) ? ss_invalid(err, "cannot read: %s", strerror(errno)) : SS_OK;
}

int ss_read_text(char **out, ss_pool *pool, const char *path, ss_error *err)
{
    FILE *file = ss_equal(path, "-") ? stdin : fopen(path, "rb");
    if (file == NULL)
        return ss_invalid(err, "%s: cannot open: %s", path, strerror(errno));
    ss_pool *scratch = ss_pool_new();
    ss_buffer raw = ss_buffer_new(scratch);
    int status = read_all(&raw, file, err);
    if (file != stdin)
        fclose(file);
    if (status == SS_OK)
        status = ss_decode_text(out, pool, raw.bytes, raw.length, err);
    ss_pool_free(scratch);
    if (status != SS_OK)
        ss_error_prefix(err, "%s", ss_file_label(path));
    return status;
}

static void close_file(void *file)
{
    fclose(file);
}

void ss_close_with(ss_pool *pool, FILE *file)
{
    ss_pool_adopt(pool, file, close_file);
}

int ss_unnamed_file(FILE **out, ss_pool *pool, ss_error *err)
{
    int descriptor = -1;
#ifdef MFD_CLOEXEC
    descriptor = memfd_create("simshard", 0); /* works on a full disk too */
#endif
    *out = descriptor >= 0 ? fdopen(descriptor, "w+") : tmpfile();
    if (*out == NULL)
        return ss_failed(err, "cannot make a temporary file: %s", strerror(errno));
    ss_close_with(pool, *out);
    return SS_OK;
}
