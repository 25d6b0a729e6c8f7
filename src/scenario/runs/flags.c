#include "scenario/runs/flags.h"

#include "io/text.h"

#include <ctype.h>

/* A longer text is a log, whose command, if any, is near its start. */
enum { MOST_SCANNED_BYTES = 1 << 20, MOST_VARIABLES = 1000 };

/* Stands among the words where a line ends and is not continued. */
static const char line_end[] = "\n";

/* The word without what a shell or a printed Python list puts around it. */
static char *bare_word(char *word)
{
    size_t name = strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+");
    char *start = word + (name > 0 && word[name] == '=' ? name + 1 : 0);
    start += strspn(start, "\"'([\\");
    if (ss_starts_with(start, "--"))
        word = start;
    word += strspn(word, "\"'\\");
    const char *closers = strpbrk(word, "[(") != NULL ? "\"'\\,;" : "\"'\\,;)]";
    for (size_t n = strlen(word); n > 0 && strchr(closers, word[n - 1]) != NULL; n--)
        word[n - 1] = '\0';
    return word;
}

/* Of Slurm's directives, only the number of nodes says anything about the run. */
static void add_directive(ss_texts *words, ss_pool *pool, const ss_texts *line)
{
    for (int64_t i = 1; i < line->count && !ss_starts_with(line->items[i], "#"); i++) {
        const char *word = line->items[i];
        const char *count = ss_starts_with(word, "--nodes") ? word + strlen("--nodes")
                            : ss_starts_with(word, "-N")    ? word + strlen("-N")
                                                            : NULL;
        if (count != NULL && *count == '\0' && i + 1 < line->count)
            count = line->items[++i];
        if (count != NULL && isdigit((unsigned char)count[*count == '=']))
            SS_PUSH(pool, *words, ss_format(pool, "--nodes=%s", count + (*count == '=')));
    }
}

static void add_line(ss_texts *words, ss_pool *pool, char *line)
{
    ss_texts found = ss_split_words(pool, line);
    if (found.count > 0 && ss_equal(found.items[0], "#SBATCH"))
        add_directive(words, pool, &found);
    for (int64_t i = 0; i < found.count && found.items[i][0] != '#'; i++) {
        const char *word = bare_word(ss_format(pool, "%s", found.items[i]));
        if (word[0] != '\0')
            SS_PUSH(pool, *words, word);
    }
    if (!ss_ends_with(ss_trim(line), "\\"))
        SS_PUSH(pool, *words, line_end);
}

static ss_texts words_of(ss_pool *pool, const char *text)
{
    ss_texts words = {0};
    char *rest = ss_copy_text(pool, text, strnlen(text, MOST_SCANNED_BYTES));
    for (char *line; (line = ss_next_line(&rest)) != NULL;)
        add_line(&words, pool, line);
    SS_PUSH(pool, words, line_end);
    return words;
}

static bool is_flag(const char *word)
{
    return ss_starts_with(word, "--") && isalpha((unsigned char)word[2]);
}

typedef struct {
    const char *name;
    const cJSON *usual; /* NULL if the table lacks the field */
    bool turns_off;
} flag;

/* Both --no-name and --section.no-name turn a field off. */
static flag flag_of(ss_pool *pool, const cJSON *table, const char *word)
{
    char *name = ss_copy_text(pool, word + 2, strcspn(word + 2, "="));
    for (char *at = name; (at = strchr(at, '-')) != NULL;)
        *at = '_';
    const char *last = strrchr(name, '.') != NULL ? strrchr(name, '.') + 1 : name;
    const char *opposite = ss_json_text(ss_json_get(table, "opposites"), name, NULL);
    if (opposite == NULL && ss_starts_with(last, "no_"))
        opposite = ss_config_name(
            table, ss_format(pool, "%.*s%s", (int)(last - name), name, last + strlen("no_")));
    if (opposite != NULL && cJSON_IsBool(ss_config_default(table, opposite)))
        return (flag){opposite, ss_config_default(table, opposite), true};
    const char *current = ss_config_name(table, name);
    return (flag){current, ss_config_default(table, current), false};
}

bool ss_has_flags(const cJSON *table, const char *text)
{
    ss_pool *scratch = ss_pool_new();
    ss_texts words = words_of(scratch, text);
    int score = 0;
    bool is_first = true;
    for (int64_t i = 0; i < words.count && score < 2; i++) {
        if (is_flag(words.items[i])) {
            flag found = flag_of(scratch, table, words.items[i]);
            bool is_common = ss_json_lists(ss_json_get(table, "common"), found.name);
            score += found.usual == NULL || is_common ? 0 : is_first ? 2 : 1;
        }
        is_first = is_first && words.items[i] == line_end;
    }
    ss_pool_free(scratch);
    return score >= 2;
}

