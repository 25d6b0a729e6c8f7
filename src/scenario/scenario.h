/*
 * One point: a value for every key. Values come in layers, and the highest layer that sets a key
 * wins. From the top: --set, the point of a sweep, the scenario file, the "bases" (the platform and
 * model files that it names, and theirs in turn), and the defaults.
 *
 * With "platform": "dgx-h100" in the file and --set platform.nic_bandwidth=200Gbps, the NICs' rate
 * comes from the option, their number from the base, and train.dp from the defaults. Setting a
 * platform or a model as a whole discards what lower layers said about it.
 */
#ifndef SS_SCENARIO_SCENARIO_H
#define SS_SCENARIO_SCENARIO_H

#include "scenario/catalog.h"
#include "scenario/keys.h"

#define SS_MAX_BASES 16

/* A base lies one layer below whatever names it. */
enum {
    SS_LAYER_DEFAULT = -1000,
    SS_LAYER_BASE = -1,
    SS_LAYER_FILE = 1,
    SS_LAYER_POINT,
    SS_LAYER_OPTION
};

typedef struct {
    int layer;
    const char *folder; /* that a path in the value is relative to */
} ss_origin;

typedef struct {
    const cJSON *value; /* checked and in plain form; NULL if there is none */
    ss_origin origin;   /* layer 0 until something sets or unsets the key */
} ss_slot;

/* A change inside a list or object, which must wait until the bases are loaded. */
typedef struct {
    ss_key key;
    const char *path;
    const cJSON *value;
    int layer;
} ss_edit;

/* A key that gave way to another in a higher layer, as gpu_memory does when gpu is set. */
typedef struct {
    ss_key key, winner;
    int layer;
} ss_displaced;

typedef struct {
    ss_pool *pool;
    ss_catalog *catalog;
    ss_slot slots[SS_KEY_COUNT];
    SS_VECTOR(ss_edit) edits;
    SS_VECTOR(ss_displaced) displaced;
    ss_texts *notes;                  /* warnings for the result's message */
    const char **needs;               /* by key: what it lacks in order to act, or NULL */
    ss_workload workload;             /* once resolved */
    const ss_source *platform_source; /* the last of the platform's bases, or NULL */
} ss_scenario;

void ss_scenario_init(ss_scenario *scenario, ss_pool *pool, ss_catalog *catalog);

/* A copy to go on from, which allocates in `pool`. */
void ss_scenario_fork(ss_scenario *out, ss_pool *pool, const ss_scenario *scenario);

/* Sets a key, a whole section, or something inside a key. JSON's null unsets. */
int ss_scenario_set(ss_scenario *scenario, const char *path, const cJSON *value, ss_origin origin,
                    ss_error *err);

/* Loads the bases, fills in defaults and refuses keys of another workload. */
int ss_scenario_resolve(ss_scenario *scenario, ss_error *err);

/* The same for the `platform` keys alone. */
int ss_scenario_resolve_platform(ss_scenario *scenario, ss_error *err);

/* Gives a resolved scenario the defaults of a GPU that only XML or platform.nodes names. */
int ss_scenario_adopt_gpu(ss_scenario *scenario, const char *gpu, ss_error *err);

/* The value in force at any path that ss_scenario_set takes, or NULL. */
const cJSON *ss_scenario_value_at(const ss_scenario *scenario, const char *path);

/* The keys in force as nested objects: all that the workload uses, or those of one section. */
cJSON *ss_scenario_to_json(const ss_scenario *scenario, const char *section);

/* Whether it describes one node, so that an entry of platform.nodes may override it. */
bool ss_is_node_key(ss_key key);

/* The bits of ss_key_info.serves that this scenario's train.dp and optimizer stand for. */
unsigned ss_scenario_choices(const ss_scenario *scenario);

/* The value of a key. Without one: NULL, 0, false, or -1 for a choice. */
const cJSON *ss_value(const ss_scenario *scenario, ss_key key);
double ss_real(const ss_scenario *scenario, ss_key key);
int64_t ss_int(const ss_scenario *scenario, ss_key key);
bool ss_flag(const ss_scenario *scenario, ss_key key);
const char *ss_text(const ss_scenario *scenario, ss_key key);
int ss_choice(const ss_scenario *scenario, ss_key key);
bool ss_is(const ss_scenario *scenario, ss_key key, const char *word);
int64_t ss_bytes_per_element(const ss_scenario *scenario, ss_key dtype_key);

/* Whether the value comes from the user or a base, not from a default. */
bool ss_given(const ss_scenario *scenario, ss_key key);

/* Records what a key without a value turned out to be. */
void ss_derive(ss_scenario *scenario, ss_key key, double value);

/* Adds a warning to the result, once. */
void ss_note(const ss_scenario *scenario, const char *text);

int ss_require(const ss_scenario *scenario, ss_key key, ss_error *err);

/* Whether train.framework has no switch for a key's word, given by its place among them. */
bool ss_framework_lacks(const ss_scenario *scenario, ss_key key, int word);

#endif
