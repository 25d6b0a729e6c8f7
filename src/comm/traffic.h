/* The bytes that a collective puts on each link, per byte of its volume. */
#ifndef SS_COMM_TRAFFIC_H
#define SS_COMM_TRAFFIC_H

#include "comm/group.h"
#include "comm/rings.h"
#include "platform/cluster.h"

/* Who sends to whom. The volume is what one member sends, or for a tree the buffer. */
typedef enum {
    SS_PATTERN_RING,
    SS_PATTERN_CHAIN,
    SS_PATTERN_TREE,
    SS_PATTERN_NVLS,
    SS_PATTERN_PAT,
    SS_PATTERN_ALL_TO_ALL,
    SS_PATTERN_SHIFT, /* each member to the next */
    SS_PATTERN_PAIR,  /* the first member to the second */
    SS_PATTERN_COUNT
} ss_pattern;

/* All doubles, so that equal footprints have equal bytes. */
typedef struct {
    double busy_s[SS_LINK_KINDS];    /* of the busiest link of each kind */
    double nominal_s[SS_LINK_KINDS]; /* the same without `slow` */
    double shared_s;                 /* of the busiest link that others can contend for */
    double local_latency_s, network_latency_s;
    double intra_node_bytes, inter_node_bytes;
    double ranks, nodes, ranks_per_node; /* the last in the fullest node */
} ss_footprint;

/* What each member of an uneven all_to_all sends and receives, itself included. */
typedef struct {
    const double *sent, *received;
} ss_shares;

typedef struct {
    ss_cluster *cluster;
    bool is_rank_order; /* one ring, in rank order */
    ss_integers order;  /* one ring, for nodes with so many members */
    bool order_was_used;
    const char *advice; /* names a better order than the one in use, or NULL */

    /* The result of the last trace. */
    ss_footprint footprint;
    ss_integers touched;
    ss_reals loads; /* by link */

    ss_map ring_set_index;
    SS_VECTOR(ss_ring_set *) ring_sets;
} ss_tracer;

/* `shares` is NULL unless the pattern is an uneven all_to_all. */
int ss_trace(ss_tracer *tracer, ss_pattern pattern, ss_group group, const ss_shares *shares,
             ss_error *err);

/* The busiest link's time per byte of volume, when all ranks run the pattern in such groups. */
int ss_trace_all_groups(double *busy_s, ss_tracer *tracer, ss_pattern pattern, ss_axis axis,
                        ss_error *err);

/* The rest is for the files that hold the patterns. */

/* The members of a group that share a node. */
typedef struct {
    int64_t first, count; /* positions in the group */
} ss_run;

ss_run ss_run_at(const ss_cluster *cluster, ss_group group, int64_t position);
void ss_trace_load(ss_tracer *tracer, int64_t link, double bytes);
int ss_trace_send(ss_tracer *tracer, int64_t from, int64_t to, double bytes, ss_error *err);

int ss_trace_ring(ss_tracer *tracer, ss_group group, bool is_closed, ss_error *err);
int ss_trace_tree(ss_tracer *tracer, ss_group group, bool uses_nvls, ss_error *err);
int ss_trace_all_to_all(ss_tracer *tracer, ss_group group, const ss_shares *shares, ss_error *err);

#endif
