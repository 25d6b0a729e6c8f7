#include "workload/transformer/experts/routing.h"

#include "base/checked.h"
#include "scenario/idle_keys.h"

#include <inttypes.h>
#include <math.h>

int ss_router_read(ss_router *out, const ss_scenario *scenario, const ss_mixture *mixture,
                   ss_error *err)
{
    int64_t ep = ss_int(scenario, SS_KEY_EP);
    *out = (ss_router){mixture, ep, .skew = 1,
                       .capacity_factor = ss_real(scenario, SS_KEY_CAPACITY_FACTOR)};
    SS_KEYS_NEED(scenario, out->capacity_factor == 0, "no train.capacity_factor", SS_KEY_ROUTING);
    if (out->capacity_factor > 0)
        return SS_OK;
    out->is_round_robin = ss_is(scenario, SS_KEY_ROUTING, "round_robin");
    SS_KEYS_NEED(scenario, ep > 1 || out->is_round_robin, "ep above 1", SS_KEY_ROUTING);
    out->skew = ep > 1 ? fmax(1, ss_real(scenario, SS_KEY_ROUTING)) : 1;
    /* A token has at most one copy for each of a rank's experts. */
    double most = fmin((double)ep, (double)mixture->experts / (double)mixture->top_k);
    if (out->skew > most)
        return ss_invalid(err,
                          "train.routing %g is more than one rank can get; with ep %" PRId64
                          " and %" PRId64 " of %" PRId64 " experts for a token, the most is %g",
                          out->skew, ep, mixture->top_k, mixture->experts, most);
    return SS_OK;
}

double ss_copies_of(const ss_router *router, double tokens)
{
    double copies = tokens * (double)router->mixture->top_k,
           experts = (double)router->mixture->experts;
    return router->capacity_factor > 0 ? experts * ceil(router->capacity_factor * copies / experts)
                                       : copies;
}

double ss_load_of(const ss_router *router, int64_t member, int64_t width)
{
    if (router->skew == 1)
        return 1;
    double others = ((double)router->ep - router->skew) / (double)(router->ep - 1);
    return member < width ? others + (router->skew - others) / (double)width : others;
}

static double log_choose(double n, double k)
{
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1);
}

/* The chance that, of `drawn` things out of `all`, exactly `hits` are among `marked` ones. */
static double hypergeometric(double all, double marked, double drawn, double hits)
{
    if (hits > marked || hits > drawn || drawn - hits > all - marked)
        return 0;
    return exp(log_choose(marked, hits) + log_choose(all - marked, drawn - hits) -
               log_choose(all, drawn));
}

/* A token picks its groups at random, and then its experts in those. */
static double chance_to_miss(const ss_mixture *mixture, int64_t held)
{
    int64_t group_size = mixture->experts / mixture->groups,
            spanned = ss_ceil_div(held, group_size);
    double eligible = (double)(mixture->chosen_groups * group_size), chance = 0;
    for (int64_t picked = 0; picked <= ss_min(spanned, mixture->chosen_groups); picked++)
        chance += hypergeometric((double)mixture->groups, (double)spanned,
                                 (double)mixture->chosen_groups, (double)picked) *
                  hypergeometric(eligible, (double)(picked * held) / (double)spanned,
                                 (double)mixture->top_k, 0);
    return fmin(1, chance);
}

double ss_chance_to_reach(const ss_router *router, int64_t member, int64_t width)
{
    const ss_mixture *mixture = router->mixture;
    int64_t runs = router->ep / width, held = mixture->experts / runs;
    if (router->is_round_robin) /* a token's experts are consecutive */
        return (double)ss_ceil_div(mixture->top_k, held) / (double)runs;
    /* Twice the load is as if the token drew twice. */
    return 1 - pow(chance_to_miss(mixture, held), ss_load_of(router, member, width));
}
