#include "sweep/layouts.h"

#include "base/checked.h"
#include "sweep/point.h"
#include "workload/search_axes.h"
#include "workload/table.h"

#include <math.h>

enum { MOST_LAYOUTS = 2000000 };

ss_axes ss_axes_of(const ss_scenario *scenario)
{
    ss_axes all = {0};
    for (const ss_search_axis *axis = ss_workload_of(scenario)->search_axes;
         axis != NULL && axis->values != NULL; axis++)
        if (!axis->needs_experts || ss_int(scenario, SS_KEY_EXPERTS) > 0)
            all.of[all.count++] = *axis;
    all.of[all.count++] = (ss_search_axis){.key = SS_KEY_N_SHARDS, .values = ss_divisors_of_ranks};
    return all;
}

static void set_value(ss_scenario *scenario, ss_key key, cJSON *value, int layer)
{
    scenario->slots[key] = (ss_slot){ss_json_own(scenario->pool, value), {layer, ""}};
}

void ss_apply_layout(ss_scenario *scenario, const ss_layouts *layouts, const ss_layout *layout)
{
    for (int i = 0; i < layout->settled; i++) {
        const ss_search_axis *axis = &layouts->axes.of[i];
        if (layout->values[i] != SS_AS_IN_SCENARIO)
            set_value(scenario, axis->key,
                      axis->is_word
                          ? cJSON_CreateString(ss_keys[axis->key].type->words[layout->values[i]])
                          : cJSON_CreateNumber((double)layout->values[i]),
                      SS_LAYER_OPTION + 1);
    }
    set_value(scenario, SS_KEY_GLOBAL_BATCH, cJSON_CreateNumber((double)layouts->global_batch),
              SS_LAYER_OPTION + 1);
    scenario->slots[SS_KEY_GRAD_ACCUM] = (ss_slot){0};
}

void ss_note_impossible(ss_layouts *layouts, const ss_error *why)
{
    if (layouts->first_refusal.message[0] == '\0')
        layouts->first_refusal = *why;
    layouts->last_refusal = *why;
}

static ss_search_place place_after(const ss_layouts *all, const ss_layout *layout)
{
    const ss_scenario *scenario = all->base.scenario;
    ss_search_place place = {scenario,
                             all->base.cluster->ranks,
                             all->base.cluster->ranks,
                             all->global_batch,
                             ss_max(1, ss_int(scenario, SS_KEY_PP)),
                             ss_choice(scenario, SS_KEY_SCHEDULE)};
    for (int i = 0; i < layout->settled; i++) {
        const ss_search_axis *axis = &all->axes.of[i];
        bool is_own = layout->values[i] == SS_AS_IN_SCENARIO;
        int64_t value = is_own ? ss_max(1, ss_int(scenario, axis->key)) : layout->values[i];
        if (axis->takes_ranks)
            place.ranks = place.ranks % value == 0 ? place.ranks / value : 0;
        place.stages = axis->key == SS_KEY_PP ? value : place.stages;
        place.schedule = axis->key == SS_KEY_SCHEDULE && !is_own ? (int)value : place.schedule;
    }
    return place;
}

/* The values of the next axis, given those before it. */
static ss_integers choices_of(ss_pool *pool, const ss_layouts *all, const ss_layout *layout)
{
    const ss_search_axis *axis = &all->axes.of[layout->settled];
    ss_search_place place = place_after(all, layout);
    ss_integers own = {0};
    if (!ss_given(all->base.scenario, axis->key))
        return axis->values(pool, &place);
    SS_PUSH(pool, own, SS_AS_IN_SCENARIO);
    return own;
}

static void add(ss_layouts *all, const ss_layout *layout, double bound_s)
{
    ss_heap_push(all->base.pool, &all->order, (ss_ranked){bound_s, all->known.count});
    SS_PUSH(all->base.pool, all->known, *layout);
    all->highest_s = fmax(all->highest_s, bound_s);
}

static int resolve_with_pipeline(ss_layouts *all, ss_error *err)
{
    ss_scenario *scenario = SS_NEW(all->base.pool, ss_scenario, 1);
    ss_scenario_fork(scenario, all->base.pool, all->unresolved);
    set_value(scenario, SS_KEY_PP, cJSON_CreateNumber(2), SS_LAYER_OPTION + 1);
    SS_TRY(ss_scenario_resolve(scenario, err));
    SS_TRY(ss_point_prepare(&(ss_plan){0}, scenario, SS_NO_BOOST, err));
    all->with_pipeline = scenario;
    return SS_OK;
}

/* They are worked out with as many shards as can be, since experts may need those. */
static int find_bounds(ss_bounds *out, ss_plan *plan, ss_layouts *all, const ss_layout *layout,
                       ss_error *err)
{
    const ss_scenario *base = all->base.scenario;
    bool gains_pipeline = place_after(all, layout).stages > 1 && !ss_given(base, SS_KEY_PP);
    if (gains_pipeline && all->with_pipeline == NULL)
        SS_TRY(resolve_with_pipeline(all, err));
    ss_scenario_fork(plan->scenario, plan->pool, gains_pipeline ? all->with_pipeline : base);
    ss_apply_layout(plan->scenario, all, layout);
    if (!ss_given(base, SS_KEY_N_SHARDS) && !ss_is(base, SS_KEY_DP, "ddp"))
        set_value(plan->scenario, SS_KEY_N_SHARDS, cJSON_CreateNumber(-1), SS_LAYER_DEFAULT);
    return ss_workload_of(base)->bounds(out, plan, layout->settled < all->axes.count - 1, err);
}

