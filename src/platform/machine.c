#include "platform/machine.h"

#include "base/checked.h"
#include "io/shipped.h"
#include "io/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { DEFAULT_GPUS_PER_NODE = 8, CUBE_GPUS = 8 };

/* NVLinks per pair in a DGX-1 with V100s, from published `nvidia-smi topo -m` listings. */
static const int64_t cube_mesh[CUBE_GPUS][CUBE_GPUS] = {
    {0, 1, 1, 2, 2, 0, 0, 0}, {1, 0, 2, 1, 0, 2, 0, 0}, {1, 2, 0, 2, 0, 0, 1, 0},
    {2, 1, 2, 0, 0, 0, 0, 1}, {2, 0, 0, 0, 0, 1, 1, 2}, {0, 2, 0, 0, 1, 0, 2, 1},
    {0, 0, 1, 0, 1, 2, 0, 2}, {0, 0, 0, 1, 2, 1, 2, 0}};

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
    };
}

static int read_link(int64_t *out, const char *word, bool is_diagonal, ss_error *err)
{
    static const char *const pcie_words[] = {"PIX", "PXB", "PHB", "NODE", "SYS", "SOC", NULL};
    static const char *const self_words[] = {"X", NULL};
    double count = 0;
    bool is_nvlink = ss_starts_with(word, "NV") && ss_parse_number(&count, word + 2) &&
                     count >= 1 && count <= 1024 && count == floor(count);
    if (is_diagonal ? ss_find_word(self_words, word) < 0
                    : !is_nvlink && ss_find_word(pcie_words, word) < 0)
        return ss_invalid(err, "\"%.20s\" is not valid; expected %s", word,
                          is_diagonal ? "X" : "NV1, NV2 and so on, PIX, PXB, PHB, NODE or SYS");
    *out = (int64_t)count;
    return SS_OK;
}

