#include "fit/logs/device_name.h"

#include "base/units.h"
#include "io/shipped.h"
#include "io/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The words in upper case. Anything but a letter or a digit separates words. */
static ss_texts words_of(ss_pool *pool, const char *name)
{
    char *copy = ss_copy_text(pool, name, strlen(name));
    for (char *c = copy; *c != '\0'; c++)
        *c = isalnum((unsigned char)*c) ? (char)toupper((unsigned char)*c) : ' ';
    return ss_split_words(pool, copy);
}

static bool has_all(const ss_texts *words, const ss_texts *wanted)
{
    for (int64_t i = 0; i < wanted->count; i++)
        if (!ss_contains(words, wanted->items[i]))
            return false;
    return true;
}

static bool says_nothing(const char *word)
{
    static const char *const fillers[] = {"NVIDIA",   "TESLA",     "GEFORCE", "AMD",
                                          "INSTINCT", "BLACKWELL", "SERVER",  "EDITION",
                                          "AC",       "OAM",       "VF",      NULL};
    return ss_find_word(fillers, word) >= 0 || ss_starts_with(word, "SXM") ||
           ss_starts_with(word, "HBM");
}

/* Of a word such as "80GB" or "144G"; else 0. */
static double capacity_bytes(const char *word)
{
    char *unit;
    long count = strtol(word, &unit, 10);
    return count < 1024 && (ss_equal(unit, "GB") || ss_equal(unit, "G")) ? (double)count * 0x1p30
                                                                         : 0;
}

/* The catalogue has what the driver reports, which is a few percent off the name's round figure. */
static void set_capacity(cJSON *keys, const cJSON *facts, double bytes)
{
    const char *usual = ss_json_text(ss_json_get(facts, "platform"), "gpu_memory", "");
    double known_bytes;
    if (ss_parse_quantity(&known_bytes, ss_json_text(keys, "gpu_memory", usual), SS_BYTES) &&
        fabs(known_bytes / bytes - 1) < 0.07)
        return;
    cJSON_DeleteItemFromObjectCaseSensitive(keys, "gpu_memory");
    cJSON_AddNumberToObject(keys, "gpu_memory", bytes);
}

ss_named_device ss_read_device_name(ss_pool *pool, const char *name)
{
    ss_texts words = words_of(pool, name), matched = {0};
    const cJSON *facts = NULL, *variant = NULL;
    SS_JSON_EACH (gpu, ss_shipped_json("src/data/gpus.json"))
        SS_JSON_EACH (candidate, ss_json_get(gpu, "device_names")) {
            ss_texts wanted = words_of(pool, candidate->string);
            if (wanted.count > matched.count && has_all(&words, &wanted)) {
                matched = wanted;
                facts = gpu;
                variant = candidate;
            }
        }
    if (facts == NULL)
        return (ss_named_device){0};
    cJSON *keys = ss_json_copy(pool, variant);
    cJSON_AddStringToObject(keys, "gpu", facts->string);
    ss_named_device device = {facts->string, keys, true};
    for (int64_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (ss_contains(&matched, word) || says_nothing(word))
            continue;
        if (capacity_bytes(word) > 0)
            set_capacity(keys, facts, capacity_bytes(word));
        else
            device.is_exact = false;
    }
    return device;
}
