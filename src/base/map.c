#include "base/map.h"

struct ss_map_entry {
    uint64_t key;
    int64_t value_plus_one; /* 0 marks a free entry */
};

uint64_t ss_hash_words(uint64_t hash, const void *object, size_t bytes)
{
    hash = ss_hash(hash, 0);
    for (size_t at = 0; at < bytes; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, (const char *)object + at, sizeof word);
        hash = ss_hash(hash, word);
    }
    return hash;
}

uint64_t ss_hash_ints(const int64_t *values, int64_t count)
{
    return ss_hash_words(0, values, (size_t)count * sizeof *values);
}

uint64_t ss_hash_text(uint64_t hash, const char *text)
{
    for (hash = ss_hash(hash, 0); *text != '\0'; text++)
        hash = ss_hash(hash, (unsigned char)*text);
    return hash;
}

static struct ss_map_entry *entry_for(const ss_map *map, uint64_t key)
{
    uint64_t mask = (uint64_t)map->capacity - 1;
    uint64_t index = key & mask;
    while (map->entries[index].value_plus_one != 0 && map->entries[index].key != key)
        index = (index + 1) & mask;
    return &map->entries[index];
}

static void grow(ss_pool *pool, ss_map *map)
{
    ss_map old = *map;
    map->capacity = old.capacity == 0 ? 16 : 4 * old.capacity;
    map->entries = SS_NEW(pool, struct ss_map_entry, map->capacity);
    for (int64_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value_plus_one != 0)
            *entry_for(map, old.entries[i].key) = old.entries[i];
}

int64_t ss_map_find(const ss_map *map, uint64_t key)
{
    return map->count == 0 ? -1 : entry_for(map, key)->value_plus_one - 1;
}

int64_t ss_map_intern(ss_pool *pool, ss_map *map, uint64_t key, int64_t value)
{
    if (2 * map->count >= map->capacity)
        grow(pool, map);
    struct ss_map_entry *entry = entry_for(map, key);
    if (entry->value_plus_one == 0) {
        *entry = (struct ss_map_entry){key, value + 1};
        map->count++;
    }
    return entry->value_plus_one - 1;
}

void ss_map_clear(ss_map *map)
{
    if (map->count > 0)
        memset(map->entries, 0, (size_t)map->capacity * sizeof *map->entries);
    map->count = 0;
}
