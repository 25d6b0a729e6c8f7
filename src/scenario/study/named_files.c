/* The files that a study names, even where an option overrides the name and no point reads them. */
#include "scenario/study/study.h"

#include <sys/stat.h>

typedef struct {
    const ss_study *study;
    ss_texts *unreadable;
} loader;

static const struct {
    const char *path;
    ss_file_kind kind;
} file_keys[] = {
    {"platform", SS_PLATFORM_FILE}, {"platform.base", SS_PLATFORM_FILE}, {"model", SS_MODEL_FILE},
    {"model.base", SS_MODEL_FILE},  {"model.tables", SS_TABLES_FILE},
};

/* NULL unless it is on disk and loads. A pipe is left alone, since reading it could block. */
static const ss_source *load(const loader *l, ss_file_kind kind, const char *name,
                             const char *folder)
{
    const char *path = ss_path_in(l->study->pool, folder, name);
    struct stat facts;
    if (ss_equal(path, "-") || stat(path, &facts) != 0 ||
        !(S_ISREG(facts.st_mode) || S_ISDIR(facts.st_mode)) || ss_contains(l->unreadable, path))
        return NULL;
    const ss_source *source;
    ss_error unused;
    if (ss_catalog_load(&source, l->study->base.catalog, kind, name, folder, &unused) == SS_OK)
        return source;
    SS_PUSH(l->study->pool, *l->unreadable, path);
    return NULL;
}

static void load_with_bases(const loader *l, ss_file_kind kind, const char *name,
                            const char *folder)
{
    for (int depth = 0; name != NULL && depth < SS_MAX_BASES; depth++) {
        const ss_source *source = load(l, kind, name, folder);
        if (source == NULL)
            return;
        const char *tables = ss_json_text(source->json, "tables", NULL);
        if (tables != NULL)
            load(l, SS_TABLES_FILE, tables, source->folder);
        name = ss_json_text(source->json, "base", NULL);
        folder = source->folder;
    }
}

static void load_value(const loader *l, const char *path, const char *value, const char *folder)
{
    for (int i = 0; i < SS_COUNT(file_keys) && *value != '\0'; i++)
        if (ss_equal(path, file_keys[i].path))
            load_with_bases(l, file_keys[i].kind, value, folder);
}

/* `path` is that of the key which holds `json`. The keys of a sweep start from the top again. */
static void load_json(const loader *l, const char *path, const cJSON *json, const char *folder)
{
    if (cJSON_IsString(json))
        load_value(l, path, json->valuestring, folder);
    bool is_top = *path == '\0' || ss_equal(path, "sweep");
    SS_JSON_EACH (item, json)
        load_json(l,
                  item->string == NULL ? path
                  : is_top             ? item->string
                                       : ss_format(l->study->pool, "%s.%s", path, item->string),
                  item, folder);
}

void ss_load_named_files(ss_texts *unreadable, const ss_study *study, const char *scenario)
{
    loader l = {study, unreadable};
    const ss_source *source;
    ss_error unused;
    if (scenario != NULL && ss_catalog_load(&source, study->base.catalog, SS_SCENARIO_FILE,
                                            scenario, "", &unused) == SS_OK)
        load_json(&l, "", source->json, source->folder);
    for (int64_t column = 0; column < study->column_names.count; column++)
        for (int64_t row = 0; row < study->count; row++)
            load_value(&l, study->column_names.items[column],
                       ss_sheet_cell(&study->points, row, column), study->points_folder);
}
