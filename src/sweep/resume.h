/*
 * Finding how much of an interrupted sweep's output can be kept. Rows are written in order, so what
 * is there is the start of the sweep, and perhaps half a line. Each row has a "fingerprint": a hash
 * of the sweep's resolved input, then simshard's version. It shows a change that no column does,
 * such as an edited platform file.
 *
 * If the file has points 0 to 3 and half of 4, the half is cut off and the run goes on at 4. If
 * point 2 has the status "failed", it goes on at 2.
 */
#ifndef SS_SWEEP_RESUME_H
#define SS_SWEEP_RESUME_H

#include "sweep/sweep.h"

typedef struct {
    int64_t rows;
    int64_t csv_bytes, ranks_bytes; /* to keep, header included; 0 to start afresh */
    int64_t columns, rank_columns;  /* that the files have; an earlier version wrote fewer */
    bool is_of_another_version;
} ss_kept;

/*
 * Keeps whole rows up to the first failed one, and refuses files with another sweep's fingerprint
 * or keys. Another version may have had no fingerprint, or other predictions, so a few of its rows
 * are simulated again. `ranks_path` may be NULL. Changes no file.
 */
int ss_resume_scan(ss_kept *out, const ss_sweep *sweep, const char *csv_path,
                   const char *ranks_path, ss_error *err);

/* Gives the kept rows to the sweep's sink, without attachments. */
int ss_resume_replay(const ss_sweep *sweep, const ss_kept *kept, const char *csv_path,
                     ss_error *err);

#endif
