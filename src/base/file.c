#include "base/file.h"

#include "base/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* The length of the valid UTF-8 character at `text`, or 0. */
static int utf8_length(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    unsigned lead = bytes[0];
    int length = lead < 0x80 ? 1 : lead < 0xc2 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    for (int i = 1; i < length; i++)
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
    bool is_overlong = (lead == 0xe0 && bytes[1] < 0xa0) || (lead == 0xf0 && bytes[1] < 0x90);
    bool is_surrogate = lead == 0xed && bytes[1] >= 0xa0;
    bool is_too_high = lead > 0xf4 || (lead == 0xf4 && bytes[1] >= 0x90);
    return is_overlong || is_surrogate || is_too_high ? 0 : length;
}

char *ss_valid_utf8(ss_pool *pool, const char *text)
{
    char *copy = ss_copy_text(pool, text, strlen(text));
    for (char *at = copy; *at != '\0'; at += utf8_length(at))
        if (utf8_length(at) == 0)
            *at = '?';
    return copy;
}

static void append_code_point(ss_buffer *out, uint32_t code)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int extra = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    unsigned char bytes[4] = {(unsigned char)(leads[extra] | code >> (6 * extra))};
    for (int i = 1; i <= extra; i++)
        bytes[i] = (unsigned char)(0x80 | ((code >> (6 * (extra - i))) & 0x3f));
    ss_append_bytes(out, bytes, (size_t)extra + 1);
}

static void decode_utf16(ss_buffer *out, const unsigned char *bytes, int64_t length, int high)
{
    uint32_t first_half = 0;
    for (int64_t i = 0; i + 1 < length; i += 2) {
        uint32_t unit = (uint32_t)bytes[i + high] << 8 | bytes[i + 1 - high];
        if ((unit & 0xf800) != 0xd800)
            append_code_point(out, unit);
        else if (unit >= 0xdc00 && first_half != 0)
            append_code_point(out, 0x10000 + ((first_half & 0x3ff) << 10) + (unit & 0x3ff));
        first_half = (unit & 0xfc00) == 0xd800 ? unit : 0;
    }
}

/* Bytes that are not UTF-8 are taken for Windows-1252, which older spreadsheets write. */
static void decode_bytes(ss_buffer *out, const char *bytes, int64_t length)
{
    static const uint16_t windows_1252[32] = {
        0x20ac, '?',    0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
        0x2039, 0x0152, '?',    0x017d, '?',    '?',    0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, '?',    0x017e, 0x0178};
    for (int64_t start = 0; start < length;) {
        int64_t end = start;
        while (end < length && utf8_length(bytes + end) > 0)
            end += utf8_length(bytes + end);
        ss_append_bytes(out, bytes + start, (size_t)(end - start));
        if (end < length) {
            unsigned char byte = (unsigned char)bytes[end++];
            append_code_point(out, byte < 0xa0 ? windows_1252[byte - 0x80] : byte);
        }
        start = end;
    }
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
    const unsigned char *raw = (const unsigned char *)bytes;
    ss_buffer text = ss_buffer_new(pool);
    if (length >= 2 && ((raw[0] == 0xff && raw[1] == 0xfe) || (raw[0] != 0 && raw[1] == 0)))
        decode_utf16(&text, raw, length, 1);
    else if (length >= 2 && ((raw[0] == 0xfe && raw[1] == 0xff) || (raw[0] == 0 && raw[1] != 0)))
        decode_utf16(&text, raw, length, 0);
    else
        decode_bytes(&text, bytes, length);
    if (strlen(text.bytes) != (size_t)text.length)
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
