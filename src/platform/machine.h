/*
 * A machine is a list of node types, each with a count, and the network between the nodes.
 *
 * Nodes, ranks, GPUs and NICs are each numbered through the list. With 2 nodes of 8 GPUs and then
 * nodes of 4, rank 21 has the "place" {node 3, local 1}: it is the second rank of the fourth node.
 */
#ifndef SS_PLATFORM_MACHINE_H
#define SS_PLATFORM_MACHINE_H

#include "scenario/scenario.h"

enum { SS_MAX_MATRIX_GPUS = 16, SS_MAX_NODE_TYPES = 64 };

/* Both follow the order of their key's words. */
typedef enum { SS_NVSWITCH, SS_MESH, SS_CUBE_MESH, SS_PCIE, SS_LINKS } ss_intra;
typedef enum { SS_SWITCH, SS_FAT_TREE, SS_NODE_RING } ss_topology;

typedef enum { SS_NODES, SS_RANKS, SS_GPUS, SS_NICS, SS_WIRES, SS_NUMBERED } ss_numbered;

typedef struct {
    const char *name, *generation; /* "" for a GPU given by its rates alone */
    double flops_per_s, memory_bytes, memory_bytes_per_s;
    double sms, fp8_ratio, tf32_ratio, fp32_ratio, fp64_ratio; /* ratios to the 16-bit peak */
    bool lacks_bf16;
    bool has_nic_link; /* it reaches its NIC by another link than the one to the host */
} ss_gpu;

/* A value that nothing gave is 0; whoever needs it refuses the run. */
typedef struct {
    int64_t count; /* in the last type, 0 stands for as many as are needed */
    ss_gpu gpu;
    int64_t gpus_per_node, nics_per_node;
    double host_memory_bytes, host_bytes_per_s, nic_bytes_per_s, nic_latency_s;
    ss_intra intra;   /* a cube mesh becomes SS_LINKS, and a uniform matrix what it stands for */
    int64_t *nvlinks; /* SS_LINKS: links per pair, row by row */
    double intra_bytes_per_s, nvlink_bytes_per_s, intra_latency_s;

    /* The cluster fills these in. */
    int gpu_type;                                  /* the same for node types with equal GPUs */
    int64_t first[SS_NUMBERED], each[SS_NUMBERED]; /* the first number, and how many a node has */
} ss_node_type;

typedef struct {
    ss_topology topology;
    const char *fabric;
    int64_t nodes_per_leaf;
    double oversubscription;
    bool has_wait; /* else the fabric's usual one holds */
    double wait_s;
} ss_network;

typedef struct {
    ss_node_type *types;
    int type_count;
    ss_network network;
} ss_machine;

#define SS_EACH_NODE_TYPE(type, machine)                                                         \
    for (ss_node_type *type = (machine)->types; type < (machine)->types + (machine)->type_count; \
         type++)

/* From resolved `platform` keys. Records in the scenario the values that it works out. */
int ss_machine_read(ss_machine *out, ss_scenario *scenario, ss_error *err);
void ss_read_network_wait(ss_network *network, const ss_scenario *scenario);

typedef struct {
    const ss_node_type *type;
    int64_t node, local;
} ss_place;

/* Sets the types' `first` from their `each`. */
void ss_machine_number(ss_machine *machine, ss_numbered what, int64_t first);

/* From a number to its place; and to the number of a node's `local`th rank, GPU and so on. */
ss_place ss_place_of(const ss_machine *machine, ss_numbered what, int64_t number);
int64_t ss_number_at(ss_place node, ss_numbered what, int64_t local);

/* A GPU with several NICs uses them as one "bundle", so a node has at most one bundle per GPU. */
int64_t ss_bundles(const ss_node_type *type);
int64_t ss_bundle_of(const ss_node_type *type, int64_t local_gpu);

/* Its entry in src/data/gpus.json, or NULL. */
const cJSON *ss_gpu_facts(const char *name);

#endif
