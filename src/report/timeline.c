#include "report/timeline.h"

#include "report/plan_view.h"

#include <inttypes.h>

enum { RANGES_NAMED = 4 };

static ss_event_list *events_by_class(ss_pool *pool, const ss_part_result *part)
{
    ss_event_list *lists = SS_NEW(pool, ss_event_list, part->folded.ranks.count);
    for (int64_t i = 0; i < part->events.count; i++)
        SS_PUSH(pool, lists[part->events.items[i].class], part->events.items[i]);
    return lists;
}

static void add_part(ss_timeline *timeline, int index)
{
    const ss_part_result *part = &timeline->outcome->sim.parts[index];
    const ss_event_list *lists = events_by_class(timeline->outcome->plan->pool, part);
    for (int64_t i = 0; i < timeline->tracks.count; i++) {
        ss_track *track = &timeline->tracks.items[i];
        track->parts[index] =
            lists[part->folded.class_of[ss_figures_index(timeline->outcome, track->rank)]];
        for (int64_t event = 0; event < track->parts[index].count; event++) {
            bool is_work = track->parts[index].items[event].stream != SS_HOST_STREAM;
            track->event_count += is_work;
            timeline->event_count += is_work;
        }
    }
}

/* Ranks simulated together in the last part were together before it too, so its classes are the
 * tracks. */
ss_timeline ss_timeline_of(const ss_outcome *outcome)
{
    const ss_plan *plan = outcome->plan;
    const ss_part_result *last = &outcome->sim.parts[ss_shown_parts(plan) - 1];
    ss_timeline timeline = {
        .outcome = outcome, .track_of = last->folded.class_of, .end_s = last->end_s};
    timeline.tracks.count = last->folded.ranks.count;
    timeline.tracks.items = SS_NEW(plan->pool, ss_track, timeline.tracks.count);
    for (int64_t i = 0; i < timeline.tracks.count; i++)
        timeline.tracks.items[i].rank = last->folded.ranks.items[i].rank;
    for (int64_t rank = 0; rank < plan->mesh.ranks; rank++)
        SS_PUSH(plan->pool,
                timeline.tracks.items[timeline.track_of[ss_figures_index(outcome, rank)]].ranks,
                rank);
    for (int part = 0; part < ss_shown_parts(plan); part++)
        add_part(&timeline, part);
    return timeline;
}

const char *ss_track_label(ss_pool *pool, const ss_track *track)
{
    ss_buffer label = ss_buffer_new(pool);
    const int64_t *ranks = track->ranks.items, count = track->ranks.count;
    ss_appendf(&label, "rank %" PRId64, track->rank);
    if (count == 1)
        return label.bytes;
    ss_appendf(&label, ", standing for %" PRId64 " ranks:", count);
    int64_t next = 0;
    for (int named = 0; named < RANGES_NAMED && next < count; named++) {
        int64_t first = next++;
        while (next < count && ranks[next] == ranks[next - 1] + 1)
            next++;
        ss_appendf(&label, "%s %" PRId64, named > 0 ? "," : "", ranks[first]);
        if (next - first > 1)
            ss_appendf(&label, "-%" PRId64, ranks[next - 1]);
    }
    if (next < count)
        ss_appendf(&label, " .. %" PRId64, ranks[count - 1]);
    return label.bytes;
}
