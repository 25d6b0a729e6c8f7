/*
 * What a driver's name for a device says about the machine. Each GPU in src/data/gpus.json has
 * `device_names`: sets of words, each with the platform keys in which that variant differs. The set
 * with most words that are all in the name wins, so "A10" is no "A100" and "H100 PCIe" no "H100".
 */
#ifndef SS_FIT_LOGS_DEVICE_NAME_H
#define SS_FIT_LOGS_DEVICE_NAME_H

#include "io/json.h"

typedef struct {
    const char *gpu;   /* NULL if none matches */
    const cJSON *keys; /* of `platform`, `gpu` among them */
    bool is_exact;     /* false if a word such as "Ti" or "Laptop" is left unexplained */
} ss_named_device;

ss_named_device ss_read_device_name(ss_pool *pool, const char *name);

#endif
