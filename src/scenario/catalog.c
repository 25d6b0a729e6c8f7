#include "scenario/catalog.h"

#include "io/file.h"
#include "io/shipped.h"
#include "io/text.h"

#include "scenario/spellings.h"

#include <limits.h>
#include <sys/stat.h>

static const struct {
    const char *noun, *shipped_folder;
} kinds[] = {
    [SS_SCENARIO_FILE] = {"scenario", "scenarios/"},
    [SS_PLATFORM_FILE] = {"platform", "platforms/"},
    [SS_MODEL_FILE] = {"model", "src/data/models/"},
    [SS_TABLES_FILE] = {"table", NULL},
};

ss_catalog *ss_catalog_new(ss_pool *pool)
{
    ss_catalog *catalog = SS_NEW(pool, ss_catalog, 1);
    catalog->pool = pool;
    return catalog;
}

ss_texts ss_catalog_names(ss_pool *pool, ss_file_kind kind)
{
    return ss_shipped_names(pool, kinds[kind].shipped_folder);
}

/* "hsdp" always means the shipped file. "hsdp.json" does only if no such file is on disk. */
static const char *shipped_text(ss_pool *pool, ss_file_kind kind, const char *name, bool on_disk)
{
    const char *folder = kinds[kind].shipped_folder;
    if (folder == NULL)
        return NULL;
    const char *text = ss_shipped_text(ss_format(pool, "%s%s.json", folder, name));
    if (text != NULL || on_disk)
        return text;
    name += ss_starts_with(name, "../") ? strlen("../") : 0;
    return ss_shipped_text(ss_starts_with(name, folder) ? name
                                                        : ss_format(pool, "%s%s", folder, name));
}

/* The shipped name that `name` is a typo or another spelling of; or NULL. */
static const char *likely_name(ss_pool *pool, ss_file_kind kind, const char *name)
{
    ss_texts names = ss_catalog_names(pool, kind);
    int distance = INT_MAX;
    const char *likely = NULL;
    for (int64_t i = 0; i < names.count; i++)
        if (ss_is_nearer(&distance, name, names.items[i]))
            likely = names.items[i];
    SS_PUSH(pool, names, NULL);
    return likely != NULL ? likely : ss_word_meant(names.items, name);
}

static int refuse_name(ss_pool *pool, ss_file_kind kind, const char *name, ss_error *err)
{
    const char *likely = likely_name(pool, kind, name), *noun = kinds[kind].noun;
    const char *hint = likely != NULL ? ss_format(pool, "did you mean \"%s\"? ", likely) : "";
    return ss_invalid(err,
                      "\"%.200s\" is neither a file nor a shipped %s; %s`simshard list %ss` "
                      "shows them",
                      name, noun, hint, noun);
}

static int read_source(ss_source *source, ss_pool *pool, ss_file_kind kind, const char *name,
                       const char *folder, ss_error *err)
{
    const char *path = ss_path_in(pool, folder, name);
    struct stat facts = {0};
    bool on_disk = ss_equal(path, "-") || stat(path, &facts) == 0;
    *source = (ss_source){.label = ss_format(pool, "%s", name), .folder = ""};
    source->text = shipped_text(pool, kind, name, on_disk);
    if (source->text != NULL)
        return SS_OK;
    if (!on_disk && kinds[kind].shipped_folder != NULL && strchr(name, '/') == NULL)
        return refuse_name(pool, kind, name, err);
    if (kind == SS_MODEL_FILE && S_ISDIR(facts.st_mode))
        path = ss_format(pool, "%s/config.json", path);
    source->path = ss_format(pool, "%s", path);
    source->label = ss_file_label(source->path);
    source->folder = ss_folder_of(pool, path);
    char *read;
    SS_TRY(ss_read_text(&read, pool, path, err));
    source->text = read;
    return SS_OK;
}

int ss_catalog_load(const ss_source **out, ss_catalog *catalog, ss_file_kind kind, const char *name,
                    const char *folder, ss_error *err)
{
    uint64_t key = ss_hash_text(ss_hash_text(kind, folder), name);
    int64_t index = ss_map_find(&catalog->index_of, key);
    if (index < 0) {
        ss_source *source = SS_NEW(catalog->pool, ss_source, 1);
        SS_TRY(read_source(source, catalog->pool, kind, name, folder, err));
        SS_TRY(ss_import(source, catalog->pool, kind, err));
        index = ss_map_intern(catalog->pool, &catalog->index_of, key, catalog->sources.count);
        SS_PUSH(catalog->pool, catalog->sources, source);
    }
    *out = catalog->sources.items[index];
    return SS_OK;
}
