#include "program/shape.h"

#include "base/checked.h"

int64_t ss_elements(const ss_shape *shape)
{
    int64_t elements = 1;
    for (int i = 0; i < shape->dims; i++)
        elements = ss_mul(elements, shape->extent[i]);
    return elements;
}

ss_shape ss_shape_from_json(const cJSON *list)
{
    ss_shape shape = {0};
    SS_JSON_EACH (extent, list)
        shape.extent[shape.dims++] = (int64_t)extent->valuedouble;
    return shape;
}

cJSON *ss_shape_to_json(const ss_shape *shape)
{
    return ss_json_from_integers(shape->extent, shape->dims);
}

ss_span ss_cut(int64_t extent, int64_t pieces, int64_t index)
{
    int64_t chunk = ss_ceil_div(extent, pieces), start = ss_min(index * chunk, extent);
    return (ss_span){start, ss_min(chunk, extent - start)};
}
