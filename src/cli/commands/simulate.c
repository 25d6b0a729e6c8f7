/* simshard [SCENARIO]: one point or a sweep. */
#include "cli/closeup.h"
#include "cli/commands.h"
#include "cli/results.h"
#include "io/text.h"
#include "report/records.h"
#include "report/text/point/explain.h"

#include <signal.h>
#include <unistd.h>

static void say_how_to_resume(int signal_number)
{
    static const char text[] =
        "\nsimshard: interrupted; add --resume to go on from the finished rows\n";
    bool is_said = write(STDERR_FILENO, text, sizeof text - 1) > 0;
    (void)is_said;
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static bool has_csv_file(const ss_arguments *args)
{
    return ss_has_option(args, SS_OPTION_CSV) &&
           !ss_equal(ss_option_text(args, SS_OPTION_CSV), "-");
}

static int find_kept_rows(ss_results *results, ss_sweep *sweep, ss_error *err)
{
    const char *csv = ss_option_text(results->args, SS_OPTION_CSV);
    const char *ranks = ss_option_text(results->args, SS_OPTION_RANKS);
    if (!has_csv_file(results->args) || (ranks != NULL && ss_equal(ranks, "-")))
        return ss_invalid(
            err, "--resume needs --csv with a file, and cannot go on with standard output");
    SS_TRY(ss_resume_scan(&results->kept, sweep, csv, ranks, err));
    if (results->kept.rows > 0)
        sweep->rank_columns = results->kept.rank_columns;
    if (results->kept.is_of_another_version)
        ss_say("warning: another version of simshard wrote %s, so only its keys and some of its "
               "rows were checked; it keeps its own columns",
               csv);
    return SS_OK;
}

static int run_sweep(ss_results *results, const ss_sweep *sweep, ss_error *err)
{
    const ss_arguments *args = results->args;
    if (ss_has_option(args, SS_OPTION_RESUME))
        SS_TRY(ss_resume_replay(sweep, &results->kept, ss_option_text(args, SS_OPTION_CSV), err));
    /* A slice may well hold no possible point while others do. */
    if (ss_has_option(args, SS_OPTION_SLICE) && !results->is_open)
        SS_TRY(ss_results_open(results, err));
    if (has_csv_file(args) && signal(SIGINT, say_how_to_resume) == SIG_IGN)
        signal(SIGINT, SIG_IGN);
    int64_t done = results->kept.rows, length = ss_sweep_length(sweep);
    results->progress = ss_progress_start(done, length, ss_replaces_table(args));
    int status = ss_sweep_run(sweep, done, length - done, err);
    ss_progress_end(&results->progress);
    return status;
}

static void attach_explanation(ss_buffer *out, const ss_sweep *sweep, const ss_outcome *outcome,
                               int64_t point)
{
    (void)sweep, (void)point;
    ss_append_explanation(out, outcome);
}

int ss_command_simulate(const ss_arguments *args, ss_error *err)
{
    ss_study study;
    ss_header header;
    ss_closeup closeup;
    SS_TRY(ss_load_study(&study, args, err));
    SS_TRY(ss_closeup_choose(&closeup, args, &study, err));
    SS_TRY(ss_header_make(&header, args->pool, &study, &study.varied, 0, err));
    ss_warn(&header.warnings);
    ss_results results;
    SS_TRY(ss_results_init(&results, args, &header, err));
    ss_sweep sweep;
    SS_TRY(ss_results_sweep(&sweep, &results, err));
    SS_TRY(ss_option_slice(&sweep.first, &sweep.step, args, err));
    if (ss_has_option(args, SS_OPTION_RANKS))
        sweep.attach[SS_RANKS_ATTACHMENT] = ss_append_ranks;
    if (study.count == 1 && !ss_replaces_table(args))
        sweep.attach[SS_EXPLANATION_ATTACHMENT] = attach_explanation;
    results.sample = ss_row_sample_new(args->pool, ss_sweep_length(&sweep));
    if (ss_has_option(args, SS_OPTION_RESUME))
        SS_TRY(find_kept_rows(&results, &sweep, err));
    SS_TRY(ss_closeup_run(&results.point_section, &closeup, err));
    SS_TRY(run_sweep(&results, &sweep, err));
    if (results.explanation.length > 0) {
        const ss_row *row = &results.shortlist->rows.items[0].row;
        SS_TRY(ss_row_is(row, "oom")
                   ? ss_append_cures(&results.explanation, row, sweep.workers, err)
                   : ss_append_gains(&results.explanation, row, sweep.workers, err));
    }
    return ss_results_finish(&results, err);
}
