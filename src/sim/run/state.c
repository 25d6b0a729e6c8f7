#include "sim/run/state.h"

#include "base/checked.h"

void ss_stir(ss_stream_state *stream)
{
    ss_rank_state *rank = stream->rank;
    if (stream != rank->streams)
        ss_alarm_now(rank->run->clock, &stream->alarm);
    else if (!ss_alarm_is_set(&rank->replan))
        ss_alarm_last(rank->run->clock, &rank->replan);
}

void ss_wake_followers(ss_stream_state *stream)
{
    ss_rank_state *rank = stream->rank;
    int64_t least = INT64_MAX;
    for (ss_stream_state *other = rank->streams; other < rank->streams + rank->stream_count;
         other++) {
        if (other->progress.doing != SS_AWAITING || ss_op_of(other)->awaited != stream->stream)
            continue;
        if (other->target > stream->progress.done) {
            least = ss_min(least, other->target);
            continue;
        }
        memcpy(other->path_s, stream->path_s, sizeof other->path_s);
        other->progress.doing = SS_ISSUED;
        ss_stir(other);
    }
    if (stream == rank->streams)
        rank->awaited_count =
            rank == rank->run->ranks ? ss_min(least, rank->run->observed_count) : least;
}

void ss_end_step(ss_stream_state *stream)
{
    ss_rank_state *rank = stream->rank;
    if (stream == rank->streams) {
        if (ss_op_of(stream)->phase == SS_FORWARD)
            rank->result->spent.forward_s += rank->known_s - rank->last_done_s;
        rank->last_done_s = rank->known_s;
    }
    ss_next_step(&stream->progress.at, rank->steps, &rank->steps->of[stream->stream]);
    stream->progress.done++;
    stream->progress.doing = SS_STARTING;
    stream->ending = NULL;
    if (stream != rank->streams) /* compute's own alarm sees to its followers */
        ss_wake_followers(stream);
    if (stream == rank->stretch_awaits)
        ss_stir(rank->streams);
    ss_stir(stream);
}
