#include "refit.h"

#include "io/file.h"
#include "io/text.h"
#include "sweep/cores.h"

#include <errno.h>
#include <math.h>

static const char usage[] =
    "usage: refit [--quick] FOLDER FILE...\n"
    "Fits the constants that the files have measurements for, and keeps the others. A file is a\n"
    "points file with measured.time_s, one of traced peaks without it, or kernel timings with\n"
    "time_us. Writes *.fitted.json, tables of errors as *.md, and plots into FOLDER. --quick "
    "leaves\n"
    "out cross-validation, and so the ranges.\n";

int refit_write(const refit *r, const char *name, const ss_buffer *text, ss_error *err)
{
    const char *path = ss_format(r->pool, "%s/%s", r->folder, name);
    FILE *file = fopen(path, "w");
    bool is_written = file != NULL && fputs(text->bytes, file) != EOF;
    if (file == NULL || fclose(file) != 0 || !is_written)
        return ss_failed(err, "cannot write %s: %s", path, strerror(errno));
    return SS_OK;
}

/* Writes the set that starts at *item, and moves past it. */
static int write_set(const refit *r, const ss_constant_value **item, const ss_constant_value *end,
                     ss_error *err)
{
    ss_buffer text = ss_buffer_new(r->pool);
    const char *set = (*item)->set, *open = "";
    for (; *item < end && ss_equal((*item)->set, set); ++*item) {
        if ((*item)->fit[0] == '\0')
            continue;
        if (ss_equal(open, (*item)->name))
            ss_append(&text, ", ");
        else
            ss_appendf(&text, "%s\n  \"%s\": {", open[0] == '\0' ? "{" : "},", (*item)->name);
        ss_appendf(&text, "\"%s\": %.4g", (*item)->scope, (*item)->value);
        open = (*item)->name;
    }
    ss_append(&text, "}\n}\n");
    return refit_write(r, ss_format(r->pool, "%s.fitted.json", set), &text, err);
}

static int write_constants(const refit *r, ss_error *err)
{
    const ss_constant_table *table = ss_constants_table();
    for (const ss_constant_value *item = table->items, *end = item + table->count; item < end;)
        SS_TRY(write_set(r, &item, end, err));
    return SS_OK;
}

typedef struct {
    ss_observations observations, traced;
    ss_sheet gemm, attention;
} inputs;

static bool is_kernel_column(const char *name)
{
    return ss_equal(name, "time_us");
}

static bool is_traced(ss_pool *pool, const char *text)
{
    const char *names = ss_sheet_plain_name(pool, text);
    return strstr(names, "measured.peak_hbm_bytes") != NULL &&
           strstr(names, "measured.time_s") == NULL;
}

static int read_input(inputs *in, ss_pool *pool, const char *path, ss_error *err)
{
    char *text;
    ss_sheet sheet;
    SS_TRY(ss_read_text(&text, pool, path, err));
    if (strstr(text, "time_us") == NULL)
        return ss_observations_read(is_traced(pool, text) ? &in->traced : &in->observations, path,
                                    text, err);
    SS_TRY_IN(ss_sheet_parse(&sheet, pool, text, is_kernel_column, err), err, "%s", path);
    *(ss_contains(&sheet.names, "heads") ? &in->attention : &in->gemm) = sheet;
    return SS_OK;
}

/* Prints the tables of the stage that has just ended, if any, and writes them as NAME.md. */
static int end_stage(refit *r, const char *name, ss_error *err)
{
    if (r->report.length == 0)
        return SS_OK;
    puts(r->report.bytes);
    fflush(stdout); /* so that no worker inherits the text */
    SS_TRY(refit_write(r, ss_format(r->pool, "%s.md", name), &r->report, err));
    ss_buffer_clear(&r->report);
    return SS_OK;
}

static int report_traced(refit *r, const ss_observations *traced, ss_error *err)
{
    ss_observation_list list = {0};
    for (int64_t i = 0; i < traced->items.count; i++)
        SS_PUSH(r->pool, list, &traced->items.items[i]);
    if (list.count > 0)
        SS_TRY(refit_append_traced(r, list, err));
    return end_stage(r, "tensors", err);
}

/* Training steps are made of kernels and collectives, and ranges of the errors of both. */
static int run(refit *r, char *const *paths, int count, ss_error *err)
{
    inputs in = {.observations.pool = r->pool, .traced = {.pool = r->pool, .needs_no_time = true}};
    for (int i = 0; i < count; i++)
        SS_TRY(read_input(&in, r->pool, paths[i], err));
    ss_observation_list collectives = {0}, steps = {0}, mixtures = {0};
    for (int64_t i = 0; i < in.observations.items.count; i++) {
        ss_observation *item = &in.observations.items.items[i];
        if (ss_int(item->scenario, SS_KEY_EXPERTS) > 0)
            SS_PUSH(r->pool, mixtures, item);
        else if (item->scenario->workload != SS_COLLECTIVE)
            SS_PUSH(r->pool, steps, item);
        else if (!isnan(item->measured.time_s) && item->prepared->cluster->ranks > 1)
            SS_PUSH(r->pool, collectives, item);
    }
    if (in.gemm.lines.count + in.attention.lines.count > 0)
        SS_TRY(refit_kernels(r, &in.gemm, &in.attention, err));
    SS_TRY(end_stage(r, "kernels", err));
    if (collectives.count > 0)
        SS_TRY(refit_collectives(r, collectives, err));
    SS_TRY(end_stage(r, "collectives", err));
    if (steps.count > 0)
        SS_TRY(refit_training(r, steps, "training", err));
    SS_TRY(end_stage(r, "training", err));
    if (mixtures.count > 0)
        SS_TRY(refit_training(r, mixtures, "experts", err));
    SS_TRY(end_stage(r, "experts", err));
    if (r->validates && r->timed->count > 0)
        SS_TRY(refit_ranges(r, err));
    SS_TRY(end_stage(r, "ranges", err));
    SS_TRY(write_constants(r, err));
    return report_traced(r, &in.traced, err);
}

int main(int argc, char **argv)
{
    int first = argc > 1 && ss_equal(argv[1], "--quick") ? 2 : 1;
    if (argc - first < 2) {
        fputs(usage, stderr);
        return SS_EINVALID;
    }
    ss_pool *pool = ss_pool_new();
    refit r = {pool,         argv[first], first == 1, ss_default_workers(), ss_buffer_new(pool),
               &(studies){0}};
    ss_error err;
    int status = run(&r, argv + first + 1, argc - first - 1, &err);
    if (status != SS_OK)
        fprintf(stderr, "refit: %s\n", err.message);
    ss_pool_free(pool);
    return status;
}
