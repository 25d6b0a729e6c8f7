#include "train/params.h"

#include "base/checked.h"

void ss_params_add(ss_params *params, ss_pool *pool, const char *name, ss_shape shape)
{
    SS_PUSH(pool, *params, (ss_param){.name = name, .shape = shape, .tp_dim = -1, .tp_copies = 1});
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

void ss_tally_add(ss_tally *tally, const ss_param *param)
{
    int64_t elements = ss_elements(&param->shape);
    tally->all = ss_add(tally->all, elements);
    tally->linear = ss_add(tally->linear, param->is_linear ? elements : 0);
}

ss_tally ss_tally_of(const ss_params *params)
{
    ss_tally tally = {0};
    for (int64_t i = 0; i < params->count; i++)
        ss_tally_add(&tally, &params->items[i]);
    return tally;
}

ss_tally ss_tally_like(ss_tally mix, int64_t elements)
{
    double share = mix.all > 0 ? (double)mix.linear / (double)mix.all : 0;
    return (ss_tally){elements, ss_min(elements, ss_to_size(share * (double)elements))};
}

int ss_check_parameter_count(int64_t parameters, ss_error *err)
{
    if (parameters > SS_MAX_PARAMETERS)
        return ss_invalid(err, "model: more than the limit of 2^50 parameters");
    return SS_OK;
}
