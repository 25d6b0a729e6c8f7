/* Stochastic gradient descent keeps nothing, unless it has momentum. */
#include "train/optimizer/kind.h"

const ss_optimizer_kind ss_optimizer_sgd = {.takes_momentum = true};
