#include "scenario/runs/files.h"

#include "io/file.h"
#include "io/text.h"
#include "scenario/import/formats.h"
#include "scenario/runs/flags.h"
#include "scenario/runs/log.h"
#include "scenario/runs/programs.h"
#include "scenario/syntax/toml.h"
#include "scenario/syntax/yaml.h"

#include <stdlib.h>
#include <sys/stat.h>

/* Real configurations have a few KiB. */
enum { MOST_CONFIG_BYTES = 1 << 18 };

typedef enum { TORCHTITAN, MEGATRON, DEEPSPEED, ACCELERATE, PROGRAM_COUNT, MODEL } program;

static const struct {
    const char *name; /* of its table */
    ss_config_mapper *map;
} programs[PROGRAM_COUNT] = {{"torchtitan", ss_map_torchtitan},
                             {"megatron", ss_map_megatron},
                             {"deepspeed", ss_map_deepspeed},
                             {"accelerate", ss_map_accelerate}};

/* Whether the tree has one of the members that the table lists as its program's own. */
static bool is_own_tree(const cJSON *table, const cJSON *tree)
{
    SS_JSON_EACH (name, ss_json_get(table, "known_by"))
        if (cJSON_IsObject(tree) && ss_json_get(tree, name->valuestring) != NULL)
            return true;
    return false;
}

static int add_tree(ss_config *config, const cJSON *tree, ss_error *err)
{
    if (!is_own_tree(config->table, tree))
        return ss_invalid(err, "this is not a configuration of %s, which has one of %s",
                          ss_json_text(config->table, "name", ""),
                          ss_json_print(config->pool, ss_json_get(config->table, "known_by")));
    ss_config_add_tree(config, tree);
    config->has_defaults = true;
    return SS_OK;
}

static int check_size(const char *text, ss_error *err)
{
    return strlen(text) <= MOST_CONFIG_BYTES
               ? SS_OK
               : ss_invalid(err, "larger than the limit of 256 KiB for a configuration");
}

static int read_json(ss_config *config, const char *text, ss_error *err)
{
    cJSON *tree;
    SS_TRY(ss_json_parse(&tree, config->pool, text, err));
    return add_tree(config, tree, err);
}

static int read_toml(ss_config *config, const char *text, ss_error *err)
{
    SS_TRY(check_size(text, err));
    char *json = ss_toml_as_json(text, err->message, sizeof err->message);
    return json != NULL ? read_json(config, ss_pool_adopt(config->pool, json, free), err)
                        : SS_EINVALID;
}

static int read_yaml(ss_config *config, const char *text, ss_error *err)
{
    cJSON *tree;
    SS_TRY(check_size(text, err));
    SS_TRY(ss_yaml_parse(&tree, config->pool, text, err));
    return add_tree(config, tree, err);
}

/* torchtitan's flags only override a TOML file, so an absent one says nothing. */
static int read_overrides(ss_config *config, const char *text, ss_error *err)
{
    (void)err;
    ss_read_flags(config, text);
    return SS_OK;
}

static int read_all_flags(ss_config *config, const char *text, ss_error *err)
{
    config->has_defaults = true;
    return read_overrides(config, text, err);
}

static bool is_toml_section(const char *line)
{
    return ss_equal(line, "[training]") || ss_equal(line, "[parallelism]");
}

static bool is_accelerate_line(const char *line)
{
    return ss_starts_with(line, "compute_environment: ") ||
           ss_starts_with(line, "distributed_type: ");
}

/* The first row that claims a file has it: by its extension, its keys, a line or its flags. */
static const struct format {
    ss_run_file_kind kind;
    program program;
    bool is_json, is_flags;
    ss_config_reader *read;
    const char *extensions[2];
    ss_own_line_test *is_own_line;
} formats[] = {
    {{"a model's config.json", false}, MODEL, .is_json = true},
    {{"a DeepSpeed configuration", false}, DEEPSPEED, .read = read_json, .is_json = true},
    {{"a Megatron log", true},
     MEGATRON,
     .read = ss_read_megatron_log,
     .is_own_line = ss_is_megatron_line},
    {{"a torchtitan log", true},
     TORCHTITAN,
     .read = ss_read_torchtitan_log,
     .is_own_line = ss_is_torchtitan_line},
    {{"TOML, such as torchtitan's", false},
     TORCHTITAN,
     .read = read_toml,
     .extensions = {".toml"},
     .is_own_line = is_toml_section},
    {{"YAML, such as accelerate's", false},
     ACCELERATE,
     .read = read_yaml,
     .extensions = {".yaml", ".yml"},
     .is_own_line = is_accelerate_line},
    {{"a command with torchtitan's flags", false},
     TORCHTITAN,
     .read = read_overrides,
     .is_flags = true},
    {{"a command with Megatron's flags", false},
     MEGATRON,
     .read = read_all_flags,
     .is_flags = true},
};

#define SS_EACH_FORMAT(row) \
    for (const struct format *row = formats; row < formats + SS_COUNT(formats); row++)

static const cJSON *table_of(ss_pool *pool, const struct format *format)
{
    return ss_launcher_table(pool, programs[format->program].name);
}

/* accelerate also reads its settings as JSON, which is YAML too. */
static const struct format *format_by_keys(ss_pool *pool, const cJSON *json)
{
    SS_EACH_FORMAT (row)
        if (row->program == MODEL ? ss_is_hugging_face(json)
                                  : (row->is_json || row->read == read_yaml) &&
                                        is_own_tree(table_of(pool, row), json))
            return row;
    return NULL;
}

