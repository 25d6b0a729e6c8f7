/*
 * The links and routes of a described machine, computed and never stored. A "wire" is one direction
 * of a link. The "trunks", which are the wires between NICs, are numbered first, and then each
 * node's.
 */
#ifndef SS_PLATFORM_WIRING_H
#define SS_PLATFORM_WIRING_H

#include "platform/machine.h"

typedef struct {
    double bytes_per_s, latency_s;
    bool is_shared; /* else it limits each transfer by itself, like SimGrid's FATPIPE */
} ss_wire;

/* Where wires and routes come from: a wiring, or an XML file that SimGrid has loaded. */
typedef struct ss_routing ss_routing;
struct ss_routing {
    /* Appends the wires from one GPU to another. */
    int (*route)(ss_routing *self, ss_integers *wires, int64_t from, int64_t to, ss_error *err);
    ss_wire (*wire)(const ss_routing *self, int64_t wire);
    const char *(*name)(const ss_routing *self, int64_t wire);
    ss_pool *pool;
};

typedef enum { SS_OUT, SS_IN } ss_direction;

/* A node's wires, in this order. A pair is a direct NVLink from one GPU to another. */
typedef enum { SS_SWITCH_PORT, SS_PCIE_PORT, SS_PAIR, SS_NIC_PORT } ss_wire_role;

typedef struct {
    ss_routing routing;
    const ss_machine *machine;
    const struct ss_network_kind *kind; /* NULL if there are no trunks */
    int64_t nodes, trunks;
    int64_t rails;             /* 1 unless the network is one of rails */
    SS_VECTOR(ss_tier) levels; /* of a tree's switches: those whose uplinks some route crosses */
} ss_wiring;

/* Numbers the machine's wires. Refuses a machine that lacks a rate which its ranks need. */
int ss_wiring_new(ss_wiring **out, ss_machine *machine, int64_t ranks, const ss_scenario *scenario,
                  ss_error *err);

int64_t ss_wiring_port(ss_place gpu, ss_wire_role role, ss_direction direction);

/* Appends the wires between two GPUs of one node; none if they are the same. */
void ss_wiring_inside(ss_integers *wires, ss_pool *pool, ss_place from, ss_place to);

/* Appends the wires from a GPU out to the network, or in from there: its PCIe port and its NIC. */
void ss_wiring_exit(ss_integers *wires, ss_pool *pool, ss_place gpu, ss_direction direction);

/* Whether a GPU's traffic to other nodes crosses its PCIe port, which then must have a rate. */
bool ss_nics_use_pcie(const ss_node_type *type);

/* A trunk counts as SS_NIC_PORT. */
ss_wire_role ss_wiring_role(const ss_wiring *wiring, int64_t wire);

/* Whether some route between GPUs may cross this wire of a node. */
bool ss_wiring_joins_gpus(const ss_wiring *wiring, int64_t wire);

/* Whether two GPUs of a node talk over PCIe. */
bool ss_uses_pcie(const ss_node_type *type, int64_t a, int64_t b);

/* The rate of the NICs that the nodes from `first` up to `end` have on a rail. */
double ss_nics_bytes_per_s(const ss_wiring *wiring, int64_t first, int64_t end, int64_t rail);

typedef struct {
    double sent, received;
} ss_totals;

/* An all-to-all, in which each node sends each other its `sent` times the other's `received`. */
typedef struct ss_demand {
    int64_t first, end;      /* no other nodes take part */
    const ss_totals *before; /* running sums, from `first` to `end` */
    ss_totals all;           /* the sums over all nodes */
    int64_t rail;            /* that it travels on */
    void (*load)(const struct ss_demand *self, int64_t wire, double product);
} ss_demand;

/* The sums over the nodes from `first` up to `end`, in constant time. */
ss_totals ss_demand_of(const ss_demand *demand, int64_t first, int64_t end);

/* A kind of network: a file in network/, and a row of the table in wiring.c. */
typedef struct ss_network_kind {
    int (*count_trunks)(ss_wiring *wiring, const ss_scenario *scenario, ss_error *err);
    void (*route)(const ss_wiring *wiring, ss_integers *trunks, int64_t from_node, int64_t to_node,
                  int64_t rail);
    ss_wire (*wire)(const ss_wiring *wiring, int64_t trunk);
    const char *(*name)(const ss_wiring *wiring, int64_t trunk);
    void (*spread)(const ss_wiring *wiring, const ss_demand *demand); /* loads the trunks */
    /* Only if nodes are cabled directly. The NICs' latency is then paid on every cable. */
    int64_t (*cables)(const ss_wiring *wiring, int64_t from_node, int64_t to_node);
} ss_network_kind;

extern const ss_network_kind ss_fat_tree, ss_node_ring;

#endif
