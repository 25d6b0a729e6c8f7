#include "workload/table.h"

#include "program/repeats.h"
#include "scenario/idle_keys.h"

#define DECLARE(id, name) extern const ss_workload_kind ss_workload_##name;
#define ADDRESS(id, name) &ss_workload_##name,
SS_WORKLOADS(DECLARE)
static const ss_workload_kind *const kinds[] = {SS_WORKLOADS(ADDRESS)};

const ss_workload_kind *ss_workload_of(const ss_scenario *scenario)
{
    return kinds[scenario->workload];
}

static void review_hardware_keys(const ss_plan *plan)
{
    const ss_scenario *s = plan->scenario;
    const ss_cluster *cluster = plan->cluster;
    bool talks_over_pcie = false;
    SS_EACH_NODE_TYPE (type, &cluster->machine)
        talks_over_pcie |=
            type->intra == SS_LINKS ||
            (type->intra != SS_PCIE && cluster->nodes > 1 && ss_nics_use_pcie(type)) ||
            (type->intra == SS_PCIE && !ss_given(s, SS_KEY_INTRA_BANDWIDTH));
    bool uses_host = plan->may_use_host_memory, sends = plan->messages.count > 0;
    bool holds_tensors = !ss_workload_of(s)->holds_no_tensors;
    SS_KEYS_NEED(s, sends, "ranks that communicate", SS_KEY_COMM_MODEL, SS_KEY_ALGORITHM,
                 SS_KEY_PROTOCOL, SS_KEY_RING);
    SS_KEYS_NEED(s, sends && cluster->nodes > 1, "traffic between nodes", SS_KEY_NICS_PER_NODE,
                 SS_KEY_NIC_BANDWIDTH, SS_KEY_NIC_LATENCY, SS_KEY_NETWORK_WAIT, SS_KEY_FABRIC,
                 SS_KEY_NETWORK, SS_KEY_NODES_PER_LEAF, SS_KEY_OVERSUBSCRIPTION);
    SS_KEYS_NEED(s, cluster->nodes > cluster->machine.network.nodes_per_leaf,
                 "more nodes than one leaf holds", SS_KEY_OVERSUBSCRIPTION);
    SS_KEYS_NEED(s, !plan->comm->is_ideal, "comm.model nccl", SS_KEY_FABRIC, SS_KEY_NETWORK_WAIT);
    SS_KEYS_NEED(s, sends && cluster->most_ranks_per_node > 1, "traffic inside a node",
                 SS_KEY_INTRA, SS_KEY_LINKS, SS_KEY_INTRA_BANDWIDTH, SS_KEY_INTRA_LATENCY);
    SS_KEYS_NEED(s, uses_host, "offloading, or embedding tables in host memory",
                 SS_KEY_HOST_MEMORY);
    SS_KEYS_NEED(s, uses_host || talks_over_pcie,
                 "offloading, embedding tables in host memory, or GPUs that talk over PCIe",
                 SS_KEY_HOST_BANDWIDTH);
    SS_KEYS_NEED(s, plan->grad_accum > 0, "a model", SS_KEY_GPU_FLOPS);
    SS_KEYS_NEED(s, holds_tensors, "a model or a resharding", SS_KEY_GPU_MEMORY,
                 SS_KEY_GPU_MEMORY_BANDWIDTH);
}

int ss_plan_build(ss_plan *plan, ss_error *err)
{
    const ss_workload_kind *workload = ss_workload_of(plan->scenario);
    plan->variant_count = 1;
    if (!workload->holds_no_tensors)
        SS_TRY(ss_devices_check(&plan->devices, plan->scenario, err));
    SS_TRY(workload->plan(plan, err));
    review_hardware_keys(plan);
    return ss_plan_find_window(plan, err);
}

ss_integers ss_tuning_keys(ss_pool *pool, const ss_scenario *scenario)
{
    static const ss_key dense[] = {SS_KEY_DP,         SS_KEY_COMPILE,
                                   SS_KEY_FP8,        SS_KEY_SEQUENCE_PARALLEL,
                                   SS_KEY_TP_OVERLAP, SS_KEY_EMBEDDINGS_AS_LAYERS,
                                   SS_KEY_CUDA_GRAPHS},
                        sparse[] = {SS_KEY_ETP, SS_KEY_DISPATCHER, SS_KEY_EP_OVERLAP};
    ss_integers keys = {0};
    for (int i = 0; i < SS_COUNT(dense); i++)
        if ((ss_keys[dense[i]].serves & SS_SERVES_WORKLOAD(scenario->workload)) != 0)
            SS_PUSH(pool, keys, dense[i]);
    for (int i = 0; ss_int(scenario, SS_KEY_EXPERTS) > 0 && i < SS_COUNT(sparse); i++)
        SS_PUSH(pool, keys, sparse[i]);
    return keys;
}
