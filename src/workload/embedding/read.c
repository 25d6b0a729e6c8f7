#include "workload/embedding/read.h"

#include "io/text.h"
#include "scenario/idle_keys.h"
#include "scenario/keys/tables_fields.h"

#include <inttypes.h>
#include <string.h>

#define DEFAULT_CACHE_RATIO 0.2
#define BETWEEN_NAMES " ,;|[]()'\""

enum { MOST_FEATURES = 1024 };

typedef struct {
    const ss_scenario *scenario;
    bool takes_kernel, takes_min_width; /* some table does, from the model */
} reader;

static double number_or(const cJSON *value, double fallback)
{
    return value != NULL ? value->valuedouble : fallback;
}

/* The table's own word, else the model's, else -1. Words from `synonyms` on repeat the first. */
static int choice_of(const ss_scenario *scenario, const cJSON *own, ss_key key, int synonyms)
{
    int choice = own != NULL ? ss_find_word(ss_keys[key].type->words, own->valuestring)
                             : ss_choice(scenario, key);
    return choice % synonyms;
}

/* A number, a list of names, or such a list in one cell. */
static int64_t feature_count(const cJSON *features)
{
    if (!cJSON_IsString(features))
        return cJSON_IsNumber(features) ? features->valueint : cJSON_GetArraySize(features);
    int64_t count = 0;
    for (const char *at = features->valuestring; *(at += strspn(at, BETWEEN_NAMES)) != '\0';
         count++)
        at += strcspn(at, BETWEEN_NAMES);
    return count;
}

static int read_features(ss_table *table, const ss_table_fields *fields, ss_error *err)
{
    const cJSON *pooling = fields->of[SS_TABLE_POOLING];
    int64_t named = feature_count(fields->of[SS_TABLE_FEATURES]),
            factors = cJSON_GetArraySize(pooling);
    if (named > MOST_FEATURES)
        return ss_invalid(err, "more than the limit of %d features", MOST_FEATURES);
    if (named > 0 && factors > 1 && factors != named)
        return ss_invalid(err,
                          "%s has %" PRId64 " entries; expected a number, or %" PRId64
                          ", one for each feature",
                          pooling->string, factors, named);
    table->features = named > 0 ? named : factors > 0 ? factors : 1;
    table->pooling = factors > 0 ? 0 : number_or(pooling, 1);
    SS_JSON_EACH (factor, pooling)
        table->pooling += factor->valuedouble;
    table->pooling *= factors > 1 ? 1 : (double)table->features;
    return SS_OK;
}

static int read_dtype(ss_table *table, const ss_scenario *scenario, const cJSON *dtype,
                      ss_error *err)
{
    int real = dtype != NULL ? ss_find_word(ss_keys[SS_KEY_DTYPE].type->words, dtype->valuestring)
                             : ss_choice(scenario, SS_KEY_DTYPE);
    table->element_bytes =
        real >= 0 ? ss_dtype_bytes((ss_dtype)real) : ss_bytes_per_element(scenario, SS_KEY_DTYPE);
    if (dtype == NULL || real >= 0)
        return SS_OK;
    table->quantized_bits = *strpbrk(dtype->valuestring, "248") - '0'; /* int8, int4 or int2 */
    if (!ss_flag(scenario, SS_KEY_FORWARD_ONLY))
        return ss_invalid(err,
                          "a table in %s cannot be trained; set forward_only, or take fp16 or fp32",
                          dtype->valuestring);
    return SS_OK;
}

static void note_idle_fields(const ss_scenario *scenario, const cJSON *json)
{
    SS_JSON_EACH (member, json)
        if (ss_table_field_named(member->string) == SS_TABLE_FIELD_COUNT && !cJSON_IsNull(member) &&
            !cJSON_IsFalse(member))
            ss_note(scenario,
                    ss_format(scenario->pool, "a table's %s is left out", member->string));
}

