#include "scenario/keys.h"

#include "base/text.h"
#include "scenario/key_types.h"
#include "scenario/spellings.h"

#include <limits.h>
#include <string.h>

enum {
    TRANSFORMER = SS_SERVES_WORKLOAD(SS_TRANSFORMER),
    TENSORS = SS_SERVES_WORKLOAD(SS_TENSORS),
    CONV = SS_SERVES_WORKLOAD(SS_CONV),
    UNET = SS_SERVES_WORKLOAD(SS_UNET),
    EMBEDDING = SS_SERVES_WORKLOAD(SS_EMBEDDING),
    COLLECTIVE = SS_SERVES_WORKLOAD(SS_COLLECTIVE),
    RESHARD = SS_SERVES_WORKLOAD(SS_RESHARD),
    MODELS = TRANSFORMER | TENSORS | CONV | UNET | EMBEDDING,
    ALL = MODELS | COLLECTIVE | RESHARD,
    FSDP1 = SS_SERVES_DP(SS_FSDP1),
    FSDP2 = SS_SERVES_DP(SS_FSDP2),
    DDP = SS_SERVES_DP(SS_DDP),
    ZERO1 = SS_SERVES_DP(SS_ZERO1),
    ANY_DP = FSDP1 | FSDP2 | DDP | ZERO1,
    SGD = SS_SERVES_OPTIMIZER(SS_SGD),
    SHAMPOO = SS_SERVES_OPTIMIZER(SS_SHAMPOO),
    SOAP = SS_SERVES_OPTIMIZER(SS_SOAP),
    BLOCKED = SHAMPOO | SOAP | SS_SERVES_OPTIMIZER(SS_MUON),
    ANY_OPTIMIZER = SS_SERVES_OPTIMIZER(SS_OPTIMIZER_COUNT) - SS_SERVES_OPTIMIZER(0),
};

const char *const ss_workload_names[] = {"transformer", "tensors",    "conv",    "unet3d",
                                         "embedding",   "collective", "reshard", NULL};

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

static bool lies_under(const char *path, const char *outer)
{
    return ss_starts_with(path, outer) && path[strlen(outer)] == '.';
}

int ss_key_reached_by(const char *path)
{
    for (int key = 0; key < SS_KEY_COUNT; key++) {
        const ss_type *type = ss_keys[key].type;
        if ((type->items != NULL || type->fields != NULL) && lies_under(path, ss_keys[key].path))
            return key;
    }
    return -1;
}

bool ss_key_is_in(ss_key key, const char *section)
{
    return ss_keys[key].path[0] == section[0] && lies_under(ss_keys[key].path, section);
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

/* The right name in the wrong section, or else a slip of the finger in one part of the path. */
static const char *likely_key(const char *path)
{
    static const char *const others[] = {"platform",   "model",   "train", "optimizer", "comm",
                                         "collective", "reshard", "sweep", "num_shards"};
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
    static const int64_t bytes[] = {8, 4, 2, 2, 1};
    return bytes[dtype];
}
