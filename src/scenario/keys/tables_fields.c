#include "scenario/keys/tables_fields.h"

#include "io/text.h"

/* Ours comes first. */
static const char *const names[SS_TABLE_FIELD_COUNT][4] = {
    [SS_TABLE_NAME] = {"name"},
    [SS_TABLE_ROWS] = {"rows", "num_embeddings", "hash_size"},
    [SS_TABLE_DIM] = {"dim", "embedding_dim", "emb_dim"},
    [SS_TABLE_POOLING] = {"pooling", "pooling_factor", "pooling_factors"},
    [SS_TABLE_SHARDING] = {"sharding", "sharding_type"},
    [SS_TABLE_KERNEL] = {"kernel", "compute_kernel"},
    [SS_TABLE_MIN_WIDTH] = {"min_width", "min_partition"},
    [SS_TABLE_CACHE_RATIO] = {"cache_ratio", "caching_ratio", "cache_load_factor"},
    [SS_TABLE_DTYPE] = {"dtype", "data_type"},
    [SS_TABLE_FEATURES] = {"features", "feature_names"},
};

ss_table_field ss_table_field_named(const char *name)
{
    ss_table_field field = 0;
    while (field < SS_TABLE_FIELD_COUNT && ss_find_word(names[field], name) < 0)
        field++;
    return field;
}

int ss_table_fields_read(ss_table_fields *out, const cJSON *table, ss_error *err)
{
    *out = (ss_table_fields){0};
    SS_JSON_EACH (member, table) {
        ss_table_field field = ss_table_field_named(member->string);
        /* TorchRec's `pooling` is SUM or MEAN, which cost the same. */
        bool is_mode = field == SS_TABLE_POOLING && cJSON_IsString(member);
        if (field == SS_TABLE_FIELD_COUNT || cJSON_IsNull(member) || is_mode)
            continue;
        if (out->of[field] != NULL)
            return ss_invalid(err, "\"%s\" and \"%s\" mean the same; keep one of them",
                              out->of[field]->string, member->string);
        out->of[field] = member;
    }
    for (ss_table_field field = SS_TABLE_ROWS; field <= SS_TABLE_DIM; field++)
        if (out->of[field] == NULL)
            return ss_invalid(err, "\"%s\" is missing, which TorchRec calls %s", names[field][0],
                              names[field][1]);
    return SS_OK;
}
