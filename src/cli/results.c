#include "cli/results.h"

#include "cli/commands.h"
#include "fit/multiplier_needs.h"
#include "io/csv.h"
#include "io/file.h"
#include "report/records.h"
#include "report/text/table.h"
#include "results/ranking.h"

#include <errno.h>
#include <inttypes.h>

static int read_columns(ss_results *r, ss_error *err)
{
    const char *list = ss_option_text(r->args, SS_OPTION_COLUMNS);
    if (list == NULL)
        return SS_OK;
    SS_TRY_IN(ss_table_columns_read(&r->asked_columns, r->args->pool, r->header, list, err), err,
              "--columns");
    if (ss_replaces_table(r->args))
        ss_say("warning: --columns has no effect, as JSON or CSV takes the table's place");
    return SS_OK;
}

int ss_results_init(ss_results *out, const ss_arguments *args, ss_header *header, ss_error *err)
{
    *out = (ss_results){.args = args,
                        .header = header,
                        .idle_keys.pool = args->pool,
                        .text = ss_buffer_new(args->pool),
                        .explanation = ss_buffer_new(args->pool),
                        .point_section = ss_buffer_new(args->pool),
                        .shortlist = ss_shortlist_new(args->pool),
                        .comparison = ss_comparison_new(args->pool, header)};
    ss_adopt_terminal_width();
    SS_TRY(read_columns(out, err));
    return ss_ranking_read(header, args->pool, ss_option_text(args, SS_OPTION_BY),
                           ss_option_text(args, SS_OPTION_PER), err);
}

/* A point's ranks go out before its row, so that a row is the mark of a finished point. */
static int write_row(ss_results *r, const ss_row *row, const char *ranks, ss_error *err)
{
    if (r->shortlist->seen >= r->kept.rows) {
        ss_append(&r->text, ranks);
        SS_TRY(ss_output_write(&r->ranks, &r->text, err));
        ss_csv_append_row(&r->text, row->cells,
                          r->kept.rows > 0 ? r->kept.columns : row->header->names.count);
        SS_TRY(ss_output_write(&r->csv, &r->text, err));
    }
    if (r->json.path != NULL) {
        ss_append(&r->text, r->shortlist->seen > 0 ? ",\n" : "\n");
        ss_append_row_json(&r->text, row);
        SS_TRY(ss_output_write(&r->json, &r->text, err));
    }
    if (ss_row_is(row, "failed") && r->failed_rows++ == 0)
        ss_error_set(&r->first_failure, "point %s: %s", ss_row_text(row, SS_COLUMN_POINT),
                     ss_row_text(row, SS_COLUMN_MESSAGE));
    ss_shortlist_add(r->shortlist, row);
    ss_comparison_add(&r->comparison, row);
    if (ss_has_option(r->args, SS_OPTION_REPORT))
        ss_row_sample_add(&r->sample, row);
    return SS_OK;
}

static int write_waiting_rows(ss_results *r, ss_error *err)
{
    if (r->waiting == NULL)
        return SS_OK;
    rewind(r->waiting);
    ss_csv_reader *reader = ss_csv_reader_new(r->args->pool, ',');
    for (const ss_csv_row *line; (line = ss_csv_next_written(reader, r->waiting)) != NULL;)
        SS_TRY(write_row(r, &(ss_row){r->header, line->cells.items}, "", err));
    return SS_OK;
}

int ss_results_open(ss_results *r, ss_error *err)
{
    const ss_arguments *args = r->args;
    r->is_open = true;
    SS_TRY(ss_output_open(&r->csv, ss_option_text(args, SS_OPTION_CSV), r->kept.csv_bytes, err));
    SS_TRY(
        ss_output_open(&r->ranks, ss_option_text(args, SS_OPTION_RANKS), r->kept.ranks_bytes, err));
    SS_TRY(ss_output_open(&r->json, ss_has_option(args, SS_OPTION_JSON) ? "-" : NULL, 0, err));
    if (r->kept.rows == 0) {
        ss_csv_append_row(&r->text, ss_rank_columns, SS_RANK_COLUMN_COUNT);
        SS_TRY(ss_output_write(&r->ranks, &r->text, err));
        ss_csv_append_row(&r->text, r->header->names.items, r->header->names.count);
        SS_TRY(ss_output_write(&r->csv, &r->text, err));
    }
    ss_append(&r->text, "{\"points\":[");
    SS_TRY(ss_output_write(&r->json, &r->text, err));
    return write_waiting_rows(r, err);
}

static int keep_waiting(ss_results *r, const ss_row *row, ss_error *err)
{
    if (r->waiting == NULL) {
        SS_TRY(ss_unnamed_file(&r->waiting, r->args->pool, err));
        ss_error_set(&r->first_refusal, "%s", ss_row_text(row, SS_COLUMN_MESSAGE));
    }
    ss_csv_append_row(&r->text, row->cells, row->header->names.count);
    /* Flushed at once, so that no worker inherits buffered text. */
    bool is_written = fputs(r->text.bytes, r->waiting) != EOF && fflush(r->waiting) == 0;
    ss_buffer_clear(&r->text);
    return is_written ? SS_OK
                      : ss_failed(err, "cannot write a temporary file: %s", strerror(errno));
}

