/* What the simulation of one part leaves behind. */
#ifndef SS_SIM_RUN_RESULT_H
#define SS_SIM_RUN_RESULT_H

#include "sim/fold/fold.h"
#include "sim/run/steps.h"

typedef struct {
    double compute_s; /* waiting for its own host included */
    double host_s;    /* that waiting alone */
    double exposed_s; /* with a transfer under way and nothing computing */
    double comm_s;    /* with a transfer under way */
    double forward_s;
} ss_time_spent;

/* How one class of ranks fared in one part. Times count from the start of the step. */
typedef struct {
    double start_s, end_s;
    double host_start_s, host_end_s;
    ss_time_spent spent;
    double path_s[SS_ACTIVITY_COUNT]; /* the chain of work and waiting that led to its end */
} ss_class_result;

typedef struct {
    int32_t class;
    ss_stream stream; /* the operation's own, or the host for the issuing of it */
    const ss_op *op;
    const ss_priced *price; /* NULL for a kernel */
    double start_s, end_s;
} ss_event;

typedef struct {
    ss_folded folded;
    const ss_steps *steps; /* per program */
    int64_t *route_of;     /* per class of flows; -1 if it can meet no rival */
    ss_class_result *classes;
    double end_s;
    SS_VECTOR(ss_event) events;
} ss_part_result;

#endif
