/* One type of node, read from the node keys of a description: its GPUs, their wiring, its NICs. */
#ifndef SS_PLATFORM_NODE_TYPE_H
#define SS_PLATFORM_NODE_TYPE_H

#include "scenario/scenario.h"

enum { SS_MAX_MATRIX_GPUS = 16 };

/* In the order of its key's words. */
typedef enum { SS_NVSWITCH, SS_MESH, SS_CUBE_MESH, SS_PCIE, SS_LINKS } ss_intra;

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
    int64_t count;           /* in the last type, 0 stands for as many as are needed */
    const ss_scenario *keys; /* that it was read from */
    const char *label;       /* for messages, if the machine may have other types; else NULL */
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

/* From resolved node keys, among which it records the values that it works out. */
int ss_node_type_read(ss_node_type *out, ss_scenario *keys, ss_error *err);

/*
 * A copy of the scenario with only the `platform` keys that were given, and no base. Set one type's
 * own keys on it, and resolve its platform again.
 */
ss_scenario *ss_node_keys_new(const ss_scenario *scenario);

/* Whether all node keys have equal values. */
bool ss_is_same_node(const ss_node_type *a, const ss_node_type *b);
bool ss_is_same_gpu(const ss_gpu *a, const ss_gpu *b);

/* Returns the status. If that is a failure, the message now starts with the type's label. */
int ss_blame_node(const ss_node_type *type, int status, ss_error *err);

/* A GPU with several NICs uses them as one "bundle", so a node has at most one bundle per GPU. */
int64_t ss_bundles(const ss_node_type *type);
int64_t ss_bundle_of(const ss_node_type *type, int64_t local_gpu);
int64_t ss_first_gpu_of(const ss_node_type *type, int64_t bundle);

/* Its entry in src/data/gpus.json, or NULL. */
const cJSON *ss_gpu_facts(const char *name);

#endif
