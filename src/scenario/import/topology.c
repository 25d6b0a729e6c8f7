#include "scenario/import/formats.h"

#include "io/text.h"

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
    /* The names of NICs follow, each with its number, and then "CPU Affinity". */
    for (int64_t i = gpus; gpus > 0 && i < words->count; i++) {
        const char *word = words->items[i];
        if (ss_starts_with(word, "CPU") || ss_equal(word, "NUMA"))
            break;
        if (is_connection(word) || strpbrk(word, "0123456789") == NULL)
            return 0;
    }
    return gpus;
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

typedef struct {
    cJSON *links;
    int64_t line, gpus, rows, nics;
} listing;

typedef SS_VECTOR(listing) listings;

static int read_line(listings *all, ss_pool *pool, const ss_texts *words, int64_t line,
                     ss_error *err)
{
    listing *last = all->count > 0 ? SS_LAST(*all) : NULL;
    if (last != NULL && last->rows < last->gpus && is_gpu_name(words->items[0], last->rows) &&
        !ss_is_topology_header(words)) {
        int status = add_row(last->links, &last->nics, words, last->gpus, err);
        last->rows++;
        return all->count == 1 ? status : SS_OK; /* later ones are only compared */
    }
    if (ss_is_topology_header(words))
        SS_PUSH(pool, *all,
                (listing){ss_json_own(pool, cJSON_CreateArray()), line, header_gpus(words), 0, 0});
    return SS_OK;
}

/* A platform has one kind of node, so further listings can only repeat the first. */
static void warn_of_others(ss_source *source, ss_pool *pool, const listings *all)
{
    const listing *first = &all->items[0], *odd = NULL;
    for (const listing *other = SS_LAST(*all); other > first; other--)
        if (other->nics != first->nics || !cJSON_Compare(other->links, first->links, true))
            odd = other;
    SS_PUSH(pool, source->warnings,
            ss_format(pool, "holds %" PRId64 " listings; the first is used for every node, %s",
                      all->count,
                      odd == NULL ? "and the others agree with it"
                                  : ss_format(pool, "though the one at line %" PRId64 " differs",
                                              odd->line)));
}

int ss_import_topology(ss_source *source, ss_pool *pool, ss_error *err)
{
    listings all = {0};
    char *rest = ss_copy_text(pool, source->text, strlen(source->text)), *line;
    for (int64_t number = 1; (line = ss_next_line(&rest)) != NULL; number++) {
        ss_texts words = ss_split_words(pool, line);
        if (words.count > 0)
            SS_TRY_IN(read_line(&all, pool, &words, number, err), err, "line %" PRId64, number);
    }
    if (all.count == 0)
        return ss_invalid(err, "the header of `nvidia-smi topo -m` (GPU0 GPU1 ...) is missing");
    const listing *first = &all.items[0];
    if (first->rows < first->gpus)
        return ss_invalid(
            err, "the header names %" PRId64 " GPUs, but the row of GPU%" PRId64 " is missing",
            first->gpus, first->rows);
    if (all.count > 1)
        warn_of_others(source, pool, &all);
    cJSON *platform = ss_json_own(pool, cJSON_CreateObject());
    cJSON_AddItemToObject(platform, "links", cJSON_Duplicate(first->links, true));
    ss_json_add_int(platform, "gpus_per_node", first->gpus);
    cJSON_AddStringToObject(platform, "intra", "links");
    if (first->nics > 0)
        ss_json_add_int(platform, "nics_per_node", first->nics);
    source->json = platform;
    source->nic_columns = first->nics;
    return SS_OK;
}
