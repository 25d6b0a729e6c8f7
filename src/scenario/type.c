#include "scenario/type.h"

#include "io/text.h"
#include "scenario/spellings.h"

#include <limits.h>
#include <math.h>
#include <string.h>

static const char *const unit_examples[] = {
    [SS_BYTES] = "a size such as \"1GiB\" or 1073741824",
    [SS_BYTES_PER_S] = "a rate such as \"400Gbps\" or \"450GBps\"",
    [SS_SECONDS] = "a time such as \"5us\"",
    [SS_MANY] = "a count from 1, such as 1000, \"300B\" or \"15T\"",
    [SS_FLOPS] = "FLOPs such as \"989TFLOPS\" or 9.89e14",
};

static void begin_form(ss_buffer *out, int64_t start)
{
    ss_append(out, out->length > start ? ", or " : "");
}

static void describe_number(ss_buffer *out, const ss_type *type)
{
    if (type->unit == SS_SECONDS && type->max > 1)
        ss_append(out, "a time such as \"90s\", \"10min\", \"50000h\" or \"2d\"");
    else if (type->unit != SS_PLAIN)
        ss_append(out, unit_examples[type->unit]);
    else if (type->skips_zero)
        ss_appendf(out, "-1 or a whole number from 1 to %s", ss_exact(type->max).text);
    else
        ss_appendf(out, "a %snumber from %s to %s", type->whole ? "whole " : "",
                   ss_exact(type->min).text, ss_exact(type->max).text);
}

void ss_type_describe(ss_buffer *out, const ss_type *type)
{
    int64_t start = out->length;
    ss_append(out, type->flag ? "true or false" : type->text ? "text" : "");
    if (type->words != NULL) {
        begin_form(out, start);
        ss_append(out, "one of");
        for (const char *const *word = type->words; *word != NULL; word++)
            ss_appendf(out, " %s", *word);
    }
    if (type->whole || type->real) {
        begin_form(out, start);
        describe_number(out, type);
    }
    if (type->items != NULL) {
        begin_form(out, start);
        ss_append(out, "a list, each item ");
        ss_type_describe(out, type->items);
    }
    if (type->fields != NULL) {
        begin_form(out, start);
        ss_append(out, "an object with");
        for (const ss_field *field = type->fields; field->name != NULL; field++)
            ss_appendf(out, " %s", field->name);
    }
}

/* Where a value stands, spelled out only when a message needs it. */
typedef struct place {
    const struct place *outer;
    const char *name;
    int index;
} place;

typedef struct {
    ss_pool *pool;
    ss_error *err;
} checker;

static const char *path_of(ss_pool *pool, const place *at)
{
    if (at->outer == NULL)
        return at->name;
    const char *outer = path_of(pool, at->outer);
    return at->name != NULL ? ss_format(pool, "%s.%s", outer, at->name)
                            : ss_format(pool, "%s.%d", outer, at->index);
}

static const char *hint_for(ss_pool *pool, const char *const *words, const char *typed)
{
    const char *advice = ss_advice_on_word(words, typed), *hint = "";
    if (advice != NULL)
        return ss_format(pool, " (%s)", advice);
    int distance = INT_MAX;
    for (; *words != NULL; words++)
        if (ss_is_nearer(&distance, typed, *words))
            hint = ss_format(pool, " (did you mean \"%s\"?)", *words);
    return hint;
}

static int refuse(const checker *c, const ss_type *type, const cJSON *value, const place *at,
                  const char *fault)
{
    ss_buffer expected = ss_buffer_new(c->pool);
    ss_type_describe(&expected, type);
    const char *hint = cJSON_IsString(value) && type->words != NULL
                           ? hint_for(c->pool, type->words, value->valuestring)
                           : "";
    bool overflows = cJSON_IsNumber(value) && isinf(value->valuedouble); /* prints as null */
    return ss_invalid(c->err, "%s: %.80s %s%s; expected %s", path_of(c->pool, at),
                      overflows ? "the number" : ss_json_print(c->pool, value), fault, hint,
                      expected.bytes);
}

static int check_number(const checker *c, const ss_type *type, cJSON *value, double number,
                        const place *at)
{
    bool is_bare = !cJSON_IsString(value) || ss_parse_number(&(double){0}, value->valuestring);
    if (type->unit != SS_PLAIN && is_bare && number > 0 &&
        (type->unit == SS_SECONDS ? number > type->max : number < type->min))
        return refuse(c, type, value, at, "seems to lack its unit");
    if (type->whole && type->unit != SS_PLAIN && !is_bare)
        number = round(number);
    if (type->whole && number != floor(number))
        return refuse(c, type, value, at, "is not a whole number");
    /* A size or rate that has its unit may be as small as the user likes. */
    double min = is_bare ? type->min : fmin(type->min, 1);
    if (number > type->max && type->max >= 1000)
        return refuse(c, type, value, at,
                      ss_format(c->pool, "is above the limit of %s", ss_exact(type->max).text));
    if (!(number >= min && number <= type->max) || (type->skips_zero && number == 0))
        return refuse(c, type, value, at, "is out of range");
    value->type = cJSON_Number;
    cJSON_SetNumberHelper(value, number + 0.0);
    return SS_OK;
}

