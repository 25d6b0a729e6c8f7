/*
 * Folding: simulating one of each set of things that behave alike.
 *
 * A class is a set of ranks, groups, flows or links that nothing can tell apart. Take HSDP on 1,024
 * GPUs with 8 shards. Every rank runs one program, in one shard group and one replica group, and
 * all groups of a kind load their links alike. So there is one class of ranks and two of groups,
 * and one rank is simulated. Now slow GPU 0 down. Its 7 shard peers wait for it, its 127 replica
 * peers too, and the other 889 ranks wait only for those: four classes of ranks.
 *
 * One link stands for each class of links, at its true rate. If 8 flows of a class cross such a
 * link, the one flow that stands for them loads it 8 times. graph.h finds the classes.
 */
#ifndef SS_SIM_FOLD_FOLD_H
#define SS_SIM_FOLD_FOLD_H

#include "sim/fold/graph.h"

typedef struct {
    int64_t rank, size; /* its first rank, and how many it stands for */
    const ss_program *program;
    ss_rank_gpu gpu;
    int32_t *groups; /* the class that each port leads to */
} ss_rank_class;

typedef struct {
    ss_group group; /* its first */
    int64_t size;
    int arrivals; /* the ports of rank classes that lead here */
} ss_group_class;

/* One message in one class of groups: a sleep, then a flow. */
typedef struct {
    ss_transfer transfer;
    double delay_s, wire_s;
    double waits; /* as in ss_price */
    ss_gpu_shares taken;
    int32_t flow;
} ss_priced;

typedef struct {
    int32_t link, times;
} ss_crossing;

typedef SS_VECTOR(ss_crossing) ss_crossings;

typedef struct {
    double bytes_per_s; /* alone */
    double crowding;    /* how much longer it takes since all flows of its class run at once */
    double wire_s;      /* alone, summed over the step */
    ss_crossings route;
    int32_t group;
} ss_flow_class;

typedef struct {
    int32_t *class_of; /* per rank that the plan's window keeps */
    SS_VECTOR(ss_rank_class) ranks;
    SS_VECTOR(ss_group_class) groups;
    SS_VECTOR(ss_flow_class) flows;
    ss_reals link_bytes_per_s;
    ss_map price_index;
    SS_VECTOR(ss_priced) prices;
    double intra_node_bytes, inter_node_bytes; /* of the whole cluster */
} ss_folded;

/*
 * `first` is the folded first part, or NULL: ranks that are simulated together in the optimizer
 * step must also have been together in forward and backward. Each link's busy
 * time, times the part's weight, is added to `busy_s`.
 */
int ss_fold(ss_folded *out, ss_reals *busy_s, const ss_plan *plan, int part, const ss_folded *first,
            bool keeps_every_rank, ss_error *err);

/* NULL if the first member of the group never sends this message. */
const ss_priced *ss_folded_price(const ss_folded *folded, int32_t group, int32_t message);

/* Gives each class of flows its route over the classes of links. */
void ss_fold_routes(ss_folded *folded, ss_pool *pool, const ss_graph *graph,
                    const ss_symmetry *symmetry, const ss_cluster *cluster);

#endif
