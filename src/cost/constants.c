#include "cost/constants.h"

#include "io/shipped.h"
#include "io/text.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *set, *name, *described, *fitted;
} constants[] = {
#define FOLDER "src/data/constants/"
#define CONSTANT(set, name) {#set, #name, FOLDER #set ".json", FOLDER #set ".fitted.json"},
#include "cost/constants.def"
#undef CONSTANT
};

enum { CONSTANT_COUNT = SS_COUNT(constants) };

ss_constant_table *ss_constants_table(void)
{
    static ss_constant_table table;
    static ss_pool *pool;
    if (pool != NULL)
        return &table;
    pool = ss_pool_new();

    for (int index = 0; index < CONSTANT_COUNT; index++) {
        const char *name = constants[index].name;
        const cJSON *entry = ss_json_get(
            ss_json_get(ss_shipped_json(constants[index].described), "constants"), name);
        const cJSON *fitted = ss_json_get(ss_shipped_json(constants[index].fitted), name);
        bool keeps_default = ss_json_flag(entry, "keeps_default", false);
        SS_JSON_EACH (prior, ss_json_get(entry, "prior"))
            SS_PUSH(pool, table,
                    (ss_constant_value){constants[index].set, name, prior->string,
                                        keeps_default && ss_equal(prior->string, "default")
                                            ? ""
                                            : ss_json_text(entry, "fit", ""),
                                        ss_json_text(entry, "knob", ""), prior->valuedouble,
                                        ss_json_real(entry, "sigma", 0),
                                        ss_json_real(fitted, prior->string, prior->valuedouble),
                                        ss_json_real(entry, "ideal", 0), index});
    }
    return &table;
}

static void resolve(ss_constants *out, const ss_gpu *gpu, const char *fabric,
                    const cJSON *calibration)
{
    /* Later scopes are more specific, and win. */
    const char *scopes[] = {"default", fabric, gpu->generation, gpu->name};
    double values[CONSTANT_COUNT] = {0};
    int best_scope[CONSTANT_COUNT] = {0};
    const ss_constant_table *table = ss_constants_table();
    for (const ss_constant_value *item = table->items; item < table->items + table->count; item++)
        for (int scope = best_scope[item->index]; scope < SS_COUNT(scopes); scope++)
            if (item->scope[0] == scopes[scope][0] && ss_equal(item->scope, scopes[scope])) {
                best_scope[item->index] = scope;
                values[item->index] = item->value * ss_json_real(calibration, item->knob, 1);
            }
    _Static_assert(sizeof values == sizeof *out, "the struct is nothing but its doubles");
    memcpy(out, values, sizeof values);
    /* Version 1 was fitted without a limit on sockets, so its network_rate holds that already. */
    if (ss_json_int(calibration, "version", 0) == 1 && ss_equal(fabric, "ethernet"))
        out->socket_bytes_per_s = INFINITY;
}

ss_constants ss_default_constants(void)
{
    ss_constants k;
    resolve(&k, &(ss_gpu){.name = "", .generation = ""}, "", NULL);
    return k;
}

void ss_constants_resolve(ss_constants *out, const ss_machine *machine, const cJSON *calibration)
{
    SS_EACH_NODE_TYPE (type, machine) {
        resolve(&out[type->gpu_type], &type->gpu, machine->network.fabric, calibration);
        if (machine->network.has_wait)
            out[type->gpu_type].network_wait_s = machine->network.wait_s;
    }
}

void ss_constants_for(ss_constants *out, const ss_scenario *scenario, const ss_machine *machine)
{
    ss_constants_resolve(out, machine, ss_value(scenario, SS_KEY_CALIBRATION));
}
