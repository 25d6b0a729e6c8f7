/* What tools/bench cannot do in the shell: exact resource use, and the two baselines on SimGrid. */
#include "base/child.h"
#include "io/file.h"
#include "io/text.h"
#include "sim/simgrid/engine.h"

#include <fcntl.h>
#include <math.h>
#include <simgrid/actor.h>
#include <simgrid/comm.h>
#include <simgrid/engine.h>
#include <simgrid/host.h>
#include <simgrid/mailbox.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PRECISION_S 1e-12

static double clock_s(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

/* Prints the least CPU time, workers included, the least wall time, and the largest process. */
static int measure(long repeats, char **command, ss_error *err)
{
    double cpu_s = INFINITY, wall_s = INFINITY, peak_mib = 0;
    for (long i = 0; i < repeats; i++) {
        double start_s = clock_s(CLOCK_MONOTONIC);
        pid_t pid = fork();
        if (pid == 0) {
            dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
            execvp(command[0], command);
            _exit(SS_EFAILED);
        }
        int ending;
        struct rusage used;
        if (pid < 0 || wait4(pid, &ending, 0, &used) != pid || ending != 0)
            return ss_failed(err, "%s failed", command[0]);
        wall_s = fmin(wall_s, clock_s(CLOCK_MONOTONIC) - start_s);
        cpu_s = fmin(cpu_s, seconds_of(used.ru_utime) + seconds_of(used.ru_stime));
        peak_mib = fmax(peak_mib, (double)used.ru_maxrss / 1024);
    }
    printf("%.6f %.6f %.1f\n", cpu_s, wall_s, peak_mib);
    return SS_OK;
}

static int start_engine(ss_buffer *answer, const void *xml, int64_t index, ss_error *err)
{
    (void)index;
    return ss_engine_start(answer->pool, &(ss_engine_setup){.xml = xml, .precision_s = PRECISION_S},
                           err);
}

static int start_often(ss_buffer *answer, const char *xml, long count, ss_error *err)
{
    for (long i = 0; i < count; i++)
        SS_TRY(ss_child_call(answer, start_engine, xml, 0, err));
    return SS_OK;
}

/* SimGrid gives an actor only text as arguments, so the ring is described here. */
static struct {
    sg_mailbox_t *mailboxes;
    long ranks, steps, message_bytes;
} ring;

static void pass_messages(int argc, char **argv)
{
    (void)argc;
    long rank = strtol(argv[0], NULL, 10);
    for (long step = 0; step < ring.steps; step++) {
        sg_comm_t sending = sg_mailbox_put_async(ring.mailboxes[(rank + 1) % ring.ranks], &ring,
                                                 ring.message_bytes);
        sg_mailbox_get(ring.mailboxes[rank]);
        sg_comm_wait(sending);
    }
}

/* Answers with the CPU time of one step of a ring over all hosts, leaving out the loading. */
static int time_ring_step(ss_buffer *answer, const void *xml, int64_t index, ss_error *err)
{
    ss_pool *pool = answer->pool;
    SS_TRY(start_engine(answer, xml, index, err));
    ring.ranks = (long)sg_host_count();
    ring.mailboxes = SS_NEW(pool, sg_mailbox_t, ring.ranks);
    for (long rank = 0; rank < ring.ranks; rank++) {
        const char *name = ss_format(pool, "%ld", rank);
        ring.mailboxes[rank] = sg_mailbox_by_name(name);
        sg_actor_create_(name, sg_host_by_name(ss_format(pool, "gpu%ld", rank)), pass_messages, 1,
                         &name);
    }
    double start_s = clock_s(CLOCK_PROCESS_CPUTIME_ID);
    simgrid_run();
    ss_appendf(answer, "%.9f\n",
               (clock_s(CLOCK_PROCESS_CPUTIME_ID) - start_s) / (double)ring.steps);
    return SS_OK;
}

static int run(ss_buffer *answer, int argc, char **argv, ss_error *err)
{
    char *xml;
    if (argc >= 4 && ss_equal(argv[1], "measure"))
        return measure(strtol(argv[2], NULL, 10), argv + 3, err);
    if (argc == 4 && ss_equal(argv[1], "starts")) {
        SS_TRY(ss_read_text(&xml, answer->pool, argv[3], err));
        return start_often(answer, xml, strtol(argv[2], NULL, 10), err);
    }
    if (argc == 5 && ss_equal(argv[1], "ring")) {
        ring.steps = strtol(argv[2], NULL, 10);
        ring.message_bytes = strtol(argv[3], NULL, 10);
        SS_TRY(ss_read_text(&xml, answer->pool, argv[4], err));
        return ss_child_call(answer, time_ring_step, xml, 0, err);
    }
    return ss_invalid(err, "expected measure REPEATS COMMAND..., starts COUNT PLATFORM.xml or "
                           "ring STEPS BYTES PLATFORM.xml");
}

int main(int argc, char **argv)
{
    ss_buffer answer = ss_buffer_new(ss_pool_new());
    ss_error err;
    int status = run(&answer, argc, argv, &err);
    if (status == SS_OK)
        fputs(answer.bytes, stdout);
    else
        fprintf(stderr, "bench-helper: %s\n", err.message);
    ss_pool_free(answer.pool);
    return status;
}
