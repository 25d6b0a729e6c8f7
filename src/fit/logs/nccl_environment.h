/* The NCCL_* variables that a log shows, in shell commands or in NCCL's own INFO lines. */
#ifndef SS_FIT_LOGS_NCCL_ENVIRONMENT_H
#define SS_FIT_LOGS_NCCL_ENVIRONMENT_H

#include "base/buffer.h"

typedef struct {
    const char *name, *value; /* "" after `unset` */
    const char *quote;        /* for messages: NAME=VALUE, or the words of NCCL that imply it */
} ss_nccl_variable;

typedef SS_VECTOR(ss_nccl_variable) ss_nccl_environment;

/* Adds what one line sets. Of NCCL's own lines only statements count, and not advice. */
void ss_nccl_environment_read(ss_nccl_environment *out, ss_pool *pool, const char *line,
                              bool is_from_nccl);

/* Those of `more` win. */
void ss_nccl_environment_add(ss_nccl_environment *out, ss_pool *pool,
                             const ss_nccl_environment *more);

/* Whether the log shows only what a shell made the value from, such as $X or ${X:-Ring}. */
bool ss_nccl_is_unexpanded(const ss_nccl_variable *variable);

/* NULL unless the variable has a value that the log shows. */
const ss_nccl_variable *ss_nccl_variable_named(const ss_nccl_environment *environment,
                                               const char *name);

/* The variable if it has this value, in any letter case; else NULL. */
const ss_nccl_variable *ss_nccl_variable_is(const ss_nccl_environment *environment,
                                            const char *name, const char *value);

#endif
