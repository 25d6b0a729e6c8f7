#include "sim/run/contention.h"

#include "sim/run/network.h"

#define EACH_CROSSING(crossing, carriage)                                  \
    for (const ss_crossing *crossing = (carriage)->route->crossings.items; \
         crossing <= SS_LAST((carriage)->route->crossings); crossing++)

static void share(ss_carriage *c)
{
    ss_clock *clock = c->all->clock;
    double left_s = c->ended->time_s - clock->now_s;
    if (left_s <= 2 * clock->tick_s)
        return;
    c->state = SS_SHARING;
    c->shared_s = clock->now_s;
    c->history_s = left_s;
    ss_alarm_on_arrival(clock, c->ended, c - c->all->carriages, left_s * c->route->bytes_per_s);
}

static ss_link_state *link_at(const ss_carriage *c, const ss_crossing *crossing)
{
    ss_link_state *link = &c->all->links[crossing->link];
    ss_note_moment(&link->margins, c->all->clock->now_s, (uintptr_t)c + c->state);
    return link;
}

static void change_load(const ss_carriage *c, const ss_crossing *crossing, int change)
{
    const ss_contention *all = c->all;
    ss_link_state *link = link_at(c, crossing);
    link->on_wire += change;
    link->asked_bytes_per_s =
        link->on_wire == 0
            ? 0
            : link->asked_bytes_per_s + change * crossing->times * c->route->bytes_per_s;
    if (!all->shares_all && link->on_wire + (change < 0) < 2)
        return;
    bool is_short =
        all->shares_all || ss_is_overloaded(link->asked_bytes_per_s,
                                            all->network->link_bytes_per_s.items[crossing->link]);
    for (int64_t i = 0; i < link->carriages.count; i++) {
        ss_carriage *other = link->carriages.items[i];
        if (other->state == SS_SHARING)
            other->history_s += all->clock->now_s - other->shared_s;
        if (other->state == SS_ON_WIRE && is_short && change > 0)
            share(other);
    }
}

static void enter_wire(void *data)
{
    ss_carriage *c = data;
    c->state = SS_ON_WIRE;
    EACH_CROSSING(crossing, c)
    change_load(c, crossing, 1);
}

static void watch(ss_carriage *c)
{
    c->state = SS_DELAYED;
    if (c->wired.time_s > c->all->clock->now_s)
        ss_alarm_at(c->all->clock, &c->wired, c->wired.time_s);
    else
        enter_wire(c);
}

ss_contention *ss_contention_new(ss_pool *pool, ss_clock *clock, const ss_flow_network *network,
                                 bool shares_all)
{
    ss_contention *all = SS_NEW(pool, ss_contention, 1);
    *all = (ss_contention){clock, network, shares_all,
                           SS_NEW(pool, ss_carriage, network->routes.count),
                           SS_NEW(pool, ss_link_state, network->link_bytes_per_s.count)};
    for (int64_t route = 0; route < network->routes.count; route++) {
        ss_carriage *c = &all->carriages[route];
        *c = (ss_carriage){all, &network->routes.items[route],
                           .wired = {.ring = enter_wire, .data = c}};
        EACH_CROSSING(crossing, c)
        SS_PUSH(pool, all->links[crossing->link].carriages, c);
    }
    return all;
}

void ss_load(ss_carriage *c, double wired_s, ss_alarm *ended)
{
    bool has_rivals = c->all->shares_all;
    c->wired.time_s = wired_s;
    c->ended = ended;
    EACH_CROSSING(crossing, c)
    {
        ss_link_state *link = link_at(c, crossing);
        has_rivals |= link->enrolled > 0;
        for (int64_t i = 0; link->enrolled == 1 && i < link->carriages.count; i++) {
            ss_carriage *other = link->carriages.items[i];
            if (other->state != SS_ALONE)
                continue;
            ss_note_margin(&link->margins, c->all->clock->now_s - other->wired.time_s, 0);
            watch(other);
        }
        link->enrolled++;
    }
    c->state = SS_ALONE;
    if (has_rivals)
        watch(c);
}

void ss_unload(ss_carriage *c)
{
    bool was_on_wire = c->state >= SS_ON_WIRE;
    c->state = SS_NO_CARGO;
    ss_alarm_cancel(&c->wired);
    EACH_CROSSING(crossing, c)
    {
        link_at(c, crossing)->enrolled--;
        if (was_on_wire)
            change_load(c, crossing, -1);
    }
}
