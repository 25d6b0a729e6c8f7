#include "results/ranking.h"

#include "io/text.h"
#include "results/whole_run.h"

#include <limits.h>
#include <math.h>

static const struct {
    ss_column column;
    bool is_rate; /* then more is better */
} timed[] = {{SS_COLUMN_TIME, false},         {SS_COLUMN_TIME_LOW, false},
             {SS_COLUMN_TIME_HIGH, false},    {SS_COLUMN_TIME_BUSY, false},
             {SS_COLUMN_WORST_STEP, false},   {SS_COLUMN_RUN, false},
             {SS_COLUMN_GPU_HOURS, false},    {SS_COLUMN_COST, false},
             {SS_COLUMN_SAMPLES, true},       {SS_COLUMN_TOKENS, true},
             {SS_COLUMN_MFU, true},           {SS_COLUMN_TOKENS_PER_GPU, true},
             {SS_COLUMN_FLOPS_PER_GPU, true}, {SS_COLUMN_ALGBW, true},
             {SS_COLUMN_BUSBW, true}};

int ss_find_heading(int64_t *out, const ss_header *header, const char *name, ss_error *err)
{
    *out = ss_index_of(&header->names, name);
    if (*out >= 0)
        return SS_OK;
    int distance = INT_MAX;
    const char *likely = NULL;
    for (int64_t place = 0; place < header->names.count; place++)
        if (ss_is_nearer(&distance, name, header->names.items[place]))
            likely = header->names.items[place];
    if (likely != NULL)
        return ss_invalid(err, "\"%.80s\" is no column; did you mean \"%s\"?", name, likely);
    return ss_invalid(
        err, "\"%.80s\" is no column; expected a swept key, or one of `simshard list columns`",
        name);
}

static int check_by(const ss_header *header, ss_pool *pool, ss_error *err)
{
    const ss_heading *heading = &header->headings.items[header->ranking.by];
    ss_scenario first;
    SS_TRY(ss_study_point(&first, pool, header->study, 0, err));
    const char *name = header->names.items[header->ranking.by];
    if (heading->source == SS_FROM_KEY ? !cJSON_IsNumber(ss_scenario_value_at(&first, name))
                                       : heading->kind != SS_NUMBER_CELL)
        return ss_invalid(err, "%.80s is not a number; expected a column such as cost or gpus",
                          name);
    const char *need = heading->source == SS_FROM_RESULT
                           ? ss_run_column_need(&first, (ss_column)heading->column)
                           : NULL;
    return need != NULL ? ss_invalid(err, "%s needs %s", name, need) : SS_OK;
}

static int read_by(ss_header *header, ss_pool *pool, const char *name, ss_error *err)
{
    ss_ranking *ranking = &header->ranking;
    SS_TRY(ss_find_heading(&ranking->by, header, name, err));
    bool is_good = ranking->by == header->place_of[SS_COLUMN_GOODPUT] ||
                   ranking->by == header->place_of[SS_COLUMN_HBM_FREE];
    ranking->kind = SS_BY_EXACT;
    ranking->sign = is_good ? -1 : 1;
    for (int i = 0; i < SS_COUNT(timed); i++)
        if (ranking->by == header->place_of[timed[i].column]) {
            ranking->kind = SS_BY_TIMED;
            ranking->sign = timed[i].is_rate ? -1 : 1;
        }
    return check_by(header, pool, err);
}

static int read_per(ss_header *header, ss_pool *pool, const char *list, ss_error *err)
{
    const ss_texts *varied = &header->study->varied;
    ss_texts names = ss_split_list(pool, list);
    ss_buffer swept = ss_buffer_new(pool);
    for (int64_t i = 0; i < varied->count; i++)
        ss_appendf(&swept, " %s", varied->items[i]);
    for (int64_t i = 0; i < names.count; i++) {
        if (!ss_contains(varied, names.items[i]))
            return ss_invalid(err, "\"%.80s\" is not swept; %s%.200s", names.items[i],
                              varied->count > 0 ? "expected one of:" : "add a --sweep of it",
                              swept.bytes);
        SS_PUSH(pool, header->ranking.per, ss_index_of(&header->names, names.items[i]));
    }
    return SS_OK;
}

int ss_ranking_read(ss_header *header, ss_pool *pool, const char *by, const char *per,
                    ss_error *err)
{
    if (by != NULL)
        SS_TRY_IN(read_by(header, pool, by, err), err, "--by");
    if (per != NULL)
        SS_TRY_IN(read_per(header, pool, per, err), err, "--per");
    return SS_OK;
}

static double ranked_value(const ss_row *row)
{
    double value;
    return ss_parse_number(&value, row->cells[row->header->ranking.by]) ? value : NAN;
}

double ss_merit_of(const ss_row *row)
{
    const ss_ranking *ranking = &row->header->ranking;
    double merit = ranking->kind == SS_BY_TIMED ? pow(ranked_value(row), -ranking->sign)
                                                : ss_row_number(row, SS_COLUMN_SAMPLES);
    if (isnan(merit) && ranking->kind != SS_BY_TIMED)
        merit = 1 / ss_row_number(row, SS_COLUMN_TIME);
    return isnan(merit) ? 0 : merit;
}

double ss_tier_of(const ss_row *row)
{
    const ss_ranking *ranking = &row->header->ranking;
    if (ranking->kind == SS_BY_SPEED)
        return 0;
    double value = ranked_value(row);
    return isnan(value) ? INFINITY : ranking->kind == SS_BY_EXACT ? ranking->sign * value : 0;
}

int ss_compare_ranks(const ss_row *a, const ss_row *b)
{
    int order = SS_COMPARE(ss_tier_of(a), ss_tier_of(b));
    return order != 0 ? order : SS_COMPARE(ss_merit_of(b), ss_merit_of(a));
}

uint64_t ss_group_of(const ss_row *row)
{
    const ss_integers *per = &row->header->ranking.per;
    uint64_t hash = ss_hash_int(0, per->count);
    for (int64_t i = 0; i < per->count; i++)
        hash = ss_hash_text(hash, row->cells[per->items[i]]);
    return hash;
}
