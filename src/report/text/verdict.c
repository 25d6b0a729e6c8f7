/* The sentences that say which points are tied, which one to take, and why. */
#include "report/text/table.h"

#include "base/checked.h"
#include "io/text.h"
#include "report/text/blame.h"
#include "report/text/prose.h"
#include "results/ranking.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_NAMED_KEYS = 6, MOST_NAMED_TIES = 6, WIDEST_VALUE = 40, NO_PLACE = -1 };

typedef struct {
    ss_buffer *out;
    const ss_shortlist *list;
    const ss_verdict *verdict;
    const ss_row *best;
} speech;

static const char *value_at(ss_pool *pool, const ss_row *row, int64_t place)
{
    return ss_fit_text(pool, ss_human_cell(pool, row, place), WIDEST_VALUE);
}

static const char *setting_at(ss_pool *pool, const ss_row *row, int64_t place)
{
    return ss_format(pool, "%s %s", ss_short_name(row->header->names.items[place]),
                     value_at(pool, row, place));
}

static bool differ_at(ss_pool *pool, const ss_row *row, const ss_row *other, int64_t place)
{
    return row->header->headings.items[place].is_varied &&
           !ss_equal(ss_human_cell(pool, row, place), ss_human_cell(pool, other, place));
}

/* The row's varying keys, but for one place and those that it shares with `unlike`. May be "". */
static const char *settings_of(const speech *s, const ss_row *row, const ss_row *unlike,
                               int64_t but)
{
    ss_pool *pool = s->out->pool;
    ss_buffer text = ss_buffer_new(pool);
    int named = 0;
    for (int64_t place = 0; place < row->header->names.count; place++) {
        if (place == but || row->cells[place][0] == '\0' ||
            !(unlike != NULL ? differ_at(pool, row, unlike, place) : s->list->varies[place]))
            continue;
        ss_separate(&text, ", ");
        ss_append(&text, setting_at(pool, row, place));
        named++;
    }
    return named <= MOST_NAMED_KEYS ? text.bytes : "";
}

static const char *label_of_best(const speech *s)
{
    const char *settings = settings_of(s, s->best, NULL, NO_PLACE);
    return *settings != '\0' ? settings
                             : ss_format(s->out->pool, "#%" PRId64, ss_row_point(s->best));
}

/* Its number, since other rows may differ from the best in the same way and in more. */
static const char *label_of_rival(const speech *s, const ss_row *row)
{
    const char *settings = settings_of(s, row, s->best, NO_PLACE);
    return ss_format(s->out->pool, *settings != '\0' ? "#%" PRId64 " (%s)" : "#%" PRId64 "%s",
                     ss_row_point(row), settings);
}

static const ss_ranking *ranking_of(const speech *s)
{
    return &s->best->header->ranking;
}

/* The best row's time, and whatever else it is ranked by. */
static const char *figures_of_best(const speech *s)
{
    const char *time_text =
        ss_human_cell(s->out->pool, s->best, s->best->header->place_of[SS_COLUMN_TIME]);
    int64_t by = ranking_of(s)->by;
    if (ranking_of(s)->kind != SS_BY_TIMED || by == s->best->header->place_of[SS_COLUMN_TIME])
        return time_text;
    return ss_format(s->out->pool, "%s a step and %s", time_text,
                     setting_at(s->out->pool, s->best, by));
}

static void append_lead(const speech *s)
{
    const ss_row *next = ss_shortlist_find(s->list, s->verdict->next->point);
    double lead = s->verdict->best->merit / s->verdict->next->merit;
    if (ranking_of(s)->kind == SS_BY_TIMED) {
        ss_appendf(s->out, " The next, %s, has %s.", label_of_rival(s, next),
                   setting_at(s->out->pool, next, ranking_of(s)->by));
        return;
    }
    if (isinf(lead))
        ss_appendf(s->out, " It has nothing to do, unlike %s", label_of_rival(s, next));
    else
        ss_appendf(s->out,
                   lead < 2 ? " It is %.2g%% faster than the next, %s"
                            : " It is %.3g times as fast as the next, %s",
                   lead < 2 ? fmin(99, 100 * (lead - 1)) : lead, label_of_rival(s, next));
    ss_appendf(s->out, ", which spends %s.", ss_blame_text(s->out->pool, s->best, next));
}

static void append_winner(const speech *s)
{
    ss_appendf(s->out, "Best: %s, at %s.", label_of_best(s), figures_of_best(s));
    if (s->verdict->next != NULL)
        append_lead(s);
    else if (s->list->fitting == 1 && s->list->seen > 1)
        ss_append(s->out, ss_shortlist_best(s->list, "oom") != NULL
                              ? " It is the only point that fits."
                              : " It is the only possible point.");
}

static bool is_tied(const speech *s, const ss_row *row)
{
    return row == s->best || ss_is_tie(s->verdict, ss_row_point(row));
}

