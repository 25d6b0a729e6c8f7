/* The hardware of one run: where its ranks sit, how fast each part is, and the links it uses. */
#ifndef SS_PLATFORM_CLUSTER_H
#define SS_PLATFORM_CLUSTER_H

#include "base/map.h"
#include "platform/wiring.h"

typedef enum { SS_NVLINK, SS_PCIE_LINK, SS_NETWORK_LINK, SS_LINK_KINDS } ss_link_kind;

typedef struct {
    double bytes_per_s, nominal_bytes_per_s; /* with and without `slow` */
    double latency_s;
    int32_t source; /* its id in the network; negative for a path that `slow` limits */
    uint8_t kind;
    bool is_shared;
} ss_link;

/* Speed-ups for asking what better hardware would give. */
typedef struct {
    double compute, intra, network;
} ss_boost;

#define SS_NO_BOOST ((ss_boost){1, 1, 1})

typedef struct {
    int64_t from, to; /* ranks */
    double factor;
    int64_t link; /* -1 until it is used */
} ss_slow_path;

/* The links that one entry of `slow` acts on, as ss_link's `source` gives them. */
typedef struct {
    int64_t sources[2];
    int count;
} ss_slow_links;

typedef struct {
    ss_pool *pool;
    ss_machine machine;
    ss_network *network;
    const ss_wiring *wiring; /* NULL for an XML platform */
    int64_t ranks, ranks_per_node, nodes;
    double *speeds; /* per rank, or NULL if all are 1 */
    ss_boost boost;

    /* Links are numbered as they are first used, so that unused ones cost nothing. */
    SS_VECTOR(ss_link) links;
    SS_VECTOR(int32_t) link_plus_one; /* by id in the network */
    ss_map slow_nics, slow_path_index;
    ss_reals slow_nic_factors;
    SS_VECTOR(ss_slow_path) slow_paths;
    ss_slow_links *slow_links; /* one per entry of `slow` */
    ss_integers route;
} ss_cluster;

/* The GPUs of an XML platform. */
typedef struct {
    ss_network *network;
    int64_t gpus;
    const double *speeds; /* relative to the fastest */
} ss_hosts;

/* `hosts` is NULL for a described machine. Settles `gpus` and `ranks_per_node` in the scenario. */
int ss_cluster_init(ss_cluster *out, ss_scenario *scenario, const ss_hosts *hosts, ss_boost boost,
                    ss_error *err);

int64_t ss_cluster_node(const ss_cluster *cluster, int64_t rank);
int64_t ss_cluster_gpu(const ss_cluster *cluster, int64_t rank);
int ss_cluster_gpu_type(const ss_cluster *cluster, int64_t rank);
double ss_cluster_speed(const ss_cluster *cluster, int64_t rank);

/* Leaves the numbers of the links from one rank to another in cluster->route. */
int ss_cluster_route(ss_cluster *cluster, int64_t from, int64_t to, ss_error *err);

/* The number of the link with this id in the network. */
int64_t ss_cluster_link(ss_cluster *cluster, int64_t source, ss_link_kind kind);
const char *ss_cluster_link_name(const ss_cluster *cluster, int64_t link);

/* Says so in the result if an entry of `slow` slowed nothing down. */
void ss_note_idle_slow_parts(const ss_cluster *cluster, const ss_scenario *scenario,
                             const ss_reals *link_busy_s, bool computes);

#endif
