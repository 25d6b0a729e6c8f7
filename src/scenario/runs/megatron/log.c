/* Megatron's log: the dump of its arguments, its iterations and its memory. */
#include "scenario/runs/log.h"
#include "scenario/runs/flags.h"
#include "scenario/runs/programs.h"

#include "io/text.h"

#include <ctype.h>
#include <math.h>

#define MIB 0x1p20

/* A dump that shows so many of the fields we know is taken to be whole. */
enum { FIELDS_OF_A_DUMP = 8 };

typedef struct {
    ss_log log;
    enum { BEFORE_DUMP, IN_DUMP, AFTER_DUMP } place;
    int64_t dumped_fields;
    double last_memory_step;
} reader;

static bool is_iteration(const char *line)
{
    return ss_after(ss_after(line, "iteration "), "elapsed time per iteration (") != NULL;
}

static bool opens_dump(const char *line)
{
    return strstr(line, "--- arguments ---") != NULL;
}

static bool is_world(const char *line)
{
    return !isnan(ss_number_after(line, "using world size:"));
}

static bool is_memory(const char *line)
{
    return strstr(line, "memory (MB) | allocated:") != NULL;
}

bool ss_is_megatron_line(const char *line)
{
    return is_iteration(line) || opens_dump(line) || is_world(line) || is_memory(line) ||
           strstr(line, "tensor_model_parallel_size ...") != NULL;
}

/* As Python prints it. A constant loses its class or module: AttnBackend.auto, torch.float32. */
static cJSON *python_value(char *text)
{
    double number;
    if (ss_equal(text, "None"))
        return cJSON_CreateNull();
    if (ss_equal(text, "True") || ss_equal(text, "False"))
        return cJSON_CreateBool(text[0] == 'T');
    if (ss_equal(text, "[]"))
        return cJSON_CreateArray();
    if (ss_parse_number(&number, text))
        return cJSON_CreateNumber(number);
    if (ss_starts_with(text, "torch.") || ss_starts_with(text, "AttnBackend."))
        return cJSON_CreateString(strchr(text, '.') + 1);
    char *kept = text;
    for (const char *at = text; *at != '\0'; at++)
        if (*at != '\'' && *at != '[' && *at != ']')
            *kept++ = *at;
    *kept = '\0';
    return cJSON_CreateString(text);
}

/* "name ..... value". DeepSpeed prints its own settings alike, some under Megatron's names. */
static void read_argument(reader *r, char *line)
{
    char *dots = strstr(line, " ..");
    if (dots == NULL || r->place == AFTER_DUMP || strstr(line, "config.py") != NULL)
        return;
    char *name = dots, *value = dots + 1 + strspn(dots + 1, ".");
    while (name > line && (isalnum((unsigned char)name[-1]) || name[-1] == '_'))
        name--;
    *dots = '\0';
    const cJSON *table = r->log.config->table;
    if (*value != ' ' || ss_config_default(table, ss_config_name(table, name)) == NULL)
        return;
    r->dumped_fields++;
    /* A dump has both names of a renamed field, and one of them may be unset. */
    if (ss_config_name(table, name) == name ||
        !(ss_equal(value, " None") || ss_equal(value, " False")))
        ss_log_value(&r->log, name, python_value(value + 1));
}

static void read_iteration(ss_log *log, const char *line)
{
    ss_log_number(log, "global_batch_size", ss_number_after(line, "global batch size:"));
    double tokens_per_sample =
        ss_number_after(line, "consumed tokens:") / ss_number_after(line, "consumed samples:");
    if (!ss_config_has(log->config, "seq_length") && tokens_per_sample >= 1 &&
        tokens_per_sample == floor(tokens_per_sample))
        ss_log_number(log, "seq_length", tokens_per_sample);
    double time_s = fmax(ss_number_after(line, "elapsed time per iteration (ms):") / 1e3,
                         ss_number_after(line, "elapsed time per iteration (s):"));
    double step = ss_number_after(line, "iteration ");
    if (!isnan(step))
        ss_log_add(log, (ss_log_record){step, time_s, NAN, NAN});
}

static void read_memory(reader *r, const char *line)
{
    ss_run_measures *measured = &r->log.measured;
    measured->peak_bytes =
        fmax(measured->peak_bytes, round(MIB * ss_number_after(line, "max allocated:")));
    measured->reserved_bytes =
        fmax(measured->reserved_bytes, round(MIB * ss_number_after(line, "max reserved:")));
    r->last_memory_step = fmax(r->last_memory_step, ss_number_after(line, "(after "));
}

static void read_world(ss_log *log, const char *line)
{
    ss_log_number(log, "world_size", ss_number_after(line, "using world size:"));
    ss_log_number(log, "context_parallel_size", ss_number_after(line, "context-parallel size:"));
    ss_log_number(log, "tensor_model_parallel_size",
                  ss_number_after(line, "tensor-model-parallel size:"));
    ss_log_number(log, "pipeline_model_parallel_size",
                  ss_number_after(line, "pipeline-model-parallel size:"));
}

static void read_line(reader *r, char *line)
{
    if (is_iteration(line))
        read_iteration(&r->log, line);
    else if (is_memory(line))
        read_memory(r, line);
    else if (is_world(line))
        read_world(&r->log, line);
    else if (opens_dump(line))
        r->place = IN_DUMP;
    else if (strstr(line, "--- end of arguments ---") != NULL)
        r->place = AFTER_DUMP;
    else if (strstr(line, "padded vocab (size:") != NULL)
        ss_log_number(&r->log, "padded_vocab_size", ss_number_after(line, "new size:"));
    else
        read_argument(r, line);
}

int ss_read_megatron_log(ss_config *config, const char *text, ss_error *err)
{
    (void)err;
    reader r = {.log.config = config};
    if (strstr(text, "hidden_size ...") == NULL && ss_has_flags(config->table, text)) {
        ss_read_flags(config, text); /* the command, as the job script echoed it */
        config->has_defaults |= ss_config_has(config, "hidden_size");
    }
    for (char line[SS_LONGEST_LOG_LINE + 1]; ss_next_log_line(line, &text);)
        read_line(&r, line);
    config->has_dump |= r.dumped_fields >= FIELDS_OF_A_DUMP;
    config->has_defaults |= config->has_dump;
    if (r.last_memory_step == 1)
        ss_real_run_warn(config->run,
                         "%s: memory is printed only after iteration 1, which understates it",
                         config->label);
    ss_log_finish(&r.log);
    return SS_OK;
}
