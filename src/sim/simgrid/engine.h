/* Starting SimGrid, which can happen only once in a process and may abort it: do so in a child. */
#ifndef SS_SIM_SIMGRID_ENGINE_H
#define SS_SIM_SIMGRID_ENGINE_H

#include "base/pool.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    const char *xml;
    const char *folder; /* of the XML's profiles; becomes the current one. May be NULL */
    double precision_s; /* events closer than this are simultaneous */
    FILE *log;          /* takes what SimGrid prints; NULL drops it */
} ss_engine_setup;

/* Starts the engine with links that have no latency cost and share fairly, and loads the XML. */
int ss_engine_start(ss_pool *pool, const ss_engine_setup *setup, ss_error *err);

bool ss_engine_has_started(void);

#endif