static int read_table(ss_table *out, reader *r, const cJSON *json, int64_t index, ss_error *err)
{
    const ss_scenario *s = r->scenario;
    ss_table_fields fields;
    SS_TRY(ss_table_fields_read(&fields, json, err));
    const cJSON *const *of = fields.of;
    int sharding = choice_of(s, of[SS_TABLE_SHARDING], SS_KEY_SHARDING, SS_AUTO_SHARDING + 1);
    int kernel = choice_of(s, of[SS_TABLE_KERNEL], SS_KEY_KERNEL, SS_DENSE_KERNEL + 1);
    *out = (ss_table){
        .name = ss_json_text(json, "name", ss_format(s->pool, "table_%" PRId64, index)),
        .rows = (int64_t)number_or(of[SS_TABLE_ROWS], 0),
        .dim = (int64_t)number_or(of[SS_TABLE_DIM], 0),
        .min_width = (int64_t)number_or(of[SS_TABLE_MIN_WIDTH], ss_real(s, SS_KEY_MIN_WIDTH)),
        .cache_ratio = number_or(of[SS_TABLE_CACHE_RATIO], DEFAULT_CACHE_RATIO),
        .sharding = sharding >= 0                      ? (ss_sharding)sharding
                    : ss_int(s, SS_KEY_SHARD_DIM) == 0 ? SS_ROW_WISE
                                                       : SS_COLUMN_WISE,
        .kernel = kernel >= 0 ? (ss_table_kernel)kernel : SS_FUSED,
        .kernel_is_free = sharding == SS_AUTO_SHARDING && kernel < 0,
    };
    r->takes_kernel |= of[SS_TABLE_KERNEL] == NULL;
    r->takes_min_width |= of[SS_TABLE_MIN_WIDTH] == NULL &&
                          (ss_cuts_columns(out->sharding) || out->sharding == SS_AUTO_SHARDING);
    note_idle_fields(s, json);
    SS_TRY(read_features(out, &fields, err));
    return read_dtype(out, s, of[SS_TABLE_DTYPE], err);
}

bool ss_tables_lack_sharding(const ss_scenario *scenario)
{
    ss_table_fields fields;
    ss_error unused;
    SS_JSON_EACH (json, ss_value(scenario, SS_KEY_TABLES))
        if (ss_table_fields_read(&fields, json, &unused) == SS_OK &&
            fields.of[SS_TABLE_SHARDING] == NULL)
            return true;
    return false;
}

static void review_keys(const reader *r)
{
    const ss_scenario *s = r->scenario;
    SS_KEYS_NEED(s, ss_tables_lack_sharding(s), "tables that name no sharding", SS_KEY_SHARDING,
                 SS_KEY_SHARD_DIM);
    SS_KEYS_NEED(s, ss_value(s, SS_KEY_SHARDING) == NULL, "no model.sharding", SS_KEY_SHARD_DIM);
    SS_KEYS_NEED(s, r->takes_kernel, "tables that name no kernel", SS_KEY_KERNEL);
    SS_KEYS_NEED(s, r->takes_min_width, "tables that are cut by columns and name no min_width",
                 SS_KEY_MIN_WIDTH);
}

int ss_tables_read(ss_tables *out, const ss_scenario *scenario, ss_error *err)
{
    int64_t shard_dim = ss_int(scenario, SS_KEY_SHARD_DIM);
    if (shard_dim != 0 && shard_dim != 1)
        return ss_invalid(err,
                          "shard_dim: %" PRId64 " is not valid for tables; expected 0 (rows) or 1 "
                          "(columns)",
                          shard_dim);
    reader r = {.scenario = scenario};
    *out = (ss_tables){0};
    SS_JSON_EACH (json, ss_value(scenario, SS_KEY_TABLES)) {
        ss_table table;
        SS_TRY_IN(read_table(&table, &r, json, out->count, err), err, "model.tables.%" PRId64,
                  out->count);
        SS_PUSH(scenario->pool, *out, table);
    }
    review_keys(&r);
    return SS_OK;
}
