/* simshard list: what is shipped, and the reference of keys and columns. */
#include "cli/commands.h"
#include "cli/output.h"
#include "io/shipped.h"
#include "io/text.h"
#include "platform/machine.h"
#include "report/text/prose.h"
#include "results/columns.h"
#include "scenario/schema.h"

static void append_entry(ss_buffer *out, const char *name, int width, const char *text)
{
    ss_appendf(out, "%-*s", text[0] != '\0' ? width - 1 : 0, name);
    ss_append(out, text[0] != '\0' ? " " : "");
    ss_append_wrapped(out, text, width);
}

static int list_shipped(ss_buffer *out, ss_file_kind kind, ss_error *err)
{
    ss_texts names = ss_catalog_names(out->pool, kind);
    ss_catalog *catalog = ss_catalog_new(out->pool);
    for (int64_t i = 0; i < names.count; i++) {
        const ss_source *source;
        SS_TRY(ss_catalog_load(&source, catalog, kind, names.items[i], "", err));
        append_entry(out, names.items[i], 22,
                     ss_json_text(source->json, "description", "SimGrid XML"));
    }
    return SS_OK;
}

static void list_gpus(ss_buffer *out)
{
    for (const char *const *name = ss_keys[SS_KEY_GPU].type->words; *name != NULL; name++) {
        const cJSON *facts = ss_gpu_facts(*name), *keys = ss_json_get(facts, "platform");
        append_entry(
            out, *name, 12,
            ss_format(out->pool, "%s, %s at %s, %s at %s. %s", ss_json_text(keys, "gpu_flops", ""),
                      ss_json_text(keys, "gpu_memory", ""),
                      ss_json_text(keys, "gpu_memory_bandwidth", ""),
                      ss_json_text(keys, "intra", ""), ss_json_text(keys, "intra_bandwidth", ""),
                      ss_json_text(facts, "description", "")));
    }
}

static void list_keys(ss_buffer *out)
{
    for (const ss_key_info *key = ss_keys; key < ss_keys + SS_KEY_COUNT; key++) {
        ss_buffer text = ss_buffer_new(out->pool);
        ss_appendf(&text, "%s. Takes ", key->help);
        ss_type_describe(&text, key->type);
        if (key->default_json != NULL)
            ss_appendf(&text, "; default %s", key->default_json);
        append_entry(out, key->path, 35, text.bytes);
    }
    append_entry(out, "sweep", 35, SS_SWEEP_HELP);
}

static void list_columns(ss_buffer *out)
{
    for (int column = 0; column < SS_COLUMN_COUNT; column++)
        append_entry(out, ss_columns[column].name, 22, ss_columns[column].help);
}

int ss_command_list(const ss_arguments *args, ss_error *err)
{
    static const char *const topics[] = {"scenarios", "platforms", "models", "gpus",
                                         "keys",      "columns",   "schema", NULL};
    const char *topic = args->operands.items[0];
    ss_buffer out = ss_buffer_new(args->pool);
    int index = ss_find_word(topics, topic);
    if (index < 0)
        return ss_invalid(
            err,
            "list: \"%.60s\" is not valid; expected platforms, models, gpus, scenarios, keys, "
            "columns or schema",
            topic);
    if (index <= SS_MODEL_FILE)
        SS_TRY(list_shipped(&out, (ss_file_kind)index, err));
    else if (ss_equal(topics[index], "gpus"))
        list_gpus(&out);
    else if (ss_equal(topics[index], "keys"))
        list_keys(&out);
    else if (ss_equal(topics[index], "columns"))
        list_columns(&out);
    else
        ss_json_append_pretty(&out, ss_scenario_schema(args->pool));
    return ss_print(&out, err);
}
