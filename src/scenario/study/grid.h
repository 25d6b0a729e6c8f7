/* A sweep: grids of key values, one after another. A point is found from its number alone. */
#ifndef SS_SCENARIO_STUDY_GRID_H
#define SS_SCENARIO_STUDY_GRID_H

#include "io/json.h"

#define SS_MAX_POINTS INT64_C(1000000000)

typedef struct {
    const char *path;
    const cJSON *value;
    const char *folder; /* that a path in the value is relative to */
} ss_setting;

typedef SS_VECTOR(ss_setting) ss_settings;

typedef struct {
    const char *path, *folder;
    SS_VECTOR(const cJSON *) values;
} ss_sweep_axis;

typedef SS_VECTOR(ss_sweep_axis) ss_grid;
typedef SS_VECTOR(ss_grid) ss_grids;

/* The one spelling of a key's path, or an error if there is no such key. */
int ss_plain_path(const char **out, const char *path, ss_error *err);

/* Reads KEY=VALUE. */
int ss_setting_parse(ss_setting *out, ss_pool *pool, const char *option, ss_error *err);

/* Reads a scenario's `sweep`; without one, the result is a single grid with no axes. */
int ss_grids_read(ss_grids *out, ss_pool *pool, const cJSON *sweep, const char *folder,
                  ss_error *err);

/* Adds or replaces an axis in every grid, from KEY=V1,V2 or KEY=[JSON list]. */
int ss_grids_add_option(ss_grids *grids, ss_pool *pool, const char *option, ss_error *err);

/* Removes the axis of a key from every grid. */
void ss_grids_remove(ss_grids *grids, const char *path);

int64_t ss_grid_size(const ss_grid *grid);

/* Appends the settings of one point of a grid; the last axis varies fastest. */
void ss_grid_point(ss_settings *out, ss_pool *pool, const ss_grid *grid, int64_t index);

#endif
