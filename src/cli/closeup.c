#include "cli/closeup.h"

#include "base/child.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "report/html/html.h"

#include <inttypes.h>

int ss_closeup_choose(ss_closeup *out, const ss_arguments *args, const ss_study *study,
                      ss_error *err)
{
    *out = (ss_closeup){args, study, -1};
    bool is_named = ss_has_option(args, SS_OPTION_POINT);
    if (ss_has_option(args, SS_OPTION_TRACE))
        return ss_chosen_point(&out->point, args, study, "--trace", err);
    if (ss_has_option(args, SS_OPTION_REPORT) && (is_named || study->count == 1))
        return ss_chosen_point(&out->point, args, study, "--report", err);
    return is_named ? ss_invalid(err, "--point chooses the point of --trace or --report; give one "
                                      "of them, or fix the swept keys with --set")
                    : SS_OK;
}

typedef struct {
    const ss_closeup *closeup;
    const char *no_events; /* why they cannot be recorded, or NULL */
} attempt;

/* Answers with the trace, a NUL, and the report's section. */
static int simulate(ss_buffer *answer, const void *context, int64_t point, ss_error *err)
{
    const attempt *a = context;
    const ss_arguments *args = a->closeup->args;
    ss_point_options options = SS_PLAIN_RUN;
    options.sim.keeps_everything = ss_has_option(args, SS_OPTION_NO_FOLD);
    options.sim.records_events = a->no_events == NULL;
    ss_scenario scenario;
    ss_outcome outcome;
    SS_TRY(ss_study_point(&scenario, answer->pool, a->closeup->study, point, err));
    SS_TRY(ss_point_run(&outcome, &scenario, options, err));
    if (ss_has_option(args, SS_OPTION_TRACE)) {
        ss_timeline timeline = ss_timeline_of(&outcome);
        SS_TRY(ss_append_trace(answer, &timeline, NULL, err));
    }
    ss_append_bytes(answer, "", 1);
    return ss_has_option(args, SS_OPTION_REPORT)
               ? ss_append_html_point(answer, &outcome, point, a->no_events, err)
               : SS_OK;
}

static int run(ss_buffer *point_section, ss_buffer *answer, const ss_closeup *closeup,
               ss_error *err)
{
    const char *trace_path = ss_option_text(closeup->args, SS_OPTION_TRACE);
    int status = ss_child_call(answer, simulate, &(attempt){closeup, NULL}, closeup->point, err);
    /* A step with too many events to record still gets the rest of its report. */
    if (status == SS_EINVALID && trace_path == NULL) {
        ss_error why = *err;
        status =
            ss_child_call(answer, simulate, &(attempt){closeup, why.message}, closeup->point, err);
    }
    if (status != SS_OK && closeup->study->count > 1)
        ss_error_prefix(err, "point %" PRId64, closeup->point);
    SS_TRY(status);
    answer->length = (int64_t)strlen(answer->bytes);
    ss_append(point_section, answer->bytes + answer->length + 1);
    return ss_write_file(trace_path, answer, err);
}

int ss_closeup_run(ss_buffer *point_section, const ss_closeup *closeup, ss_error *err)
{
    if (closeup->point < 0)
        return SS_OK;
    ss_buffer answer = ss_buffer_new(ss_pool_new());
    int status = run(point_section, &answer, closeup, err);
    ss_pool_free(answer.pool);
    return status;
}
