/* How many cores of this computer we may keep busy. */
#ifndef SS_SWEEP_CORES_H
#define SS_SWEEP_CORES_H

#include <stdint.h>

#define SS_MAX_WORKERS 512

/*
 * The least of what Slurm gave the task and the CPU quotas of our control groups, rounded up; or
 * INT64_MAX. `root` goes before /proc and the groups' folders, and is "" except in tests.
 */
int64_t ss_core_limit(const char *root);

/* The cores in our affinity mask, within that limit. */
int ss_default_workers(void);

#endif
