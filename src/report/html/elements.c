/* The pieces of markup in which users' text appears. */
#include "report/html/html.h"

#include <math.h>
#include <string.h>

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
    bool is_known = (int)unit < SS_COUNT(units) && units[unit] != NULL;
    int column = ss_column_find(name);
    ss_appendf(out, "<th class=\"%s\" data-unit=\"%s\" data-name=\"", role,
               units[is_known ? unit : SS_PLAIN]);
    ss_append_markup(out, name);
    ss_append(out, "\" title=\"");
    ss_append_markup(out, name);
    if (column >= 0 && ss_columns[column].help[0] != '\0') {
        ss_append(out, ": ");
        ss_append_markup(out, ss_columns[column].help);
    }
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

/* A "<" occurs in JSON only inside strings, where its escape cannot end the element. */
void ss_append_json_element(ss_buffer *out, const char *id, const char *json)
{
    ss_appendf(out, "<script type=\"application/json\" id=\"%s\">", id);
    for (const char *sign; (sign = strchr(json, '<')) != NULL; json = sign + 1) {
        ss_append_bytes(out, json, (size_t)(sign - json));
        ss_append(out, "\\u003c");
    }
    ss_append(out, json);
    ss_append(out, "</script>\n");
}
