#include "scenario/import/hugging_face/config.h"

const cJSON *ss_hf_default(const ss_hf *im, const char *field)
{
    static const cJSON no_default = {.type = cJSON_NULL};
    SS_JSON_EACH (needed, ss_json_get(im->family, "needs"))
        if (ss_equal(needed->valuestring, field))
            return &no_default;
    return cJSON_GetObjectItemCaseSensitive(ss_json_get(im->family, "fields"), field);
}

const cJSON *ss_hf_value(const ss_hf *im, const char *field)
{
    const cJSON *fallback = ss_hf_default(im, field), *value = im->config;
    while (value != NULL && *field != '\0')
        value = ss_json_step(value, &field);
    value = value != NULL ? value : fallback;
    return fallback == NULL || cJSON_IsNull(value) ? NULL : value;
}

int ss_hf_number(int64_t *out, const ss_hf *im, const char *field, const ss_type *type,
                 ss_error *err)
{
    const cJSON *value = ss_hf_value(im, field);
    if (value == NULL)
        return SS_OK;
    SS_TRY(ss_type_check(&value, im->pool, type, value, field, err));
    *out = cJSON_IsBool(value) ? cJSON_IsTrue(value) : (int64_t)value->valuedouble;
    return SS_OK;
}

static const char *name_in_model(ss_key key)
{
    return ss_keys[key].path + sizeof "model";
}

void ss_hf_set(const ss_hf *im, ss_key key, cJSON *value)
{
    cJSON_DeleteItemFromObjectCaseSensitive(im->model, name_in_model(key));
    if (value != NULL)
        cJSON_AddItemToObject(im->model, name_in_model(key), value);
}

int64_t ss_hf_get(const ss_hf *im, ss_key key)
{
    return ss_json_int(im->model, name_in_model(key), 0);
}
