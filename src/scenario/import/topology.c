#include "scenario/import/formats.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static bool is_gpu_name(const char *word, int64_t index)
{
    char name[32];
    snprintf(name, sizeof name, "GPU%" PRId64, index);
    return ss_equal(word, name);
}

static bool is_connection(const char *word)
{
    static const char *const kinds[] = {"X", "PIX", "PXB", "PHB", "NODE", "SYS", "SOC", NULL};
    return ss_find_word(kinds, word) >= 0 || ss_starts_with(word, "NV");
}

/* The number of GPU columns if these words are the header, else 0. */
static int64_t header_gpus(const ss_texts *words)
{
    int64_t gpus = 0;
    while (gpus < words->count && is_gpu_name(words->items[gpus], gpus))
        gpus++;
    return gpus < words->count && is_connection(words->items[gpus]) ? 0 : gpus;
}

static int add_row(cJSON *links, int64_t *nics, const ss_texts *words, int64_t gpus, ss_error *err)
{
    int64_t connections = 0;
    while (connections + 1 < words->count && is_connection(words->items[connections + 1]))
        connections++;
    if (connections < gpus)
        return ss_invalid(err,
                          "%s has %" PRId64 " connections for %" PRId64 " GPUs; expected X, NV#, "
                          "PIX, PXB, PHB, NODE or SYS for each",
                          words->items[0], connections, gpus);
    *nics = connections - gpus;
    cJSON_AddItemToArray(links, cJSON_CreateStringArray(words->items + 1, (int)gpus));
    return SS_OK;
}

bool ss_is_topology_header(const ss_texts *words)
{
    return header_gpus(words) > 0;
}

int ss_import_topology(ss_source *source, ss_pool *pool, ss_error *err)
{
    const char *text = source->text;
    int64_t *nic_columns = &source->nic_columns;
    cJSON *platform = ss_json_own(pool, cJSON_CreateObject());
    cJSON *links = cJSON_AddArrayToObject(platform, "links");
    char *rest = ss_copy_text(pool, text, strlen(text));
    int64_t gpus = 0, rows = 0, number = 1;
    for (char *line; (gpus == 0 || rows < gpus) && (line = ss_next_line(&rest)); number++) {
        ss_texts words = ss_split_words(pool, line);
        if (gpus == 0) {
            gpus = header_gpus(&words);
        } else if (words.count > 0 && is_gpu_name(words.items[0], rows)) {
            SS_TRY_IN(add_row(links, nic_columns, &words, gpus, err), err, "line %" PRId64, number);
            rows++;
        }
    }
    if (gpus == 0)
        return ss_invalid(err, "expected a machine description in JSON, SimGrid XML, or the output "
                               "of `nvidia-smi topo -m` with its header (GPU0 GPU1 ...)");
    if (rows < gpus)
        return ss_invalid(
            err, "the header names %" PRId64 " GPUs, but the row of GPU%" PRId64 " is missing",
            gpus, rows);
    ss_json_add_int(platform, "gpus_per_node", gpus);
    cJSON_AddStringToObject(platform, "intra", "links");
    if (*nic_columns > 0)
        ss_json_add_int(platform, "nics_per_node", *nic_columns);
    source->json = platform;
    return SS_OK;
}
