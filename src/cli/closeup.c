#include "cli/closeup.h"

#include "base/child.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "report/html.h"
#include "report/trace.h"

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

static int write_trace(const char *path, const ss_outcome *outcome, ss_error *err)
{
    ss_timeline timeline = ss_timeline_of(outcome);
    if (timeline.event_count > SS_MAX_TRACE_EVENTS)
        return ss_invalid(err,
                          "the timeline would have %" PRId64 " events on %" PRId64
                          " tracks, above the limit of %d; use fewer GPUs, micro-batches or layers",
                          timeline.event_count, timeline.tracks.count, SS_MAX_TRACE_EVENTS);
    ss_output output;
    ss_buffer text = ss_buffer_new(outcome->plan->pool);
    SS_TRY(ss_output_open(&output, path, 0, err));
    ss_append_trace_head(&text, &timeline);
    for (int64_t i = 0; i < timeline.tracks.count; i++) {
        SS_TRY(ss_append_trace_track(&text, &timeline, i, err));
        SS_TRY(ss_output_write(&output, &text, err));
    }
    ss_append_trace_tail(&text);
    SS_TRY(ss_output_write(&output, &text, err));
    return ss_output_close(&output, err);
}

typedef struct {
    const ss_closeup *closeup;
    const char *no_events; /* why they cannot be recorded, or NULL */
} attempt;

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
    if (ss_has_option(args, SS_OPTION_TRACE))
        SS_TRY(write_trace(ss_option_text(args, SS_OPTION_TRACE), &outcome, err));
    return ss_has_option(args, SS_OPTION_REPORT)
               ? ss_append_html_point(answer, &outcome, point, a->no_events, err)
               : SS_OK;
}

int ss_closeup_run(ss_buffer *point_section, const ss_closeup *closeup, ss_error *err)
{
    if (closeup->point < 0)
        return SS_OK;
    int status =
        ss_child_call(point_section, simulate, &(attempt){closeup, NULL}, closeup->point, err);
    /* A step with too many events to record still gets the rest of its report. */
    if (status == SS_EINVALID && !ss_has_option(closeup->args, SS_OPTION_TRACE)) {
        ss_error why = *err;
        status = ss_child_call(point_section, simulate, &(attempt){closeup, why.message},
                               closeup->point, err);
    }
    if (status != SS_OK && closeup->study->count > 1)
        ss_error_prefix(err, "point %" PRId64, closeup->point);
    return status;
}
