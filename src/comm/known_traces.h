/*
 * On a uniform cluster, a group that lies some whole nodes further on loads the same wires of those
 * nodes. So each shape of group is traced once, and the others get a moved copy.
 */
#ifndef SS_COMM_KNOWN_TRACES_H
#define SS_COMM_KNOWN_TRACES_H

#include "comm/traffic.h"

/* Makes such a copy the tracer's last trace. Returns false if there is none. */
bool ss_recall_trace(ss_tracer *tracer, ss_pattern pattern, ss_group group);

/* Keeps the last trace, which was of this pattern and group. */
void ss_remember_trace(ss_tracer *tracer, ss_pattern pattern, ss_group group);

#endif
