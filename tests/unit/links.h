/* Routes and loads, by the names of links. */
#ifndef TESTS_LINKS_H
#define TESTS_LINKS_H

#include "scenarios.h"

/* Each link's name and its rate in GB/s: of the cluster's last route, or of that between ranks. */
const char *route_text(const ss_cluster *cluster);
const char *route_of(const ss_plan *plan, int64_t from, int64_t to);

const ss_tracer *trace(const ss_plan *plan, ss_pattern pattern, ss_group group);

/* Per byte of the last trace's volume. */
double load_on(const ss_tracer *tracer, const char *name);

#endif
