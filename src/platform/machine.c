#include "platform/machine.h"

#include "base/checked.h"
#include "io/shipped.h"
#include "io/text.h"

#include <inttypes.h>
#include <math.h>

enum { DEFAULT_GPUS_PER_NODE = 8 };

const cJSON *ss_gpu_facts(const char *name)
{
    return ss_json_get(ss_shipped_json("src/data/gpus.json"), name);
}

/* A GPU given by its rates alone is taken to be built like an H100. */
static const cJSON *gpu_facts(const ss_scenario *scenario)
{
    const char *name = ss_text(scenario, SS_KEY_GPU);
    return ss_gpu_facts(name != NULL ? name : "h100");
}

static ss_gpu read_gpu(const ss_scenario *scenario)
{
    const cJSON *facts = gpu_facts(scenario);
    const char *name = ss_text(scenario, SS_KEY_GPU);
    return (ss_gpu){
        .name = name != NULL ? name : "",
        .generation = name != NULL ? ss_json_text(facts, "generation", "") : "",
        .flops_per_s = ss_real(scenario, SS_KEY_GPU_FLOPS),
        .memory_bytes = ss_real(scenario, SS_KEY_GPU_MEMORY),
        .memory_bytes_per_s = ss_real(scenario, SS_KEY_GPU_MEMORY_BANDWIDTH),
        .sms = ss_json_real(facts, "sms", 0),
        .fp8_ratio = ss_json_real(facts, "fp8_ratio", 0),
        .tf32_ratio = ss_json_real(facts, "tf32_ratio", 0),
        .fp32_ratio = ss_json_real(facts, "fp32_ratio", 0),
        .fp64_ratio = ss_json_real(facts, "fp64_ratio", 0),
        .lacks_bf16 = ss_json_flag(facts, "lacks_bf16", false),
        .has_nic_link = ss_json_flag(facts, "has_nic_link", false),
    };
}

static int read_link(int64_t *out, const char *word, bool is_diagonal, ss_error *err)
{
    static const char *const pcie_words[] = {"PIX", "PXB", "PHB", "NODE", "SYS", "SOC", NULL};
    double count = 0;
    bool is_nvlink = ss_starts_with(word, "NV") && ss_parse_number(&count, word + 2) &&
                     count >= 1 && count <= 1024 && count == floor(count);
    if (is_diagonal ? ss_find_word((const char *const[]){"X", NULL}, word) < 0
                    : !is_nvlink && ss_find_word(pcie_words, word) < 0)
        return ss_invalid(err, "\"%.20s\" is not valid; expected %s", word,
                          is_diagonal ? "X" : "NV1, NV2 and so on, PIX, PXB, PHB, NODE or SYS");
    *out = (int64_t)count;
    return SS_OK;
}

static int read_matrix(ss_node_type *type, const cJSON *links, ss_error *err)
{
    int64_t size = type->gpus_per_node, a = 0;
    SS_JSON_EACH (row, links) {
        if (cJSON_GetArraySize(links) != size || cJSON_GetArraySize(row) != size)
            return ss_invalid(err,
                              "platform.links: expected %" PRId64 " rows of %" PRId64
                              " entries, one for each GPU of a node",
                              size, size);
        int64_t b = 0;
        SS_JSON_EACH (entry, row) {
            int64_t *count = &type->nvlinks[a * size + b];
            SS_TRY_IN(read_link(count, entry->valuestring, a == b, err), err,
                      "platform.links.%" PRId64 ".%" PRId64, a, b);
            if (b < a && *count != type->nvlinks[b * size + a])
                return ss_invalid(err,
                                  "platform.links: GPUs %" PRId64 " and %" PRId64
                                  " disagree about the links between them",
                                  b, a);
            b++;
        }
        a++;
    }
    return SS_OK;
}

