#include "report/records.h"

#include "io/csv.h"
#include "report/text/table.h"

#include <inttypes.h>
#include <math.h>

static bool is_json(const char *text)
{
    cJSON *json = cJSON_ParseWithOpts(text, NULL, true);
    double number;
    /* cJSON also takes forms such as 007 and 1., which other readers do not. */
    bool is_plain = json != NULL &&
                    (!cJSON_IsNumber(json) ||
                     (ss_parse_number(&number, text) && strcmp(ss_exact(number).text, text) == 0));
    cJSON_Delete(json);
    return is_plain;
}

static void append_member(ss_buffer *out, const ss_row *row, int64_t place)
{
    const ss_header *header = row->header;
    const char *cell = row->cells[place];
    ss_cell_kind kind = header->headings.items[place].kind;
    ss_json_append_text(out, header->names.items[place]);
    ss_append(out, ":");
    if (cell[0] == '\0' && place != header->place_of[SS_COLUMN_MESSAGE])
        ss_append(out, "null");
    else if (kind == SS_NUMBER_CELL || (kind == SS_JSON_CELL && is_json(cell)))
        ss_append(out, cell);
    else
        ss_json_append_text(out, cell);
}

void ss_append_row_json(ss_buffer *out, const ss_row *row)
{
    for (int64_t place = 0; place < row->header->names.count; place++) {
        ss_append(out, place == 0 ? "{" : ",");
        append_member(out, row, place);
    }
    ss_append(out, "}");
}

static void append_per_json(ss_buffer *out, const ss_row *row)
{
    const ss_integers *per = &row->header->ranking.per;
    for (int64_t i = 0; i < per->count; i++) {
        ss_append(out, i == 0 ? ",\"per\":{" : ",");
        append_member(out, row, per->items[i]);
    }
    ss_append(out, per->count > 0 ? "}" : "");
}

void ss_append_verdict_json(ss_buffer *out, const ss_shortlist *list)
{
    ss_shortlists groups = ss_shortlist_groups(list);
    const char *separator = "";
    ss_append(out, "[");
    for (const ss_shortlist **group = groups.items; group < groups.items + groups.count; group++) {
        ss_verdict verdict = ss_shortlist_verdict(*group);
        if (verdict.best == NULL)
            continue;
        ss_appendf(out, "%s{\"best\":%" PRId64 ",\"ties\":", separator, verdict.best->point);
        ss_append_list(out, verdict.ties.items, verdict.ties.count);
        ss_append(out, ",\"reason\":");
        ss_json_append_text(out, ss_verdict_text(out->pool, *group, &verdict));
        append_per_json(out, &(*group)->rows.items[0].row);
        ss_append(out, "}");
        separator = ",\n";
    }
    ss_append(out, "]");
}

void ss_append_ranks(ss_buffer *out, const ss_sweep *sweep, const ss_outcome *outcome,
                     int64_t point)
{
    const ss_rank_figures *ranks = &outcome->kept;
    bool has_memory = !isnan(outcome->values[SS_COLUMN_PEAK_HBM]);
    for (int64_t rank = 0; rank < outcome->plan->mesh.ranks; rank++) {
        double values[] = {(double)point,
                           (double)rank,
                           (double)ss_cluster_node(outcome->plan->cluster, rank),
                           ranks->compute_s[ss_figures_index(outcome, rank)],
                           ranks->exposed_s[ss_figures_index(outcome, rank)],
                           ss_idle_s(outcome, rank),
                           ranks->optimizer_s[ss_figures_index(outcome, rank)],
                           has_memory ? ranks->hbm_bytes[ss_figures_index(outcome, rank)] : NAN,
                           has_memory ? ranks->ddr_bytes[ss_figures_index(outcome, rank)] : NAN};
        ss_short_text texts[SS_COUNT(values)];
        const char *cells[SS_RANK_COLUMN_COUNT] = {
            [SS_RANK_FINGERPRINT] = sweep->header->fingerprint,
            [SS_RANK_GPU] = ss_device_of_rank(outcome->plan, rank)->gpu->name};
        for (int i = 0; i < SS_COUNT(values); i++) {
            texts[i] = ss_exact(values[i]);
            cells[i] = isnan(values[i]) ? "" : texts[i].text;
        }
        ss_csv_append_row(out, cells, sweep->rank_columns);
    }
}
