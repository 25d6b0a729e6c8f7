/* The largest values that keys take. */
#ifndef SS_SCENARIO_LIMITS_H
#define SS_SCENARIO_LIMITS_H

#define SS_MAX_GPUS (1 << 22)
#define SS_MAX_GPUS_PER_NODE 1024
#define SS_MAX_LAYERS 65536
#define SS_MAX_LIST (1 << 20)

#endif
