/*
 * The part of a uniform cluster that stands for all of it.
 *
 * The ranks come in blocks, one for each stage of a pipeline. If every block is a repetition of its
 * first few nodes, only those are "kept", and all else is worked out for them alone. HSDP with 8
 * shards on a million GPUs is one block, of which 16 ranks are kept: rank 1,000,003 is like rank 3.
 * A group that reaches beyond the kept ranks is traced over those, as if they closed its ring.
 */
#ifndef SS_COMM_WINDOW_H
#define SS_COMM_WINDOW_H

#include "comm/group.h"

typedef struct {
    int64_t block, kept; /* ranks; all are kept if the two are equal */
    int64_t count;       /* of the kept ranks of all blocks */
} ss_window;

static inline ss_window ss_whole_window(int64_t ranks)
{
    return (ss_window){ranks, ranks, ranks};
}

/* How many ranks each kept one stands for. */
static inline int64_t ss_repeats_of(ss_window window)
{
    return window.block / window.kept;
}

/* The place among the kept ranks of the one that this rank is like. */
static inline int64_t ss_kept_index(ss_window window, int64_t rank)
{
    return window.kept == window.block ? rank
                                       : rank / window.block * window.kept + rank % window.kept;
}

static inline int64_t ss_kept_rank(ss_window window, int64_t index)
{
    return window.kept == window.block ? index
                                       : index / window.kept * window.block + index % window.kept;
}

/* The first position in a group, from this one on, whose member is kept. It may be past the end. */
static inline int64_t ss_next_kept(ss_window window, ss_group group, int64_t position)
{
    if (window.kept == window.block)
        return position;
    int64_t offset = ss_member(group, position) % window.block;
    return offset < window.kept || group.stride < 0
               ? position
               : position + (window.block - offset + group.stride - 1) / group.stride;
}

#endif
