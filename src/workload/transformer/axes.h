/* What `search` varies in a transformer. */
#ifndef SS_WORKLOAD_TRANSFORMER_AXES_H
#define SS_WORKLOAD_TRANSFORMER_AXES_H

#include "workload/kind.h"

extern const ss_search_axis ss_transformer_axes[];

#endif
