/* The shape and type that PyTorch prints around a layout, as in Spec(f32[8, 8](S(0)R)). */
#ifndef SS_SCENARIO_PRINTED_TENSOR_H
#define SS_SCENARIO_PRINTED_TENSOR_H

#include "scenario/study/study.h"

/* Warns where a resolved point's layouts show another tensor than the one that it simulates. */
void ss_warn_of_printed_tensors(ss_study *study, const ss_scenario *scenario);

#endif
