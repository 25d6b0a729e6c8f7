/*
 * Work in a child process, so that a crash loses nothing else. A child does one job after another.
 * But SimGrid starts only once in a process, so a job that cannot use the engine which an earlier
 * one left behind starts over in a new child.
 */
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

typedef struct {
    ss_child_work *work;
    const void *context; /* as it was when the child started, */
    void *news;          /* but for these bytes of it, which come anew with each job */
    size_t news_bytes;
} ss_child_task;

int ss_child_start(ss_child *out, const ss_child_task *task, ss_error *err);
void ss_child_ask(const ss_child *child, const ss_child_task *task, int64_t index);

/* The status of a job that must start over. */
enum { SS_EUSED = -1 };

/* Waits for it. A crash is SS_EFAILED, and leaves no usable answer. If the child has ended, its pid
 * is 0. */
int ss_child_answer(ss_buffer *out, ss_child *child, ss_error *err);

/* In a child: ends it, and has its job start over. */
void ss_child_start_over(void);

/* Ends the child, finished or not. */
void ss_child_stop(ss_child *child);

/* One job, in a child of its own. */
int ss_child_call(ss_buffer *out, ss_child_work *work, const void *context, int64_t index,
                  ss_error *err);

/* Each transfers all of the bytes, or returns false if the other side is gone. */
bool ss_child_send(const ss_child *child, const void *bytes, size_t length);
bool ss_child_receive(const ss_child *child, void *bytes, size_t length);

#endif
