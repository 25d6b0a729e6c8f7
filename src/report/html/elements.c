/* The pieces of markup in which users' text appears. */
#include "report/html/html.h"

#include <math.h>

void ss_append_element(ss_buffer *out, const char *tag, const char *attributes, const char *text)
{
    ss_appendf(out, "<%s%s%s>", tag, attributes[0] != '\0' ? " " : "", attributes);
    ss_append_markup(out, text);
    ss_appendf(out, "</%s>\n", tag);
}

void ss_append_html_heading(ss_buffer *out, const char *name, const char *title, ss_quantity unit,
                            const char *role)
{
    static const char *const units[] = {[SS_PLAIN] = "plain",
                                        [SS_BYTES] = "bytes",
                                        [SS_BYTES_PER_S] = "rate",
                                        [SS_SECONDS] = "seconds",
                                        [SS_FLOPS] = "flops"};
    ss_appendf(out, "<th class=\"%s\" data-unit=\"%s\" title=\"", role, units[unit]);
    ss_append_markup(out, name);
    ss_append(out, "\">");
    ss_append_markup(out, title);
    ss_append(out, "</th>");
}

void ss_append_html_cell(ss_buffer *out, const char *text, double value)
{
    if (isnan(value))
        ss_append(out, "<td>");
    else
        ss_appendf(out, "<td data-v=\"%s\">", ss_exact(value).text);
    ss_append_markup(out, text);
    ss_append(out, "</td>");
}

void ss_append_capacity(ss_buffer *out, double bytes)
{
    if (!isnan(bytes))
        ss_appendf(out, " data-capacity=\"%s\"", ss_exact(bytes).text);
}
