/*
 * On a rail network, bundle i of each node's NICs goes to switch i, and the switches are not
 * joined. A message travels on its receiver's rail. A sender on another rail first passes it to the
 * "gate", the GPU of its own node that is on that rail, as NCCL's PXN does.
 *
 * With 8 GPUs and 8 NICs a node, GPU 1 reaches GPU 13 through the gate 5, and the NICs 5 and 13.
 *
 * A node with fewer NICs is on the first rails only. From one with 4, a message for rail 5 takes
 * rail 5 mod 4 = 1, and so passes a gate in the receiver's node too.
 */
#ifndef SS_PLATFORM_RAIL_H
#define SS_PLATFORM_RAIL_H

#include "platform/machine.h"

/* The rail to a GPU, from a node that is on so many rails. */
int64_t ss_rail_to(ss_place gpu, int64_t senders_rails);

/* The GPU itself, if it is on that rail. */
ss_place ss_rail_gate(ss_place gpu, int64_t rail);

/* How a message between nodes crosses the network. Without rails: on rail 0, and by no gate. */
typedef struct {
    int64_t rail;
    ss_place exit, entry; /* the GPUs at which it leaves one node and enters the other */
} ss_passage;

ss_passage ss_passage_of(const ss_network *network, ss_place from, ss_place to);

#endif
