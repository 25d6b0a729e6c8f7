/* The size of an XML platform, counted before SimGrid spends minutes and gigabytes on it. */
#ifndef SS_PLATFORM_XML_SIZE_H
#define SS_PLATFORM_XML_SIZE_H

#include "platform/xml/walk.h"

/*
 * A link that goes both ways counts once. SimGrid has a table entry for each pair of members of a
 * Full or Floyd zone, and tries each pair of nodes on neighbouring levels of a fat tree.
 */
typedef struct {
    int64_t hosts, links, pairs;
} ss_xml_size;

/* Adds what the element makes, and refuses a total above a limit. */
int ss_xml_size_add(ss_xml_size *total, ss_xml_element *element, ss_error *err);

/* The numbers in the names of a cluster's or cabinet's first hosts, once its size was accepted. */
ss_integers ss_xml_radical(ss_pool *pool, const ss_xml_element *cluster, int64_t most);

bool ss_xml_is_flat(const ss_xml_element *cluster);

/* Whether its radical names more hosts than its topology has room for. */
bool ss_xml_has_spare_hosts(const ss_xml_element *cluster);

#endif
