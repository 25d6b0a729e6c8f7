/* Tells a file's format, and turns its text into scenario keys. */
#include "scenario/import/formats.h"

#include "io/text.h"
#include "scenario/runs/files.h"

#include <string.h>

/*
 * A format is known by its extension, by a JSON file's keys, or by a line that only it has. JSON
 * that no row claims holds our own keys. The extension "" claims every file of its kind.
 */
typedef struct {
    ss_file_kind kind;
    const char *name; /* for messages */
    ss_reader *read;
    const char *extension;
    ss_keys_test *has_keys;
    ss_line_test *is_own_line;
} format;

static const format formats[] = {
    {SS_MODEL_FILE, "a config.json", ss_import_hugging_face, .has_keys = ss_is_hugging_face},
    {SS_PLATFORM_FILE, "SimGrid XML", ss_import_simgrid_xml, .extension = ".xml",
     .is_own_line = ss_is_simgrid_opening},
    {SS_PLATFORM_FILE, "the output of `nvidia-smi topo -m` with its header (GPU0 GPU1 ...)",
     ss_import_topology, .is_own_line = ss_is_topology_header},
    {SS_TABLES_FILE, "CSV", ss_import_tables, .extension = ""},
};

static const format *const formats_end = formats + SS_COUNT(formats);

static const format *format_by_line(ss_file_kind kind, const char *text)
{
    ss_pool *scratch = ss_pool_new();
    const format *found = NULL;
    char *rest = ss_copy_text(scratch, text, strlen(text));
    for (char *line; found == NULL && (line = ss_next_line(&rest)) != NULL;) {
        ss_pool *line_pool = ss_pool_new();
        ss_texts words = ss_split_words(line_pool, line);
        for (const format *row = formats; row < formats_end; row++)
            if (row->kind == kind && words.count > 0 && row->is_own_line != NULL &&
                row->is_own_line(&words))
                found = row;
        ss_pool_free(line_pool);
    }
    ss_pool_free(scratch);
    return found;
}

/* For text that is not JSON; `err` says why not. */
static int import_text(ss_source *source, ss_pool *pool, ss_file_kind kind, ss_error *err)
{
    bool is_named_json = ss_ends_with(source->label, ".json");
    const format *found = format_by_line(kind, source->text);
    if (found != NULL) {
        if (is_named_json)
            SS_PUSH(pool, source->warnings,
                    ss_format(pool, "this is not JSON, and was read as %s", found->name));
        return found->read(source, pool, err);
    }
    ss_buffer others = ss_buffer_new(pool);
    for (const format *row = formats; row < formats_end; row++)
        if (row->kind == kind && row->is_own_line != NULL)
            ss_appendf(&others, ", or %s", row->name);
    if (!is_named_json && others.length > 0)
        ss_error_prefix(err, "expected JSON%s; read as JSON", others.bytes);
    return SS_EINVALID;
}

static int import_any(ss_source *source, ss_pool *pool, ss_file_kind kind, ss_error *err)
{
    for (const format *row = formats; row < formats_end; row++)
        if (row->kind == kind && row->extension != NULL &&
            ss_ends_with(source->label, row->extension))
            return row->read(source, pool, err);
    cJSON *json;
    if (ss_json_parse(&json, pool, source->text, err) != SS_OK)
        return json == NULL ? import_text(source, pool, kind, err) : SS_EINVALID;
    if (!cJSON_IsObject(json))
        return ss_invalid(err, "expected a JSON object, in { }");
    source->json = json;
    for (const format *row = formats; row < formats_end; row++)
        if (row->kind == kind && row->has_keys != NULL && row->has_keys(json))
            return row->read(source, pool, err);
    return SS_OK;
}

/* A training program's own file is a likely thing to be given in place of a scenario. */
static int refuse_run_file(const ss_source *source, ss_pool *pool, ss_error *err)
{
    const char *name = ss_kind_of_run_file((ss_run_file){source->label, source->text}).name;
    if (name == NULL)
        return SS_OK;
    ss_buffer command = ss_buffer_new(pool);
    ss_append(&command, "simshard import");
    ss_append_shell_word(&command, source->path);
    return ss_invalid(err, "this is %s, not a scenario; make one with `%.400s >scenario.json`",
                      name, command.bytes);
}

int ss_import(ss_source *source, ss_pool *pool, ss_file_kind kind, ss_error *err)
{
    source->nic_columns = -1;
    if (kind == SS_SCENARIO_FILE && source->path != NULL)
        SS_TRY_IN(refuse_run_file(source, pool, err), err, "%s", source->label);
    SS_TRY_IN(import_any(source, pool, kind, err), err, "%s", source->label);
    for (int64_t i = 0; i < source->warnings.count; i++)
        source->warnings.items[i] =
            ss_format(pool, "%s: %s", source->label, source->warnings.items[i]);
    return SS_OK;
}
