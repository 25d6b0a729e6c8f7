/* The network that a scenario describes: the user's own layers, or ScaFFold's U-Net. */
#ifndef SS_WORKLOAD_CONV_READ_H
#define SS_WORKLOAD_CONV_READ_H

#include "workload/conv/network.h"

/* Settles train.micro_batch in the scenario. */
int ss_convnet_read(ss_convnet *out, ss_scenario *scenario, ss_error *err);

#endif
