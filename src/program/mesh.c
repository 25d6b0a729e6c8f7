#include "program/mesh.h"

#include "base/checked.h"
#include "io/text.h"

#include <inttypes.h>

int ss_mesh_complete(ss_mesh *mesh, ss_pool *pool, ss_error *err)
{
    ss_buffer product = ss_buffer_new(pool);
    int64_t taken = 1;
    for (const ss_mesh_axis *axis = mesh->axes; axis < mesh->axes + mesh->count; axis++)
        if (axis->size > 1) {
            taken = ss_mul(taken, axis->size);
            ss_separate(&product, " x ");
            ss_appendf(&product, "%s %" PRId64,
                       ss_equal(axis->name, "shard") ? "n_shards" : axis->name, axis->size);
        }
    if (mesh->ranks % taken != 0)
        return ss_invalid(err, "%s does not divide gpus %" PRId64, product.bytes, mesh->ranks);
    int64_t left = mesh->ranks / taken;
    for (int64_t open = -1; open <= 0; open++)
        for (ss_mesh_axis *axis = mesh->axes; axis < mesh->axes + mesh->count; axis++)
            if (axis->size == open) {
                axis->size = left;
                left = 1;
            }
    return SS_OK;
}

ss_axis ss_axes_from(const ss_mesh *mesh, const char *first, const char *last)
{
    ss_axis span = {1, 1};
    int64_t stride = 1;
    bool is_inside = false;
    for (int i = mesh->count - 1; i >= 0; stride *= mesh->axes[i--].size) {
        if (!is_inside && ss_equal(mesh->axes[i].name, last)) {
            is_inside = true;
            span.stride = stride;
        }
        if (is_inside && ss_equal(mesh->axes[i].name, first))
            span.count = stride * mesh->axes[i].size / span.stride;
    }
    return span;
}

ss_axis ss_axis_named(const ss_mesh *mesh, const char *name)
{
    return ss_axes_from(mesh, name, name);
}

ss_shown_mesh ss_mesh_shown(const ss_mesh *mesh)
{
    ss_shown_mesh shown = {0};
    for (const ss_mesh_axis *axis = mesh->axes; axis < mesh->axes + mesh->count; axis++)
        if (axis->size > 1 || !axis->is_optional) {
            shown.labels[shown.shape.dims] = axis->label != NULL ? axis->label : axis->name;
            shown.shape.extent[shown.shape.dims++] = axis->size;
        }
    return shown;
}

ss_axis ss_axis_of_shape(const ss_shape *shape, int axis)
{
    int64_t stride = 1;
    for (int later = axis + 1; later < shape->dims; later++)
        stride *= shape->extent[later];
    return (ss_axis){stride, shape->extent[axis]};
}
