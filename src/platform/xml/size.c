#include "platform/xml/size.h"

#include "base/checked.h"
#include "io/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_HOSTS = 1 << 20,
    MOST_LINKS = 1 << 22,
    MOST_PAIRS = 1 << 28,
    MOST_FLOYD_MEMBERS = 4096, /* its time grows with their cube */
    MOST_PARAMETERS = 64
};

/* Reads a whole number and the spaces around it, or returns -1. */
static int64_t take_number(const char **at)
{
    *at += strspn(*at, " +");
    if (!isdigit((unsigned char)**at))
        return -1;
    char *end;
    int64_t number = ss_min(strtoll(*at, &end, 10), SS_TOO_LARGE);
    *at = end + strspn(end, " ");
    return number;
}

/* Reads "8" or "0-3", and returns its last number. */
static int64_t take_range(int64_t *first, const char **at)
{
    *first = take_number(at);
    if (**at != '-')
        return *first;
    ++*at;
    return take_number(at);
}

ss_integers ss_xml_radical(ss_pool *pool, const ss_xml_element *cluster, int64_t most)
{
    ss_integers numbers = {0};
    const char *at = ss_xml_attribute(cluster, "radical");
    do {
        int64_t number, last = take_range(&number, &at);
        while (number <= last && numbers.count < most)
            SS_PUSH(pool, numbers, number++);
    } while (*at++ == ',');
    return numbers;
}

static int count_radical(int64_t *out, const char *radical, ss_error *err)
{
    *out = 0;
    for (const char *at = radical;; at++) {
        int64_t first, last = take_range(&first, &at);
        if (first < 0 || last < first || (*at != ',' && *at != '\0'))
            return ss_invalid(err, "radical \"%.60s\" is not valid; expected one like 0-3,8,10-11",
                              radical);
        *out = ss_add(*out, last - first + 1);
        if (last >= INT32_MAX && *out <= MOST_HOSTS)
            return ss_invalid(err, "radical \"%.60s\" has a number above the limit of %d", radical,
                              INT32_MAX - 1);
        if (*at == '\0')
            return SS_OK;
    }
}

/* The length of each dimension. */
static ss_xml_size torus_size(const int64_t *lengths, int count)
{
    int64_t hosts = 1;
    for (int i = 0; i < count; i++)
        hosts = ss_mul(hosts, lengths[i]);
    return (ss_xml_size){hosts, ss_mul(hosts, count), 0};
}

/* The number of levels; then, for each, children of a switch, parents of a child, and cables. */
static ss_xml_size fat_tree_size(const int64_t *numbers, int count)
{
    int levels = count / 3;
    const int64_t *children = numbers + 1, *parents = children + levels, *cables = parents + levels;
    ss_xml_size size = {torus_size(children, levels).hosts, 0, 0};
    int64_t below = size.hosts;
    for (int level = 0; level < levels && below > 0; level++) {
        int64_t uplinks = ss_mul(below, parents[level]), above = uplinks / children[level];
        size.links = ss_add(size.links, ss_mul(uplinks, cables[level]));
        size.pairs = ss_add(size.pairs, ss_mul(below, above));
        below = above;
    }
    return size;
}

/* Groups, chassis in a group and routers in a chassis, each with its cables; hosts on a router. */
static ss_xml_size dragonfly_size(const int64_t *numbers)
{
    int64_t groups = numbers[0], chassis = numbers[2], blades = numbers[4];
    int64_t routers = ss_mul(ss_mul(groups, chassis), blades), hosts = ss_mul(routers, numbers[6]);
    int64_t link_ends = ss_add(ss_mul(routers, ss_max(blades + chassis - 2, 0)),
                               ss_mul(groups, ss_max(groups - 1, 0)));
    return (ss_xml_size){hosts, ss_add(hosts, link_ends / 2), 0};
}

