/* The state of a running part: an actor for each stream of each class of ranks. */
#ifndef SS_SIM_RUN_STATE_H
#define SS_SIM_RUN_STATE_H

#include "sim/run/result.h"
#include "sim/simgrid/actor.h"

typedef struct ss_run_state ss_run_state;
typedef struct ss_rank_state ss_rank_state;

typedef enum {
    SS_FINISHED,
    SS_STARTING,
    SS_UNISSUED, /* the host has not issued its next operation yet */
    SS_COMPUTING,

    SS_AWAITING,
    SS_MEETING,
    SS_IN_TRANSFER
} ss_doing;

typedef struct ss_actor {
    ss_rank_state *rank;
    ss_stream stream;
    ss_cursor cursor;
    int64_t issued[SS_STREAM_COUNT]; /* before the cursor */
    int64_t done;                    /* of its own operations */
    ss_doing doing;
    double since_s, taken_at_start_s;
    ss_stream awaited;
    int64_t target;
    struct ss_actor *next_in_meeting;
    ss_semaphore *wake_up;
    double path_s[SS_ACTIVITY_COUNT];

    /* The last sync before the cursor, as a count of compute's operations, and the host's work
     * since. */
    int64_t sync_count;
    double host_s;
} ss_actor;

struct ss_rank_state {
    ss_run_state *run;
    const ss_rank_class *class;
    ss_class_result *result;
    ss_actor *actors[SS_STREAM_COUNT]; /* NULL for a stream that it does not use */
    int computing, transferring;       /* streams */
    int launching;                     /* other streams than compute that wait for the host */
    int taking;                        /* transfers under way, */
    double taken_share;                /* and what they would take of the GPU */
    bool is_slowed;                    /* a kernel has planned its end for that share, */
    ss_semaphore *less_taken;          /* and is told here to plan again */
    double counted_until_s, last_done_s;
    int64_t sync_count; /* of the last sync that has happened, */
    double sync_s;      /* and when the host went on from it */
};

typedef struct {
    ss_actor *waiting;
    int arrived;
} ss_meeting;

typedef struct {
    int32_t group;
    double start_s, end_s;
} ss_past_transfer;

struct ss_run_state {
    const ss_plan *plan;
    int part;
    const ss_flows *flows;
    ss_part_result *result;
    bool records_events, may_skip;

    double clock_offset_s; /* from SimGrid's clock to the time in the step */
    ss_rank_state *ranks;
    SS_VECTOR(ss_actor *) actors;
    ss_meeting *meetings;
    double *known_flow_s; /* per price; 0 until it is known */
    int64_t awake, parked;
    int status;
    ss_error *err;
    struct ss_recurrence *recurrence; /* NULL if nothing is skipped */
    SS_VECTOR(ss_past_transfer) past_transfers;
};

/* Some of the GPU is always left for compute. */
double ss_taken_share(const ss_rank_state *rank);

/* Brings the rank's time spent up to the present. */
void ss_count_time(ss_rank_state *rank);

#endif
