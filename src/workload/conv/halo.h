/*
 * A convolution's window along one dimension, whole or cut into shards as DistConv cuts it. Near a
 * shard's edge the window reaches into the next shard, so before each convolution neighbours swap
 * their outermost planes, the "halo".
 *
 * Cut 8 planes into 0-3 and 4-7. With a kernel of 3, output 3 needs inputs 2, 3 and 4, so the halo
 * is 1 plane wide. Each shard then convolves 1 + 4 + 1 planes without padding, and gets 4 outputs.
 */
#ifndef SS_WORKLOAD_CONV_HALO_H
#define SS_WORKLOAD_CONV_HALO_H

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t kernel, stride, padding, dilation;
    bool is_transposed;
    bool is_same; /* padded, unevenly if need be, so that only the stride changes the extent */
} ss_conv_window;

/* The planes that a shard needs from each neighbour. */
int64_t ss_halo_width(const ss_conv_window *window);

/* The padding on the lower side of a window that `is_same`. */
int64_t ss_same_padding(const ss_conv_window *window);

/* May be below 1, if the window does not fit. */
int64_t ss_output_extent(const ss_conv_window *window, int64_t extent);

/* The same for a shard, once its halos are attached. */
int64_t ss_shard_output_extent(const ss_conv_window *window, int64_t local_extent);

/* Refuses a shard on which the convolution would not give the unsharded result. */
int ss_check_shard(const ss_conv_window *window, int64_t local_extent, ss_error *err);

/* Why DistConv refuses a shard that ss_check_shard accepts, or NULL. */
const char *ss_distconv_objection(const ss_conv_window *window, int64_t local_extent);

#endif