static int topology_size(ss_xml_size *out, const ss_xml_element *cluster, ss_error *err)
{
    const char *topology = ss_xml_attribute(cluster, "topology");
    const char *parameters = ss_xml_attribute(cluster, "topo_parameters"), *at = parameters;
    int64_t numbers[MOST_PARAMETERS] = {0};
    int count = 0;
    do {
        if (count == MOST_PARAMETERS)
            return ss_invalid(err, "topo_parameters has more than the limit of %d numbers", count);
        at += count > 0;
        numbers[count++] = take_number(&at);
    } while (numbers[count - 1] >= 0 && (*at == ',' || *at == ';'));
    bool is_read = numbers[count - 1] >= 0 && *at == '\0';
    if (is_read && ss_equal(topology, "TORUS") && strchr(parameters, ';') == NULL)
        *out = torus_size(numbers, count);
    else if (is_read && ss_equal(topology, "FAT_TREE") && count == 1 + 3 * numbers[0])
        *out = fat_tree_size(numbers, count);
    else if (is_read && ss_equal(topology, "DRAGONFLY") && count == 7)
        *out = dragonfly_size(numbers);
    else
        return ss_invalid(
            err,
            "topology \"%.20s\" with topo_parameters \"%.60s\" is not valid; expected "
            "one like TORUS with 4,4, FAT_TREE with 2;4,4;1,2;1,1, or DRAGONFLY with "
            "3,1;2,1;4,1;2",
            topology, parameters);
    return SS_OK;
}

bool ss_xml_is_flat(const ss_xml_element *cluster)
{
    const char *topology = ss_xml_attribute(cluster, "topology");
    return *topology == '\0' || ss_equal(topology, "FLAT");
}

static int cluster_size(ss_xml_size *out, const ss_xml_element *cluster, ss_error *err)
{
    int64_t names;
    SS_TRY(count_radical(&names, ss_xml_attribute(cluster, "radical"), err));
    *out = (ss_xml_size){names, names, 0};
    if (!ss_xml_is_flat(cluster))
        SS_TRY(topology_size(out, cluster, err));
    out->hosts = ss_max(out->hosts, names); /* SimGrid lists them all, used or not */
    return SS_OK;
}

bool ss_xml_has_spare_hosts(const ss_xml_element *cluster)
{
    ss_error unused;
    ss_xml_size size;
    int64_t names;
    return !ss_xml_is_flat(cluster) && topology_size(&size, cluster, &unused) == SS_OK &&
           count_radical(&names, ss_xml_attribute(cluster, "radical"), &unused) == SS_OK &&
           names > size.hosts;
}

static int add_member(ss_xml_size *total, ss_xml_element *zone, ss_error *err)
{
    bool is_floyd = ss_xml_routes_by(zone, "Floyd");
    if (is_floyd || ss_xml_routes_by(zone, "Full"))
        total->pairs += 2 * zone->members + 1; /* from one square to the next */
    if (++zone->members > MOST_FLOYD_MEMBERS && is_floyd)
        return ss_invalid(err,
                          "a Floyd zone has more than the limit of %d hosts, routers and zones; "
                          "split it, or use the routing DijkstraCache",
                          MOST_FLOYD_MEMBERS);
    return SS_OK;
}

int ss_xml_size_add(ss_xml_size *total, ss_xml_element *element, ss_error *err)
{
    static const char *const members[] = {"host", "router", "zone", "AS", "cluster", NULL};
    bool is_peer = ss_xml_is(element, "peer");
    ss_xml_size own = {is_peer || ss_xml_is(element, "host"), is_peer || ss_xml_is(element, "link"),
                       0};
    if (ss_xml_is(element, "cluster") || ss_xml_is(element, "cabinet"))
        SS_TRY(cluster_size(&own, element, err));
    if (ss_find_word(members, element->name) >= 0)
        SS_TRY(add_member(total, element->parent, err));
    *total =
        (ss_xml_size){total->hosts + own.hosts, total->links + own.links, total->pairs + own.pairs};
    const char *remedy = "a machine description needs no XML and reaches further";
    if (total->hosts > MOST_HOSTS || total->links > MOST_LINKS)
        return ss_invalid(err, "the platform has more than the limit of %d %s; %s",
                          total->hosts > MOST_HOSTS ? MOST_HOSTS : MOST_LINKS,
                          total->hosts > MOST_HOSTS ? "hosts" : "links", remedy);
    if (total->pairs > MOST_PAIRS)
        return ss_invalid(err,
                          "the platform's Full zones and fat trees have more than the limit of %d "
                          "pairs of members, as in one zone of 16384; %s",
                          MOST_PAIRS, remedy);
    return SS_OK;
}
