#include "workload/conv/halo.h"

#include "base/checked.h"

#include <inttypes.h>
#include <stddef.h>

static int64_t reach_of(const ss_conv_window *window)
{
    return window->dilation * (window->kernel - 1) + 1;
}

int64_t ss_halo_width(const ss_conv_window *window)
{
    return window->kernel % 2 == 1 ? reach_of(window) / 2 : 0;
}

int64_t ss_same_padding(const ss_conv_window *window)
{
    return window->kernel % 2 == 1 ? ss_halo_width(window)
                                   : ss_max(0, reach_of(window) - window->stride) / 2;
}

int64_t ss_output_extent(const ss_conv_window *window, int64_t extent)
{
    if (window->is_same)
        return window->is_transposed ? extent * window->stride
                                     : ss_ceil_div(extent, window->stride);
    if (window->is_transposed)
        return (extent - 1) * window->stride - 2 * window->padding + reach_of(window);
    int64_t room = extent + 2 * window->padding - reach_of(window);
    return room < 0 ? 0 : room / window->stride + 1;
}

int64_t ss_shard_output_extent(const ss_conv_window *window, int64_t local_extent)
{
    ss_conv_window unpadded = *window;
    unpadded.padding = 0;
    unpadded.is_same = false;
    return local_extent == 0
               ? 0
               : ss_output_extent(&unpadded, local_extent + 2 * ss_halo_width(window));
}

/* Each input plane must make whole output planes of its own. */
static int check_transposed(const ss_conv_window *window, ss_error *err)
{
    if (ss_halo_width(window) > 0 || window->padding != 0 || reach_of(window) != window->stride)
        return ss_invalid(err,
                          "a transposed convolution can be cut only if its kernel is 1 or even "
                          "and equals its stride, with no padding");
    return SS_OK;
}

int ss_check_shard(const ss_conv_window *window, int64_t local_extent, ss_error *err)
{
    int64_t halo = ss_halo_width(window);
    if (window->is_transposed)
        return check_transposed(window, err);
    if (local_extent % window->stride != 0)
        return ss_invalid(err,
                          "a shard's extent %" PRId64 " is not a multiple of the stride %" PRId64,
                          local_extent, window->stride);
    if (window->padding != halo)
        return ss_invalid(
            err, "kernel %" PRId64 " needs padding %" PRId64 " on a cut dimension, not %" PRId64,
            window->kernel, halo, window->padding);
    if (window->kernel % 2 == 0 &&
        (window->stride % window->kernel != 0 || window->stride < reach_of(window)))
        return ss_invalid(err,
                          "the even kernel %" PRId64 " needs a stride that is a multiple of it "
                          "and spans it, not %" PRId64,
                          window->kernel, window->stride);
    if (halo > local_extent)
        return ss_invalid(
            err, "a halo of %" PRId64 " is wider than a shard of %" PRId64 "; use fewer shards",
            halo, local_extent);
    return SS_OK;
}

const char *ss_distconv_objection(const ss_conv_window *window, int64_t local_extent)
{
    if (window->dilation != 1)
        return "DistConv refuses dilation on a cut dimension";
    if (window->is_transposed && local_extent % window->stride != 0)
        return "DistConv refuses a transposed layer whose stride does not divide the shard";
    return NULL;
}
