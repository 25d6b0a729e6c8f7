/* What each rank holds and does, as JSON or for reading. */
#ifndef SS_REPORT_PLAN_VIEW_H
#define SS_REPORT_PLAN_VIEW_H

#include "program/plan.h"

/* The members of the JSON object before "ranks", with its opening brace. */
void ss_append_plan_head_json(ss_buffer *out, const ss_plan *plan);
int ss_append_rank_json(ss_buffer *out, const ss_plan *plan, int64_t rank, ss_error *err);

/* About how many numbers a rank's JSON holds. */
double ss_rank_json_numbers(const ss_plan *plan, int64_t rank);

int ss_append_plan_text(ss_buffer *out, const ss_plan *plan, int64_t rank, ss_error *err);

/* Such as "ranks 0, 8 .. 56". */
void ss_append_group(ss_buffer *out, ss_group group);

/* How many of the plan's parts to show. The one that refreshes preconditioners is left out. */
int ss_shown_parts(const ss_plan *plan);

/* The rank's place in the layout, and what the workload says it holds. */
cJSON *ss_rank_facts(ss_pool *pool, const ss_plan *plan, int64_t rank);

typedef struct {
    const char *name; /* "compute", "copy", "send", "recv" or the collective's */
    ss_group group;   /* of a transfer */
    int64_t peer;     /* of a send or receive, else -1 */
    ss_transfer transfer;
    ss_stream stream;
} ss_op_facts;

int ss_op_facts_of(ss_op_facts *out, const ss_plan *plan, const ss_program *program,
                   const ss_op *op, int64_t rank, ss_error *err);

enum { SS_MOST_PIECES = 4 };

/* The operation as a rank issues it: a halo is a send and a receive for each neighbour. */
int ss_op_pieces(ss_op_facts *out, int *count, const ss_plan *plan, const ss_program *program,
                 const ss_op *op, int64_t rank, ss_error *err);

#endif