/* From platform.links, or else from a known board, of which a smaller node has the first GPUs. */
static int fill_matrix(ss_node_type *type, const ss_scenario *scenario, ss_error *err)
{
    int size = (int)type->gpus_per_node;
    type->nvlinks = SS_NEW(scenario->pool, int64_t, (int64_t)size * size);
    bool is_cube = type->intra == SS_CUBE_MESH;
    const cJSON *board = is_cube ? ss_json_get(ss_gpu_facts("v100"), "cube_mesh")
                                 : ss_json_get(gpu_facts(scenario), "wiring");
    if (!is_cube && (board == NULL || ss_value(scenario, SS_KEY_LINKS) != NULL)) {
        SS_TRY(ss_require(scenario, SS_KEY_LINKS, err));
        return read_matrix(type, ss_value(scenario, SS_KEY_LINKS), err);
    }
    if (size > cJSON_GetArraySize(board))
        return is_cube
                   ? ss_invalid(err,
                                "platform.gpus_per_node: a cube_mesh has at most 8 GPUs, not %d",
                                size)
                   : ss_invalid(err,
                                "platform.gpus_per_node: the usual board of the GPU %s has %d, not "
                                "%d; give platform.links or another platform.intra",
                                type->gpu.name, cJSON_GetArraySize(board), size);
    for (int i = 0; i < size * size; i++)
        type->nvlinks[i] =
            cJSON_GetArrayItem(cJSON_GetArrayItem(board, i / size), i % size)->valueint;
    return SS_OK;
}

/* Sets `intra` from the matrix, and returns the most links that one GPU uses. */
static int64_t classify_matrix(ss_node_type *type, int64_t gpu_links)
{
    int64_t size = type->gpus_per_node, first = size > 1 ? type->nvlinks[1] : 0, most = 0;
    /* nvidia-smi shows a switch as every pair having all of a GPU's links. */
    type->intra = first == 0                                   ? SS_PCIE
                  : size > 2 && first * (size - 1) > gpu_links ? SS_NVSWITCH
                                                               : SS_MESH;
    for (int64_t i = 0, row_sum = 0; i < size * size; i++) {
        row_sum = (i % size == 0 ? 0 : row_sum) + type->nvlinks[i];
        most = ss_max(most, row_sum);
        if (i / size != i % size && type->nvlinks[i] != first)
            type->intra = SS_LINKS;
    }
    return type->intra == SS_NVSWITCH ? first : most;
}

static int read_nvlinks(ss_node_type *type, const ss_scenario *scenario, ss_error *err)
{
    SS_TRY(fill_matrix(type, scenario, err));
    int64_t gpu_links = ss_json_int(gpu_facts(scenario), "nvlinks", 0);
    double used_links = (double)classify_matrix(type, gpu_links);
    if (type->intra == SS_LINKS && type->gpus_per_node > SS_MAX_MATRIX_GPUS)
        return ss_invalid(err, "platform.links: an irregular matrix is limited to %d GPUs",
                          SS_MAX_MATRIX_GPUS);
    if (type->intra == SS_PCIE)
        return SS_OK;
    /* The GPU's own rate is that of all its links, of which a matrix may use fewer. */
    if (!ss_given(scenario, SS_KEY_INTRA_BANDWIDTH) && gpu_links > 0)
        type->intra_bytes_per_s *= used_links / (double)gpu_links;
    type->nvlink_bytes_per_s = type->intra_bytes_per_s / used_links;
    return SS_OK;
}

static int read_intra(ss_node_type *type, ss_scenario *scenario, ss_error *err)
{
    int intra = ss_choice(scenario, SS_KEY_INTRA);
    type->intra = intra < 0 ? SS_NVSWITCH : (ss_intra)intra;
    if (type->intra != SS_LINKS && ss_given(scenario, SS_KEY_LINKS))
        return ss_invalid(err, "platform.links needs platform.intra to be \"links\", not \"%s\"",
                          ss_text(scenario, SS_KEY_INTRA));
    /* A PCIe card lists the rate of PCIe as its own, so take that of its NVLink bridge instead. */
    bool is_given = ss_given(scenario, SS_KEY_INTRA_BANDWIDTH);
    if (!is_given)
        type->intra_bytes_per_s =
            ss_json_real(gpu_facts(scenario), "bridge_bytes_per_s", type->intra_bytes_per_s);
    if (type->intra == SS_LINKS || type->intra == SS_CUBE_MESH)
        SS_TRY(read_nvlinks(type, scenario, err));
    if (!is_given && type->intra == SS_PCIE)
        type->intra_bytes_per_s = type->host_bytes_per_s;
    else if (!is_given && ss_json_int(gpu_facts(scenario), "nvlinks", 0) == 0)
        return ss_invalid(
            err,
            "platform.intra_bandwidth is needed but not given: the GPU %s has no links of its own",
            type->gpu.name);
    if (type->intra_bytes_per_s > 0)
        ss_derive(scenario, SS_KEY_INTRA_BANDWIDTH, type->intra_bytes_per_s);
    return SS_OK;
}

