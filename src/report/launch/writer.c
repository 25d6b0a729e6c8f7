#include "report/launch/writer.h"

#include "io/text.h"
#include "scenario/runs/config.h"

/* Megatron's flags have hyphens, and torchtitan's --section.field keep their underscores. */
static void append_name(ss_flag_writer *w, const char *field)
{
    bool has_section = strchr(field, '.') != NULL;
    ss_separate(&w->flags, " ");
    ss_append(&w->flags, "--");
    for (; *field != '\0'; field++)
        ss_appendf(&w->flags, "%c", *field == '_' && !has_section ? '-' : *field);
}

void ss_write_words(ss_flag_writer *w, const char *field, const ss_texts *words)
{
    append_name(w, field);
    for (int64_t i = 0; i < words->count; i++)
        ss_append_shell_word(&w->flags, words->items[i]);
    SS_PUSH(w->pool, w->fields_on, ss_config_name(w->table, field));
}

void ss_write_word(ss_flag_writer *w, const char *field, const char *word)
{
    ss_write_words(w, field, &(ss_texts){&word, 1, 1});
}

void ss_write_number(ss_flag_writer *w, const char *field, double number)
{
    ss_write_word(w, field, ss_exact(number).text);
}

void ss_write_switch(ss_flag_writer *w, const char *field, bool is_on)
{
    const char *dot = strrchr(field, '.');
    if (is_on)
        ss_write_words(w, field, &(ss_texts){0});
    else if (w->overrides_a_file && dot != NULL)
        append_name(w, ss_format(w->pool, "%.*s.no_%s", (int)(dot - field), field, dot + 1));
}

const cJSON *ss_written_value(const ss_flag_writer *w, const char *path)
{
    int key = ss_key_find(path);
    bool is_used = key >= 0 && ss_key_is_used((ss_key)key, ss_scenario_choices(w->scenario));
    return is_used ? ss_value(w->scenario, (ss_key)key) : NULL;
}

bool ss_acts(const ss_flag_writer *w, ss_key key)
{
    return cJSON_IsTrue(ss_written_value(w, ss_keys[key].path)) && w->scenario->needs[key] == NULL;
}

/* Their first word for our value, or NULL. */
static const char *their_word(ss_pool *pool, ss_config_row row, const cJSON *value)
{
    if (row.values == NULL)
        return cJSON_IsString(value) ? value->valuestring : ss_json_print(pool, value);
    SS_JSON_EACH (pair, row.values)
        if (cJSON_Compare(pair, value, true))
            return pair->string;
    return NULL;
}

static void write_row(ss_flag_writer *w, ss_config_row row)
{
    const cJSON *value = ss_written_value(w, row.key);
    if (value == NULL || cJSON_Compare(value, row.neutral, true) ||
        (row.condition != NULL && !ss_contains(&w->fields_on, row.condition)))
        return;
    const char *word = their_word(w->pool, row, value);
    bool is_idle = w->scenario->needs[ss_key_find(row.key)] != NULL;
    if (word != NULL && cJSON_IsBool(ss_config_default(w->table, row.field)))
        ss_write_switch(w, row.field, ss_equal(word, "true") && !is_idle);
    else if (word != NULL && !is_idle)
        ss_write_word(w, row.field, word);
}

void ss_write_rows(ss_flag_writer *w)
{
    SS_JSON_EACH (row, ss_json_get(w->table, "keys"))
        write_row(w, ss_config_row_of(row));
}
