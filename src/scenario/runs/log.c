#include "scenario/runs/log.h"

#include "io/text.h"

#include <ctype.h>
#include <math.h>

/* Pasting and log collectors drop the escape character, or spell it out. */
static size_t colour_code_length(const char *text)
{
    static const char *const escapes[] = {"\033", "^[", "\\x1b", "\\033", "#033", "\\u001b", ""};
    for (int i = 0; strchr("\033^\\#[", *text) != NULL && i < SS_COUNT(escapes); i++) {
        size_t length = strlen(escapes[i]);
        if (!ss_starts_with(text, escapes[i]) || text[length] != '[')
            continue;
        size_t digits = strspn(text + length + 1, "0123456789;");
        if (text[length + 1 + digits] == 'm' && length + digits > 0)
            return length + digits + 2;
    }
    return 0;
}

bool ss_next_log_line(char line[SS_LONGEST_LOG_LINE + 1], const char **rest)
{
    const char *at = *rest;
    size_t length = 0;
    if (*at == '\0')
        return false;
    while (*at != '\0' && *at != '\n') {
        size_t code = colour_code_length(at);
        bool is_wide_space = at[0] == '\xc2' && at[1] == '\xa0';
        bool is_space = is_wide_space || isspace((unsigned char)*at);
        bool is_spare = is_space && (length == 0 || line[length - 1] == ' ');
        if (code == 0 && !is_spare && length < SS_LONGEST_LOG_LINE)
            line[length++] = (char)(is_space ? ' ' : *at);
        at += code > 0 ? code : is_wide_space ? 2 : 1;
    }
    line[length - (length > 0 && line[length - 1] == ' ')] = '\0';
    *rest = at + (*at == '\n');
    return true;
}

const char *ss_after(const char *line, const char *words)
{
    const char *found = line != NULL ? strstr(line, words) : NULL;
    return found != NULL ? found + strlen(words) : NULL;
}

double ss_number_after(const char *line, const char *words)
{
    static const char digits[] = "0123456789";
    const char *at = ss_after(line, words);
    char plain[32];
    size_t length = 0;
    if (at == NULL)
        return NAN;
    for (at += *at == ' '; *at != '\0' && length + 1 < sizeof plain; at++) {
        if (*at == ',' && length > 0 && strspn(at + 1, digits) == 3)
            continue;
        if (strchr("0123456789.eE+-", *at) == NULL)
            break;
        plain[length++] = *at;
    }
    while (length > 0 && !isdigit((unsigned char)plain[length - 1]))
        length--;
    plain[length] = '\0';
    double number;
    return ss_parse_number(&number, plain) && number >= 0 && number < 1e18 ? number : NAN;
}

static void start_again(ss_log *log, const char *name)
{
    log->changed = ss_format(log->config->pool, "%s", name);
    log->records.count = 0;
    log->index_of = (ss_map){0};
    log->measured.peak_bytes = log->measured.reserved_bytes = 0;
}

void ss_log_value(ss_log *log, const char *name, cJSON *value)
{
    ss_config *config = log->config;
    name = ss_config_name(config->table, name);
    ss_config_field *old = ss_config_find(config, name);
    if (old != NULL && old->label == config->label) {
        if (cJSON_Compare(old->value, value, true)) {
            cJSON_Delete(value);
            return;
        }
        if (log->records.count > 0 && ss_config_default(config->table, name) != NULL)
            start_again(log, name);
        old->label = NULL; /* in a log, a later value is no mistake */
    }
    ss_config_add(config, name, ss_json_own(config->pool, value))->is_dumped = true;
}

void ss_log_number(ss_log *log, const char *name, double value)
{
    if (isfinite(value))
        ss_log_value(log, name, cJSON_CreateNumber(value));
}

void ss_log_word(ss_log *log, const char *name, const char *word)
{
    ss_log_value(log, name, cJSON_CreateString(word));
}

void ss_log_add(ss_log *log, ss_log_record record)
{
    ss_pool *pool = log->config->pool;
    int64_t count = log->records.count;
    if (ss_map_intern(pool, &log->index_of, ss_hash_real(0, record.step), count) == count)
        SS_PUSH(pool, log->records, record);
}

static double step_time_s(const ss_log *log, int64_t index)
{
    const ss_log_record *record = &log->records.items[index];
    if (!isnan(record->time_s) || index == 0 || record[-1].step >= record->step)
        return record->time_s;
    return (record->clock_s - record[-1].clock_s) / (record->step - record[-1].step);
}

void ss_log_finish(ss_log *log)
{
    ss_config *config = log->config;
    ss_real_run *run = config->run;
    ss_reals times_s = {0}, rates = {0};
    for (int64_t i = 0; i < log->records.count; i++) {
        const ss_log_record *record = &log->records.items[i];
        if (record->step > 1 && step_time_s(log, i) > 0)
            SS_PUSH(config->pool, times_s, step_time_s(log, i));
        if (record->step > 1 && record->tokens_per_gpu_s > 0)
            SS_PUSH(config->pool, rates, record->tokens_per_gpu_s);
    }
    if (log->changed != NULL)
        ss_real_run_warn(run, "%s: %s changes; only the steps after its last change count",
                         config->label, log->changed);
    if (run->measured.label != NULL && log->records.count == 0)
        return;
    if (run->measured.time_s > 0 || run->measured.tokens_per_gpu_s > 0)
        ss_real_run_warn(run, "%s: its measurements replace those of %s", config->label,
                         run->measured.label);
    if (log->measured.device_name == NULL) {
        log->measured.device_name = run->measured.device_name;
        log->measured.device_bytes = run->measured.device_bytes;
    }
    run->measured = log->measured;
    run->measured.label = config->label;
    run->measured.time_s = ss_sorted_median(times_s.items, times_s.count);
    run->measured.tokens_per_gpu_s = ss_sorted_median(rates.items, rates.count);
}
