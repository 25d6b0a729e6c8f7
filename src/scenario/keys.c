#include "scenario/keys.h"

#include "io/text.h"
#include "scenario/key_types.h"
#include "scenario/spellings.h"

#include <limits.h>
#include <string.h>

#define WORKLOAD_BIT(id, name) id = SS_SERVES_WORKLOAD(SS_##id),
#define DP_BIT(id, name) id = SS_SERVES_DP(SS_##id),
#define OPTIMIZER_BIT(id, name) id = SS_SERVES_OPTIMIZER(SS_##id),
#define OR_BIT(id, name) | id

/* What a row of keys.def may serve. */
enum { SS_WORKLOADS(WORKLOAD_BIT) };
enum { SS_DATA_PARALLELISMS(DP_BIT) };
enum { SS_OPTIMIZERS(OPTIMIZER_BIT) };
enum {
    MODELS = 0 SS_MODELS(OR_BIT),
    ALL = 0 SS_WORKLOADS(OR_BIT),
    ANY_DP = 0 SS_DATA_PARALLELISMS(OR_BIT),
    BLOCKED = 0 SS_BLOCK_OPTIMIZERS(OR_BIT),
    ANY_OPTIMIZER = 0 SS_OPTIMIZERS(OR_BIT),
};

const char *const ss_workload_names[] = {SS_WORKLOADS(SS_VARIANT_WORD) NULL};

bool ss_is_model(ss_workload workload)
{
    return (SS_SERVES_WORKLOAD(workload) & MODELS) != 0;
}

const ss_key_info ss_keys[SS_KEY_COUNT] = {
#define KEY(id, path, type, default_json, serves, help) {path, &(type), default_json, serves, help},
#include "scenario/keys.def"
#undef KEY
};

int ss_key_find(const char *path)
{
    if (ss_equal(path, "num_shards"))
        return SS_KEY_N_SHARDS;
    for (int key = 0; key < SS_KEY_COUNT; key++)
        if (ss_keys[key].path[0] == path[0] && ss_equal(ss_keys[key].path, path))
            return key;
    return -1;
}

bool ss_path_is_under(const char *path, const char *outer)
{
    return ss_starts_with(path, outer) && path[strlen(outer)] == '.';
}

int ss_key_reached_by(const char *path)
{
    for (int key = 0; key < SS_KEY_COUNT; key++) {
        const ss_type *type = ss_keys[key].type;
        if ((type->items != NULL || type->fields != NULL) &&
            ss_path_is_under(path, ss_keys[key].path))
            return key;
    }
    return -1;
}

bool ss_key_is_in(ss_key key, const char *section)
{
    return ss_keys[key].path[0] == section[0] && ss_path_is_under(ss_keys[key].path, section);
}

bool ss_key_is_hardware(ss_key key)
{
    return ss_key_is_in(key, "platform") && key != SS_KEY_MTBF && key != SS_KEY_GPU_HOUR_PRICE &&
           key != SS_KEY_STORAGE_BANDWIDTH;
}

bool ss_is_section(const char *path)
{
    for (ss_key key = 0; key < SS_KEY_COUNT; key++)
        if (ss_key_is_in(key, path))
            return true;
    return false;
}

bool ss_key_is_used(ss_key key, unsigned choices)
{
    unsigned dps = ss_keys[key].serves & ANY_DP, optimizers = ss_keys[key].serves & ANY_OPTIMIZER;
    return (dps == 0 || (dps & choices) != 0) && (optimizers == 0 || (optimizers & choices) != 0);
}

static const char *last_part(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot == NULL ? path : dot + 1;
}

static bool have_one_section(const char *a, const char *b)
{
    size_t length = (size_t)(last_part(a) - a);
    return length == (size_t)(last_part(b) - b) && strncmp(a, b, length) == 0;
}

/* The right name in the wrong section, or else a typo in one part of the path. */
static const char *likely_key(const char *path)
{
    static const char *const others[] = {"platform", "model",      "train",   "optimizer",
                                         "comm",     "collective", "reshard", "run",
                                         "sweep",    "num_shards"};
    const char *likely = NULL;
    int least = INT_MAX;
    for (int i = 0; i < SS_KEY_COUNT + SS_COUNT(others); i++) {
        const char *known = i < SS_KEY_COUNT ? ss_keys[i].path : others[i - SS_KEY_COUNT];
        int distance = INT_MAX, whole_distance = INT_MAX;
        if (!ss_is_nearer(&distance, last_part(path), last_part(known)))
            continue;
        int score = 3 * distance + (have_one_section(path, known)                ? 0
                                    : ss_is_nearer(&whole_distance, path, known) ? 1
                                                                                 : 2);
        likely = score < least ? known : likely;
        least = score < least ? score : least;
    }
    return likely;
}

int ss_refuse_unknown_key(const char *path, ss_error *err)
{
    const char *advice = ss_advice_on_key(path), *likely = likely_key(path);
    if (advice != NULL)
        return ss_invalid(err, "unknown key \"%.120s\": %s", path, advice);
    if (likely != NULL)
        return ss_invalid(err, "unknown key \"%.120s\"; did you mean \"%s\"?", path, likely);
    return ss_invalid(err, "unknown key \"%.120s\"; `simshard list keys` shows them all", path);
}

int64_t ss_dtype_bytes(ss_dtype dtype)
{
    static const int64_t bytes[] = {
        [SS_FP64] = 8, [SS_FP32] = 4, [SS_FP16] = 2, [SS_BF16] = 2, [SS_FP8] = 1, [SS_TF32] = 4};
    return bytes[dtype];
}
