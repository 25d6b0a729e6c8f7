/*
 * From the hosts of an XML platform to a machine. Hosts whose props say the same are of one "kind",
 * whose keys are worked out once. A node is what its first host says, and equal nodes side by side
 * are one type. Each host keeps its own GPU, so one of 40 GiB may sit among seven of 80.
 */
#ifndef SS_PLATFORM_XML_HOSTS_H
#define SS_PLATFORM_XML_HOSTS_H

#include "platform/cluster.h"
#include "platform/xml/props.h"

/* Fills in all but the routing. The first host's keys become the scenario's `platform` keys. */
int ss_xml_read_hosts(ss_hosts *out, ss_scenario *scenario, const ss_xml_facts *facts,
                      ss_error *err);

#endif
