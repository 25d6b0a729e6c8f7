/* Adagrad keeps a sum of squared gradients: for each element, or for each row. */
#include "train/optimizer/kind.h"

const ss_optimizer_kind ss_optimizer_adagrad = {.states_per_element = 1, .has_denominator = true};
const ss_optimizer_kind ss_optimizer_rowwise_adagrad = {.states_per_row = 1};
