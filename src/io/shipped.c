#include "io/shipped.h"

#include "io/text.h"

#include <string.h>

static int find(const char *path)
{
    for (int i = 0; ss_shipped_files[i].path != NULL; i++)
        if (ss_equal(ss_shipped_files[i].path, path))
            return i;
    return -1;
}

const char *ss_shipped_text(const char *path)
{
    int index = find(path);
    return index < 0 ? NULL : (const char *)ss_shipped_files[index].text;
}

const cJSON *ss_shipped_json(const char *path)
{
    static ss_pool *pool;
    static SS_VECTOR(cJSON *) parsed;
    int index = find(path);
    if (index < 0)
        return NULL;
    if (pool == NULL)
        pool = ss_pool_new();
    while (parsed.count <= index)
        SS_PUSH(pool, parsed, NULL);
    if (parsed.items[index] == NULL)
        parsed.items[index] = ss_json_own(pool, cJSON_Parse(ss_shipped_text(path)));
    return parsed.items[index];
}

ss_texts ss_shipped_names(ss_pool *pool, const char *folder)
{
    ss_texts names = {0};
    for (const ss_shipped_file *file = ss_shipped_files; file->path != NULL; file++) {
        if (!ss_starts_with(file->path, folder))
            continue;
        const char *name = file->path + strlen(folder);
        size_t ending = ss_ends_with(name, ".json") ? strlen(".json") : 0;
        SS_PUSH(pool, names, ss_copy_text(pool, name, strlen(name) - ending));
    }
    return names;
}
