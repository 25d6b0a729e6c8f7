/*
 * Carries transfers that can meet a rival: a delay, then a flow. SimGrid gets a flow once it has.
 *
 * While each link can carry all the transfers under way at their own pace, each takes as long as it
 * would alone, which is one alarm. When a new one overloads a link, all on that link go to SimGrid
 * with the bytes that they have left. Say a flow of 8 ms has run for 6 when another comes to its
 * NIC: its alarm is cancelled, and SimGrid gets a quarter of its bytes beside the newcomer's.
 */
#ifndef SS_SIM_RUN_CONTENTION_H
#define SS_SIM_RUN_CONTENTION_H

#include "sim/run/margins.h"
#include "sim/simgrid/clock.h"

typedef struct ss_contention ss_contention;

/* The transfer on one route, which carries one at a time. */
typedef struct {
    ss_contention *all;
    const ss_route *route;
    enum { SS_NO_CARGO, SS_ALONE, SS_DELAYED, SS_ON_WIRE, SS_SHARING } state;
    ss_alarm wired; /* for the end of the delay; set only if there are rivals by then */
    ss_alarm *ended;
    double shared_s, history_s; /* when SimGrid got it, and a digest of when rivals came and went */
} ss_carriage;

typedef struct {
    SS_VECTOR(ss_carriage *) carriages; /* that cross it */
    int enrolled, on_wire;
    double asked_bytes_per_s;
    ss_margins margins;
} ss_link_state;

struct ss_contention {
    ss_clock *clock;
    const ss_flow_network *network;
    bool shares_all;        /* SimGrid gets every flow, with rivals or not */
    ss_carriage *carriages; /* per route */
    ss_link_state *links;
};

ss_contention *ss_contention_new(ss_pool *pool, ss_clock *clock, const ss_flow_network *network,
                                 bool shares_all);

/* `ended` is set for when the transfer would end alone. It may come to ring later. */
void ss_load(ss_carriage *carriage, double wired_s, ss_alarm *ended);

/* Once that alarm has rung. */
void ss_unload(ss_carriage *carriage);

#endif