/* 1 or 0, or -1 if the value is no truth value. */
static int truth_of(const cJSON *value)
{
    static const char *const spellings[] = {"false", "true", "no", "yes", "0", "1", NULL};
    if (cJSON_IsBool(value))
        return cJSON_IsTrue(value);
    if (cJSON_IsNumber(value))
        return value->valuedouble == 0 ? 0 : value->valuedouble == 1 ? 1 : -1;
    int index = cJSON_IsString(value) ? ss_find_word(spellings, value->valuestring) : -1;
    return index < 0 ? -1 : index % 2;
}

static void set_text(cJSON *value, const char *text)
{
    char *copy = strdup(text);
    if (copy == NULL)
        ss_out_of_memory();
    cJSON_free(value->valuestring);
    value->valuestring = copy;
    value->type = cJSON_String;
}

/* A fraction may be written as a percentage. */
static bool read_number(double *out, const ss_type *type, const char *text)
{
    ss_reading share;
    if (!type->real || type->max != 1 || !ss_parse_reading(&share, text) ||
        !ss_equal(share.unit, "%"))
        return ss_parse_quantity(out, text, type->unit);
    *out = share.value / 100;
    return true;
}

static int check_scalar(const checker *c, const ss_type *type, cJSON *value, const place *at)
{
    const char *text = cJSON_GetStringValue(value);
    double number = value->valuedouble;
    const char *word =
        text == NULL || type->words == NULL ? NULL : ss_word_meant(type->words, text);
    if (word != NULL) {
        set_text(value, word);
    } else if ((type->whole || type->real) &&
               (cJSON_IsNumber(value) || (text && read_number(&number, type, text)))) {
        return check_number(c, type, value, number, at);
    } else if (type->flag && truth_of(value) >= 0) {
        value->type = truth_of(value) ? cJSON_True : cJSON_False;
    } else if (type->text && cJSON_IsNumber(value)) {
        set_text(value, ss_exact(number).text);
    } else if (!type->text || text == NULL) {
        return refuse(c, type, value, at, "is not valid");
    }
    return SS_OK;
}

static int check(const checker *c, const ss_type *type, cJSON *value, const place *at);

static int check_list(const checker *c, const ss_type *type, cJSON *list, const place *at)
{
    int count = cJSON_GetArraySize(list), index = 0;
    if (count < type->min_items)
        return ss_invalid(c->err, "%s: a list of %d is too short; expected at least %d",
                          path_of(c->pool, at), count, type->min_items);
    if (count > type->max_items)
        return ss_invalid(c->err, "%s: a list of %d is above the limit of %d items",
                          path_of(c->pool, at), count, type->max_items);
    for (cJSON *item = list->child; item != NULL; item = item->next)
        SS_TRY(check(c, type->items, item, &(place){at, NULL, index++}));
    return SS_OK;
}

static int refuse_member(const checker *c, const ss_type *type, const place *at)
{
    int distance = INT_MAX;
    const char *hint = "";
    ss_buffer names = ss_buffer_new(c->pool);
    for (const ss_field *field = type->fields; field->name != NULL; field++) {
        ss_appendf(&names, " %s", field->name);
        if (ss_is_nearer(&distance, at->name, field->name))
            hint = ss_format(c->pool, "; did you mean \"%s\"?", field->name);
    }
    return ss_invalid(c->err, "unknown key \"%.120s\"%s (the keys here are%s)",
                      path_of(c->pool, at), hint, names.bytes);
}

static int check_object(const checker *c, const ss_type *type, cJSON *object, const place *at)
{
    for (cJSON *member = object->child; member != NULL; member = member->next) {
        place inner = {at, member->string, 0};
        const ss_field *field = type->fields;
        while (field->name != NULL && !ss_equal(field->name, member->string))
            field++;
        if (field->name == NULL)
            return refuse_member(c, type, &inner);
        if (!cJSON_IsNull(member))
            SS_TRY(check(c, field->type, member, &inner));
    }
    for (const ss_field *field = type->fields; field->name != NULL; field++)
        if (field->is_required && ss_json_get(object, field->name) == NULL)
            return ss_invalid(c->err, "%s: \"%s\" is missing", path_of(c->pool, at), field->name);
    return SS_OK;
}

/* Turns Python's "(2, 4)" and "torch.Size([2, 4])" into a list, in place. */
static void read_tuple(ss_pool *pool, cJSON *value)
{
    const char *text = value->valuestring;
    bool is_size = ss_starts_with(text, "torch.Size(");
    text += is_size ? strlen("torch.Size") : 0;
    if (text[0] != '(' || !ss_ends_with(text, ")"))
        return;
    cJSON *list;
    ss_error unused;
    const char *json =
        ss_format(pool, is_size ? "%.*s" : "[%.*s]", (int)strlen(text) - 2, text + 1);
    if (ss_json_parse(&list, pool, json, &unused) != SS_OK || !cJSON_IsArray(list))
        return;
    value->type = cJSON_Array;
    value->child = list->child;
    list->child = NULL;
}

static int check(const checker *c, const ss_type *type, cJSON *value, const place *at)
{
    if (cJSON_IsString(value) && type->items != NULL && !type->text)
        read_tuple(c->pool, value);
    if (cJSON_IsArray(value) && type->items != NULL)
        return check_list(c, type, value, at);
    if (cJSON_IsObject(value) && type->fields != NULL)
        return check_object(c, type, value, at);
    return check_scalar(c, type, value, at);
}

int ss_type_check(const cJSON **out, ss_pool *pool, const ss_type *type, const cJSON *value,
                  const char *path, ss_error *err)
{
    cJSON *copy = ss_json_copy(pool, value);
    *out = copy;
    return check(&(checker){pool, err}, type, copy, &(place){NULL, path, 0});
}
