/* What each multiplier of platform.calibration needs of a plan in order to have an effect. */
#ifndef SS_FIT_MULTIPLIER_NEEDS_H
#define SS_FIT_MULTIPLIER_NEEDS_H

#include "program/plan.h"

/* As ss_append_key_uses, for those that a point or an option sets one by one. */
void ss_append_multiplier_uses(ss_buffer *out, const ss_plan *plan);

#endif
