/* The shape and type that PyTorch prints around a layout, as in Spec(f32[8, 8](S(0)R)). */
#include "scenario/study/study.h"

#include "scenario/spellings.h"

#include <string.h>

/* The text between `before` and the first of `ends`, or NULL. */
static const char *part_of(ss_pool *pool, const char *text, const char *before, const char *ends)
{
    const char *start = strstr(text, before);
    if (start == NULL)
        return NULL;
    start += strlen(before);
    return ss_copy_text(pool, start, strcspn(start, ends));
}

static const char *without_spaces(ss_pool *pool, const char *text)
{
    ss_buffer plain = ss_buffer_new(pool);
    for (; *text != '\0'; text++)
        ss_append_bytes(&plain, text, *text != ' ');
    return plain.bytes;
}

typedef struct {
    const char *type, *shape; /* such as "f32" and "8,8", or NULL */
} printed_tensor;

/* From Spec(f32[8,8](S(0)R)), the older Spec(S(0)Ron(8,8)), or a DTensorSpec's TensorMeta. */
static printed_tensor tensor_in(ss_pool *pool, const char *text)
{
    const char *meta = strstr(text, "TensorMeta(");
    if (meta != NULL)
        return (printed_tensor){part_of(pool, meta, "dtype=", ",)"),
                                part_of(pool, meta, "Size([", "]")};
    if (!ss_starts_with(text, "Spec("))
        return (printed_tensor){0};
    if (strstr(text, "on(") != NULL)
        return (printed_tensor){NULL, part_of(pool, text, "on(", ")")};
    const char *type = part_of(pool, text, "Spec(", "[(");
    bool has_shape = text[strlen("Spec(") + strlen(type)] == '[';
    return has_shape ? (printed_tensor){type, part_of(pool, text, "[", "]")} : (printed_tensor){0};
}

static bool is_shape_in_force(const ss_scenario *scenario, const char *shape)
{
    cJSON *printed;
    ss_error unused;
    return ss_json_parse(&printed, scenario->pool, ss_format(scenario->pool, "[%s]", shape),
                         &unused) == SS_OK &&
           cJSON_Compare(printed, ss_value(scenario, SS_KEY_SHAPE), true);
}

static void review_layouts(ss_study *study, const ss_scenario *scenario, ss_key key,
                           const cJSON *value)
{
    SS_JSON_EACH (item, value)
        review_layouts(study, scenario, key, item);
    if (!cJSON_IsString(value))
        return;
    ss_pool *pool = scenario->pool;
    printed_tensor tensor = tensor_in(pool, without_spaces(pool, value->valuestring));
    if (tensor.shape != NULL && !is_shape_in_force(scenario, tensor.shape))
        ss_study_warn(study, "%s: its shape [%.60s] is ignored; reshard.shape gives that",
                      ss_keys[key].path, tensor.shape);
    if (tensor.type == NULL)
        return;
    const char *type = ss_word_meant(ss_keys[SS_KEY_RESHARD_DTYPE].type->words, tensor.type);
    if (type == NULL || !ss_is(scenario, SS_KEY_RESHARD_DTYPE, type))
        ss_study_warn(study, "%s: its type %.40s is ignored; reshard.dtype is %s",
                      ss_keys[key].path, tensor.type, ss_text(scenario, SS_KEY_RESHARD_DTYPE));
}

void ss_warn_of_printed_tensors(ss_study *study, const ss_scenario *scenario)
{
    static const ss_key keys[] = {SS_KEY_FROM, SS_KEY_TO, SS_KEY_VIA};
    for (int i = 0; i < SS_COUNT(keys); i++)
        review_layouts(study, scenario, keys[i], ss_value(scenario, keys[i]));
}
