/* The files that a study names, even where an option overrides the name and no point reads them. */
#ifndef SS_SCENARIO_STUDY_NAMED_FILES_H
#define SS_SCENARIO_STUDY_NAMED_FILES_H

#include "scenario/study/study.h"

/*
 * Loads into the study's catalog what the scenario (a name, or NULL) and the points file name, and
 * what those files name in turn. Appends to `unreadable` the paths of those that do not load.
 */
void ss_load_named_files(ss_texts *unreadable, const ss_study *study, const char *scenario);

#endif
