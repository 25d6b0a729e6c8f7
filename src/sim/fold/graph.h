/*
 * Everything that can affect anything else in one part of a step, as a graph.
 *
 * A rank meets a group on each of its ports. A group has a flow for each way in which it sends,
 * such as a ring for large messages and a tree for small ones. A flow crosses links.
 *
 * Classes come from colour refinement. Ranks start with a colour for their program and GPU. Then
 * each thing mixes its neighbours' colours into its own, round after round, until no class splits.
 * With groups {0, 1} and {2, 3} and a slow rank 0, the first round tells the two groups apart, and
 * so rank 1 from ranks 2 and 3. Those two stay together.
 */
#ifndef SS_SIM_FOLD_GRAPH_H
#define SS_SIM_FOLD_GRAPH_H

#include "program/plan.h"

typedef struct {
    int32_t message, flow; /* the latter among its recipe's */
    double times;
    ss_transfer transfer;
} ss_method_choice;

/* Messages with one pattern share a flow, but each uneven one or relay has its own. */
typedef struct {
    ss_pattern pattern;
    int32_t uneven_message; /* or -1 */
} ss_recipe_flow;

/* A recipe is how groups of one shape and program carry out the messages of a channel. */
typedef struct {
    SS_VECTOR(ss_method_choice) choices;
    SS_VECTOR(ss_recipe_flow) flows;
} ss_recipe;

typedef struct {
    int32_t first_rank, channel;
    int32_t first_flow; /* it has one for each flow of its recipe */
    const ss_recipe *recipe;
    int64_t size; /* how many groups of the cluster it stands for */

} ss_graph_group;

/* A flow runs at one rate, and loads each of its links with that rate times a weight. */
typedef struct {
    int32_t group, footprint;
    int64_t first_crossing;
    double bytes_per_s;  /* alone: the rate of its busiest link, whose weight is 1 */
    double uneven_bytes; /* the most that a member of an uneven all_to_all sends or receives */
} ss_graph_flow;

typedef struct {
    ss_window window;
    int64_t ranks;       /* that are kept; all that is per rank here is per one of those */
    int64_t *first_port; /* per rank, in group_of_port; and one past the last */
    int32_t *group_of_port;
    SS_VECTOR(ss_graph_group) groups;
    SS_VECTOR(ss_graph_flow) flows; /* and one past the last, for its first_crossing */
    SS_VECTOR(ss_footprint) footprints;
    SS_VECTOR(int32_t) crossed_links;
    ss_reals weights; /* beside crossed_links */
} ss_graph;

int ss_graph_build(ss_graph *out, ss_pool *pool, const ss_plan *plan, int part, ss_error *err);

/* Which class each rank, group, flow and link belongs to. */
typedef struct {
    int32_t *class_of;
    ss_integers representatives; /* the first member of each class */
} ss_classes;

typedef struct {
    ss_classes ranks, groups, flows, links;
} ss_symmetry;

/*
 * Splits classes until members of one cannot be told apart. Ranks start in the classes of their
 * `colours`, which it overwrites. Links that no flow crosses get the class -1.
 */
void ss_refine(ss_symmetry *out, ss_pool *pool, const ss_graph *graph, const ss_cluster *cluster,
               uint64_t *colours);

#endif
