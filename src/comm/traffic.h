/*
 * A collective is simulated as one flow, which loads all its links at once. A trace finds those
 * loads.
 *
 * The "volume" is the bytes that one member sends, or for a tree the buffer. Loads are per byte of
 * volume, so one trace serves every size. The "footprint" is all that a price needs to know of
 * them: the time of the busiest link of each kind, the longest latencies, and the shape of the
 * group.
 *
 * A ring over 2 nodes of 4 GPUs loads each of a node's 4 NICs with 1/4, and each 100 GB/s switch
 * port with 3/4. With 10 GB/s NICs the footprint has 25 ps for the network and 7.5 ps for NVLink.
 * An all-gather of 8 GB has a volume of 7 GB, so its flow lasts 7e9 x 25 ps = 0.175 s.
 */
#ifndef SS_COMM_TRAFFIC_H
#define SS_COMM_TRAFFIC_H

#include "comm/rings.h"
#include "comm/window.h"
#include "platform/cluster.h"

/* Who sends to whom. */
typedef enum {
    SS_PATTERN_RING,
    SS_PATTERN_CHAIN,
    SS_PATTERN_TREE,
    SS_PATTERN_NVLS,
    SS_PATTERN_PAT,
    SS_PATTERN_ALL_TO_ALL,
    SS_PATTERN_SHIFT, /* each member to the next */
    SS_PATTERN_PAIR,  /* the first member to the second */
    SS_PATTERN_HALO,  /* each member to the one before and the one after */
    SS_PATTERN_PERIODIC_HALO,
    SS_PATTERN_COUNT
} ss_pattern;

/* On a uniform cluster, a tree of so many nodes loads each as it does all but a few: as an inner
 * one. */
enum { SS_EVEN_TREE_NODES = 32 };

/* It has no padding, so that it can be hashed. */
typedef struct {
    double busy_s[SS_LINK_KINDS];    /* of the busiest link of each kind */
    double nominal_s[SS_LINK_KINDS]; /* the same without `slow` */
    double shared_s;                 /* of the busiest link that others can contend for */
    double nic_bytes;                /* through the busiest NIC; a slow one's count for more */
    double pcie_peers_s;             /* the sum of all sends over PCIe between GPUs of one node */
    double local_latency_s, network_latency_s;
    double intra_node_bytes, inter_node_bytes;
    double ranks, nodes, ranks_per_node; /* the last in the fullest node */
    double nvlink_nodes;                 /* of the nodes, those whose GPUs never talk over PCIe */
    uint64_t node_types;                 /* a bit for each type that holds a member */
} ss_footprint;

/* What each member of an uneven all_to_all sends and receives, itself included. */
typedef struct {
    const double *sent, *received;
    /*
     * A "relay" has two hops that run at once. The above is then among each run of so many members,
     * and the two below, for each run, are among the members in the same place of all runs.
     */
    int64_t relay_width;
    const double *sent_across, *received_across;
} ss_shares;

/* The members of a group that share a node. */
typedef struct {
    int64_t first, count; /* positions in the group */
    ss_place at;          /* of the first */
} ss_run;

typedef struct {
    ss_cluster *cluster;
    ss_window window;
    bool is_rank_order; /* one ring, in rank order */
    ss_integers order;  /* one ring, for nodes with so many members */
    bool order_was_used;
    const char *advice; /* names a better order than the one in use, or NULL */

    /* The last trace. One that is recalled has only its footprint and its loads. */
    ss_group group;
    SS_VECTOR(ss_run) runs; /* those that are kept */
    ss_error *err;
    ss_footprint footprint;
    ss_integers touched;
    ss_reals loads; /* by link */

    ss_map ring_set_index;
    SS_VECTOR(ss_ring_set *) ring_sets;
    ss_map known_index;
    SS_VECTOR(struct ss_known_trace *) known;
} ss_tracer;

/* `shares` is NULL unless the pattern is an uneven all_to_all. */
int ss_trace(ss_tracer *tracer, ss_pattern pattern, ss_group group, const ss_shares *shares,
             ss_error *err);

/* The busiest link's time per byte of volume, when all ranks run the pattern in such groups. */
int ss_trace_all_groups(double *busy_s, ss_tracer *tracer, ss_pattern pattern, ss_axis axis,
                        ss_error *err);

/* For the files that hold the patterns. `from` and `to` are positions in the tracer's group. */
void ss_trace_load(ss_tracer *tracer, int64_t link, double bytes);
int ss_trace_send(ss_tracer *tracer, int64_t from, int64_t to, double bytes);

int ss_trace_ring(ss_tracer *tracer, bool is_closed);
int ss_trace_tree(ss_tracer *tracer, bool uses_nvls);
int ss_trace_all_to_all(ss_tracer *tracer, const ss_shares *shares);

/* For a uniform cluster. The first makes the last trace a moved copy of one that the second has
 * kept, and returns false if there is none. */
bool ss_recall_trace(ss_tracer *tracer, ss_pattern pattern, ss_group group);
void ss_remember_trace(ss_tracer *tracer, ss_pattern pattern, ss_group group);

#endif
