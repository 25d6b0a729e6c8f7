/* The links and routes of so many nodes of a described machine, computed and never stored. */
#ifndef SS_PLATFORM_WIRING_H
#define SS_PLATFORM_WIRING_H

#include "platform/machine.h"

typedef struct {
    double bytes_per_s, latency_s;
    bool is_shared; /* else it limits each transfer by itself, like SimGrid's FATPIPE */
} ss_wire;

/* Where links and routes come from: a wiring, or an XML file that SimGrid has loaded. */
typedef struct ss_network ss_network;
struct ss_network {
    /* Appends the ids, from 0, of the links from one GPU to another. */
    int (*route)(ss_network *self, ss_integers *links, int64_t from, int64_t to, ss_error *err);
    ss_wire (*wire)(const ss_network *self, int64_t link);
    const char *(*name)(const ss_network *self, int64_t link);
    ss_pool *pool;
};

/* Every link goes one way. */
typedef enum { SS_OUT, SS_IN } ss_direction;

typedef struct {
    ss_network network;
    const ss_machine *machine;
    int64_t nodes, bundles;
    int64_t ports, pairs, links_per_node; /* a node's links: ports, then pairs, then NICs */
} ss_wiring;

/* Refuses a machine that lacks a rate which `gpus_used_per_node` GPUs on `nodes` nodes need. */
int ss_wiring_new(ss_wiring **out, const ss_scenario *scenario, const ss_machine *machine,
                  int64_t nodes, int64_t gpus_used_per_node, ss_error *err);

/* A GPU's link to the NVSwitch or to PCIe; there is none in a mesh. */
int64_t ss_wiring_port(const ss_wiring *wiring, int64_t gpu, ss_direction direction);
int64_t ss_wiring_nic(const ss_wiring *wiring, int64_t gpu, ss_direction direction);

/* A leaf's uplink; or in a ring, the cable from node `index` to the next (out) and back (in). */
int64_t ss_wiring_trunk(const ss_wiring *wiring, int64_t index, ss_direction direction);
int64_t ss_wiring_trunk_count(const ss_wiring *wiring);

/* Appends the trunks between two nodes. */
void ss_wiring_trunks(const ss_wiring *wiring, ss_integers *links, int64_t from, int64_t to);

#endif
