/* The state of a running part: where each stream of each class of ranks is, and what it does. */
#ifndef SS_SIM_RUN_STATE_H
#define SS_SIM_RUN_STATE_H

#include "sim/run/contention.h"
#include "sim/run/result.h"

typedef struct ss_run_state ss_run_state;
typedef struct ss_rank_state ss_rank_state;

typedef enum {
    /* These three take a time that is known. */
    SS_UNISSUED, /* the host has not issued its next operation yet */
    SS_COMPUTING,
    SS_IN_PRIVATE, /* a transfer that is part of a stretch */
    /* These two take none. */
    SS_STARTING,
    SS_ISSUED, /* it has begun this step before, and had to wait */
    /* In these, compute waits for something else. */
    SS_AWAITING,
    SS_ARRIVING, /* at a meeting, which does not know yet */
    SS_MEETING,
    SS_IN_TRANSFER,
    SS_FINISHED
} ss_doing;

typedef struct {
    ss_position at;
    int64_t done; /* of its own operations */
    ss_doing doing;
    double since_s;
} ss_stream_progress;

typedef struct ss_stream_state {
    ss_stream_progress progress;
    ss_rank_state *rank;
    ss_stream stream;
    int64_t target; /* of the wait that it is in */
    ss_alarm alarm;
    const ss_alarm *ending; /* of what it does, if that is known */
    struct ss_stream_state *next_in_meeting;
    double path_s[SS_ACTIVITY_COUNT];
} ss_stream_state;

/* Of one class of groups. */
typedef struct {
    ss_run_state *run;
    ss_stream_state *members; /* those that are there, the last to arrive first */
    int arrived, expected;
    const struct ss_use_state *use; /* while its transfer is under way */
    ss_alarm ended;
} ss_meeting;

typedef SS_VECTOR(ss_rank_state *) ss_rank_list;

/* One message on one port of a class of ranks. */
typedef struct ss_use_state {
    const ss_priced *price;
    ss_meeting *meeting;
    ss_carriage *carriage; /* NULL if it can meet no rival */
    double alone_s;
    bool can_be_private;
} ss_use_state;

struct ss_rank_state {
    ss_run_state *run;
    const ss_rank_class *class;
    const ss_steps *steps;
    const ss_use_state *uses;
    ss_class_result *result;
    ss_stream_state *streams; /* compute is the first */
    int stream_count;
    ss_stream_state *stream_of[SS_STREAM_COUNT];
    /* Compute and the time spent are known up to `known_s`. The rest of this is as of then. */
    double known_s, left_s; /* of what compute does, undisturbed */
    double host_origin_s;   /* with its work so far added, when the host has issued an operation */
    double last_done_s;
    int64_t host_waits;          /* how often a stream has had to wait for it */
    int transferring, launching; /* other streams; the latter wait for the host */
    int taking;                  /* their transfers under way, */
    double taken_share;          /* and what those would take of the GPU */
    int rivals;                  /* transfers under way on the links of its private ones */
    int64_t awaited_count;       /* the least of compute's operations that anything waits for */
    const ss_stream_state *stretch_awaits; /* if the stretch ends in a wait, and so has no alarm */
    ss_alarm replan;
    ss_margins margins;
    ss_cursor host_cursor;  /* how far the host's operations are recorded, */
    double recorded_host_s; /* and its work up to there */
};

struct ss_run_state {
    const ss_plan *plan;
    ss_clock *clock;
    ss_contention *contention;
    ss_part_result *result;
    bool records_events;
    bool keeps_everything; /* no transfer is private */
    double offset_s;       /* from the clock to the time in the step */
    ss_rank_state *ranks;
    ss_meeting *meetings;
    ss_rank_list *owners; /* per route: the ranks that have private transfers on its links */
    ss_alarm observer;    /* rings when the first rank's compute has done `observed_count` */
    int64_t observed_count;
    int status;
    ss_error *err;
};

static inline const ss_op *ss_op_of(const ss_stream_state *stream)
{
    return stream->progress.at.step->op;
}

/* How long a step has to wait for the host, if above 0. A kernel stands for many, so it may start
 * once the first is issued, but not end before the last. */
static inline double ss_issue_wait_s(const ss_op *op, double issued_s, double own_s, double now_s)
{
    return issued_s - (own_s < op->host_s ? own_s : op->host_s) - now_s;
}

/* The stream has ended its operation. Lets those go on that wait for it. */
void ss_end_step(ss_stream_state *stream);

/* A woken stream inherits the critical path of the one that it waited for. */
void ss_wake_followers(ss_stream_state *stream);

/* Has the stream go on, once its rank has caught up. For compute, after any change to the rank. */
void ss_stir(ss_stream_state *stream);

#endif
