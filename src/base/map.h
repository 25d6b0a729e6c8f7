/* 64-bit hashes, and a table from them to numbers. Equal hashes are taken for equal things. */
#ifndef SS_BASE_MAP_H
#define SS_BASE_MAP_H

#include "base/pool.h"

#include <string.h>

/* Folds `value` into `hash`, with SplitMix64's finaliser. */
static inline uint64_t ss_hash(uint64_t hash, uint64_t value)
{
    uint64_t x = hash * UINT64_C(0x9e3779b97f4a7c15) + value + UINT64_C(0x632be59bd9b4e019);
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

static inline uint64_t ss_hash_int(uint64_t hash, int64_t value)
{
    return ss_hash(ss_hash(hash, 0), (uint64_t)value);
}

static inline uint64_t ss_hash_real(uint64_t hash, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return ss_hash(hash, bits);
}

uint64_t ss_hash_ints(const int64_t *values, int64_t count);

/* Of a struct that has eight-byte members only, and so no padding. */
uint64_t ss_hash_words(uint64_t hash, const void *object, size_t bytes);

uint64_t ss_hash_text(uint64_t hash, const char *text);

#define SS_HASH_OF(...) \
    ss_hash_ints((const int64_t[]){__VA_ARGS__}, SS_COUNT(((const int64_t[]){__VA_ARGS__})))

/* All zeros is an empty map. */
typedef struct {
    struct ss_map_entry *entries;
    int64_t count, capacity;
} ss_map;

/* The non-negative value under `key`, or -1. */
int64_t ss_map_find(const ss_map *map, uint64_t key);

/* The value under `key`; if there is none yet, `value` is stored and returned. */
int64_t ss_map_intern(ss_pool *pool, ss_map *map, uint64_t key, int64_t value);

void ss_map_clear(ss_map *map);

#endif
