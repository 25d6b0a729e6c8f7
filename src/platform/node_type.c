#include "platform/node_type.h"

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

int ss_node_type_read(ss_node_type *out, ss_scenario *keys, ss_error *err)
{
    const cJSON *links = ss_value(keys, SS_KEY_LINKS);
    if (ss_value(keys, SS_KEY_GPUS_PER_NODE) == NULL)
        ss_derive(keys, SS_KEY_GPUS_PER_NODE,
                  links != NULL ? cJSON_GetArraySize(links) : DEFAULT_GPUS_PER_NODE);
    *out = (ss_node_type){
        .keys = keys,
        .gpu = read_gpu(keys),
        .gpus_per_node = ss_int(keys, SS_KEY_GPUS_PER_NODE),
        .host_memory_bytes = ss_real(keys, SS_KEY_HOST_MEMORY),
        .host_bytes_per_s = ss_real(keys, SS_KEY_HOST_BANDWIDTH),
        .intra_bytes_per_s = ss_real(keys, SS_KEY_INTRA_BANDWIDTH),
        .intra_latency_s = ss_real(keys, SS_KEY_INTRA_LATENCY),
        .nics_per_node = ss_int(keys, SS_KEY_NICS_PER_NODE),
        .nic_bytes_per_s = ss_real(keys, SS_KEY_NIC_BANDWIDTH),
        .nic_latency_s = ss_real(keys, SS_KEY_NIC_LATENCY),
    };
    return read_intra(out, keys, err);
}

ss_scenario *ss_node_keys_new(const ss_scenario *scenario)
{
    ss_scenario *keys = SS_NEW(scenario->pool, ss_scenario, 1);
    ss_scenario_fork(keys, scenario->pool, scenario);
    keys->notes = scenario->notes;
    keys->platform_source = NULL;
    keys->edits.count = 0;
    for (ss_key key = 0; key < SS_KEY_COUNT; key++)
        if (key == SS_KEY_PLATFORM || key == SS_KEY_NODES ||
            (ss_key_is_in(key, "platform") && !ss_given(keys, key)))
            keys->slots[key] = (ss_slot){0};
    return keys;
}

bool ss_is_same_node(const ss_node_type *a, const ss_node_type *b)
{
    for (ss_key key = 0; key < SS_KEY_COUNT; key++) {
        const cJSON *one = ss_value(a->keys, key), *other = ss_value(b->keys, key);
        if (one != other && ss_is_node_key(key) && !cJSON_Compare(one, other, true))
            return false;
    }
    return true;
}

bool ss_is_same_gpu(const ss_gpu *a, const ss_gpu *b)
{
    return ss_equal(a->name, b->name) && a->flops_per_s == b->flops_per_s &&
           a->memory_bytes == b->memory_bytes && a->memory_bytes_per_s == b->memory_bytes_per_s;
}

int ss_blame_node(const ss_node_type *type, int status, ss_error *err)
{
    if (status != SS_OK && type->label != NULL)
        ss_error_prefix(err, "%s", type->label);
    return status;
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

int64_t ss_first_gpu_of(const ss_node_type *type, int64_t bundle)
{
    return ss_ceil_div(bundle * type->gpus_per_node, ss_bundles(type));
}
