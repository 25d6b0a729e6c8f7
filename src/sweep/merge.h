/* Joining the CSV files of a sweep's slices into the bytes of the single run. */
#ifndef SS_SWEEP_MERGE_H
#define SS_SWEEP_MERGE_H

#include "base/buffer.h"

typedef struct ss_merge ss_merge;

typedef struct {
    ss_texts warnings;
    int64_t failed_rows;
} ss_merge_findings;

/*
 * Reads the files through, in any order, and refuses a set with a missing, repeated, torn,
 * unfinished or foreign slice. N is the step between a file's points, or comes from a name that
 * ends in K-of-N.csv. Each row has its sweep's fingerprint and length.
 */
int ss_merge_open(ss_merge **out, ss_merge_findings *findings, ss_pool *pool, const ss_texts *paths,
                  ss_error *err);

/* Appends the next lines, the header first, and nothing once all are out. */
int ss_merge_read(ss_buffer *out, ss_merge *merge, ss_error *err);

#endif
