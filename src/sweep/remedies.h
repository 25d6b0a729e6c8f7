/* The ways to save memory that cures.h tries. */
#ifndef SS_SWEEP_REMEDIES_H
#define SS_SWEEP_REMEDIES_H

#include "io/text.h"
#include "results/rows.h"

typedef struct {
    ss_texts rungs; /* from mild to strong; each is one or more KEY=VALUE, separated by spaces */
    bool loses_precision;
} ss_remedy;

typedef SS_VECTOR(ss_remedy) ss_remedies;

/* In the order of what they usually cost. Some may not apply to the scenario, or save nothing. */
ss_remedies ss_remedies_for(const ss_scenario *scenario, const ss_row *row);

#endif
