/* The types of the `platform` keys. A part of key_types.h, whose macros it uses. */
static const ss_type gpu = {WORDS("v100", "v100-16gb", "a100-40gb", "a100-80gb", "a100-pcie",
                                  "a800", "h100", "h100-hbm2e", "h100-pcie", "h100-nvl", "h800",
                                  "h20", "h200", "gh200", "b200", "gb200", "b300", "gb300",
                                  "mi250x", "mi300x", "mi325x", "mi355x", "a10", "l4", "l40s",
                                  "rtx3090", "rtx4090", "rtx5090", "rtxpro6000")};
static const ss_type intra = {WORDS("nvswitch", "mesh", "cube_mesh", "pcie", "links")};
static const ss_type link_row = {LIST(text, 1, SS_MAX_GPUS_PER_NODE)};
static const ss_type link_matrix = {LIST(link_row, 1, SS_MAX_GPUS_PER_NODE)};
static const ss_type fabric = {
    WORDS("infiniband", "roce", "efa", "slingshot", "omnipath", "tcpx", "ethernet")};
static const ss_type network = {WORDS("switch", "fat_tree", "ring", "rail")};

static const ss_type tier = {FIELDS(REQUIRED("nodes", ranks), OPTIONAL("oversubscription", ratio))};
static const ss_type tiers = {LIST(tier, 0, 8)};

/* Each field but the first is a "node key": it stands for the `platform` key of its name. */
static const ss_type node_count = {WHOLE(0, SS_MAX_GPUS)};
static const ss_type node_entry = {
    FIELDS(OPTIONAL("count", node_count), OPTIONAL("gpu", gpu), OPTIONAL("gpu_flops", flops_rate),
           OPTIONAL("gpu_memory", capacity), OPTIONAL("gpu_memory_bandwidth", rate),
           OPTIONAL("host_memory", capacity), OPTIONAL("host_bandwidth", rate),
           OPTIONAL("gpus_per_node", per_node), OPTIONAL("intra", intra),
           OPTIONAL("links", link_matrix), OPTIONAL("intra_bandwidth", rate),
           OPTIONAL("intra_latency", latency), OPTIONAL("nics_per_node", nic_count),
           OPTIONAL("nic_bandwidth", rate), OPTIONAL("nic_latency", latency))};
static const ss_type node_entries = {LIST(node_entry, 0, 1024)};

static const ss_type calibration_version = {WHOLE(1, 2)};

/* Stored in users' files: a name here may be added to, but never dropped or given a new meaning. */
static const ss_type calibration = {
    FIELDS(OPTIONAL("version", calibration_version), OPTIONAL("launch_time", multiplier),
           OPTIONAL("local_hop_time", multiplier), OPTIONAL("network_hop_time", multiplier),
           OPTIONAL("protocol_time", multiplier), OPTIONAL("intra_rate", multiplier),
           OPTIONAL("network_rate", multiplier), OPTIONAL("ramp_time", multiplier),
           OPTIONAL("all_to_all_rate", multiplier), OPTIONAL("matmul_time", multiplier),
           OPTIONAL("attention_time", multiplier), OPTIONAL("elementwise_time", multiplier),
           OPTIONAL("host_time", multiplier))};
