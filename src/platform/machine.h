/* One kind of node and the network between such nodes, in bytes and seconds. */
#ifndef SS_PLATFORM_MACHINE_H
#define SS_PLATFORM_MACHINE_H

#include "scenario/scenario.h"

#define SS_MAX_MATRIX_GPUS 16

typedef enum { SS_NVSWITCH, SS_MESH, SS_CUBE_MESH, SS_PCIE, SS_LINKS } ss_intra;
typedef enum { SS_SWITCH, SS_FAT_TREE, SS_NODE_RING } ss_network_kind;

typedef struct {
    const char *name, *generation; /* "" for a GPU given by its rates alone */
    double flops_per_s, memory_bytes, memory_bytes_per_s;
    double sms, fp8_ratio, tf32_ratio, fp32_ratio, fp64_ratio; /* ratios to the 16-bit peak */
    bool lacks_bf16;
} ss_gpu;

/* A value that nothing gave is 0; whoever needs it refuses the run. */
typedef struct {
    ss_gpu gpu;
    int64_t gpus_per_node;
    double host_memory_bytes, host_bytes_per_s;

    ss_intra intra;   /* a cube mesh becomes SS_LINKS, and a uniform matrix what it stands for */
    int64_t *nvlinks; /* SS_LINKS: links per pair, row by row */
    double intra_bytes_per_s, nvlink_bytes_per_s, intra_latency_s;

    int64_t nics_per_node;
    double nic_bytes_per_s, nic_latency_s;
    const char *fabric;
    ss_network_kind network;
    int64_t nodes_per_leaf;
    double oversubscription;
} ss_machine;

/* From resolved `platform` keys. Records in the scenario the values that it works out. */
int ss_machine_read(ss_machine *out, ss_scenario *scenario, ss_error *err);

/* Whether two GPUs of a node talk over PCIe. */
bool ss_machine_uses_pcie(const ss_machine *machine, int64_t a, int64_t b);

/* A GPU with several NICs uses them as one, so a node has at most one bundle per GPU. */
int64_t ss_machine_bundles(const ss_machine *machine);
int64_t ss_machine_bundle_of(const ss_machine *machine, int64_t local_gpu);

/* Its entry in src/data/gpus.json, or NULL. */
const cJSON *ss_gpu_facts(const char *name);

#endif