static int read_matrix(ss_machine *machine, const cJSON *links, ss_error *err)
{
    int64_t size = machine->gpus_per_node, a = 0;
    SS_JSON_EACH (row, links) {
        if (cJSON_GetArraySize(links) != size || cJSON_GetArraySize(row) != size)
            return ss_invalid(err,
                              "platform.links: expected %" PRId64 " rows of %" PRId64
                              " entries, one for each GPU of a node",
                              size, size);
        int64_t b = 0;
        SS_JSON_EACH (entry, row) {
            int64_t *count = &machine->nvlinks[a * size + b];
            SS_TRY_IN(read_link(count, entry->valuestring, a == b, err), err,
                      "platform.links.%" PRId64 ".%" PRId64, a, b);
            if (b < a && *count != machine->nvlinks[b * size + a])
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

/* The GPU's usual board, of which a smaller node has the first GPUs. */
static int copy_usual_wiring(ss_machine *machine, const cJSON *wiring, ss_error *err)
{
    int64_t size = machine->gpus_per_node;
    if (size > cJSON_GetArraySize(wiring))
        return ss_invalid(err,
                          "platform.gpus_per_node: the usual board of the GPU %s has %d, not "
                          "%" PRId64 "; give platform.links or another platform.intra",
                          machine->gpu.name, cJSON_GetArraySize(wiring), size);
    for (int i = 0; i < size * size; i++)
        machine->nvlinks[i] =
            cJSON_GetArrayItem(cJSON_GetArrayItem(wiring, i / (int)size), i % (int)size)->valueint;
    return SS_OK;
}

static int fill_matrix(ss_machine *machine, const ss_scenario *scenario, ss_error *err)
{
    int64_t size = machine->gpus_per_node;
    machine->nvlinks = SS_NEW(scenario->pool, int64_t, size * size);
    if (machine->intra == SS_LINKS) {
        const cJSON *usual = ss_json_get(gpu_facts(scenario), "wiring");
        if (usual != NULL && ss_value(scenario, SS_KEY_LINKS) == NULL)
            return copy_usual_wiring(machine, usual, err);
        SS_TRY(ss_require(scenario, SS_KEY_LINKS, err));
        return read_matrix(machine, ss_value(scenario, SS_KEY_LINKS), err);
    }
    if (size > CUBE_GPUS)
        return ss_invalid(
            err, "platform.gpus_per_node: a cube_mesh has at most 8 GPUs, not %" PRId64, size);
    for (int64_t i = 0; i < size * size; i++)
        machine->nvlinks[i] = cube_mesh[i / size][i % size];
    return SS_OK;
}

/* nvidia-smi shows a switch as every pair having all of a GPU's links. */
static ss_intra kind_of_matrix(const ss_machine *machine, int64_t gpu_links)
{
    int64_t size = machine->gpus_per_node, first = size > 1 ? machine->nvlinks[1] : 0;
    for (int64_t i = 0; i < size * size; i++)
        if (i / size != i % size && machine->nvlinks[i] != first)
            return SS_LINKS;
    return first == 0                                   ? SS_PCIE
           : size > 2 && first * (size - 1) > gpu_links ? SS_NVSWITCH
                                                        : SS_MESH;
}

static int64_t most_links_of_a_gpu(const ss_machine *machine)
{
    int64_t size = machine->gpus_per_node, most = 0;
    for (int64_t a = 0; a < size; a++) {
        int64_t sum = 0;
        for (int64_t b = 0; b < size; b++)
            sum += machine->nvlinks[a * size + b];
        most = ss_max(most, sum);
    }
    return machine->intra == SS_NVSWITCH ? machine->nvlinks[1] : most;
}

static int read_wiring(ss_machine *machine, const ss_scenario *scenario, ss_error *err)
{
    SS_TRY(fill_matrix(machine, scenario, err));
    int64_t gpu_links = ss_json_int(gpu_facts(scenario), "nvlinks", 0);
    machine->intra = kind_of_matrix(machine, gpu_links);
    if (machine->intra == SS_LINKS && machine->gpus_per_node > SS_MAX_MATRIX_GPUS)
        return ss_invalid(err, "platform.links: an irregular matrix is limited to %d GPUs",
                          SS_MAX_MATRIX_GPUS);
    if (machine->intra == SS_PCIE)
        return SS_OK;
    /* The GPU's own rate is that of all its links, of which a matrix may use fewer. */
    double used_links = (double)most_links_of_a_gpu(machine);
    if (!ss_given(scenario, SS_KEY_INTRA_BANDWIDTH) && gpu_links > 0)
        machine->intra_bytes_per_s *= used_links / (double)gpu_links;
    machine->nvlink_bytes_per_s = machine->intra_bytes_per_s / used_links;
    return SS_OK;
}

static int read_node(ss_machine *machine, ss_scenario *scenario, ss_error *err)
{
    int intra = ss_choice(scenario, SS_KEY_INTRA);
    machine->intra = intra < 0 ? SS_NVSWITCH : (ss_intra)intra;
    if (machine->intra != SS_LINKS && ss_given(scenario, SS_KEY_LINKS))
        return ss_invalid(err, "platform.links needs platform.intra to be \"links\", not \"%s\"",
                          ss_text(scenario, SS_KEY_INTRA));
    /* A PCIe card's usual rate is that of PCIe, but its NVLinks have the rate of a bridge. */
    if (!ss_given(scenario, SS_KEY_INTRA_BANDWIDTH))
        machine->intra_bytes_per_s =
            ss_json_real(gpu_facts(scenario), "bridge_bytes_per_s", machine->intra_bytes_per_s);
    if (machine->intra == SS_LINKS || machine->intra == SS_CUBE_MESH)
        SS_TRY(read_wiring(machine, scenario, err));
    if (!ss_given(scenario, SS_KEY_INTRA_BANDWIDTH)) {
        bool has_nvlink = ss_json_int(gpu_facts(scenario), "nvlinks", 0) > 0;
        if (machine->intra == SS_PCIE)
            machine->intra_bytes_per_s = machine->host_bytes_per_s;
        else if (!has_nvlink)
            return ss_invalid(err,
                              "platform.intra_bandwidth is needed but not given: the GPU %s has "
                              "no links of its own",
                              machine->gpu.name);
    }
    if (machine->intra_bytes_per_s > 0)
        ss_derive(scenario, SS_KEY_INTRA_BANDWIDTH, machine->intra_bytes_per_s);
    return SS_OK;
}

int ss_machine_read(ss_machine *out, ss_scenario *scenario, ss_error *err)
{
    const cJSON *links = ss_value(scenario, SS_KEY_LINKS);
    if (ss_value(scenario, SS_KEY_GPUS_PER_NODE) == NULL)
        ss_derive(scenario, SS_KEY_GPUS_PER_NODE,
                  links != NULL ? cJSON_GetArraySize(links) : DEFAULT_GPUS_PER_NODE);
    const char *fabric = ss_text(scenario, SS_KEY_FABRIC);
    *out = (ss_machine){
        .gpu = read_gpu(scenario),
        .gpus_per_node = ss_int(scenario, SS_KEY_GPUS_PER_NODE),
        .host_memory_bytes = ss_real(scenario, SS_KEY_HOST_MEMORY),
        .host_bytes_per_s = ss_real(scenario, SS_KEY_HOST_BANDWIDTH),
        .intra_bytes_per_s = ss_real(scenario, SS_KEY_INTRA_BANDWIDTH),
        .intra_latency_s = ss_real(scenario, SS_KEY_INTRA_LATENCY),
        .nics_per_node = ss_int(scenario, SS_KEY_NICS_PER_NODE),
        .nic_bytes_per_s = ss_real(scenario, SS_KEY_NIC_BANDWIDTH),
        .nic_latency_s = ss_real(scenario, SS_KEY_NIC_LATENCY),
        .fabric = fabric != NULL ? fabric : "",
        .network = (ss_network_kind)ss_choice(scenario, SS_KEY_NETWORK),
        .nodes_per_leaf = ss_int(scenario, SS_KEY_NODES_PER_LEAF),
        .oversubscription = ss_real(scenario, SS_KEY_OVERSUBSCRIPTION),
    };
    if (out->network != SS_FAT_TREE && (out->nodes_per_leaf > 0 || out->oversubscription != 1))
        ss_note(scenario, "nodes_per_leaf and oversubscription act only on the network fat_tree");
    return read_node(out, scenario, err);
}

bool ss_machine_uses_pcie(const ss_machine *machine, int64_t a, int64_t b)
{
    return machine->intra == SS_PCIE ||
           (machine->intra == SS_LINKS && machine->nvlinks[a * machine->gpus_per_node + b] == 0);
}

int64_t ss_machine_bundles(const ss_machine *machine)
{
    return machine->nics_per_node > 0 ? ss_min(machine->nics_per_node, machine->gpus_per_node)
                                      : machine->gpus_per_node;
}

int64_t ss_machine_bundle_of(const ss_machine *machine, int64_t local_gpu)
{
    return local_gpu * ss_machine_bundles(machine) / machine->gpus_per_node;
}
