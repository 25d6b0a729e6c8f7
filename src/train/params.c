#include "train/params.h"

#include "base/checked.h"

void ss_params_add(ss_params *params, ss_pool *pool, const char *name, ss_shape shape)
{
    SS_PUSH(pool, *params, (ss_param){name, shape, -1, 1, false, NULL});
}

int64_t ss_params_elements(const ss_params *params)
{
    int64_t elements = 0;
    for (int64_t i = 0; i < params->count; i++)
        elements = ss_add(elements, ss_elements(&params->items[i].shape));
    return elements;
}

int64_t ss_largest_elements(const ss_params *params)
{
    int64_t most = 0;
    for (int64_t i = 0; i < params->count; i++)
        most = ss_max(most, ss_elements(&params->items[i].shape));
    return most;
}

int ss_check_parameter_count(int64_t parameters, ss_error *err)
{
    if (parameters > SS_MAX_PARAMETERS)
        return ss_invalid(err, "model: more than the limit of 2^50 parameters");
    return SS_OK;
}
