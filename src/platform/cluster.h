/* The hardware of one run: where its ranks sit, how fast each part is, and the links it uses. */
#ifndef SS_PLATFORM_CLUSTER_H
#define SS_PLATFORM_CLUSTER_H

#include "base/map.h"
#include "platform/wiring.h"

typedef enum { SS_NVLINK, SS_PCIE_LINK, SS_NETWORK_LINK, SS_LINK_KINDS } ss_link_kind;

typedef struct {
    double bytes_per_s, nominal_bytes_per_s; /* with and without `slow` */
    double latency_s;
    int32_t wire; /* or -1 - i for the path of slow_links[i] */
    uint8_t kind;
    bool is_shared;
    bool is_nic; /* some route leaves or enters a node by it */
} ss_link;

/* Speed-ups for asking what better hardware would give. */
typedef struct {
    double compute, intra, network;
} ss_boost;

#define SS_NO_BOOST ((ss_boost){1, 1, 1})

/* One direction of an entry of `slow`: the path between two ranks, or a NIC. */
typedef struct {
    int64_t from, to; /* for a NIC, -1 and its wire */
    double factor;
    int64_t link; /* -1 until it is used */
} ss_slow_link;

typedef struct {
    ss_pool *pool;
    ss_machine machine; /* only the node types that have ranks */
    ss_routing *routing;
    ss_wiring *wiring; /* NULL for an XML platform */
    int64_t ranks, nodes, most_ranks_per_node;
    int64_t common_ranks_per_node; /* the greatest divisor of every node's room for ranks */
    int gpu_types;
    SS_VECTOR(const ss_gpu *) gpus; /* one of each type */
    int *gpu_type_of;               /* per rank; NULL if each rank has its node type's GPU */
    double *speeds;                 /* per rank, or NULL if all are 1 */
    ss_boost boost;
    bool is_uniform; /* equal, full nodes with no slow parts, and no links between their NICs */

    /* A wire becomes a link when it is first used, so that unused ones cost nothing. */
    SS_VECTOR(ss_link) links;
    SS_VECTOR(int32_t) link_plus_one; /* by wire */
    SS_VECTOR(ss_slow_link) slow_links;
    ss_map slow_link_index;
    ss_integers slow_links_of_entries; /* two for each entry of `slow`; -1 for none */
    ss_integers route;
} ss_cluster;

/* The GPUs of an XML platform. */
typedef struct {
    ss_machine machine;
    ss_routing *routing;
    int64_t gpus;
    const ss_gpu **gpu_of; /* per host; those of one node may differ */
    const double *speeds;  /* relative to that GPU's peak */
} ss_hosts;

/* Fills the nodes with ranks, and settles `gpus` and `ranks_per_node`. `hosts` may be NULL. */
int ss_cluster_init(ss_cluster *out, ss_scenario *scenario, ss_machine machine,
                    const ss_hosts *hosts, ss_boost boost, ss_error *err);

/* A rank's node, that node's type, and its GPU there. */
static inline ss_place ss_cluster_place(const ss_cluster *cluster, int64_t rank)
{
    return ss_place_of(&cluster->machine, SS_RANKS, rank);
}

int64_t ss_cluster_node(const ss_cluster *cluster, int64_t rank);
int ss_cluster_gpu_type(const ss_cluster *cluster, int64_t rank);
double ss_cluster_speed(const ss_cluster *cluster, int64_t rank);

/* The first rank beyond this rank's node. */
int64_t ss_cluster_node_end(const ss_cluster *cluster, int64_t rank);

/* Where ranks from `first` to `last` start once they are moved to the first nodes of their type. */
int64_t ss_cluster_typical_start(const ss_cluster *cluster, int64_t first, int64_t last);

/* Whether every group of this shape costs at least what the one with rank 0 does. */
bool ss_cluster_has_like_groups(const ss_cluster *cluster, int64_t stride, int64_t count);

/* Leaves in cluster->route the links to another rank; or out to host memory, or in from there. */
int ss_cluster_route(ss_cluster *cluster, int64_t from, int64_t to, ss_error *err);
int ss_cluster_host_route(ss_cluster *cluster, int64_t rank, ss_direction way, ss_error *err);

/* A node's own links keep their kind in a route between nodes. */
int64_t ss_cluster_link(ss_cluster *cluster, int64_t wire, ss_link_kind kind);
int64_t ss_cluster_nic_link(ss_cluster *cluster, int64_t wire);
const char *ss_cluster_link_name(const ss_cluster *cluster, int64_t link);

/* Of the wires of a route between nodes, the NIC by which it leaves one or enters the other. */
int64_t ss_cluster_nic_in(const ss_cluster *cluster, const ss_integers *wires, ss_direction way);

/* Whether the ranks reach beyond one switch of the lowest of platform.tiers. */
bool ss_cluster_crosses_tiers(const ss_cluster *cluster);

/* Slows down the hosts of an XML platform that are below their GPU's peak, and what `slow` lists.
 */
int ss_cluster_slow_down(ss_cluster *cluster, const ss_scenario *scenario, const ss_hosts *hosts,
                         ss_error *err);

/* Says so in the result if an entry of `slow` slowed nothing down. */
void ss_note_idle_slow_parts(const ss_cluster *cluster, const ss_scenario *scenario,
                             const ss_reals *link_busy_s, bool computes);

#endif
