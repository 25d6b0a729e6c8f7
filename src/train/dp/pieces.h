/* The piece of each parameter that a shard holds. */
#ifndef SS_TRAIN_DP_PIECES_H
#define SS_TRAIN_DP_PIECES_H

#include "train/dp/kind.h"

/* Refuses columns that cannot be cut evenly. */
int ss_check_units(const ss_local_model *model, ss_error *err);

/* What each shard stores and sends of a unit, padding included. */
int64_t ss_shard_elements(const ss_data_parallel *dp, const ss_unit *unit);

/* Where tensors are cut by themselves: a shard's range along the dimension that is cut. */
ss_span ss_cut_of(const ss_storage *storage, const ss_shape *shape, int64_t shard);

typedef struct {
    const ss_param *param;
    bool is_flat; /* then `shape` and `offset` are a range of the flattened parameter */
    ss_shape shape, offset;
} ss_held_piece;

typedef SS_VECTOR(ss_held_piece) ss_held_pieces;

/* Appends one piece, maybe empty, for each parameter of the unit. */
void ss_add_pieces(ss_held_pieces *pieces, ss_pool *pool, const ss_data_parallel *dp,
                   const ss_unit *unit, int64_t shard);

/* Narrows a whole parameter to the flat range that ZeRO-3 leaves on a rank. */
void ss_slice_piece(ss_held_piece *piece, ss_axis slices, int64_t rank);

#endif