/* The one key that tells all the tied rows apart, or NO_PLACE. */
static int64_t place_of_tie(const speech *s)
{
    int64_t found = NO_PLACE;
    for (int64_t i = 0; i < s->verdict->ties.count; i++) {
        const ss_row *row = ss_shortlist_find(s->list, s->verdict->ties.items[i]);
        int differences = 0;
        for (int64_t place = 0; row != NULL && place < row->header->names.count; place++)
            if (differ_at(s->out->pool, row, s->best, place)) {
                found = found == NO_PLACE ? place : found;
                differences += place == found && *row->cells[place] != '\0' ? 1 : 2;
            }
        if (differences != 1)
            return NO_PLACE;
    }
    return found != NO_PLACE && *s->best->cells[found] != '\0' ? found : NO_PLACE;
}

/* "a, b and c". `count` may be above the number of words, which are then the first of them. */
static void append_list(ss_buffer *out, const ss_texts *words, int64_t count)
{
    int64_t named = ss_min(words->count, MOST_NAMED_TIES);
    for (int64_t i = 0; i < words->count && i < named; i++)
        ss_appendf(out, "%s%s", i == 0 ? "" : i == count - 1 ? " and " : ", ", words->items[i]);
    if (named < count)
        ss_appendf(out, " and %" PRId64 " more", count - named);
}

static double number_at(const ss_row *row, int64_t place)
{
    double value;
    return ss_parse_number(&value, row->cells[place]) ? value : NAN;
}

/* "4 to 32", unless some value is no number, or a row like the tied ones lies between them. */
static const char *span_of_tie(const speech *s, int64_t place)
{
    ss_pool *pool = s->out->pool;
    const ss_row *least = s->best, *most = s->best;
    for (int64_t i = 0; i < s->verdict->ties.count; i++) {
        const ss_row *row = ss_shortlist_find(s->list, s->verdict->ties.items[i]);
        if (isnan(number_at(row, place) + number_at(s->best, place)))
            return NULL;
        least = number_at(row, place) < number_at(least, place) ? row : least;
        most = number_at(row, place) > number_at(most, place) ? row : most;
    }
    for (int64_t i = 0; i < s->list->rows.count; i++) {
        const ss_row *row = &s->list->rows.items[i].row;
        if (!is_tied(s, row) && *settings_of(s, row, s->best, place) == '\0' &&
            number_at(row, place) > number_at(least, place) &&
            number_at(row, place) < number_at(most, place))
            return NULL;
    }
    return ss_format(pool, "%s to %s", value_at(pool, least, place), value_at(pool, most, place));
}

static void append_tied(const speech *s, int64_t place)
{
    ss_pool *pool = s->out->pool;
    int64_t count = s->verdict->ties.count + 1;
    ss_texts words = {0};
    for (int64_t i = 0; i < s->list->rows.count; i++) {
        const ss_row *row = &s->list->rows.items[i].row;
        if (is_tied(s, row))
            SS_PUSH(pool, words,
                    place != NO_PLACE ? value_at(pool, row, place)
                                      : ss_format(pool, "#%" PRId64, ss_row_point(row)));
    }
    if (place == NO_PLACE) {
        append_list(s->out, &words, count);
        return;
    }
    const char *shared = settings_of(s, s->best, NULL, place),
               *span = count > 2 && !s->list->is_cut_short ? span_of_tie(s, place) : NULL;
    if (*shared != '\0')
        ss_appendf(s->out, "With %s: ", shared);
    ss_appendf(s->out, "%s ", ss_short_name(s->best->header->names.items[place]));
    if (span != NULL)
        ss_append(s->out, span);
    else
        append_list(s->out, &words, count);
}

static bool is_alone_in_a_node(const speech *s)
{
    bool others_cross = false;
    for (int64_t i = 0; i < s->list->rows.count; i++) {
        const ss_row *row = &s->list->rows.items[i].row;
        others_cross |= ss_row_number(row, SS_COLUMN_SHARD_NODES) > 1 && is_tied(s, row);
    }
    return others_cross && s->verdict->best->shard_nodes == 1 &&
           ss_row_number(s->best, SS_COLUMN_N_SHARDS) > 1;
}

