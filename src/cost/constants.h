/* The models' constants, resolved for one GPU, fabric and calibration. */
#ifndef SS_COST_CONSTANTS_H
#define SS_COST_CONSTANTS_H

#include "platform/machine.h"

typedef struct {
#define CONSTANT(set, name) double name;
#include "cost/constants.def"
#undef CONSTANT
} ss_constants;

/* One value of one constant: its default, or that for a GPU, generation or fabric. */
typedef struct {
    const char
        *set; /* src/data/constants/SET.json describes it, and SET.fitted.json has its value */
    const char *name, *scope;
    const char *fit;  /* the kind of measurement that it is fitted to, or "" */
    const char *knob; /* the calibration multiplier that acts on it, or "" */
    double prior, sigma, value;
    double ideal; /* with which textbook formulas hold: 1 for an efficiency, 0 for an overhead */
    int index;    /* in ss_constants */
} ss_constant_value;

typedef SS_VECTOR(ss_constant_value) ss_constant_table;

/* Read once per process. Only a refit changes the values. */
ss_constant_table *ss_constants_table(void);

/* The values that hold where no GPU, fabric or framework has its own. */
ss_constants ss_default_constants(void);

/* Both fill `out` with one item for each of the machine's GPU types. */
void ss_constants_resolve(ss_constants *out, const ss_machine *machine, const cJSON *calibration);
void ss_constants_for(ss_constants *out, const ss_scenario *scenario, const ss_machine *machine);

#endif