static const struct format *format_by_extension(const char *label)
{
    SS_EACH_FORMAT (row)
        for (int i = 0; i < SS_COUNT(row->extensions); i++)
            if (row->extensions[i] != NULL && ss_ends_with(label, row->extensions[i]))
                return row;
    return NULL;
}

/* A log may quote its configuration, so its lines count wherever they stand. */
static const struct format *format_by_lines(const char *text)
{
    const struct format *found = NULL;
    for (char line[SS_LONGEST_LOG_LINE + 1]; ss_next_log_line(line, &text);)
        SS_EACH_FORMAT (row)
            if (row->is_own_line != NULL && line[0] != '#' && row->is_own_line(line)) {
                if (row->kind.is_log)
                    return row;
                found = found != NULL ? found : row;
            }
    return found;
}

/* Without a format, `err` says why. */
static const struct format *format_of(ss_pool *pool, ss_run_file file, ss_error *err)
{
    cJSON *json = NULL;
    bool is_named_json = ss_ends_with(file.label, ".json");
    bool is_json = check_size(file.text, err) == SS_OK &&
                   ss_json_parse(&json, pool, file.text, err) == SS_OK && cJSON_IsObject(json);
    const struct format *found =
        is_json ? format_by_keys(pool, json) : format_by_extension(file.label);
    if (found == NULL && !is_json)
        found = format_by_lines(file.text);
    SS_EACH_FORMAT (row)
        if (found == NULL && !is_json && !is_named_json && row->is_flags &&
            ss_has_flags(table_of(pool, row), file.text))
            found = row;
    if (is_json || !(is_named_json || cJSON_IsObject(json)) || cJSON_IsArray(json))
        ss_error_set(err, "expected torchtitan's TOML, flags or log, Megatron's flags or log, "
                          "DeepSpeed's JSON, accelerate's YAML or a model's config.json");
    else if (json != NULL && !cJSON_IsObject(json))
        ss_error_set(err, "expected a JSON object, in { }");
    return found;
}

ss_run_file_kind ss_kind_of_run_file(ss_run_file file)
{
    ss_pool *scratch = ss_pool_new();
    ss_error unused;
    const struct format *format = format_of(scratch, file, &unused);
    ss_pool_free(scratch);
    return format != NULL ? format->kind : (ss_run_file_kind){0};
}

static int read_model(ss_real_run *run, ss_run_file file, ss_error *err)
{
    ss_source source = {.label = file.label, .text = file.text};
    SS_TRY(ss_import(&source, run->pool, SS_MODEL_FILE, err));
    for (int64_t i = 0; i < source.warnings.count; i++)
        SS_PUSH(run->pool, run->warnings, source.warnings.items[i]);
    ss_real_run_forget(run, "model");
    SS_TRY_IN(ss_real_run_set(run, "model", source.json, err), err, "%s", file.label);
    return SS_OK;
}

static int status_of(const ss_config *config, ss_error *err)
{
    return config->status == SS_OK ? SS_OK : ss_invalid(err, "%s", config->error.message);
}

static int read_fields(ss_config *config, const struct format *format, ss_run_file file,
                       ss_error *err)
{
    config->label = ss_format(config->pool, "%s", file.label);
    SS_TRY_IN(format->read(config, file.text, err), err, "%s", file.label);
    return status_of(config, err);
}

static int map_fields(ss_config *config, program owner, ss_error *err)
{
    ss_config_put_rows(config);
    programs[owner].map(config);
    ss_config_report(config);
    return status_of(config, err);
}

int ss_read_run_file(ss_run_file *out, ss_pool *pool, const char *path, ss_error *err)
{
    struct stat facts;
    char *text;
    if (stat(path, &facts) == 0 && S_ISDIR(facts.st_mode))
        path = ss_format(pool, "%s/config.json", path);
    SS_TRY(ss_read_text(&text, pool, path, err));
    *out = (ss_run_file){ss_file_label(path), text};
    return SS_OK;
}

int ss_real_run_read(ss_real_run *run, const ss_run_files *files, ss_error *err)
{
    ss_pool *pool = run->pool;
    ss_config *configs = SS_NEW(pool, ss_config, PROGRAM_COUNT);
    for (program owner = 0; owner < PROGRAM_COUNT; owner++)
        configs[owner] = (ss_config){
            .pool = pool, .run = run, .table = ss_launcher_table(pool, programs[owner].name)};
    SS_VECTOR(const struct format *) found = {0};
    int64_t last_file_of[MODEL + 1] = {0};
    for (int64_t i = 0; i < files->count; i++) {
        const struct format *format = format_of(pool, files->items[i], err);
        SS_TRY_IN(format != NULL ? SS_OK : SS_EINVALID, err, "%s", files->items[i].label);
        SS_PUSH(pool, found, format);
        last_file_of[format->program] = i;
    }
    for (int64_t i = 0; i < found.count; i++) {
        program owner = found.items[i]->program;
        if (owner == MODEL) {
            SS_TRY(read_model(run, files->items[i], err));
            continue;
        }
        SS_TRY(read_fields(&configs[owner], found.items[i], files->items[i], err));
        if (i == last_file_of[owner])
            SS_TRY(map_fields(&configs[owner], owner, err));
    }
    if (run->wanted_file != NULL && configs[DEEPSPEED].label == NULL)
        ss_real_run_warn(run, "DeepSpeed's settings are in %.200s; add it to the files",
                         run->wanted_file);
    return SS_OK;
}
