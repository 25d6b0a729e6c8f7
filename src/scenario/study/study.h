/* Everything that one command asks about: a scenario with its sweep or points, and the options. */
#ifndef SS_SCENARIO_STUDY_STUDY_H
#define SS_SCENARIO_STUDY_STUDY_H

#include "io/sheet.h"
#include "io/text.h"
#include "scenario/scenario.h"
#include "scenario/study/grid.h"

typedef struct {
    const char *scenario;    /* a file, a shipped name, or NULL for an empty scenario */
    const char *points;      /* a file, or NULL */
    const char *points_text; /* its contents, if the caller has read them */
    ss_texts sets, sweeps;
} ss_study_input;

typedef struct {
    ss_pool *pool;
    ss_scenario base; /* the file's keys */
    ss_settings options;
    ss_grids grids;
    ss_integers grid_starts;

    const char *points_label, *points_folder; /* NULL without a points file */
    ss_sheet points;
    ss_texts column_names; /* of `points`: plain key paths, note.* and measured.* */

    int64_t count;
    ss_texts varied;   /* the paths that points set */
    ss_texts warnings; /* about the study as a whole */
    uint64_t hash; /* of all its resolved input, however that was spelled or spread over files */
} ss_study;

/* Reads and checks all keys and values, without simulating anything. */
int ss_study_load(ss_study *out, ss_pool *pool, const ss_study_input *input, ss_error *err);

/* The first half of ss_study_load: reads the input, but resolves no point. */
int ss_study_read(ss_study *out, ss_pool *pool, const ss_study_input *input, ss_error *err);

/* Formats a warning and adds it, once. */
#define ss_study_warn(study, ...) ss_add_once((study)->pool, &(study)->warnings, __VA_ARGS__)

/* The point's keys and the options, not yet resolved, so that the caller may set more. */
int ss_study_point_keys(ss_scenario *out, ss_pool *pool, const ss_study *study, int64_t index,
                        ss_error *err);

/* The resolved scenario of a point. On failure *out holds the keys that were set. */
int ss_study_point(ss_scenario *out, ss_pool *pool, const ss_study *study, int64_t index,
                   ss_error *err);

/*
 * Loads into the study's catalog what the scenario (a name, or NULL) and the points file name, and
 * what those files name in turn. Appends to `unreadable` the paths of those that do not load.
 */
void ss_load_named_files(ss_texts *unreadable, const ss_study *study, const char *scenario);

/* Warns where a resolved point's layouts show another tensor than the one that it simulates. */
void ss_warn_of_printed_tensors(ss_study *study, const ss_scenario *scenario);

/* For commands without a study: sets a platform (a name, a file or NULL), then each KEY=VALUE. */
int ss_apply_sets(ss_scenario *scenario, const char *platform, const ss_texts *sets, ss_error *err);

/* Whether a points file's column is copied to the results, as opposed to being a key. */
bool ss_is_copied_column(const char *name);

#endif
