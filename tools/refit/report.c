/* Tables of errors, and plots of predicted against measured. */
#include "refit.h"

#include "fit/errors.h"
#include "io/text.h"

#include <inttypes.h>
#include <math.h>

void refit_append_errors(ss_buffer *out, const ss_reals *errors, bool with_p90)
{
    ss_error_summary summary = ss_summarise_errors(errors);
    if (errors->count == 0)
        ss_append(out, " | -");
    else if (with_p90)
        ss_appendf(out, " | %.1f%% (%.0f%%)", 100 * summary.median, 100 * summary.p90);
    else
        ss_appendf(out, " | %.1f%%", 100 * summary.median);
}

ss_reals refit_time_errors(const refit *r, const study *s, regime how, const char *system,
                           refit_filter *filter, int which)
{
    ss_reals errors = {0};
    for (int64_t i = 0; i < s->list.count; i++) {
        const ss_observation *item = s->list.items[i];
        if (s->predicted[how][i].time_s > 0 && (system == NULL || ss_equal(item->system, system)) &&
            (filter == NULL || filter(item, which)))
            SS_PUSH(r->pool, errors, s->predicted[how][i].time_s / item->measured.time_s - 1);
    }
    return errors;
}

void refit_append_systems(refit *r, const study *s, const char *noun)
{
    ss_texts systems = refit_systems(r, &s->list);
    ss_appendf(
        &r->report,
        "\n| %s | measurements | fitted | 5-fold by run | left out |\n|---|---|---|---|---|\n",
        noun);
    for (int64_t i = 0; i < systems.count; i++) {
        for (regime how = 0; how < REGIMES; how++) {
            ss_reals errors = refit_time_errors(r, s, how, systems.items[i], NULL, 0);
            if (how == FITTED)
                ss_appendf(&r->report, "| %s | %" PRId64, systems.items[i], errors.count);
            refit_append_errors(&r->report, &errors, false);
        }
        ss_append(&r->report, " |\n");
    }
    ss_append(&r->report, "\n");
}

static void append_traced_line(refit *r, const ss_observation_list *list, const char *family)
{
    ss_reals errors = {0};
    for (int64_t i = 0; i < list->count; i++) {
        const ss_observation *item = list->items[i];
        if (item->measured.live_bytes > 0 && (family == NULL || ss_equal(item->system, family)))
            SS_PUSH(r->pool, errors, item->predicted.live_bytes / item->measured.live_bytes - 1);
    }
    ss_appendf(&r->report, "| %s | %" PRId64, family != NULL ? family : "all", errors.count);
    refit_append_errors(&r->report, &errors, true);
    ss_append(&r->report, " |\n");
}

int refit_append_traced(refit *r, ss_observation_list list, ss_error *err)
{
    SS_TRY(ss_predict(&list, (ss_prediction_options){.workers = r->workers}, err));
    ss_texts families = refit_systems(r, &list);
    ss_append(&r->report, "| traced peaks | runs | error |\n|---|---|---|\n");
    for (int64_t i = 0; i < families.count; i++)
        append_traced_line(r, &list, families.items[i]);
    append_traced_line(r, &list, NULL);
    return SS_OK;
}

enum { SIDE = 340, MARGIN = 62, PANEL = SIDE + MARGIN + 28 };

/* Both axes are logarithmic, over the same whole decades. */
typedef struct {
    int low, high;
} decades;

static double place_of(decades range, double time_s)
{
    return SIDE * (log10(time_s) - range.low) / (range.high - range.low);
}

static void append_axes(ss_buffer *svg, decades range, const char *title)
{
    ss_appendf(svg,
               "<text x=\"%d\" y=\"-12\" text-anchor=\"middle\" font-weight=\"bold\">%s</text>\n",
               SIDE / 2, title);
    for (int decade = range.low; decade <= range.high; decade++) {
        double at = place_of(range, pow(10, decade));
        ss_short_text label = ss_human(pow(10, decade), SS_SECONDS);
        ss_appendf(svg,
                   "<path d=\"M%.0f 0V%dM0 %.0fH%d\" stroke=\"#ddd\"/><text x=\"%.0f\" y=\"%d\" "
                   "text-anchor=\"middle\" "
                   "font-size=\"10\">%s</text><text x=\"-4\" y=\"%.0f\" text-anchor=\"end\" "
                   "font-size=\"10\">%s</text>\n",
                   at, SIDE, SIDE - at, SIDE, at, SIDE + 14, label.text, SIDE - at + 3, label.text);
    }
    ss_appendf(svg,
               "<path d=\"M0 %dL%d 0\" stroke=\"#555\"/><text x=\"%d\" y=\"%d\" "
               "text-anchor=\"middle\">measured</text>"
               "<text transform=\"translate(-50 %d)rotate(-90)\" "
               "text-anchor=\"middle\">predicted</text>\n",
               SIDE, SIDE, SIDE / 2, SIDE + 32, SIDE / 2);
}

static void append_dots(ss_buffer *svg, const study *s, regime how, decades range, bool multi_node)
{
    const char *colour = multi_node ? "#d95f02" : "#1f78b4";
    ss_appendf(svg,
               "<text x=\"8\" y=\"%d\" fill=\"%s\">%s</text><path stroke=\"%s\" stroke-width=\"4\" "
               "stroke-linecap=\"round\" opacity=\"0.55\" d=\"",
               multi_node ? 32 : 16, colour, multi_node ? "several nodes" : "one node", colour);
    for (int64_t i = 0; i < s->list.count; i++) {
        const ss_observation *item = s->list.items[i];
        if (s->predicted[how][i].time_s > 0 && (item->prepared->cluster->nodes > 1) == multi_node)
            ss_appendf(svg, "M%.0f %.0fh0", place_of(range, item->measured.time_s),
                       SIDE - place_of(range, s->predicted[how][i].time_s));
    }
    ss_append(svg, "\"/>\n");
}

int refit_plot(const refit *r, const study *s, const char *name, const char *title, ss_error *err)
{
    double least_s = INFINITY, most_s = 0;
    for (int64_t i = 0; i < s->list.count; i++) {
        least_s = fmin(least_s, s->list.items[i]->measured.time_s);
        most_s = fmax(most_s, s->list.items[i]->measured.time_s);
    }
    if (!r->validates || most_s == 0)
        return SS_OK;
    decades range = {(int)floor(log10(least_s)), (int)floor(log10(most_s)) + 1};
    ss_buffer svg = ss_buffer_new(r->pool);
    ss_appendf(&svg,
               "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
               "font-family=\"sans-serif\" "
               "font-size=\"12\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
               2 * PANEL, SIDE + 72);
    for (int panel = 0; panel < 2; panel++) {
        ss_appendf(&svg, "<g transform=\"translate(%d 30)\">\n", MARGIN + panel * PANEL);
        append_axes(&svg, range,
                    ss_format(r->pool, "%s, %s", title,
                              panel == 0 ? "fitted to all" : "each source left out"));
        append_dots(&svg, s, panel == 0 ? FITTED : LEFT_OUT, range, false);
        append_dots(&svg, s, panel == 0 ? FITTED : LEFT_OUT, range, true);
        ss_append(&svg, "</g>\n");
    }
    ss_append(&svg, "</svg>\n");
    return refit_write(r, name, &svg, err);
}
