/* torchtitan's log. What it says of the job becomes the fields that a TOML file would have had. */
#include "scenario/runs/log.h"
#include "scenario/runs/programs.h"

#include "io/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define GIB 0x1p30

/* Lines that settle one field; the value is JSON. */
static const struct {
    const char *words, *field, *value;
} announcements[] = {
    {"Applied full activation checkpointing", "activation_checkpoint.mode", "\"full\""},
    {"Applied selective activation checkpointing", "activation_checkpoint.mode", "\"selective\""},
    {"Applied DDP to the model", "training.data_parallel_type", "\"ddp\""},
    {"Applied FSDP to the model", "training.data_parallel_type", "\"fsdp\""},
    {"Applied HSDP to the model", "training.data_parallel_type", "\"fsdp\""},
    {"Applied CPU Offloading to the model", "training.enable_cpu_offload", "true"},
    {"Async Tensor Parallelism", "parallelism.enable_async_tensor_parallel", "true"},
    {"Async TP is enabled", "parallelism.enable_async_tensor_parallel", "true"},
    {"each TransformerBlock with torch.compile", "compile.enable", "true"},
    {"Compiling model with torch.compile", "compile.enable", "true"},
    {"Swapped to Float8Linear layers", "float8.enable_float8_linear", "true"},
    {"Float8 training active", "float8.enable_float8_linear", "true"},
    {"Float8 tensorwise scaled training active", "float8.enable_float8_linear", "true"},
    {"enable_fsdp_float8_all_gather=True", "quantize.linear.float8.enable_fsdp_float8_all_gather",
     "true"},
};

/* The mesh's axes, by their names in the log. */
static const struct {
    const char *name, *field;
} axes[] = {
    {"pp", "parallelism.pipeline_parallel_degree"},
    {"dp_replicate", "parallelism.data_parallel_replicate_degree"},
    {"dp_shard", "parallelism.data_parallel_shard_degree"},
    {"cp", "parallelism.context_parallel_degree"},
    {"tp", "parallelism.tensor_parallel_degree"},
};

static double rate_of(const char *line)
{
    return fmax(ss_number_after(line, " tps:"), ss_number_after(line, " wps:"));
}

static bool is_step(const char *line)
{
    return !isnan(ss_number_after(line, "step:")) && !isnan(rate_of(line)) &&
           strstr(line, "loss:") != NULL && strstr(line, "validate step") == NULL;
}

static bool is_mesh(const char *line)
{
    return ss_after(ss_after(line, "Building "), "device mesh with ") != NULL;
}

static bool is_batch(const char *line)
{
    return ss_after(ss_after(line, "with local batch size "), "sequence length ") != NULL;
}

bool ss_is_torchtitan_line(const char *line)
{
    return is_step(line) || is_mesh(line) || is_batch(line);
}

/* Of Python's "2025-02-13 11:33:45,521"; the last one in the line is the program's own. */
static double clock_of(const char *line)
{
    double clock_s = NAN;
    for (const char *dash = line; (dash = strchr(dash, '-')) != NULL; dash++) {
        struct tm parts = {0};
        const char *end = dash - line < 4 ? NULL : strptime(dash - 4, "%Y-%m-%d %H:%M:%S", &parts);
        if (end == NULL)
            continue;
        bool has_fraction = (*end == ',' || *end == '.') && strspn(end + 1, "0123456789") == 3;
        clock_s =
            (double)timegm(&parts) + (has_fraction ? (double)strtol(end + 1, NULL, 10) / 1e3 : 0);
    }
    return clock_s;
}

static void read_step(ss_log *log, const char *line)
{
    ss_log_add(log,
               (ss_log_record){ss_number_after(line, "step:"), NAN, rate_of(line), clock_of(line)});
    log->measured.reserved_bytes =
        fmax(log->measured.reserved_bytes, round(GIB * ss_number_after(line, "memory:")));
}

/* In "['dp_shard', 'tp'], [4, 2]", the product of the axes that `name` stands for. */
static double listed_size(const char *names, const char *name)
{
    const char *size = ss_after(names, "], [");
    double product = size != NULL ? 1 : NAN;
    for (const char *at = names; size != NULL && (at = ss_after(at, "'")) != NULL && at < size;) {
        size_t length = strcspn(at, "'");
        bool is_shard = ss_starts_with(at, "dp_shard") || ss_starts_with(at, "dp'");
        if (is_shard ? ss_equal(name, "dp_shard")
                     : length == strlen(name) && ss_starts_with(at, name))
            product *= (double)strtol(size, NULL, 10);
        at = ss_after(at, "'");
        size = ss_after(size, ",");
    }
    return product;
}