/* Adds a layout with open axes if any n_shards might fit; a nearly whole one with each that might.
 */
static void add_bounded(ss_layouts *all, ss_layout layout, double least_s)
{
    ss_plan plan = all->base;
    plan.pool = ss_pool_new();
    plan.scenario = &(ss_scenario){0};
    ss_bounds bounds;
    ss_error why;
    ss_layout whole = layout;
    whole.settled = all->axes.count - 1;
    ss_integers shards = choices_of(plan.pool, all, &whole);
    if (find_bounds(&bounds, &plan, all, &layout, &why) != SS_OK) {
        ss_note_impossible(all, &why);
        shards.count = 0;
    }
    bool is_open = layout.settled < whole.settled++;
    bool bounds_memory = all->axes.of[layout.settled - 1].bounding != SS_BOUNDS_TIME;
    double lowest_s = INFINITY, time_s = 0;
    for (int64_t i = 0; i < shards.count; i++) {
        whole.values[all->axes.count - 1] = shards.items[i];
        if (bounds_memory && !ss_bounds_allow(&bounds, shards.items[i]))
            all->any_is_too_large = true;
        else if (ss_bounds_time_s(&time_s, &bounds, &plan, shards.items[i], &why) != SS_OK)
            ss_note_impossible(all, &why);
        else if (is_open)
            lowest_s = fmin(lowest_s, time_s);
        else
            add(all, &whole, fmax(least_s, time_s));
    }
    if (lowest_s < INFINITY)
        add(all, &layout, fmax(least_s, lowest_s));
    ss_pool_free(plan.pool);
}

/* Settles further axes, up to the next after which there are bounds. */
static void extend(ss_layouts *all, ss_layout layout, double least_s)
{
    ss_pool *scratch = ss_pool_new();
    ss_integers choices = choices_of(scratch, all, &layout);
    const ss_search_axis *axis = &all->axes.of[layout.settled++];
    for (int64_t i = 0; i < choices.count && all->known.count <= MOST_LAYOUTS; i++) {
        layout.values[layout.settled - 1] = choices.items[i];
        if (layout.settled == all->axes.count)
            add(all, &layout, least_s);
        else if (axis->bounding != SS_BOUNDS_NOTHING)
            add_bounded(all, layout, least_s);
        else
            extend(all, layout, least_s);
    }
    ss_pool_free(scratch);
}

int ss_next_layout(ss_ranked *out, ss_layouts *all, double limit_s, ss_error *err)
{
    for (out->index = -1; all->order.count > 0 && all->order.items[0].key <= limit_s;) {
        ss_ranked next = ss_heap_pop(&all->order);
        if (all->known.items[next.index].settled == all->axes.count) {
            *out = next;
            break;
        }
        extend(all, all->known.items[next.index], next.key);
        if (all->known.count > MOST_LAYOUTS)
            return ss_invalid(
                err, "the search has more than the limit of %d layouts; set some of its keys",
                MOST_LAYOUTS);
    }
    return SS_OK;
}

void ss_put_back(ss_layouts *all, ss_ranked layout)
{
    all->known.items[layout.index].is_planned = true;
    ss_heap_push(all->base.pool, &all->order, layout);
}

/* train.global_batch if it is given, or else the batch that the unchanged scenario runs with. */
static int global_batch_of(int64_t *out, const ss_plan *base, ss_error *err)
{
    *out = ss_int(base->scenario, SS_KEY_GLOBAL_BATCH);
    if (*out > 0)
        return SS_OK;
    ss_scenario scenario;
    ss_scenario_fork(&scenario, base->pool, base->scenario);
    ss_plan plan = *base;
    plan.scenario = &scenario;
    int status = ss_plan_build(&plan, err);
    plan.comm->tracer.window = ss_whole_window(plan.cluster->ranks); /* which other layouts share */
    *out = plan.global_batch;
    return *out > 0 ? SS_OK : status;
}

int ss_layouts_start(ss_layouts *out, const ss_scenario *keys, ss_error *err)
{
    *out = (ss_layouts){.unresolved = keys};
    ss_scenario *scenario = SS_NEW(keys->pool, ss_scenario, 1);
    ss_scenario_fork(scenario, keys->pool, keys);
    SS_TRY(ss_scenario_resolve(scenario, err));
    SS_TRY(ss_point_prepare(&out->base, scenario, SS_NO_BOOST, err));
    SS_TRY(ss_devices_check(&out->base.devices, scenario, err));
    SS_TRY(global_batch_of(&out->global_batch, &out->base, err));
    out->axes = ss_axes_of(scenario);
    add(out, &(ss_layout){0}, 0);
    return SS_OK;
}
