#include "shard/placement.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

ss_placement ss_replicated(void)
{
    ss_placement placement = {0};
    memset(placement.dim, SS_REPLICATED, sizeof placement.dim);
    return placement;
}

bool ss_placement_equal(const ss_placement *a, const ss_placement *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

int ss_cut_count(const ss_placement *placement, int dim)
{
    int count = 0;
    for (int axis = 0; axis < SS_MAX_DIMS; axis++)
        count += placement->dim[axis] == dim;
    return count;
}

int ss_axis_at(const ss_placement *placement, int dim, int depth)
{
    for (int axis = 0; axis < SS_MAX_DIMS; axis++)
        if (placement->dim[axis] == dim && placement->depth[axis] == depth)
            return axis;
    return -1;
}

ss_placement ss_placement_with(const ss_placement *placement, int axis, int dim)
{
    ss_placement changed = *placement;
    for (int other = 0; other < SS_MAX_DIMS; other++)
        if (changed.dim[other] == placement->dim[axis] &&
            changed.depth[other] > placement->depth[axis])
            changed.depth[other]--;
    changed.dim[axis] = SS_REPLICATED;
    changed.depth[axis] = (int8_t)(dim < 0 ? 0 : ss_cut_count(&changed, dim));
    changed.dim[axis] = (int8_t)dim;
    return changed;
}

bool ss_is_ascending(const ss_placement *placement)
{
    for (int axis = 0; axis < SS_MAX_DIMS; axis++)
        if (placement->depth[axis] > 0 &&
            ss_axis_at(placement, placement->dim[axis], placement->depth[axis] - 1) > axis)
            return false;
    return true;
}

bool ss_has_partial(const ss_placement *placement)
{
    return ss_cut_count(placement, SS_PARTIAL) > 0;
}

bool ss_is_even(const ss_space *space, const ss_placement *placement)
{
    ss_shape local = space->tensor;
    for (int axis = 0; axis < space->mesh.dims; axis++) {
        if (placement->dim[axis] < 0)
            continue;
        int64_t *extent = &local.extent[placement->dim[axis]];
        if (*extent % space->mesh.extent[axis] != 0)
            return false;
        *extent /= space->mesh.extent[axis];
    }
    return true;
}

ss_piece ss_local_piece(const ss_space *space, const ss_placement *placement, int64_t rank)
{
    ss_piece piece = {space->tensor, {.dims = space->tensor.dims}};
    for (int dim = 0; dim < space->tensor.dims; dim++)
        for (int depth = 0, axis; (axis = ss_axis_at(placement, dim, depth)) >= 0; depth++) {
            ss_span span = ss_cut(piece.shape.extent[dim], space->mesh.extent[axis],
                                  ss_mesh_index(&space->mesh, axis, rank));
            piece.shape.extent[dim] = span.length;
            piece.offset.extent[dim] += span.start;
        }
    return piece;
}

bool ss_is_pytorch_notation(const char *text)
{
    return strstr(text, "Shard") || strstr(text, "Replicate") || strstr(text, "Partial");
}

static int parse_axis(ss_placement *placement, const ss_space *space, int axis, const char *entry,
                      ss_error *err)
{
    if (ss_equal(entry, "Replicate()") || ss_equal(entry, "Replicate"))
        return SS_OK;
    if (ss_equal(entry, "Partial()") || ss_equal(entry, "Partial") ||
        ss_equal(entry, "Partial(sum)")) {
        *placement = ss_placement_with(placement, axis, SS_PARTIAL);
        return SS_OK;
    }
    const char *start = ss_starts_with(entry, "Shard(dim=") ? "Shard(dim=" : "Shard(";
    const char *digits = ss_starts_with(entry, start) ? entry + strlen(start) : "";
    char *end;
    long dim = strtol(digits, &end, 10);
    if (end == digits || !ss_equal(end, ")"))
        return ss_invalid(err, "\"%s\" is not Shard(d), Replicate() or Partial()", entry);
    if (dim < -space->tensor.dims || dim >= space->tensor.dims)
        return ss_invalid(err, "the tensor has no dimension %ld; expected 0 to %d", dim,
                          space->tensor.dims - 1);
    *placement =
        ss_placement_with(placement, axis, (int)(dim < 0 ? dim + space->tensor.dims : dim));
    return SS_OK;
}

static int parse_dimension(ss_placement *placement, const ss_space *space, int dim,
                           const char *entry, ss_error *err)
{
    if (ss_equal(entry, "R"))
        return SS_OK;
    if (entry[0] != 'S' || entry[1] == '\0' || entry[1 + strspn(entry + 1, "0123456789")] != '\0')
        return ss_invalid(err,
                          "\"%s\" is not R, or S with mesh axes such as S0 or S01; for partial "
                          "sums use PyTorch's form, such as Shard(0),Partial()",
                          entry);
    for (const char *digit = entry + 1; *digit != '\0'; digit++) {
        int axis = *digit - '0';
        if (axis >= space->mesh.dims)
            return ss_invalid(err, "the mesh has no axis %d; expected 0 to %d", axis,
                              space->mesh.dims - 1);
        if (placement->dim[axis] != SS_REPLICATED)
            return ss_invalid(err, "mesh axis %d is used twice", axis);
        *placement = ss_placement_with(placement, axis, dim);
    }
    return SS_OK;
}

/* Copies the text up to the next comma, without spaces or square brackets, and moves past it. */
static void take_entry(char *entry, size_t size, const char **text)
{
    size_t length = 0;
    for (; **text != '\0' && **text != ','; ++*text)
        if (!isspace((unsigned char)**text) && **text != '[' && **text != ']' && length + 1 < size)
            entry[length++] = **text;
    entry[length] = '\0';
    *text += **text == ',';
}

int ss_placement_parse(ss_placement *out, const ss_space *space, const char *text, ss_error *err)
{
    bool is_pytorch = ss_is_pytorch_notation(text);
    int expected = is_pytorch ? space->mesh.dims : space->tensor.dims, entries = 1;
    for (const char *comma = strchr(text, ','); comma != NULL; comma = strchr(comma + 1, ','))
        entries++;
    if (entries != expected)
        return ss_invalid(err, "\"%.80s\" has %d entries; expected %d, one for each %s", text,
                          entries, expected, is_pytorch ? "mesh axis" : "dimension of the tensor");
    *out = ss_replicated();
    const char *rest = text;
    for (int i = 0; i < entries; i++) {
        char entry[40];
        take_entry(entry, sizeof entry, &rest);
        SS_TRY_IN((is_pytorch ? parse_axis : parse_dimension)(out, space, i, entry, err), err,
                  "\"%.80s\"", text);
    }
    return SS_OK;
}

const char *ss_placement_text(ss_pool *pool, const ss_space *space, const ss_placement *placement,
                              bool as_pytorch)
{
    ss_buffer text = ss_buffer_new(pool);
    as_pytorch = ss_has_partial(placement) || (as_pytorch && ss_is_ascending(placement));
    for (int axis = 0; as_pytorch && axis < space->mesh.dims; axis++) {
        ss_separate(&text, ",");
        if (placement->dim[axis] >= 0)
            ss_appendf(&text, "Shard(%d)", placement->dim[axis]);
        else
            ss_append(&text, placement->dim[axis] == SS_PARTIAL ? "Partial()" : "Replicate()");
    }
    for (int dim = 0; !as_pytorch && dim < space->tensor.dims; dim++) {
        ss_separate(&text, ",");
        ss_append(&text, ss_cut_count(placement, dim) == 0 ? "R" : "S");
        for (int depth = 0; depth < ss_cut_count(placement, dim); depth++)
            ss_appendf(&text, "%d", ss_axis_at(placement, dim, depth));
    }
    return text.bytes;
}
