/* CPU limits, read from made-up copies of /proc and /sys. */
#include "sweep/cores.h"

#include "harness.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define V2_MOUNT "30 24 0:26 / /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
#define V1_MOUNTS(top)                                             \
    "35 30 0:30 " top " /cg/cpuset rw - cgroup cgroup rw,cpuset\n" \
    "36 30 0:31 " top " /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"

static void write_file(char *path, const char *text)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    CHECK(file != NULL && fputs(text, file) != EOF && fclose(file) == 0);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static void set_slurm(const char *name, const char *value)
{
    CHECK((value != NULL ? setenv(name, value, true) : unsetenv(name)) == 0);
}

/* `files` has paths and contents in turn. -1 stands for no limit. */
static int64_t limit_with(const char *per_task, const char *on_node, const char *const *files)
{
    char root[] = "/tmp/simshard-cores-XXXXXX";
    if (!CHECK(mkdtemp(root) != NULL))
        return 0;
    for (; *files != NULL; files += 2)
        write_file(ss_format(pool, "%s/%s", root, files[0]), files[1]);
    set_slurm("SLURM_CPUS_PER_TASK", per_task);
    set_slurm("SLURM_CPUS_ON_NODE", on_node);
    int64_t limit = ss_core_limit(root);
    set_slurm("SLURM_CPUS_PER_TASK", NULL);
    set_slurm("SLURM_CPUS_ON_NODE", NULL);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return limit == INT64_MAX ? -1 : limit;
}

#define FILES(mounts, groups, ...) \
    ((const char *[]){"proc/self/mountinfo", mounts, "proc/self/cgroup", groups, __VA_ARGS__, NULL})
#define LIMIT(...) limit_with(NULL, NULL, FILES(__VA_ARGS__))

TEST(version_2_quotas)
{
    CHECK_EQUAL(LIMIT(V2_MOUNT, "0::/\n", "cg/cpu.max", "max 100000\n"), -1);
    CHECK_EQUAL(LIMIT(V2_MOUNT, "0::/\n", "cg/cpu.max", "400000 100000\n"), 4);
    CHECK_EQUAL(LIMIT(V2_MOUNT, "0::/\n", "cg/cpu.max", "125000 50000\n"), 3);
    CHECK_EQUAL(LIMIT(V2_MOUNT, "0::/\n", "cg/cpu.max", "1000 100000\n"), 1);
}

TEST(the_least_quota_above_us_counts_and_no_other)
{
    CHECK_EQUAL(LIMIT(V2_MOUNT, "0::/a/b/c\n", "cg/a/b/c/cpu.max", "800000 100000\n",
                      "cg/a/b/cpu.max", "max 100000\n", "cg/a/cpu.max", "300000 100000\n",
                      "cg/a/other/cpu.max", "100000 100000\n", "cpu.max", "100000 100000\n"),
                3);
}

TEST(version_1_quotas)
{
    const char *groups = "5:cpuset:/other\n4:cpu,cpuacct:/pod/box\n0::/\n";
    CHECK_EQUAL(LIMIT(V1_MOUNTS("/"), groups, "cg/cpu/pod/box/cpu.cfs_quota_us", "-1\n",
                      "cg/cpu/pod/box/cpu.cfs_period_us", "100000\n", "cg/cpu/pod/cpu.cfs_quota_us",
                      "250000\n", "cg/cpu/pod/cpu.cfs_period_us", "50000\n"),
                5);
    /* A container sees its own group at the top of the mount. */
    CHECK_EQUAL(LIMIT(V1_MOUNTS("/pod"), groups, "cg/cpu/box/cpu.cfs_quota_us", "200000\n",
                      "cg/cpu/box/cpu.cfs_period_us", "100000\n"),
                2);
}

TEST(slurm_limits)
{
    const char *none[] = {NULL};
    CHECK_EQUAL(limit_with(NULL, NULL, none), -1);
    CHECK_EQUAL(limit_with("4", "16", none), 4);
    CHECK_EQUAL(limit_with(NULL, "16", none), 16);
    CHECK_EQUAL(limit_with("", "many", none), -1);
    CHECK_EQUAL(limit_with("4", NULL, FILES(V2_MOUNT, "0::/\n", "cg/cpu.max", "200000 100000\n")),
                2);
}
