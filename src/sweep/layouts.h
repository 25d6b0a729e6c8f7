/*
 * The layouts of one point, in order of rising bound. A layout is one choice of tp, n_shards,
 * micro_batch and so on, and its "bound" is a time that it cannot beat, found without simulating.
 *
 * Most layouts are never listed. One whose later axes are still open has a bound for all of their
 * values, and is taken further only when that is the lowest bound left.
 */
#ifndef SS_SWEEP_LAYOUTS_H
#define SS_SWEEP_LAYOUTS_H

#include "base/heap.h"
#include "workload/kind.h"

enum { SS_MOST_AXES = 12 };

/* A workload's own axes, and then n_shards. */
typedef struct {
    ss_search_axis of[SS_MOST_AXES];
    int count;
} ss_axes;

ss_axes ss_axes_of(const ss_scenario *scenario);

typedef struct {
    int64_t values[SS_MOST_AXES]; /* or SS_AS_IN_SCENARIO */
    int settled;                  /* so many axes */
    bool is_planned;
} ss_layout;

typedef struct {
    ss_plan base; /* prepared, and never built */
    const ss_scenario *unresolved;
    ss_scenario
        *with_pipeline; /* the base's scenario with the defaults of one; NULL until needed */
    ss_axes axes;
    int64_t global_batch;
    SS_VECTOR(ss_layout) known;
    ss_heap order;    /* bounds, with numbers in `known` */
    double highest_s; /* of the bounds that needed no plan */
    bool any_is_too_large;
    ss_error first_refusal, last_refusal;
} ss_layouts;

/* From a point's keys, before they are resolved. */
int ss_layouts_start(ss_layouts *out, const ss_scenario *keys, ss_error *err);

/* The next whole layout's bound and number, which is -1 if none is left within `limit_s`. */
int ss_next_layout(ss_ranked *out, ss_layouts *all, double limit_s, ss_error *err);

/* Has it come again, with the better bound that its plan gives. */
void ss_put_back(ss_layouts *all, ss_ranked layout);

void ss_apply_layout(ss_scenario *scenario, const ss_layouts *layouts, const ss_layout *layout);

/* Keeps the first and the last reason why a layout is impossible. */
void ss_note_impossible(ss_layouts *layouts, const ss_error *why);

#endif
