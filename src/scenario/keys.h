/* The table of scenario keys, and the choices that they offer. */
#ifndef SS_SCENARIO_KEYS_H
#define SS_SCENARIO_KEYS_H

#include "scenario/type.h"
#include "scenario/variants.h"

/* `sweep` is not in the table, since its values are those of the other keys. */
#define SS_SWEEP_HELP \
    "{KEY: [values]}: the product of the lists, last key fastest; or a list of such grids"

/* Each enum follows the order of its key's words. */
typedef enum {
    SS_FP64,
    SS_FP32,
    SS_FP16,
    SS_BF16,
    SS_FP8,
    SS_TF32 /* fp32 on tensor cores; no key has this word */
} ss_dtype;
typedef enum {
    SS_ALL_REDUCE,
    SS_ALL_GATHER,
    SS_REDUCE_SCATTER,
    SS_ALL_TO_ALL,
    SS_BROADCAST,
    SS_REDUCE,
    SS_SENDRECV,
    SS_COLLECTIVE_COUNT
} ss_collective;

extern const char *const ss_workload_names[];
extern const char *const ss_collective_names[];

typedef enum {
#define KEY(id, ...) SS_KEY_##id,
#include "scenario/keys.def"
#undef KEY
    SS_KEY_COUNT
} ss_key;

/* The bits of ss_key_info.serves. */
#define SS_SERVES_WORKLOAD(workload) (1U << (workload))
#define SS_SERVES_DP(dp) (1U << (SS_WORKLOAD_COUNT + (dp)))
#define SS_SERVES_OPTIMIZER(optimizer) (1U << (SS_WORKLOAD_COUNT + SS_DP_COUNT + (optimizer)))

typedef struct {
    const char *path;
    const ss_type *type;
    const char *default_json;
    unsigned serves;
    const char *help;
} ss_key_info;

extern const ss_key_info ss_keys[SS_KEY_COUNT];

/* The key with this path, or -1. */
int ss_key_find(const char *path);

/* The key that a longer path such as slow.0.factor reaches into, or -1. */
int ss_key_reached_by(const char *path);

/* Whether `path` goes on from `outer`, as train.dp does from train. */
bool ss_path_is_under(const char *path, const char *outer);

/* Whether the path names a group of keys, such as train. */
bool ss_is_section(const char *path);
bool ss_key_is_in(ss_key key, const char *section);

/* Whether the key describes hardware, as an XML platform does in its own way. */
bool ss_key_is_hardware(ss_key key);

/* Whether one of the data parallelisms and one of the optimizers among `choices` use the key. */
bool ss_key_is_used(ss_key key, unsigned choices);

/* Whether the workload is a kind of model, and not a section of keys by itself. */
bool ss_is_model(ss_workload workload);

/* Fails with a message for a path that is no key, and suggests the likely one. */
int ss_refuse_unknown_key(const char *path, ss_error *err);

int64_t ss_dtype_bytes(ss_dtype dtype);

#endif
