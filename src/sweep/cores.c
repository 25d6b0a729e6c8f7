#include "sweep/cores.h"

#include "base/checked.h"
#include "io/file.h"
#include "io/text.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Empty if the file cannot be read, as on a system without control groups. */
static char *text_of(ss_pool *pool, const char *folder, const char *name)
{
    char *text;
    ss_error unused;
    if (ss_read_text(&text, pool, ss_format(pool, "%s/%s", folder, name), &unused) != SS_OK)
        return ss_copy_text(pool, "", 0);
    return text;
}

/* Version 2 has "QUOTA PERIOD" in one file, version 1 a file for each. No quota is max or -1. */
static int64_t quota_in(ss_pool *pool, const char *folder, bool is_v2)
{
    char *rest;
    int64_t quota =
        strtoll(text_of(pool, folder, is_v2 ? "cpu.max" : "cpu.cfs_quota_us"), &rest, 10);
    int64_t period = strtoll(is_v2 ? rest : text_of(pool, folder, "cpu.cfs_period_us"), NULL, 10);
    return quota > 0 && period > 0 ? (quota - 1) / period + 1 : INT64_MAX;
}

static bool lists_cpu(ss_pool *pool, const char *controllers)
{
    return strstr(ss_format(pool, ",%s,", controllers), ",cpu,") != NULL;
}

/* From lines such as "0::/user.slice" (version 2) and "4:cpu,cpuacct:/docker/abc". */
static const char *own_group(ss_pool *pool, const char *root, bool is_v2)
{
    char *rest = text_of(pool, root, "proc/self/cgroup");
    for (char *line; (line = ss_next_line(&rest)) != NULL;) {
        char *controllers = strchr(line, ':');
        char *path = controllers != NULL ? strchr(++controllers, ':') : NULL;
        if (path == NULL)
            continue;
        *path = '\0';
        if (is_v2 ? *controllers == '\0' : lists_cpu(pool, controllers))
            return path + 1;
    }
    return "";
}

/* The least quota of our group and its parents, as far up as the mount shows them. */
static int64_t quota_under(ss_pool *pool, const char *root, const char *top_group,
                           const char *mount_point, bool is_v2)
{
    const char *group = own_group(pool, root, is_v2);
    if (!ss_equal(top_group, "/"))
        group = ss_starts_with(group, top_group) ? group + strlen(top_group) : "";
    char *folder = ss_format(pool, "%s%s%s/", root, mount_point, group);
    int64_t least = INT64_MAX;
    for (char *cut; (cut = strrchr(folder + strlen(root) + strlen(mount_point), '/')) != NULL;) {
        *cut = '\0';
        least = ss_min(least, quota_in(pool, folder, is_v2));
    }
    return least;
}

/* A line of mountinfo is: ID PARENT DEVICE TOP MOUNT_POINT OPTIONS... - TYPE SOURCE OPTIONS. */
static int64_t control_group_limit(ss_pool *pool, const char *root)
{
    int64_t least = INT64_MAX;
    char *rest = text_of(pool, root, "proc/self/mountinfo");
    for (char *line; (line = ss_next_line(&rest)) != NULL;) {
        ss_texts words = ss_split_words(pool, line);
        if (words.count < 10)
            continue;
        const char *type = words.items[words.count - 3];
        bool is_v2 = ss_equal(type, "cgroup2");
        if (is_v2 || (ss_equal(type, "cgroup") && lists_cpu(pool, *SS_LAST(words))))
            least = ss_min(least, quota_under(pool, root, words.items[3], words.items[4], is_v2));
    }
    return least;
}

/* The smaller of the task's share and the job's share of this node. */
static int64_t slurm_limit(void)
{
    static const char *const names[] = {"SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"};
    int64_t least = INT64_MAX;
    for (int i = 0; i < SS_COUNT(names); i++) {
        const char *text = getenv(names[i]);
        int64_t cores = text != NULL ? strtoll(text, NULL, 10) : 0;
        least = cores > 0 ? ss_min(least, cores) : least;
    }
    return least;
}

int64_t ss_core_limit(const char *root)
{
    ss_pool *pool = ss_pool_new();
    int64_t limit = ss_min(control_group_limit(pool, root), slurm_limit());
    ss_pool_free(pool);
    return limit;
}

int ss_default_workers(void)
{
    int64_t cores = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        cores = CPU_COUNT(&allowed);
#endif
    return (int)ss_clamp(ss_min(cores, ss_core_limit("")), 1, SS_MAX_WORKERS);
}