static int take_row(void *context, const ss_row *row, const char *const *attachments, ss_error *err)
{
    ss_results *r = context;
    ss_progress_step(&r->progress);
    if (!r->is_open && ss_row_is(row, "invalid"))
        return keep_waiting(r, row, err);
    if (!r->is_open)
        SS_TRY(ss_results_open(r, err));
    ss_idle_keys_add(&r->idle_keys, attachments[SS_IDLE_KEYS_ATTACHMENT]);
    ss_append(&r->explanation, attachments[SS_EXPLANATION_ATTACHMENT]);
    return write_row(r, row, attachments[SS_RANKS_ATTACHMENT], err);
}

static void attach_idle_keys(ss_buffer *out, const ss_sweep *sweep, const ss_outcome *outcome,
                             int64_t point)
{
    (void)sweep, (void)point;
    ss_append_key_uses(out, outcome->plan->scenario);
    ss_append_multiplier_uses(out, outcome->plan);
}

int ss_results_sweep(ss_sweep *out, ss_results *r, ss_error *err)
{
    *out = (ss_sweep){.header = r->header,
                      .options = SS_PLAIN_RUN,
                      .step = 1,
                      .rank_columns = SS_RANK_COLUMN_COUNT,
                      .attach[SS_IDLE_KEYS_ATTACHMENT] = attach_idle_keys,
                      .sink = take_row,
                      .sink_context = r};
    out->options.sim.keeps_everything = ss_has_option(r->args, SS_OPTION_NO_FOLD);
    return ss_chosen_workers(&out->workers, r->args, err);
}

/* Only what decides the results, so that the page is the same for any -j or name of a file. */
static const char *describe_inputs(const ss_arguments *args)
{
    static const ss_option inputs[] = {SS_OPTION_POINTS, SS_OPTION_SET, SS_OPTION_SWEEP,
                                       SS_OPTION_SLICE,  SS_OPTION_PER, SS_OPTION_BY};
    ss_buffer text = ss_buffer_new(args->pool);
    ss_appendf(&text, "simshard%s%s", *args->command != '\0' ? " " : "", args->command);
    for (int64_t i = 0; i < args->operands.count; i++)
        ss_appendf(&text, " %s", args->operands.items[i]);
    for (int option = 0; option < SS_COUNT(inputs); option++)
        for (int64_t i = 0; i < args->values[inputs[option]].count; i++)
            ss_appendf(&text, " %s %s", ss_options[inputs[option]].name,
                       args->values[inputs[option]].items[i]);
    return ss_valid_utf8(args->pool, text.bytes);
}

static int write_report(ss_results *r, const ss_texts *warnings, ss_error *err)
{
    ss_row_sample_complete(&r->sample, r->shortlist);
    ss_append_html(&r->text, &(ss_report){describe_inputs(r->args), r->header, r->shortlist,
                                          &r->sample, r->point_section.bytes, warnings});
    return ss_write_file(ss_option_text(r->args, SS_OPTION_REPORT), &r->text, err);
}

int ss_results_finish(ss_results *r, ss_error *err)
{
    ss_progress_end(&r->progress);
    if (!r->is_open)
        return ss_invalid(err, "%s%s",
                          r->header->study->count > 1 ? "no point is possible; in the first, " : "",
                          r->first_refusal.message);
    if (r->json.path != NULL) {
        ss_append(&r->text, "\n],\n\"verdict\":");
        ss_append_verdict_json(&r->text, r->shortlist);
        ss_append(&r->text, "}\n");
    }
    SS_TRY(ss_output_write(&r->json, &r->text, err));
    SS_TRY(ss_output_close(&r->csv, err));
    SS_TRY(ss_output_close(&r->ranks, err));
    ss_texts warnings = {0};
    if (r->kept.rows == 0) /* which keys acted on kept rows is not known */
        warnings = ss_idle_key_warnings(&r->idle_keys);
    if (ss_has_option(r->args, SS_OPTION_REPORT))
        SS_TRY(write_report(r, &warnings, err));
    if (!ss_replaces_table(r->args)) {
        ss_append_table(&r->text, r->shortlist, &r->asked_columns);
        ss_append(&r->text, r->explanation.bytes);
        SS_TRY(ss_print(&r->text, err));
    }
    ss_warn(&warnings);
    ss_append_comparison(&r->text, &r->comparison);
    fputs(r->text.bytes, stderr);
    ss_buffer_clear(&r->text);
    if (r->failed_rows > 0)
        return ss_failed(err, "%" PRId64 " of %" PRId64 " points failed; %s", r->failed_rows,
                         r->shortlist->seen, r->first_failure.message);
    return SS_OK;
}
