/* AdamW keeps a first and a second moment for each element. */
#include "train/optimizer/kind.h"

const ss_optimizer_kind ss_optimizer_adamw = {.states_per_element = 2, .has_denominator = true};
