/* The `platform` keys of a scenario whose platform is XML. */
#ifndef SS_PLATFORM_XML_PROPS_H
#define SS_PLATFORM_XML_PROPS_H

#include "platform/cluster.h"
#include "platform/xml/scan.h"

/* What only SimGrid can tell. */
typedef struct {
    const cJSON *first_host_props; /* by id */
    double flops_per_s;            /* of the fastest host */
    const ss_wire *wires;
    int64_t wire_count;
} ss_xml_facts;

/* Sets keys from the props of the outermost zone or the first host, and warns of any others. */
int ss_xml_apply_props(ss_scenario *scenario, const ss_xml_survey *survey,
                       const ss_xml_facts *facts, ss_error *err);

#endif
