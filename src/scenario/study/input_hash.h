/* A hash of what a point was given, which is the same however that was spelled. */
#ifndef SS_SCENARIO_STUDY_INPUT_HASH_H
#define SS_SCENARIO_STUDY_INPUT_HASH_H

#include "base/map.h"
#include "scenario/scenario.h"

/*
 * Folds a resolved point into `hash`. Descriptions and the names of files count only where they are
 * among the `varied` paths, and so show in the results.
 */
uint64_t ss_hash_point(uint64_t hash, const ss_scenario *scenario, const ss_texts *varied);

#endif
