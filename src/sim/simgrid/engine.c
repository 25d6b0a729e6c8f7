#include "sim/simgrid/engine.h"

#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <simgrid/engine.h>
#include <simgrid/version.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#if defined(__SANITIZE_ADDRESS__)
#define IS_SANITIZED 1
#elif defined(__has_feature)
#define IS_SANITIZED __has_feature(address_sanitizer)
#else
#define IS_SANITIZED 0
#endif

/* SimGrid renamed these settings in 3.34. */
#if SIMGRID_VERSION >= 33400
#define TIME_PRECISION "precision/timing"
#define SHARING_PRECISION "precision/work-amount"
#else
#define TIME_PRECISION "surf/precision"
#define SHARING_PRECISION "maxmin/precision"
#endif

/* Users get our message for a failure, never SimGrid's backtrace or a core file. */
static void silence(FILE *log)
{
    int sink = log != NULL ? fileno(log) : open("/dev/null", O_WRONLY);
    dup2(sink, STDOUT_FILENO);
    if (log != NULL || !IS_SANITIZED)
        dup2(sink, STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

/* A limit meant for the user's outputs should not stop a file that only lives in memory. */
static void lift_file_size_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < limit.rlim_max)
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

static bool has_started;

bool ss_engine_has_started(void)
{
    return has_started;
}

static void start(const ss_engine_setup *setup)
{
    char precision[64];
    snprintf(precision, sizeof precision, "--cfg=" TIME_PRECISION ":%.3g", setup->precision_s);
    char *argv[] = {"simshard", "--log=root.thres:error", "--cfg=network/model:CM02",
                    "--cfg=network/crosstraffic:0", "--cfg=network/TCP-gamma:0",
                    "--cfg=contexts/stack-size:64", "--cfg=contexts/guard-size:0",
                    ("--cfg=" SHARING_PRECISION ":1e-11"), precision, "--cfg=path:.",
                    /* AddressSanitizer cannot follow hand-made stack switches. */
                    IS_SANITIZED ? "--cfg=contexts/factory:thread" : NULL, NULL};
    int argc = SS_COUNT(argv) - 2 + IS_SANITIZED;
    simgrid_init(&argc, argv);
    has_started = true;
}

int ss_engine_start(ss_pool *pool, const ss_engine_setup *setup, ss_error *err)
{
    FILE *file;
    SS_TRY(ss_unnamed_file(&file, pool, err));
    lift_file_size_limit();
    if (fputs(setup->xml, file) == EOF || fflush(file) != 0 || fseek(file, 0, SEEK_SET) != 0)
        return ss_failed(err, "cannot write SimGrid's platform: %s", strerror(errno));
    silence(setup->log);
    /* SimGrid's own search path cannot hold a space or a comma. */
    if (setup->folder != NULL && *setup->folder != '\0' && chdir(setup->folder) != 0)
        return ss_failed(err, "cannot enter %s: %s", setup->folder, strerror(errno));
    start(setup);
    simgrid_load_platform(ss_format(pool, "/dev/fd/%d", fileno(file)));
    return SS_OK;
}
