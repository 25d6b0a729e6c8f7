/*
 * The least time and memory that a layout needs, whatever n_shards is, known without writing its
 * programs. The blocks say what a pass costs at least. The schedule says how long a rank must wait,
 * and how many micro-batches it holds at once. The optimizer says what state is certain.
 */
#ifndef SS_TRAIN_BOUNDS_H
#define SS_TRAIN_BOUNDS_H

#include "train/least_block.h"
#include "train/pipeline/makespan.h"

/* Of one place in the pipeline. */
typedef struct {
    double sharded_bytes; /* with n_shards 1 */
    double whole_bytes;   /* that n_shards leaves as they are */
} ss_least_memory;

/* That the wrapper sends, in a step of the mean place. */
typedef struct {
    ss_collective op;
    double bytes, times; /* the first of the whole unit */
} ss_least_message;

typedef struct {
    double busy_s, idle_s, in_transfers_s, host_s; /* of the mean place; see least_block.h */
    ss_chain makespan;
    double unpack_s;        /* of all stages */
    double first_gathers;   /* before the first forward */
    ss_least_traffic layer; /* the smallest */
    SS_VECTOR(ss_least_message) messages;
    ss_axis one_shard; /* the group of shards with n_shards 1 */
    int64_t data_ranks;
    SS_VECTOR(ss_least_memory) memory;
    double room_bytes;    /* on the largest GPU */
    bool takes_shards;    /* n_shards may be above 1 */
    int64_t one_means;    /* what n_shards 1 comes to: all ranks under zero1 */
    int64_t given_shards; /* what the scenario's own n_shards comes to, or 0 */
} ss_bounds;

/*
 * Once the workload has added its models, the first ones for each place in the pipeline. "Rough"
 * bounds are those of the mean place, and so hold under any schedule and number of chunks.
 */
int ss_training_bounds(ss_bounds *out, const ss_training *training, bool are_rough, ss_error *err);

int ss_bounds_time_s(double *out_s, const ss_bounds *bounds, const ss_plan *plan, int64_t shards,
                     ss_error *err);

/* Whether the layout might fit in memory with this n_shards. */
bool ss_bounds_allow(const ss_bounds *bounds, int64_t shards);

#endif