void ss_read_network_wait(ss_network *network, const ss_scenario *scenario)
{
    network->has_wait = ss_given(scenario, SS_KEY_NETWORK_WAIT);
    network->wait_s = ss_real(scenario, SS_KEY_NETWORK_WAIT);
}

int ss_machine_read(ss_machine *out, ss_scenario *scenario, ss_error *err)
{
    const cJSON *links = ss_value(scenario, SS_KEY_LINKS);
    if (ss_value(scenario, SS_KEY_GPUS_PER_NODE) == NULL)
        ss_derive(scenario, SS_KEY_GPUS_PER_NODE,
                  links != NULL ? cJSON_GetArraySize(links) : DEFAULT_GPUS_PER_NODE);
    const char *fabric = ss_text(scenario, SS_KEY_FABRIC);
    ss_network network = {(ss_topology)ss_choice(scenario, SS_KEY_NETWORK),
                          fabric != NULL ? fabric : "",
                          ss_int(scenario, SS_KEY_NODES_PER_LEAF),
                          ss_real(scenario, SS_KEY_OVERSUBSCRIPTION),
                          false,
                          0};
    ss_read_network_wait(&network, scenario);
    if (network.topology != SS_FAT_TREE &&
        (network.nodes_per_leaf > 0 || network.oversubscription != 1))
        ss_note(scenario, "nodes_per_leaf and oversubscription act only on the network fat_tree");
    *out = (ss_machine){SS_NEW(scenario->pool, ss_node_type, 1), 1, network};
    out->types[0] = (ss_node_type){
        .gpu = read_gpu(scenario),
        .gpus_per_node = ss_int(scenario, SS_KEY_GPUS_PER_NODE),
        .host_memory_bytes = ss_real(scenario, SS_KEY_HOST_MEMORY),
        .host_bytes_per_s = ss_real(scenario, SS_KEY_HOST_BANDWIDTH),
        .intra_bytes_per_s = ss_real(scenario, SS_KEY_INTRA_BANDWIDTH),
        .intra_latency_s = ss_real(scenario, SS_KEY_INTRA_LATENCY),
        .nics_per_node = ss_int(scenario, SS_KEY_NICS_PER_NODE),
        .nic_bytes_per_s = ss_real(scenario, SS_KEY_NIC_BANDWIDTH),
        .nic_latency_s = ss_real(scenario, SS_KEY_NIC_LATENCY),
    };
    return read_intra(out->types, scenario, err);
}

void ss_machine_number(ss_machine *machine, ss_numbered what, int64_t first)
{
    SS_EACH_NODE_TYPE (type, machine) {
        type->first[what] = first;
        first = ss_add(first, ss_mul(type->count, type->each[what]));
    }
}

ss_place ss_place_of(const ss_machine *machine, ss_numbered what, int64_t number)
{
    const ss_node_type *type = &machine->types[machine->type_count - 1];
    while (type > machine->types && type->first[what] > number)
        type--;
    int64_t offset = number - type->first[what], each = type->each[what];
    return (ss_place){type, type->first[SS_NODES] + offset / each, offset % each};
}

int64_t ss_number_at(ss_place node, ss_numbered what, int64_t local)
{
    const ss_node_type *type = node.type;
    return type->first[what] + (node.node - type->first[SS_NODES]) * type->each[what] + local;
}

int64_t ss_bundles(const ss_node_type *type)
{
    return type->nics_per_node > 0 ? ss_min(type->nics_per_node, type->gpus_per_node)
                                   : type->gpus_per_node;
}

int64_t ss_bundle_of(const ss_node_type *type, int64_t local_gpu)
{
    return local_gpu * ss_bundles(type) / type->gpus_per_node;
}
