/*
 * Where tokens go. A token has one "copy" for each expert that it chooses, and the "load" of some
 * ranks is the copies that they get, over the mean.
 *
 * With skewed routing, the first rank of each ep group is the busiest in every layer, and the
 * others share the rest equally. At train.routing 2 and ep 8, the loads are 2 and seven times 6/7.
 */
#ifndef SS_WORKLOAD_TRANSFORMER_EXPERTS_ROUTING_H
#define SS_WORKLOAD_TRANSFORMER_EXPERTS_ROUTING_H

#include "workload/transformer/experts/mixture.h"

typedef struct {
    const ss_mixture *mixture;
    int64_t ep;
    bool is_round_robin;
    double skew;            /* the busiest rank's load */
    double capacity_factor; /* 0 if no copy is dropped */
} ss_router;

int ss_router_read(ss_router *out, const ss_scenario *scenario, const ss_mixture *mixture,
                   ss_error *err);

/* The copies that so many tokens of one rank become, padding included. */
double ss_copies_of(const ss_router *router, double tokens);

/* The next two are about a run of `width` ranks of the ep group: the one that holds this member. */
double ss_load_of(const ss_router *router, int64_t member, int64_t width);

/* The chance that a token has at least one of its experts there. */
double ss_chance_to_reach(const ss_router *router, int64_t member, int64_t width);

#endif