/* Takes the words after a flag: none for a switch, all for a list, and otherwise one. */
static const char *take_value(ss_pool *pool, const ss_texts *words, int64_t *at, flag found)
{
    const char *joined = strchr(words->items[*at], '=');
    if (joined != NULL)
        return bare_word(ss_format(pool, "%s", joined + 1));
    ss_buffer value = ss_buffer_new(pool);
    while (!cJSON_IsBool(found.usual) && (value.length == 0 || cJSON_IsArray(found.usual))) {
        const char *next = words->items[*at + 1];
        if (next == line_end || is_flag(next) || strpbrk(next, "|&>") != NULL ||
            (value.length > 0 && next[0] == '$'))
            break;
        ss_separate(&value, ",");
        ss_append(&value, next);
        ++*at;
    }
    return value.bytes;
}

static cJSON *json_of(const char *text, flag found)
{
    static const char *const truths[] = {"false", "true", NULL};
    double number;
    if (text[0] == '\0')
        return cJSON_IsArray(found.usual) ? cJSON_CreateArray()
                                          : cJSON_CreateBool(!found.turns_off);
    if (ss_find_word(truths, text) >= 0)
        return cJSON_CreateBool(ss_find_word(truths, text) != found.turns_off);
    return ss_parse_number(&number, text) ? cJSON_CreateNumber(number) : cJSON_CreateString(text);
}

/* Such as "$@", or $EXTRA_ARGS where the text does not set it. */
static bool may_hold_flags(ss_pool *pool, const char *word, const char *text)
{
    if (word[0] != '$')
        return false;
    const char *start = word + 1 + (word[1] == '{');
    const char *name = ss_copy_text(pool, start, strcspn(start, "[}:"));
    return ss_equal(name, "@") || ((ss_ends_with(name, "args") || ss_ends_with(name, "options") ||
                                    ss_ends_with(name, "flags")) &&
                                   memmem(text, strnlen(text, MOST_SCANNED_BYTES),
                                          ss_format(pool, "%s=", name), strlen(name) + 1) == NULL);
}

/* By how much the word deepens a script's branches. */
static int branching_of(const ss_texts *words, int64_t at)
{
    const char *word = words->items[at];
    if (ss_equal(word, "fi") || ss_equal(word, "esac"))
        return -1;
    bool starts_line = at == 0 || words->items[at - 1] == line_end;
    return starts_line && (ss_equal(word, "if") || ss_equal(word, "case"));
}

static void warn_of_script(const ss_config *config, const char *what, const ss_texts *words)
{
    ss_buffer list = ss_buffer_new(config->pool);
    for (int64_t i = 0; i < words->count; i++)
        ss_appendf(&list, " %.60s", words->items[i]);
    if (words->count > 0)
        ss_real_run_warn(config->run, "%s: scripts are not run, so %s:%s", config->label, what,
                         list.bytes);
}

static void add_flag(ss_config *config, flag found, const char *value)
{
    bool is_expansion = strpbrk(value, "$`") != NULL || ss_starts_with(value, "{{");
    if (is_expansion && config->has_dump && ss_config_has(config, found.name))
        return;
    cJSON *json = ss_json_own(config->pool, json_of(value, found));
    ss_config_add(config, found.name, json)->is_expansion = is_expansion;
    config->has_expansions |= is_expansion && found.usual != NULL;
}

void ss_read_flags(ss_config *config, const char *text)
{
    ss_pool *pool = config->pool;
    ss_texts words = words_of(pool, text);
    if (strlen(text) > MOST_SCANNED_BYTES)
        ss_real_run_warn(config->run, "%s: flags are read from the first MiB only", config->label);
    ss_texts conditional = {0}, unseen = {0};
    for (int64_t at = 0, depth = 0, variables = 0; at < words.count; at++) {
        const char *word = words.items[at];
        depth += branching_of(&words, at);
        variables += word[0] == '$';
        if (variables <= MOST_VARIABLES && may_hold_flags(pool, word, text))
            ss_add_once(pool, &unseen, "%s", word);
        if (!is_flag(word))
            continue;
        flag found = flag_of(pool, config->table, word);
        add_flag(config, found, take_value(pool, &words, &at, found));
        if (depth > 0 && found.usual != NULL)
            ss_add_once(pool, &conditional, "%s", found.name);
    }
    warn_of_script(config, "these are taken from every branch, whatever its condition",
                   &conditional);
    warn_of_script(config, "any flags in these $ expansions are unknown", &unseen);
}
