/* A timeline in Chrome's trace format. */
#include "report/timeline.h"

#include "base/checked.h"
#include "report/plan_view.h"
#include "workload/table.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    ss_buffer *out;
    const ss_timeline *timeline;
    const ss_plan *plan;
    const ss_track *track;
    int64_t process; /* from 1, since viewers take 0 for the idle task */
} track_writer;

/* Whole nanoseconds, as Perfetto keeps them, so that no two events of a stream overlap. */
static double microseconds(double time_s)
{
    return round(time_s * 1e9) / 1e3;
}

static void begin_record(const track_writer *w, const char *kind, int64_t thread)
{
    bool is_first = w->out->bytes[w->out->length - 1] == '[';
    ss_appendf(w->out, "%s\n{\"ph\":\"%s\",\"pid\":%" PRId64 ",\"tid\":%" PRId64 ",",
               is_first ? "" : ",", kind, w->process, thread);
}

static int64_t thread_of(const track_writer *w, ss_stream stream)
{
    return w->process * SS_STREAM_COUNT + stream;
}

static bool is_drawn(const ss_event *event)
{
    return event->stream != SS_HOST_STREAM || event->op->host_s > 0;
}

static bool has_events_on(const ss_track *track, ss_stream stream)
{
    for (int part = 0; part < SS_MAX_PARTS; part++)
        for (int64_t i = 0; i < track->parts[part].count; i++)
            if (track->parts[part].items[i].stream == stream &&
                is_drawn(&track->parts[part].items[i]))
                return true;
    return false;
}

static void append_names(const track_writer *w)
{
    ss_pool *scratch = ss_pool_new();
    begin_record(w, "M", 0);
    ss_appendf(w->out,
               "\"name\":\"process_name\",\"args\":{\"name\":\"%s\",\"rank\":%" PRId64
               ",\"ranks\":%" PRId64 "}}",
               ss_track_label(scratch, w->track), w->track->rank, w->track->ranks.count);
    ss_pool_free(scratch);
    begin_record(w, "M", 0);
    ss_appendf(w->out, "\"name\":\"process_sort_index\",\"args\":{\"sort_index\":%" PRId64 "}}",
               w->track->rank);
    for (ss_stream stream = 0; stream < SS_STREAM_COUNT; stream++) {
        if (!has_events_on(w->track, stream))
            continue;
        begin_record(w, "M", thread_of(w, stream));
        ss_appendf(w->out, "\"name\":\"thread_name\",\"args\":{\"name\":\"%s\"}}",
                   ss_stream_name(stream));
    }
}

static void append_transfer(ss_buffer *out, const ss_event *event, const ss_op_facts *facts)
{
    ss_appendf(out, ",\"bytes\":%" PRId64, event->op->bytes);
    if (ss_is_host_link(event->op->stream))
        return;
    if (facts->peer >= 0) {
        ss_appendf(out, ",\"peer\":%" PRId64, facts->peer);
    } else {
        ss_appendf(out, ",\"group_size\":%" PRId64 ",\"group\":\"", facts->group.count);
        ss_append_group(out, facts->group);
        ss_append(out, "\"");
    }
    ss_appendf(out, ",\"algorithm\":\"%s\",\"protocol\":\"%s\"",
               ss_algorithm_name(event->price->transfer.algorithm),
               ss_protocol_name(event->price->transfer.protocol));
}

static void append_launch(const track_writer *w, const ss_event *event)
{
    double start_us = microseconds(event->start_s);
    begin_record(w, "X", thread_of(w, SS_HOST_STREAM));
    ss_appendf(w->out, "\"ts\":%.3f,\"dur\":%.3f,\"cat\":\"host\",\"name\":", start_us,
               microseconds(event->end_s) - start_us);
    ss_json_append_text(w->out, event->op->name);
    ss_appendf(w->out, ",\"args\":{\"phase\":\"%s\"}}", ss_phase_name(event->op->phase));
}

