/* Random scenarios, the same on every machine for one seed. Some are impossible combinations. */
#ifndef TESTS_RANDOM_H
#define TESTS_RANDOM_H

#include "scenarios.h"

/* Runs `count` times SIMSHARD_TEST_ROUNDS (default 1) cases, each with a fresh pool. */
#define FOR_EACH_SEED(count) for (int64_t seed = 0; start_seed(__func__, seed, count); seed++)
bool start_seed(const char *test, int64_t seed, int64_t count);

int64_t random_between(int64_t low, int64_t high);
bool one_in(int64_t chances);

#define ONE_OF(type, ...) \
    (((type[]){__VA_ARGS__})[random_between(0, SS_COUNT(((type[]){__VA_ARGS__})) - 1)])
#define NUMBER(...) ONE_OF(int, __VA_ARGS__)
#define WORD(...) ONE_OF(const char *, __VA_ARGS__)

/* Each text is members of a scenario, ending in a comma. */
typedef struct {
    int gpus, gpus_per_node, ranks_per_node, nics_per_node;
    const char *platform, *comm, *workload;
    const char *slow; /* the items of the list */
} random_scenario;

random_scenario random_scenario_of(ss_workload workload);
ss_workload random_workload(void);

/* These two replace a part. The platform needs `gpus`. */
void pick_platform(random_scenario *scenario, int gpus_per_node);
const char *random_slow_part(const random_scenario *scenario);

const char *members_of(const random_scenario *scenario);

#endif
