/* Work in a child process: SimGrid runs once per process, and a crash must lose nothing else. */
#ifndef SS_BASE_CHILD_H
#define SS_BASE_CHILD_H

#include "base/buffer.h"

#include <sys/types.h>

/* Runs in the child. What it appends to `answer`, or its failure, reaches the parent. */
typedef int ss_child_work(ss_buffer *answer, const void *context, int64_t index, ss_error *err);

typedef struct {
    pid_t pid;
    int socket;
} ss_child;

/* Forks a child that dies with this process. In the child, out->pid is 0. */
int ss_child_fork(ss_child *out, ss_error *err);

int ss_child_start(ss_child *out, ss_child_work *work, const void *context, int64_t index,
                   ss_error *err);

/* Waits for the child's answer and its end. A crash is SS_EFAILED, and leaves no usable answer. */
int ss_child_finish(ss_buffer *answer, ss_child *child, ss_error *err);

/* Ends the child, finished or not. */
void ss_child_stop(ss_child *child);

/* Start and finish in one. */
int ss_child_call(ss_buffer *answer, ss_child_work *work, const void *context, int64_t index,
                  ss_error *err);

/* Each transfers all of the bytes, or returns false if the other side is gone. */
bool ss_child_send(const ss_child *child, const void *bytes, size_t length);
bool ss_child_receive(const ss_child *child, void *bytes, size_t length);

#endif
