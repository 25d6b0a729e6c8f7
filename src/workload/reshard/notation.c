/* Placements as text, in ColossalAI's notation and in PyTorch's. */
#include "workload/reshard/placement.h"

#include "io/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* One item of a layout in either notation: "S01", "R", "Shard(dim=0)", "P(sum)", "S(1)[0]". */
typedef struct {
    const char *text;            /* for messages */
    const char *name, *argument; /* the latter is what the parentheses hold, or NULL */
    int order;                   /* the number in square brackets, or -1 */
} entry;

typedef SS_VECTOR(entry) entry_list;

#define DIGITS "0123456789"

static size_t name_length(const char *at)
{
    /* Letters need no comma between them, as in RS01 and PS(0)R. */
    bool is_letter = strchr("RSP", at[0]) != NULL && !islower((unsigned char)at[1]);
    size_t length = is_letter ? 1 + strspn(at + 1, DIGITS) : strcspn(at, ",()[]");
    return length > 0 ? length : 1;
}

static size_t parenthesised_length(const char *at)
{
    size_t length = 0;
    for (int depth = 0; at[0] == '(' && at[length] != '\0';) {
        depth += (at[length] == '(') - (at[length] == ')');
        length++;
        if (depth == 0)
            return length;
    }
    return 0;
}

static entry take_entry(ss_pool *pool, const char **rest)
{
    const char *start = *rest, *at = start + name_length(start);
    entry found = {.name = ss_copy_text(pool, start, (size_t)(at - start)), .order = -1};
    if (ss_starts_with(found.name, "torch."))
        found.name = strrchr(found.name, '.') + 1;
    size_t length = parenthesised_length(at);
    if (length > 0)
        found.argument = ss_copy_text(pool, at + 1, length - 2);
    at += length;
    if (length > 0 && at[0] == '[' && isdigit((unsigned char)at[1]) && at[2] == ']') {
        found.order = at[1] - '0';
        at += 3;
    }
    found.text = ss_copy_text(pool, start, (size_t)(at - start));
    *rest = at;
    return found;
}

/* The entries alone, without spaces, quotes, or the tuple, list or larger printout around them. */
static const char *unwrapped(ss_pool *pool, const char *text)
{
    char *plain = ss_copy_text(pool, text, strlen(text)), *end = plain;
    for (; *text != '\0'; text++)
        if (!isspace((unsigned char)*text) && *text != '\'' && *text != '"')
            *end++ = *text;
    *end = '\0';
    if (strstr(plain, "placements=") != NULL) {
        plain = strstr(plain, "placements=") + strlen("placements=");
        if (parenthesised_length(plain) > 0)
            plain[parenthesised_length(plain)] = '\0';
    } else if (ss_starts_with(plain, "Spec(") && ss_ends_with(plain, ")")) {
        /* Spec(f32[8,8](S(0)R)), and formerly Spec(S(0)Ron(8,8)). */
        plain += strlen("Spec(");
        char *on = strstr(plain, "on("), *open = strchr(plain, '(');
        *(on != NULL ? on : end - 1) = '\0';
        plain = on == NULL && open != NULL ? open : plain;
    }
    size_t length = parenthesised_length(plain);
    return length > 0 && plain[length] == '\0' ? ss_copy_text(pool, plain + 1, length - 2) : plain;
}

/* Stops one entry past the most that a layout can have. */
static entry_list entries_of(ss_pool *pool, const char *text)
{
    entry_list entries = {0};
    const char *rest = unwrapped(pool, text);
    for (rest += strspn(rest, "[]"); *rest != '\0' && entries.count <= SS_MAX_DIMS;) {
        SS_PUSH(pool, entries, take_entry(pool, &rest));
        rest += strspn(rest, "]");
        rest += *rest == ',';
        rest += strspn(rest, "[]");
    }
    return entries;
}

static bool is_colossalai_entry(const entry *e)
{
    bool is_cut = e->name[0] == 'S' && e->name[1 + strspn(e->name + 1, DIGITS)] == '\0';
    return e->argument == NULL && (is_cut || ss_equal(e->name, "R"));
}

static bool is_replicate(const entry *e)
{
    static const char *const names[] = {"R", "Replicate", NULL};
    return ss_find_word(names, e->name) >= 0 && (e->argument == NULL || e->argument[0] == '\0');
}

/* Every reduction moves the bytes of a sum. */
static bool is_partial(ss_pool *pool, const entry *e)
{
    static const char *const names[] = {"P",      "Partial",      "_Partial",
                                        "MaskP",  "_MaskPartial", "MaskPartial",
                                        "_NormP", "_NormPartial", NULL};
    static const char *const reductions[] = {"", "sum", "avg", "max", "min", "product", NULL};
    int name = ss_find_word(names, e->name);
    const char *reduction = e->argument == NULL ? "" : e->argument;
    while (strpbrk(reduction, "=.") != NULL) /* reduce_op=<RedOpType.SUM:0> */
        reduction = strpbrk(reduction, "=.") + 1;
    reduction = ss_copy_text(pool, reduction, strcspn(reduction, ":"));
    return name > 2 || (name >= 0 && ss_find_word(reductions, reduction) >= 0);
}

