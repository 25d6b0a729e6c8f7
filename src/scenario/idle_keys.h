/*
 * Keys that the user set and that had no effect. Whoever plans a point says what a key needs, as in
 *
 *     SS_KEYS_NEED(scenario, tp > 1, "tp above 1", SS_KEY_TP_OVERLAP);
 *
 * A sweep may well have points that do not use a key, so the warning comes only if none does.
 */
#ifndef SS_SCENARIO_IDLE_KEYS_H
#define SS_SCENARIO_IDLE_KEYS_H

#include "scenario/scenario.h"

/* Unless `is_met`, the keys have no effect on this point. `need` completes "it acts only with". */
void ss_keys_need(const ss_scenario *scenario, bool is_met, const char *need, const ss_key *keys,
                  int count);

#define SS_KEYS_NEED(scenario, is_met, need, ...)                       \
    ss_keys_need(scenario, is_met, need, (const ss_key[]){__VA_ARGS__}, \
                 SS_COUNT(((const ss_key[]){__VA_ARGS__})))

/* Appends a line for each key that the user set: its path, then what it lacks, if anything. */
void ss_append_key_uses(ss_buffer *out, const ss_scenario *scenario);

/* One such line. `need` is NULL for a key that acts. */
void ss_append_key_use(ss_buffer *out, const char *path, const char *need);

typedef struct {
    const char *path, *need; /* NULL once the key has acted */
} ss_key_use;

/* Those lines, summed up over points. */
typedef struct {
    ss_pool *pool;
    SS_VECTOR(ss_key_use) uses;
} ss_idle_keys;

void ss_idle_keys_add(ss_idle_keys *idle, const char *uses);
ss_texts ss_idle_key_warnings(const ss_idle_keys *idle);

#endif