/* Newer versions print "with parallelism: pp=1, dp_replicate=1, dp_shard=8, ...". */
static void read_mesh(ss_log *log, const char *line)
{
    const char *list = ss_after(line, "device mesh with ");
    double ranks = 1;
    for (int i = 0; i < SS_COUNT(axes); i++) {
        char words[32];
        snprintf(words, sizeof words, " %s=", axes[i].name);
        double size =
            list[0] == '[' ? listed_size(list, axes[i].name) : ss_number_after(list, words);
        ss_log_number(log, axes[i].field, size);
        ranks *= size;
    }
    ss_log_number(log, "world_size", ranks);
    ss_log_number(log, "parallelism.expert_parallel_degree", ss_number_after(list, " ep="));
    ss_log_number(log, "parallelism.expert_tensor_parallel_degree", ss_number_after(list, " etp="));
    if (strstr(list, "_in_ep'") != NULL)
        ss_add_once(log->config->pool, &log->config->run->open_keys, "ep");
}

static void read_batch(ss_log *log, const char *line)
{
    ss_log_number(log, "training.local_batch_size", ss_number_after(line, "local batch size"));
    ss_log_number(log, "training.global_batch_size", ss_number_after(line, "global batch size"));
    ss_log_number(log, "training.seq_len", ss_number_after(line, "sequence length"));
}

/* "Building llama3 8B with ModelArgs(dim=4096, ...)" or "Model llama3 8B size: ...". */
static void read_model(ss_log *log, const char *line, const char *after)
{
    static const char *const arguments[] = {
        "dim",        "n_layers",    "n_heads",           "n_kv_heads",
        "vocab_size", "multiple_of", "ffn_dim_multiplier"};
    char name[64], flavor[64];
    if (after == NULL || sscanf(after, "%63s %63s", name, flavor) != 2)
        return;
    ss_log_word(log, "model.name", name);
    ss_log_word(log, "model.flavor", flavor);
    log->measured.parameters = fmax(0, ss_number_after(line, "size:"));
    for (int i = 0; i < SS_COUNT(arguments); i++) {
        char words[64], field[64];
        snprintf(words, sizeof words, "%c%s=", i == 0 && strstr(line, "(dim=") ? '(' : ' ',
                 arguments[i]);
        snprintf(field, sizeof field, "model_args.%s", arguments[i]);
        ss_log_number(log, field, ss_number_after(line, words));
    }
}

/* "CUDA capacity: NVIDIA H200 with 139.83GiB memory"; once with "(0)" after the name. */
static void read_device(ss_log *log, const char *name)
{
    const char *end = strstr(name, " with ");
    if (end == NULL || strstr(end, "GiB memory") == NULL || log->measured.device_name != NULL)
        return;
    const char *index = strstr(name, " (");
    log->measured.device_name = ss_copy_text(
        log->config->pool, name, (size_t)((index != NULL && index < end ? index : end) - name));
    log->measured.device_bytes = fmax(0, GIB * ss_number_after(end, " with "));
}

/* "Using pipeline schedule 1F1B with 8 microbatches and 4 stages." */
static void read_schedule(ss_log *log, const char *text)
{
    char name[64];
    if (sscanf(text, "%63[A-Za-z0-9_]", name) == 1)
        ss_log_word(log, "parallelism.pipeline_parallel_schedule", name);
    ss_log_number(log, "parallelism.pipeline_parallel_microbatches",
                  ss_number_after(text, " with "));
    ss_log_number(log, "pipeline_stages", ss_number_after(text, " and "));
}

static void read_line(ss_log *log, const char *line)
{
    if (is_step(line))
        read_step(log, line);
    else if (is_mesh(line))
        read_mesh(log, line);
    else if (is_batch(line))
        read_batch(log, line);
    else if (strstr(line, "Args(") != NULL)
        read_model(log, line, ss_after(line, "Building "));
    else if (strstr(line, " total parameters") != NULL)
        read_model(log, line, ss_after(line, "Model "));
    else if (strstr(line, " capacity: ") != NULL)
        read_device(log, ss_after(line, " capacity: "));
    else if (strstr(line, "Using pipeline schedule ") != NULL)
        read_schedule(log, ss_after(line, "Using pipeline schedule "));
    else
        for (int i = 0; i < SS_COUNT(announcements); i++)
            if (strstr(line, announcements[i].words) != NULL)
                ss_log_value(log, announcements[i].field, cJSON_Parse(announcements[i].value));
}

int ss_read_torchtitan_log(ss_config *config, const char *text, ss_error *err)
{
    (void)err;
    ss_log log = {.config = config};
    for (char line[SS_LONGEST_LOG_LINE + 1]; ss_next_log_line(line, &text);)
        read_line(&log, line);
    ss_log_finish(&log);
    return SS_OK;
}
