/* The report: one page that needs no other file. Its script draws charts from its tables. */
#ifndef SS_REPORT_HTML_HTML_H
#define SS_REPORT_HTML_HTML_H

#include "report/timeline.h"
#include "results/shortlist.h"

/* About as many rows as a browser shows with ease, picked at random from a larger sweep. */
typedef struct {
    ss_pool *pool;
    double share; /* of the rows that it keeps */
    SS_VECTOR(ss_row) rows;
} ss_row_sample;

ss_row_sample ss_row_sample_new(ss_pool *pool, int64_t expected_rows);
void ss_row_sample_add(ss_row_sample *sample, const ss_row *row);

/* Adds those of the shortlist's rows that it lacks, so that the best are always there. */
void ss_row_sample_complete(ss_row_sample *sample, const ss_shortlist *list);

typedef struct {
    const char *inputs; /* the scenario and its options, as they were typed */
    const ss_header *header;
    const ss_shortlist *shortlist;
    const ss_row_sample *sample;
    const char *point_section; /* from ss_append_html_point, or "" */
    const ss_texts *warnings;  /* about keys that had no effect */
} ss_report;

void ss_append_html(ss_buffer *out, const ss_report *report);

/* The table of points, and the same rows as CSV for the reader to download. */
void ss_append_html_rows(ss_buffer *out, const ss_report *report);

/* The section on one point. `no_events` is NULL, or says why none were recorded. */
int ss_append_html_point(ss_buffer *out, const ss_outcome *outcome, int64_t point,
                         const char *no_events, ss_error *err);

void ss_append_html_settings(ss_buffer *out, const ss_scenario *scenario);

/* For the files above: <TAG ATTRIBUTES>TEXT</TAG>, where only the text may come from users. */
void ss_append_element(ss_buffer *out, const char *tag, const char *attributes, const char *text);

/*
 * A column's title. The script finds it by `name`. `role` is "key" for a swept key, "result" for a
 * figure that is always shown, "detail" for one shown on request, and "setting" for a detail that
 * is not worth a chart.
 */
void ss_append_html_heading(ss_buffer *out, const char *name, const char *title, ss_quantity unit,
                            const char *role);

/* A cell that reads as `text` and is sorted and drawn as `value`, unless that is NAN. */
void ss_append_html_cell(ss_buffer *out, const char *text, double value);

/* Data for the script. */
void ss_append_json_element(ss_buffer *out, const char *id, const char *json);

#endif
