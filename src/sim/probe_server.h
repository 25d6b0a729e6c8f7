/* The child's side of a probe. */
#ifndef SS_SIM_PROBE_SERVER_H
#define SS_SIM_PROBE_SERVER_H

#include "base/child.h"
#include "sim/engine.h"

/*
 * Sends a length and that much JSON: "hosts" as [name, speed] in natural order, "links" as [name,
 * rate, latency, shared] and "props". Then answers each pair of host numbers with a count and so
 * many link numbers. All numbers outside the JSON are int64_t.
 */
_Noreturn void ss_serve_platform(const ss_child *parent, const ss_engine_setup *setup);

#endif