static void append_safeties(const speech *s)
{
    ss_pool *pool = s->out->pool;
    const bool *is_decided_by = s->verdict->is_decided_by;
    double spare_bytes = ss_row_number(s->best, SS_COLUMN_HBM_CAPACITY) -
                         ss_row_number(s->best, SS_COLUMN_HBM_NEEDED);
    ss_texts reasons = {0};
    if (is_alone_in_a_node(s))
        SS_PUSH(pool, reasons, "keeps its shards inside a node");
    else if (is_decided_by[SS_FEWER_SHARD_NODES] && ss_row_number(s->best, SS_COLUMN_N_SHARDS) > 1)
        SS_PUSH(pool, reasons, "keeps its shards on fewer nodes");
    if (is_decided_by[SS_BETTER_BACKED])
        SS_PUSH(pool, reasons, "rests on more measurements");
    if (is_decided_by[SS_LESS_BUSY_LOSS])
        SS_PUSH(pool, reasons, "loses less on a busy network");
    if (!isnan(spare_bytes))
        SS_PUSH(pool, reasons,
                ss_format(pool, "has %s to spare", ss_human(spare_bytes, SS_BYTES).text));
    ss_append(s->out, reasons.count > 0 ? ": it " : "");
    append_list(s->out, &reasons, reasons.count);
    ss_append(s->out, ".");
}

static void append_tie(const speech *s)
{
    int64_t place = place_of_tie(s);
    append_tied(s, place);
    ss_appendf(s->out, " cannot be told apart. Take %s, at %s",
               place != NO_PLACE ? value_at(s->out->pool, s->best, place) : label_of_best(s),
               figures_of_best(s));
    append_safeties(s);
}

/* The fastest of the rows that are refused, or else of those that only lack memory. */
static const ss_row *clearly_faster_row(const speech *s, bool is_refused)
{
    ss_constants k = ss_default_constants();
    const ss_row *found = NULL;
    double most = 0;
    for (int64_t i = 0; i < s->list->rows.count; i++) {
        const ss_row *row = &s->list->rows.items[i].row;
        if (!ss_row_is(row, is_refused ? "ok" : "oom") ||
            (*ss_row_text(row, SS_COLUMN_REFUSAL) != '\0') != is_refused)
            continue;
        ss_contender rival = ss_contender_of_row(row);
        if (rival.tier == s->verdict->best->tier && rival.merit > most &&
            ss_is_clearly_faster(&rival, s->verdict->fastest, &k)) {
            most = rival.merit;
            found = row;
        }
    }
    return found;
}

static void append_passed_over(const speech *s)
{
    const ss_row *too_big = clearly_faster_row(s, false), *refused = clearly_faster_row(s, true);
    const char *better = ranking_of(s)->kind == SS_BY_TIMED ? "better" : "faster";
    if (too_big != NULL)
        ss_appendf(s->out, " With more memory, %s would be %s.", label_of_rival(s, too_big),
                   better);
    if (refused != NULL)
        ss_appendf(s->out, " %s would be %s, but the real framework refuses it.",
                   label_of_rival(s, refused), better);
    else if (s->list->fitting > 1 && s->list->contenders.count == 1)
        ss_append(s->out, " The real framework refuses every other point that fits.");
}

static const char *why_no_best(const ss_shortlist *list)
{
    if (list->contenders.count > 0)
        return "No point that fits has a value to rank by.";
    if (list->fitting > 0)
        return "The real framework refuses every point that fits.";
    return ss_shortlist_best(list, "oom") != NULL
               ? "No point fits in memory; run one alone for the changes that would make it fit."
               : "No point has a result.";
}

static void append_group(ss_buffer *out, const ss_row *row)
{
    const ss_integers *per = &row->header->ranking.per;
    for (int64_t i = 0; i < per->count; i++)
        ss_appendf(out, "%s%s%s", i == 0 ? "For " : "", setting_at(out->pool, row, per->items[i]),
                   i + 1 < per->count ? ", " : ". ");
}

const char *ss_verdict_text(ss_pool *pool, const ss_shortlist *list, const ss_verdict *verdict)
{
    ss_buffer text = ss_buffer_new(pool);
    if (list->rows.count > 0)
        append_group(&text, &list->rows.items[0].row);
    if (verdict->best == NULL) {
        ss_append(&text, why_no_best(list));
        return text.bytes;
    }
    speech s = {&text, list, verdict, ss_shortlist_find(list, verdict->best->point)};
    const ss_ranking *ranking = ranking_of(&s);
    if (ranking->kind == SS_BY_EXACT)
        ss_appendf(&text, "The %s that fits is %s. ", ranking->sign > 0 ? "least" : "most",
                   setting_at(pool, s.best, ranking->by));
    if (verdict->ties.count > 0)
        append_tie(&s);
    else
        append_winner(&s);
    append_passed_over(&s);
    return text.bytes;
}

ss_texts ss_verdict_texts(ss_pool *pool, const ss_shortlist *list)
{
    ss_texts texts = {0};
    ss_shortlists groups = ss_shortlist_groups(list);
    for (int64_t i = 0; i < groups.count; i++)
        if (ss_shortlist_is_contest(groups.items[i])) {
            ss_verdict verdict = ss_shortlist_verdict(groups.items[i]);
            SS_PUSH(pool, texts, ss_verdict_text(pool, groups.items[i], &verdict));
        }
    return texts;
}
