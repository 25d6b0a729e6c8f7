#include "cli/output.h"

#include "base/units.h"
#include "io/text.h"
#include "report/text/prose.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static const ss_option file_options[] = {SS_OPTION_CSV, SS_OPTION_RANKS, SS_OPTION_TRACE,
                                         SS_OPTION_REPORT};

static int refuse_write(const ss_output *output, ss_error *err)
{
    return ss_failed(err, "cannot write %s: %s",
                     ss_equal(output->path, "-") ? "standard output" : output->path,
                     strerror(errno));
}

int ss_output_open(ss_output *out, const char *path, int64_t kept_bytes, ss_error *err)
{
    *out = (ss_output){path, STDOUT_FILENO};
    if (path == NULL || ss_equal(path, "-"))
        return SS_OK;
    out->descriptor = open(path, O_WRONLY | O_CREAT | (kept_bytes > 0 ? O_APPEND : O_TRUNC), 0666);
    if (out->descriptor < 0 || (kept_bytes > 0 && ftruncate(out->descriptor, kept_bytes) != 0))
        return refuse_write(out, err);
    return SS_OK;
}

int ss_output_write(const ss_output *output, ss_buffer *text, ss_error *err)
{
    for (int64_t done = 0; output->path != NULL && done < text->length;) {
        ssize_t written =
            write(output->descriptor, text->bytes + done, (size_t)(text->length - done));
        if (written < 0 && errno != EINTR)
            return refuse_write(output, err);
        done += written > 0 ? written : 0;
    }
    ss_buffer_clear(text);
    return SS_OK;
}

int ss_output_close(ss_output *output, ss_error *err)
{
    bool is_open = output->path != NULL && !ss_equal(output->path, "-");
    int status = is_open && close(output->descriptor) != 0 ? refuse_write(output, err) : SS_OK;
    output->path = NULL;
    return status;
}

int ss_write_file(const char *path, ss_buffer *text, ss_error *err)
{
    ss_output output;
    SS_TRY(ss_output_open(&output, path, 0, err));
    SS_TRY(ss_output_write(&output, text, err));
    return ss_output_close(&output, err);
}

int ss_print(ss_buffer *text, ss_error *err)
{
    return ss_write_file("-", text, err);
}

/* Where a file that does not exist yet would be, however its folder is spelled. */
static const char *place_of(ss_pool *pool, const char *path)
{
    const char *folder = ss_folder_of(pool, path);
    char real[PATH_MAX];
    return realpath(ss_format(pool, "%s.", folder), real) == NULL
               ? path
               : ss_format(pool, "%s/%s", real, path + strlen(folder));
}

static bool is_same_plain_file(const struct stat *a, const struct stat *b)
{
    return S_ISREG(a->st_mode) && a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_same_file(ss_pool *pool, const char *a, const char *b)
{
    struct stat x, y;
    if (a == NULL || b == NULL)
        return false;
    if (stat(a, &x) != 0 || stat(b, &y) != 0)
        return ss_equal(place_of(pool, a), place_of(pool, b));
    return is_same_plain_file(&x, &y);
}

static int check_writable(ss_pool *pool, const char *path, ss_error *err)
{
    struct stat facts;
    bool exists = stat(path, &facts) == 0;
    if (exists && S_ISDIR(facts.st_mode))
        return ss_invalid(err, "%s is a folder; expected a file's name", path);
    if (access(exists ? path : ss_format(pool, "%s.", ss_folder_of(pool, path)), W_OK) != 0)
        return ss_invalid(err, "cannot write %s: %s", path, strerror(errno));
    return SS_OK;
}

static bool is_input(ss_pool *pool, const char *path, const ss_texts *inputs)
{
    struct stat output, piped;
    if (stat(path, &output) != 0)
        return false;
    for (int64_t i = 0; i < inputs->count; i++)
        if (ss_equal(inputs->items[i], "-")
                ? fstat(STDIN_FILENO, &piped) == 0 && is_same_plain_file(&output, &piped)
                : is_same_file(pool, path, inputs->items[i]))
            return true;
    return false;
}

static int check_output(const ss_arguments *args, int index, const ss_texts *inputs, ss_error *err)
{
    const char *path = ss_option_text(args, file_options[index]);
    for (int other = 0; other < index; other++)
        if (is_same_file(args->pool, path, ss_option_text(args, file_options[other])))
            return ss_invalid(err, "%s is also given to %s; each output needs its own place", path,
                              ss_options[file_options[other]].name);
    if (ss_equal(path, "-"))
        return ss_has_option(args, SS_OPTION_JSON)
                   ? ss_invalid(err, "standard output is taken by --json")
                   : SS_OK;
    if (is_input(args->pool, path, inputs))
        return ss_invalid(err, "%s is an input, and would be lost; choose another name", path);
    return check_writable(args->pool, path, err);
}

int ss_check_outputs(const ss_arguments *args, const ss_texts *inputs, ss_error *err)
{
    for (int i = 0; i < SS_COUNT(file_options); i++)
        if (ss_has_option(args, file_options[i]))
            SS_TRY_IN(check_output(args, i, inputs, err), err, "%s",
                      ss_options[file_options[i]].name);
    return SS_OK;
}

bool ss_replaces_table(const ss_arguments *args)
{
    for (int i = 0; i < SS_COUNT(file_options); i++)
        if (ss_has_option(args, file_options[i]) &&
            ss_equal(ss_option_text(args, file_options[i]), "-"))
            return true;
    return ss_has_option(args, SS_OPTION_JSON);
}

void ss_adopt_terminal_width(void)
{
    const char *given = getenv("COLUMNS");
    double columns;
    struct winsize window;
    if (given != NULL && ss_parse_number(&columns, given) && columns >= 1 && columns <= USHRT_MAX)
        ss_set_terminal_width((int)columns);
    else if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0)
        ss_set_terminal_width(window.ws_col);
}