static int parse_axis(ss_placement *placement, ss_pool *pool, const ss_space *space, int axis,
                      const entry *e, ss_error *err)
{
    static const char *const shards[] = {"S", "Shard", NULL};
    if (is_replicate(e))
        return SS_OK;
    if (is_partial(pool, e)) {
        *placement = ss_placement_with(placement, axis, SS_PARTIAL);
        return SS_OK;
    }
    if (ss_equal(e->name, "_S") || ss_ends_with(e->name, "StridedShard"))
        return ss_invalid(err,
                          "a strided shard cannot be simulated. Where it only says that a later "
                          "mesh axis cuts first, as for FSDP over tensor parallelism, write "
                          "that order in ColossalAI's form, such as S10,R");
    const char *digits =
        e->argument != NULL && ss_find_word(shards, e->name) >= 0 ? e->argument : "";
    digits += ss_starts_with(digits, "dim=") ? strlen("dim=") : 0;
    char *end;
    long dim = strtol(digits, &end, 10);
    if (end == digits || *end != '\0')
        return ss_invalid(err, "\"%.40s\" is not Shard(d), Replicate() or Partial()", e->text);
    if (dim < -space->tensor.dims || dim >= space->tensor.dims)
        return ss_invalid(err, "the tensor has no dimension %ld; expected 0 to %d", dim,
                          space->tensor.dims - 1);
    *placement =
        ss_placement_with(placement, axis, (int)(dim < 0 ? dim + space->tensor.dims : dim));
    if (e->order >= 0)
        placement->depth[axis] = (int8_t)e->order;
    return SS_OK;
}

static int parse_dimension(ss_placement *placement, const ss_space *space, int dim, const entry *e,
                           ss_error *err)
{
    if (!is_colossalai_entry(e) || ss_equal(e->name, "S"))
        return ss_invalid(err,
                          "\"%.40s\" is not R, or S with mesh axes such as S0 or S01; for partial "
                          "sums use PyTorch's form, such as Shard(0),Partial()",
                          e->text);
    for (const char *digit = e->name + 1; *digit != '\0'; digit++) {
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

static int check_order(const ss_placement *placement, const ss_space *space, ss_error *err)
{
    for (int dim = 0; dim < space->tensor.dims; dim++)
        for (int depth = 0; depth < ss_cut_count(placement, dim); depth++)
            if (ss_axis_at(placement, dim, depth) < 0)
                return ss_invalid(err, "the cuts of dimension %d lack [%d] in their order", dim,
                                  depth);
    return SS_OK;
}

/* An entry such as S0 means ColossalAI. Both notations have R, but only PyTorch prints RR. */
static bool is_pytorch(const entry_list *entries, const char *text)
{
    int64_t shared = 0;
    for (int64_t i = 0; i < entries->count; i++) {
        const entry *e = &entries->items[i];
        if (is_colossalai_entry(e) && e->name[0] == 'S')
            return false;
        shared += is_colossalai_entry(e);
    }
    return shared < entries->count || strstr(text, "RR") != NULL;
}

bool ss_is_pytorch_notation(const char *text)
{
    ss_pool *scratch = ss_pool_new();
    entry_list entries = entries_of(scratch, text);
    bool answer = is_pytorch(&entries, text);
    ss_pool_free(scratch);
    return answer;
}

static int parse(ss_placement *out, ss_pool *pool, const ss_space *space, const char *text,
                 ss_error *err)
{
    entry_list entries = entries_of(pool, text);
    bool by_axis = is_pytorch(&entries, text);
    int expected = by_axis ? space->mesh.dims : space->tensor.dims;
    *out = ss_replicated();
    int64_t letters = 0;
    for (int i = 0; i < entries.count && i < SS_MAX_DIMS; i++) {
        const entry *e = &entries.items[i];
        letters += ss_equal(e->text, "R");
        SS_TRY(by_axis ? parse_axis(out, pool, space, i, e, err)
                       : parse_dimension(out, space, i, e, err));
    }
    bool fits_either =
        letters == entries.count && (letters == space->mesh.dims || letters == space->tensor.dims);
    if (entries.count != expected && !fits_either)
        return ss_invalid(err, "has %d%s entries; expected %d, one for each %s", (int)entries.count,
                          entries.count > SS_MAX_DIMS ? " or more" : "", expected,
                          by_axis ? "mesh axis" : "dimension of the tensor");
    if (ss_has_partial(out) && !ss_is_ascending(out))
        return ss_invalid(err,
                          "a partial sum beside cuts out of the mesh's order is not simulated");
    return check_order(out, space, err);
}

int ss_placement_parse(ss_placement *out, const ss_space *space, const char *text, ss_error *err)
{
    ss_pool *scratch = ss_pool_new();
    int status = parse(out, scratch, space, text, err);
    ss_pool_free(scratch);
    if (status != SS_OK)
        ss_error_prefix(err, "\"%.80s\"", text);
    return status;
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
