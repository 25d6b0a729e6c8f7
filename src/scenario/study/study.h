/* Everything that one command asks about: a scenario with its sweep or points, and the options. */
#ifndef SS_SCENARIO_STUDY_STUDY_H
#define SS_SCENARIO_STUDY_STUDY_H

#include "io/sheet.h"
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

/* The reading alone. */
int ss_study_read(ss_study *out, ss_pool *pool, const ss_study_input *input, ss_error *err);

/* Adds a warning, once. */
void ss_study_warn(ss_study *study, const char *text);

/* Appends the keys that one point sets. */
int ss_study_point_settings(ss_settings *out, ss_pool *pool, const ss_study *study, int64_t index,
                            ss_error *err);

/* The point's keys and the options, not yet resolved, so that the caller may set more. */
int ss_study_point_keys(ss_scenario *out, ss_pool *pool, const ss_study *study, int64_t index,
                        ss_error *err);

/* The resolved scenario of a point. On failure *out holds the keys that were set. */
int ss_study_point(ss_scenario *out, ss_pool *pool, const ss_study *study, int64_t index,
                   ss_error *err);

/* Whether a points file's column is copied to the results, as opposed to being a key. */
bool ss_is_copied_column(const char *name);

#endif
