#include "vectors.h"

#include "io/file.h"
#include "io/text.h"

#include <math.h>

vector_case open_vectors(const char *name)
{
    char *text;
    cJSON *json;
    REQUIRE_OK(ss_read_text(&text, pool, TEXT(VECTORS_FOLDER "%s.json", name), &error));
    REQUIRE_OK(ss_json_parse(&json, pool, text, &error));
    vector_case vector = {.next = cJSON_GetArrayItem(ss_json_get(json, "cases"), 0)};
    CHECK(vector.next != NULL);
    return vector;
}

bool next_case(vector_case *vector)
{
    const cJSON *item = vector->next;
    if (item == NULL)
        return false;
    *vector = (vector_case){item->next, ss_json_get(item, "input"), ss_json_get(item, "expected")};
    in_case("%s", json_in(item, "input"));
    return true;
}

bool expects_refusal(const vector_case *vector)
{
    return cJSON_IsObject(vector->expected) && ss_json_get(vector->expected, "error") != NULL;
}

int64_t int_in(const cJSON *object, const char *name)
{
    return ss_json_int(object, name, -1);
}

double real_in(const cJSON *object, const char *name)
{
    return ss_json_real(object, name, NAN);
}

const char *text_in(const cJSON *object, const char *name)
{
    return ss_json_text(object, name, "");
}

const char *json_in(const cJSON *object, const char *name)
{
    const cJSON *member = ss_json_get(object, name);
    return member != NULL ? ss_json_print(pool, member) : "null";
}

ss_shape shape_in(const cJSON *object, const char *name)
{
    return ss_shape_from_json(ss_json_get(object, name));
}

double item_in(const cJSON *object, const char *name, int64_t index)
{
    return cJSON_GetNumberValue(cJSON_GetArrayItem(ss_json_get(object, name), (int)index));
}

const char *shape_text(const ss_shape *shape)
{
    return ss_json_print(pool, ss_json_own(pool, ss_shape_to_json(shape)));
}

const char *shapes_text(const ss_shapes *shapes)
{
    cJSON *list = ss_json_own(pool, cJSON_CreateArray());
    for (int64_t i = 0; i < shapes->count; i++)
        cJSON_AddItemToArray(list, ss_shape_to_json(&shapes->items[i]));
    return ss_json_print(pool, list);
}

int choice_of(ss_key key, const char *word)
{
    int choice = ss_find_word(ss_keys[key].type->words, word);
    CHECK(choice >= 0);
    return choice;
}

const char *dtype_in(const cJSON *object, const char *name, const char *fallback)
{
    const char *dtype = ss_json_text(object, name, NULL);
    return dtype == NULL ? fallback : dtype[0] == 'f' ? TEXT("fp%s", dtype + 1) : dtype;
}
