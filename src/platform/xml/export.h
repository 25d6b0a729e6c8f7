/* A described machine written as a SimGrid platform. */
#ifndef SS_PLATFORM_XML_EXPORT_H
#define SS_PLATFORM_XML_EXPORT_H

#include "platform/cluster.h"

#define SS_XML_DOCTYPE "<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">"
#define SS_XML_HEADER "<?xml version=\"1.0\"?>\n" SS_XML_DOCTYPE "\n<platform version=\"4.1\">\n"

/* A <prop> with this before a `platform` key's name says what links and routes cannot. */
#define SS_XML_PROP_PREFIX "simshard."

int ss_platform_xml(ss_buffer *out, const ss_cluster *cluster, const ss_scenario *scenario,
                    ss_error *err);

#endif
