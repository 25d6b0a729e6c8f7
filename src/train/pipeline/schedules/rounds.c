#include "train/pipeline/schedules/rounds.h"

#include "base/checked.h"

#include <inttypes.h>

static int64_t pytorch_rounds(ss_pipeline_size size)
{
    return ss_max(1, size.micro_batches / size.ranks);
}

int ss_check_pytorch_rounds(ss_pipeline_size size, ss_error *err)
{
    if (size.micro_batches % pytorch_rounds(size) == 0)
        return SS_OK;
    return ss_invalid(err,
                      "PyTorch cannot deal %" PRId64 " micro-batches into %" PRId64
                      " equal rounds; a train.grad_accum that is a multiple of pp %" PRId64
                      " works",
                      size.micro_batches, pytorch_rounds(size), size.ranks);
}

int64_t ss_round_size(ss_pipeline_size size)
{
    int64_t all = size.micro_batches, round = ss_min(size.ranks, all);
    if (all % pytorch_rounds(size) == 0)
        return all / pytorch_rounds(size);
    while (all % round != 0 && all % round < size.ranks)
        round++;
    return round;
}

int64_t ss_forward_chunk(ss_pipeline_size size, int64_t round, int64_t number)
{
    if (size.chunks == 1)
        return 0;
    int64_t earlier = number / (round * size.chunks) * round;
    return (number - earlier * size.chunks) / ss_min(round, size.micro_batches - earlier);
}

int64_t ss_backward_chunk(ss_pipeline_size size, int64_t round, int64_t number)
{
    return size.chunks - 1 - ss_forward_chunk(size, round, number);
}
