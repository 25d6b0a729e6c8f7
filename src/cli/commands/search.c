/* simshard search: the fastest layouts that fit. */
#include "cli/commands.h"
#include "cli/results.h"
#include "sweep/ranked_search.h"

#include <inttypes.h>

enum { DEFAULT_TOP = 10 };

int ss_command_search(const ss_arguments *args, ss_error *err)
{
    ss_study study;
    ss_texts keys;
    ss_header header;
    int64_t top = DEFAULT_TOP;
    SS_TRY(ss_option_int(&top, args, SS_OPTION_TOP, 1, 100000, err));
    SS_TRY(ss_load_study(&study, args, err));
    SS_TRY(ss_search_keys(&keys, args->pool, &study, err));
    SS_TRY(ss_header_make(&header, args->pool, &study, &keys, err));
    header.fingerprint = "";
    ss_results results;
    SS_TRY(ss_results_init(&results, args, &header, err));
    ss_sweep sweep;
    SS_TRY(ss_results_sweep(&sweep, &results, err));
    results.sample =
        ss_row_sample_new(args->pool, header.ranking.per.count > 0 ? top * study.count : top);
    ss_search_summary summary;
    SS_TRY(ss_ranked_search(&summary, &sweep, top, err));
    if (results.is_open) {
        ss_say("tried %" PRId64 " of %" PRId64 " layouts at a global batch of %s%s", summary.tried,
               summary.layouts,
               ss_row_text(&results.shortlist->rows.items[0].row, SS_COLUMN_GLOBAL_BATCH),
               summary.tried < summary.layouts ? "; the others cannot be faster" : "");
    } else {
        ss_say(
            "no layout fits in memory; try more GPUs, a shorter train.seq_len, or fewer keys set");
        SS_TRY(ss_results_open(&results, err));
    }
    SS_TRY(ss_results_finish(&results, err));
    return summary.failures > 0
               ? ss_failed(err, "the simulations of %" PRId64 " layouts failed", summary.failures)
               : SS_OK;
}
