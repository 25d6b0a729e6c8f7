/* simshard search: the fastest layouts that fit. */
#include "cli/commands.h"
#include "cli/results.h"
#include "io/text.h"
#include "sweep/ranked_search.h"

#include <inttypes.h>

enum { DEFAULT_TOP = 10 };

/* All that the search changed, so that the layout runs at the same global batch. */
static void say_how_to_run(const ss_shortlist *list, const ss_texts *keys)
{
    ss_verdict verdict = ss_shortlist_verdict(list);
    if (verdict.best == NULL)
        return;
    const ss_row *best = ss_shortlist_find(list, verdict.best->point);
    ss_buffer sets = ss_buffer_new(list->pool);
    for (int64_t i = 0; i < keys->count; i++) {
        const char *value = best->cells[ss_index_of(&best->header->names, keys->items[i])];
        if (*value != '\0') {
            ss_append(&sets, " --set");
            ss_append_shell_word(&sets, ss_format(list->pool, "%s=%s", keys->items[i], value));
        }
    }
    ss_say("to run #%" PRId64 ":%s --set train.grad_accum=null --set train.global_batch=%s",
           verdict.best->point, sets.bytes, ss_row_text(best, SS_COLUMN_GLOBAL_BATCH));
}

static void show_progress(void *context, const ss_search_state *state)
{
    ss_progress *progress = context;
    if (!ss_progress_is_due(progress))
        return;
    if (state->best == NULL)
        ss_progress_say(progress, "%" PRId64 " layouts; all take %s or more", state->tried,
                        ss_human(state->bound_s, SS_SECONDS).text);
    else
        ss_progress_say(progress, "%" PRId64 " layouts; the rest take %s or more; best %s: %s",
                        state->tried, ss_human(state->bound_s, SS_SECONDS).text,
                        ss_human(state->best_s, SS_SECONDS).text, state->best);
}

static void say_what_was_tried(const ss_search_state *state, const ss_search_keys *keys,
                               const ss_shortlist *list)
{
    ss_say("tried %s%" PRId64 " layout%s at a global batch of %s%s",
           state->has_ruled_out ? "" : "all ", state->tried, state->tried == 1 ? "" : "s",
           ss_row_text(&list->rows.items[0].row, SS_COLUMN_GLOBAL_BATCH),
           state->has_ruled_out ? "; no other that search offers can be faster" : "");
    ss_say("held fixed, so other values may be faster: %s",
           ss_joined(list->pool, &keys->held, " "));
}

int ss_command_search(const ss_arguments *args, ss_error *err)
{
    ss_study study;
    ss_search_keys keys;
    ss_header header;
    int64_t top = DEFAULT_TOP;
    SS_TRY(ss_option_int(&top, args, SS_OPTION_TOP, 1, 100000, err));
    SS_TRY(ss_load_study(&study, args, err));
    SS_TRY(ss_search_keys_of(&keys, args->pool, &study, err));
    SS_TRY(ss_header_make(&header, args->pool, &study, &keys.varied, keys.late, err));
    header.fingerprint = "";
    ss_results results;
    SS_TRY(ss_results_init(&results, args, &header, err));
    ss_sweep sweep;
    SS_TRY(ss_results_sweep(&sweep, &results, err));
    results.sample =
        ss_row_sample_new(args->pool, header.ranking.per.count > 0 ? top * study.count : top);
    ss_progress progress = ss_progress_start(0, 0, false);
    ss_search_state state = {.on_progress = show_progress, .context = &progress};
    int status = ss_ranked_search(&state, &sweep, top, err);
    ss_progress_end(&progress);
    SS_TRY(status);
    if (results.is_open) {
        say_what_was_tried(&state, &keys, results.shortlist);
    } else {
        ss_say(
            "no layout fits in memory; try more GPUs, a shorter train.seq_len, or fewer keys set");
        SS_TRY(ss_results_open(&results, err));
    }
    SS_TRY(ss_results_finish(&results, err));
    ss_shortlists groups = ss_shortlist_groups(results.shortlist);
    for (int64_t i = 0; i < groups.count && !ss_replaces_table(args); i++)
        say_how_to_run(groups.items[i], &keys.varied);
    return state.failures > 0
               ? ss_failed(err, "the simulations of %" PRId64 " layouts failed", state.failures)
               : SS_OK;
}
