/* The report's frame: its heading, the verdict, and the style and scripts that are compiled in. */
#include "report/html/html.h"
#include "report/text/table.h"

#include "io/shipped.h"
#include "io/text.h"

#include <inttypes.h>

static void append_head(ss_buffer *out, const char *title)
{
    ss_append(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                   "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                   "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n");
    ss_append_element(out, "title", "", title);
    ss_appendf(out, "<style>\n%s</style>\n</head>\n", ss_shipped_text("src/report/page/page.css"));
}

static void append_paragraphs(ss_buffer *out, const ss_texts *texts)
{
    for (int64_t i = 0; i < texts->count; i++)
        ss_append_element(out, "p", "", texts->items[i]);
}

/* Those about the input. The script adds the points' messages. */
static void append_warnings(ss_buffer *out, const ss_report *report)
{
    const ss_study *study = report->header->study;
    const ss_catalog *catalog = study->base.catalog;
    ss_append(out, "<div id=\"warnings\">");
    append_paragraphs(out, report->warnings);
    append_paragraphs(out, &study->warnings);
    append_paragraphs(out, &report->header->warnings);
    for (int64_t i = 0; i < catalog->sources.count; i++)
        append_paragraphs(out, &catalog->sources.items[i]->warnings);
    ss_append(out, "</div>\n");
}

static void append_summary(ss_buffer *out, const ss_report *report)
{
    const ss_shortlist *list = report->shortlist;
    ss_texts verdicts = ss_verdict_texts(out->pool, list);
    if (list->seen == 0)
        SS_PUSH(out->pool, verdicts, ss_verdict_text(out->pool, list, &(ss_verdict){0}));
    for (int64_t i = 0; i < verdicts.count; i++)
        ss_append_element(out, "p", "class=\"verdict\"", verdicts.items[i]);
    append_warnings(out, report);
    if (report->sample->rows.count < list->seen)
        ss_appendf(out,
                   "<p class=\"note\">This page has %" PRId64 " of the %" PRId64
                   " points: the best, and a random sample. --csv writes them all.</p>\n",
                   report->sample->rows.count, list->seen);
}

static void append_points(ss_buffer *out, const ss_report *report)
{
    const ss_shortlist *list = report->shortlist;
    ss_append(out, "<section id=\"sweep\">\n<div class=\"charts\" id=\"sweep-charts\"></div>\n");
    if (list->seen > 1)
        ss_appendf(out, "<h3>%" PRId64 " points, %" PRId64 " of them ok</h3>\n", list->seen,
                   list->fitting);
    else
        ss_append(out, "<h3>Results</h3>\n");
    ss_append_html_rows(out, report);
    ss_append(out, "</section>\n");
}

static void append_scripts(ss_buffer *out)
{
    /* Each may use those before it. */
    static const char *const names[] = {"dom",      "menus",   "units",    "tables",   "results",
                                        "warnings", "sorting", "download", "charts",   "bars",
                                        "keys",     "view",    "curves",   "heat",     "measured",
                                        "sweep",    "zoom",    "trace",    "timeline", "point"};
    if (ss_shipped_text("chart.js") != NULL)
        ss_appendf(out, "<script>\n%s\n</script>\n", ss_shipped_text("chart.js"));
    for (int i = 0; i < SS_COUNT(names); i++)
        ss_appendf(out, "<script>\n%s</script>\n",
                   ss_shipped_text(ss_format(out->pool, "src/report/page/%s.js", names[i])));
}

/* The page's title. A description that differs from point to point is not used. */
static const char *description_of(ss_pool *pool, const ss_study *study)
{
    ss_scenario first = study->base;
    ss_error unused; /* loading the study has done the same */
    if (!ss_contains(&study->varied, ss_keys[SS_KEY_DESCRIPTION].path))
        ss_study_point_keys(&first, pool, study, 0, &unused);
    return ss_text(&first, SS_KEY_DESCRIPTION);
}

void ss_append_html(ss_buffer *out, const ss_report *report)
{
    const char *title = description_of(out->pool, report->header->study);
    title = title != NULL && title[0] != '\0' ? title : "simshard report";
    append_head(out, title);
    ss_append(out, "<body>\n<header>\n");
    ss_append_element(out, "h1", "", title);
    ss_append_element(out, "code", "", report->inputs);
    ss_append(out, "</header>\n");
    if (report->point_section[0] != '\0' && report->shortlist->seen > 1) {
        ss_append(out, report->point_section);
        ss_append(out, "<h2>The whole sweep</h2>\n");
        append_summary(out, report);
    } else {
        append_summary(out, report);
        ss_append(out, report->point_section);
    }
    append_points(out, report);
    ss_append_element(out, "footer", "",
                      ss_shipped_text("chart.js") != NULL
                          ? "Predicted by simshard " PACKAGE_VERSION ". Drawn with Chart.js."
                          : "Predicted by simshard " PACKAGE_VERSION ", built without Chart.js. "
                            "For charts, install the package libjs-chart.js and build again.");
    append_scripts(out);
    ss_append(out, "</body>\n</html>\n");
}
