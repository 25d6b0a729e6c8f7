/* Refits the constants of src/data/constants/ to measurements, and cross-validates them. */
#ifndef SS_TOOLS_REFIT_H
#define SS_TOOLS_REFIT_H

#include "fit/observations.h"
#include "fit/solver.h"
#include "io/sheet.h"

typedef SS_VECTOR(struct study) studies;

typedef struct {
    ss_pool *pool;
    const char *folder; /* for the files that it writes */
    bool validates;
    int workers;
    ss_buffer report; /* the tables of the present stage, in Markdown */
    studies *timed;   /* those whose times have been validated so far */
} refit;

/* A fit of all constants that name this kind of measurement, with every row at weight 1. */
ss_fit refit_problem(const refit *r, const char *kind, int64_t rows, double softness);

/* The parameters' values, to come back to after a fold. */
double *refit_save(const refit *r, const ss_fit *fit);
void refit_restore(const ss_fit *fit, const double *saved);

/* Rows of a large system count for less, so that it does not speak for all. */
void refit_weigh(ss_fit *fit, const ss_observation_list *list, double usual_rows);

/* Predictions of one list of observations under three regimes. */
typedef enum { FITTED, FIVE_FOLD, LEFT_OUT, REGIMES } regime;

typedef struct study {
    ss_observation_list list;
    ss_figures *predicted[REGIMES];
} study;

study refit_study(const refit *r, ss_observation_list list);
ss_texts refit_systems(const refit *r, const ss_observation_list *list);

/* Refits without the rows whose weight is 0. */
typedef int refit_fold(void *context, ss_error *err);

/* Predicts each fold and each system from a fit that has not seen it. */
int refit_validate(const refit *r, study *s, ss_fit *fit, bool needs_time, refit_fold *fold,
                   void *context, ss_error *err);

int refit_kernels(refit *r, const ss_sheet *gemm, const ss_sheet *attention, ss_error *err);
int refit_collectives(refit *r, ss_observation_list list, ss_error *err);

/* The kind is "training", or "experts" for the few constants that only those have. */
int refit_training(refit *r, ss_observation_list list, const char *kind, ss_error *err);

/* Fits the ranges to the left-out errors of the timed studies. */
int refit_ranges(refit *r, ss_error *err);

/* Appends a table of errors on peaks that were traced, which no constant is fitted to. */
int refit_append_traced(refit *r, ss_observation_list list, ss_error *err);

/* Appends " | median | 90th percentile" of these relative errors. */
void refit_append_errors(ss_buffer *out, const ss_reals *errors, bool with_p90);

/* The relative errors of time under a regime, for one system or with NULL for all. */
typedef bool refit_filter(const ss_observation *item, int which);
ss_reals refit_time_errors(const refit *r, const study *s, regime how, const char *system,
                           refit_filter *filter, int which);

/* A table with a row for each system. */
void refit_append_systems(refit *r, const study *s, const char *noun);

/* Writes an SVG of predicted against measured time. */
int refit_plot(const refit *r, const study *s, const char *name, const char *title, ss_error *err);

int refit_write(const refit *r, const char *name, const ss_buffer *text, ss_error *err);

#endif
