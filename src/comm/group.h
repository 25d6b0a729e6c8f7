/* Evenly spaced ranks, which is what every group of a mesh is. */
#ifndef SS_COMM_GROUP_H
#define SS_COMM_GROUP_H

#include <stdint.h>

/* The ranks first, first + stride, and so on. */
typedef struct {
    int64_t first, stride, count;
} ss_group;

/* Divides all ranks into such groups. With stride 2 and count 2: {0, 2}, {1, 3}, {4, 6}... */
typedef struct {
    int64_t stride, count;
} ss_axis;

static inline int64_t ss_member(ss_group group, int64_t index)
{
    return group.first + index * group.stride;
}

/* The inverse of ss_member, or -1 for a rank outside the group. */
static inline int64_t ss_position_in(ss_group group, int64_t rank)
{
    int64_t index = (rank - group.first) / group.stride;
    return index >= 0 && index < group.count && ss_member(group, index) == rank ? index : -1;
}

/* A rank's place in its group. */
static inline int64_t ss_index_on(ss_axis axis, int64_t rank)
{
    return rank / axis.stride % axis.count;
}

static inline ss_group ss_group_on(ss_axis axis, int64_t rank)
{
    return (ss_group){rank - ss_index_on(axis, rank) * axis.stride, axis.stride, axis.count};
}

#endif
