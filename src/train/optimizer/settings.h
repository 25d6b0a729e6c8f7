/* The optimizer that optimizer.name names, and its keys, read once. */
#ifndef SS_TRAIN_OPTIMIZER_SETTINGS_H
#define SS_TRAIN_OPTIMIZER_SETTINGS_H

#include "train/dp/kind.h"
#include "train/optimizer/buffers.h"
#include "train/optimizer/kind.h"

/* In the order of the words of optimizer.assignment. */
typedef enum { SS_LOCAL_ROWS, SS_REPLICATE, SS_ROUND_ROBIN } ss_assignment;

typedef struct {
    const ss_optimizer_kind *kind;
    int states_per_element, states_per_row; /* of all that is not in blocks */
    int64_t state_bytes;                    /* of one such value; 0 for the size of a weight */
    bool has_denominator;
    bool is_fused;     /* else it is foreach */
    int64_t frequency; /* steps from one refresh to the next */

    /* The rest is for block optimizers. */
    bool uses_blocks, blocks_embeddings, grafts;
    int extra_buffers;
    int64_t max_dim, communication_bytes;
    ss_assignment assignment;
    bool always_splits; /* its blocks across replicas, even if there is only one */
    int64_t trainers;   /* replicas that share the blocks; -1 for all */
    bool balances_time;
    ss_polynomial_cost polynomial; /* to balance by, if it has coefficients */
} ss_optimizer_settings;

/* `name` is a word of optimizer.name. */
const ss_optimizer_kind *ss_optimizer_named(const char *name);

/* A block optimizer splits its own work and needs whole gradients, so it turns ZeRO in *dp off.
 */
int ss_optimizer_read(ss_optimizer_settings *out, ss_data_parallel *dp, const ss_scenario *scenario,
                      ss_error *err);

int64_t ss_state_bytes(const ss_optimizer_settings *optimizer, const ss_storage *storage);

/* Per element of a rank's share, the state that its GPU is sure to hold. */
double ss_least_state_bytes(const ss_optimizer_settings *optimizer, const ss_data_parallel *dp,
                            const ss_storage *storage);

#endif
