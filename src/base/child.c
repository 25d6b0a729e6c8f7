#include "base/child.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

typedef struct {
    int64_t status, length;
    int64_t is_last; /* the child ends after this answer */
} answer_header;

/* The child's own line to its parent, for the out-of-memory handler. */
static ss_child own_line;

/* Writing to a child that has gone must fail, not end us. Older macOS has only a socket option. */
#ifndef MSG_NOSIGNAL
#define MSG_NOSIGNAL 0
#endif

bool ss_child_send(const ss_child *child, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t sent = send(child->socket, (const char *)bytes + done, length - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

bool ss_child_receive(const ss_child *child, void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t got = read(child->socket, (char *)bytes + done, length - done);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

static void die_with(pid_t parent)
{
    /* Ctrl-C reaches the whole group. Only the parent may act on it: a child would seem to crash.
     * Ignoring it is not enough, since SimGrid installs a handler that exits. */
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigprocmask(SIG_BLOCK, &interrupt, NULL);
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    if (getppid() != parent)
        _exit(1);
}

int ss_child_fork(ss_child *out, ss_error *err)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) != 0)
        return ss_failed(err, "cannot start a worker: %s", strerror(errno));
#ifdef SO_NOSIGPIPE
    for (int i = 0; i < 2; i++)
        setsockopt(sockets[i], SOL_SOCKET, SO_NOSIGPIPE, &(int){1}, sizeof(int));
#endif
    pid_t parent = getpid(), pid = fork();
    if (pid < 0) {
        ss_error_set(err, "cannot start a worker: %s", strerror(errno));
        close(sockets[0]);
        close(sockets[1]);
        return SS_EFAILED;
    }
    if (pid == 0)
        die_with(parent);
    close(sockets[pid == 0 ? 0 : 1]);
    *out = (ss_child){pid, sockets[pid == 0 ? 1 : 0]};
    return SS_OK;
}

static void answer(int status, const char *bytes, size_t length, bool is_last)
{
    answer_header header = {status, (int64_t)length, is_last};
    bool sent =
        ss_child_send(&own_line, &header, sizeof header) && ss_child_send(&own_line, bytes, length);
    if (is_last || !sent)
        _exit(sent ? 0 : 1);
}

static void answer_out_of_memory(void)
{
    static const char message[] = "this computer ran out of memory during the simulation";
    answer(SS_EFAILED, message, strlen(message), true);
}

void ss_child_start_over(void)
{
    answer(SS_EUSED, "", 0, true);
}

int ss_child_start(ss_child *out, const ss_child_task *task, ss_error *err)
{
    SS_TRY(ss_child_fork(out, err));
    if (out->pid != 0)
        return SS_OK;
    own_line = *out;
    ss_on_out_of_memory(answer_out_of_memory);
    for (int64_t index; ss_child_receive(&own_line, &index, sizeof index) &&
                        ss_child_receive(&own_line, task->news, task->news_bytes);) {
        ss_buffer text = ss_buffer_new(ss_pool_new());
        int status = task->work(&text, task->context, index, err);
        if (status == SS_OK)
            answer(status, text.bytes, (size_t)text.length, false);
        else
            answer(status, err->message, strlen(err->message), status == SS_EFAILED);
        ss_pool_free(text.pool);
    }
    _exit(0);
}

/* If the child has gone, its missing answer says so. */
void ss_child_ask(const ss_child *child, const ss_child_task *task, int64_t index)
{
    if (ss_child_send(child, &index, sizeof index))
        ss_child_send(child, task->news, task->news_bytes);
}

/* Returns the child's wait status. */
static int reap(ss_child *child)
{
    int ending = 0;
    close(child->socket);
    while (waitpid(child->pid, &ending, 0) < 0 && errno == EINTR)
        continue;
    child->pid = 0;
    return ending;
}

void ss_child_stop(ss_child *child)
{
    if (child->pid <= 0)
        return;
    kill(child->pid, SIGKILL);
    reap(child);
}

int ss_child_answer(ss_buffer *out, ss_child *child, ss_error *err)
{
    answer_header header;
    ss_buffer_clear(out);
    bool answered =
        ss_child_receive(child, &header, sizeof header) &&
        ss_child_receive(child, ss_extend(out, (size_t)header.length), (size_t)header.length);
    int ending = !answered || header.is_last ? reap(child) : 0;
    if (!answered && WIFSIGNALED(ending))
        return ss_failed(err, "the simulation crashed (%s)", strsignal(WTERMSIG(ending)));
    if (!answered)
        return ss_failed(err, "the simulation ended without an answer");
    if (header.status != SS_OK)
        ss_error_set(err, "%s", out->bytes);
    return (int)header.status;
}

int ss_child_call(ss_buffer *out, ss_child_work *work, const void *context, int64_t index,
                  ss_error *err)
{
    ss_child child;
    ss_child_task task = {work, context, NULL, 0};
    SS_TRY(ss_child_start(&child, &task, err));
    ss_child_ask(&child, &task, index);
    int status = ss_child_answer(out, &child, err);
    ss_child_stop(&child);
    if (status == SS_EUSED) /* it got its engine from this process, which is a child itself */
        ss_child_start_over();
    return status;
}