static int append_event(const track_writer *w, int part, const ss_event *event, ss_error *err)
{
    if (event->stream == SS_HOST_STREAM) {
        if (is_drawn(event))
            append_launch(w, event);
        return SS_OK;
    }
    const ss_op *op = event->op;
    const ss_program *program = ss_program_of(w->plan, part, w->track->rank);
    ss_op_facts facts;
    SS_TRY(ss_op_facts_of(&facts, w->plan, program, op, w->track->rank, err));
    const char *activity = ss_activity_name(op->activity);
    ss_pool *scratch = ss_pool_new();
    begin_record(w, "X", thread_of(w, op->stream));
    double start_us = microseconds(event->start_s);
    ss_appendf(w->out, "\"ts\":%.3f,\"dur\":%.3f,\"cat\":\"%s\",\"name\":", start_us,
               microseconds(event->end_s) - start_us, activity);
    ss_json_append_text(w->out, op->kind == SS_KERNEL
                                    ? op->name
                                    : ss_format(scratch, "%s %s", facts.name, op->name));
    ss_pool_free(scratch);
    ss_appendf(w->out, ",\"args\":{\"phase\":\"%s\"", ss_phase_name(op->phase));
    if (op->kind != SS_KERNEL)
        append_transfer(w->out, event, &facts);
    ss_append(w->out, "}}");
    return SS_OK;
}

static void append_count(const track_writer *w, double time_s, int64_t bytes)
{
    begin_record(w, "C", 0);
    ss_appendf(w->out, "\"ts\":%.3f,\"name\":\"memory\",\"args\":{\"bytes\":%" PRId64 "}}",
               microseconds(time_s), bytes);
}

/* Where the host allocates and frees several times at one moment, the counter shows the most. */
static void append_memory(const track_writer *w)
{
    int64_t live =
                ss_lasting_memory(ss_program_of(w->plan, w->plan->part_count > 1, w->track->rank))
                    .total,
            most = live;
    double time_s = 0;
    for (int part = 0; part < ss_shown_parts(w->plan); part++)
        for (int64_t i = 0; i < w->track->parts[part].count; i++) {
            const ss_event *event = &w->track->parts[part].items[i];
            if (event->op->kind != SS_HOST || event->op->bytes == 0)
                continue;
            if (microseconds(event->end_s) > microseconds(time_s)) {
                append_count(w, time_s, most);
                time_s = event->end_s;
                most = 0;
            }
            live += event->op->bytes;
            most = ss_max(most, live);
        }
    append_count(w, time_s, most);
    append_count(w, w->timeline->end_s, live);
}

static int append_track(const track_writer *w, ss_error *err)
{
    append_names(w);
    for (int part = 0; part < ss_shown_parts(w->plan); part++)
        for (int64_t i = 0; i < w->track->parts[part].count; i++)
            SS_TRY(append_event(w, part, &w->track->parts[part].items[i], err));
    if (!ss_workload_of(w->plan->scenario)->holds_no_tensors)
        append_memory(w);
    return SS_OK;
}

int ss_append_trace(ss_buffer *out, const ss_timeline *timeline, const bool *is_chosen,
                    ss_error *err)
{
    const ss_plan *plan = timeline->outcome->plan;
    if (is_chosen == NULL && timeline->event_count > SS_MAX_TRACE_EVENTS)
        return ss_invalid(err,
                          "the timeline would have %" PRId64 " events on %" PRId64
                          " tracks, above the limit of %d; use fewer GPUs, micro-batches or layers",
                          timeline->event_count, timeline->tracks.count, SS_MAX_TRACE_EVENTS);
    ss_appendf(out,
               "{\"displayTimeUnit\":\"ms\",\"otherData\":{\"gpus\":%" PRId64
               ",\"length_s\":%s},\"traceEvents\":[",
               plan->mesh.ranks, ss_exact(timeline->end_s).text);
    for (int64_t i = 0; i < timeline->tracks.count; i++) {
        const ss_track *track = &timeline->tracks.items[i];
        if (is_chosen == NULL || is_chosen[i])
            SS_TRY(append_track(&(track_writer){out, timeline, plan, track, track->rank + 1}, err));
    }
    ss_append(out, "\n]}\n");
    return SS_OK;
}
