/* A list that only grows, with all but its latest items in a temporary file. */
#ifndef SS_IO_SPILL_H
#define SS_IO_SPILL_H

#include "base/buffer.h"

#include <stdio.h>

/* Many lists can share one. All zeros is one that is not open yet. */
typedef struct {
    FILE *file;
    int64_t end;
} ss_spill_file;

typedef struct {
    ss_spill_file *disk;
    size_t item_bytes;
    int64_t count;
    ss_integers blocks; /* where they start in the file */
    ss_buffer latest;
} ss_spill;

ss_spill ss_spill_new(ss_pool *pool, ss_spill_file *disk, size_t item_bytes);

/* What the disk does not take stays in memory. */
void ss_spill_add(ss_spill *list, const void *item);

/* Copies an item out. */
void ss_spill_get(void *out, const ss_spill *list, int64_t index);

#endif
